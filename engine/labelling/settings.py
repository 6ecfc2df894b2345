"""The labeler's own settings, whatever its items are."""

from typing import Annotated

from pydantic import Field

from engine.core.settings import Settings, choice, number

Factor = Annotated[float, Field(ge=0.001, le=1_000)]


class LabelerSettings(Settings):
    """How views are blended, how sure the answers are, and what is suggested."""

    without_views: list[str] = choice([], "Views to leave out, to measure what they are worth")
    view_trust: dict[str, Factor] = choice({}, "Factors on the priors of the views that it names")

    # The blend
    ridge_penalty: float = number(1.0, 1e-3, 1e3, "λ of the ridge regression")
    balance: float = number(0.8, 0, 1, "From 0, where each label counts alike, to 1, each class")
    least_balance: float = number(0.5, 0, 1, "The same while some class has only one label")
    left_out_labels: int = number(
        160, 8, 2_000, "The most labels that are left out in turn to choose among the views"
    )
    left_out_trust: float = number(
        0.6, 0, 10, "What one left-out label counts for. Below 1, since they share their labels"
    )
    left_out_sharpness: float = number(
        1.25, 0.01, 100, "The logit that a typical left-out score stands for"
    )
    mixture_cost: float = number(1.0, 0, 100, "The log prior that a mixture of two views gives up")
    evidence_from: int = number(
        100, 2, 1_000_000, "Labels from which the views' weights are refined by marginal likelihood"
    )
    evidence_labels: int = number(600, 8, 5_000, "The most labels that this refinement reads")
    evidence_rounds: int = number(4, 0, 100, "Its rounds")
    evidence_pull: float = number(
        30.0, 0.01, 1e4, "How firmly it holds to the first weights, in degrees of freedom"
    )

    # The forest
    trees: int = number(60, 0, 1_000, "Extremely randomised trees beside the ridge; 0 for none")
    tree_labels: int = number(1_000, 1, 1_000_000, "The most labels of a class that one tree reads")
    table_forest_share: float = number(0.75, 0, 1, "Their share at first, on a table of columns")
    other_forest_share: float = number(0.3, 0, 1, "Their share at first, on other data")
    forest_share_spread: float = number(0.15, 0.01, 10, "How far left-out labels may move it")
    table_forest_from: int = number(3, 2, 1_000, "Labels a class from which a table gets trees")
    other_forest_from: int = number(10, 2, 1_000, "Labels a class from which other data gets them")

    # Class names
    name_weight: float = number(
        1.0, 0.01, 100, "The labels that a class's name counts for at first"
    )
    name_match_share: float = number(
        0.2, 0.001, 1, "The share of an average class that a name's best matches make up"
    )
    name_text_share: float = number(
        0.5, 0, 1, "The share of the name itself in its example, beside its best matches"
    )

    # Confidence
    sharpness: float = number(10.5, 0.1, 1e3, "Scores to logits, at one label in each of 6 classes")
    sharpness_by_shots: float = number(-0.25, -2, 2, "Its power of the labels a class")
    sharpness_by_classes: float = number(0.37, -2, 2, "Its power of the number of classes")
    sharpness_spread: float = number(
        0.65, 0.01, 10, "The standard deviation of its logarithm, before left-out labels are seen"
    )
    tail_sharpness: float = number(1.1, 0.1, 10, "A factor on the sharpness that many classes give")
    tail_by_classes: float = number(0.17, 0, 2, "Its power of the number of classes, past 120")
    tail_shots: float = number(1.5, 0, 1e3, "Labels a class beyond which that one counts for less")

    # Suggestions, ranking and groups
    suggestion_pool: int = number(2_500, 10, 100_000, "Items among which suggestions are chosen")
    doubt_from_shots: float = number(
        2.0, 0, 1e3, "Labels a class from which suggestions lean towards unsure items"
    )
    background_items: int = number(1_500, 1, 100_000, "Random items that a class is ranked against")
    ranking_tree_labels: int = number(
        40, 1, 1_000_000, "`tree_labels` in a ranking. Few keep a tree from fitting the sample"
    )
    familiar_likeness: float = number(
        0.5, -1, 1, "The cosine with a labelled class from which a group is only a part of it"
    )
