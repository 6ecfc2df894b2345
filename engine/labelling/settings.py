"""The labeler's own settings, whatever its items are."""

from engine.core.settings import Settings, choice, number


class LabelerSettings(Settings):
    """How views are blended, how sure the answers are, and what is suggested."""

    without_views: list[str] = choice([], "Views to leave out, to measure what they are worth")

    # The blend
    ridge_penalty: float = number(1.0, 1e-3, 1e3, "λ of the ridge regression")
    left_out_labels: int = number(
        160, 2, 2_000, "The most labels that are left out in turn to weigh the views"
    )
    left_out_trust: float = number(
        0.6, 0, 10, "What one left-out label counts for. Below 1, since they share their labels"
    )
    left_out_sharpness: float = number(
        1.25, 0.01, 100, "The logit that a typical left-out score stands for"
    )
    mixture_cost: float = number(1.0, 0, 100, "The log prior that a mixture of two views gives up")

    # Confidence
    sharpness: float = number(10.5, 0.1, 1e3, "Scores to logits, at one label in each of 6 classes")
    sharpness_by_shots: float = number(-0.25, -2, 2, "Its power of the labels a class")
    sharpness_by_classes: float = number(0.35, -2, 2, "Its power of the number of classes")
    sharpness_spread: float = number(
        0.5, 0.01, 10, "The standard deviation of its logarithm, before left-out labels are seen"
    )

    # Suggestions
    suggestion_pool: int = number(2_500, 10, 100_000, "Items among which suggestions are chosen")
    doubt_from_shots: float = number(
        2.0, 0, 1e3, "Labels a class from which suggestions lean towards unsure items"
    )
