"""The settings of a labeler of nodes: those of any labeler, and those of the views."""

from engine.core.settings import number
from engine.labelling.settings import LabelerSettings


class NodeLabelerSettings(LabelerSettings):
    """How each view of a graph's nodes is made, and how far it is trusted at first."""

    view_width: int = number(32, 2, 1_024, "Principal components that a view keeps")
    feature_width: int = number(64, 2, 1_024, "Principal components that are smoothed for those")
    wide_width: int = number(192, 2, 1_024, "Principal components that the wide views keep")
    wide_whitening: float = number(0.3, 0, 1, "Whitening of the view `wide features`")
    wide_smoothed_whitening: float = number(0.5, 0, 1, "Whitening of the view `wide smoothed`")
    kernel_width: int = number(48, 2, 1_024, "Nyström features in the views of ranked columns")
    kernel_narrowness: float = number(0.5, 0.01, 100, "γ of their Gaussian kernel")
    edge_column_trust: float = number(
        4.0, 0.01, 100, "A factor on the prior of `roles` where edges have columns"
    )
    meaning_teleport: float = number(0.15, 0, 1, "α of the PageRank that smooths sentence vectors")
    short_text: int = number(8, 1, 1_000, "Distinct words up to which a text is short")
    long_text: int = number(50, 1, 1_000, "Distinct words from which a text is long")
    short_meaning_trust: float = number(12, 0.01, 100, "The prior of `meaning` on short texts")
    long_meaning_trust: float = number(0.4, 0.01, 100, "The same on long texts")
    learned_trust: float = number(
        1.8, 0.01, 100, "The prior of a view with COLA's embedding, over that of the one without"
    )
    learned_trust_nodes: int = number(
        5_000, 1, 10**9, "Nodes beyond which it falls in proportion, as the others get reliable"
    )
    featureless_learned_trust: float = number(
        0.4, 0.01, 100, "`learned_trust` without features, where COLA reads only eigenvectors"
    )
    table_caution: float = number(
        0.5, 0.01, 10, "A factor on `sharpness` where the data is a table's columns"
    )
    featureless_caution: float = number(0.72, 0.01, 10, "The same for a graph without features")
    teleport: float = number(0.1, 0, 1, "α of the personalised PageRank that smooths features")
    smoothing_steps: int = number(10, 0, 100, "Its steps")
    smoothed_whitening: float = number(0.35, 0, 1, "Whitening of the view `smoothed`")
    cluster_whitening: float = number(0.12, 0, 1, "Whitening of the view `clusters`")
    cluster_neighbours: int = number(50, 1, 1_000, "Like nodes towards which a node is moved")
    cluster_keep: float = number(0.25, 0, 1, "The share that it keeps of itself")
    cluster_teleport: float = number(0.4, 0, 1, "α of the PageRank after that move")
    cluster_steps: int = number(3, 0, 100, "Its steps")
    structure_teleport: float = number(0.2, 0, 1, "α of the PageRank of the view `structure`")
    structure_steps: int = number(4, 0, 100, "Its steps")
    homophily_threshold: float = number(
        0.55, 0, 1, "The likeness of linked nodes from which smoothing is fully trusted"
    )
    homophily_range: float = number(0.2, 0.01, 1, "How far below that it is fully doubted")
