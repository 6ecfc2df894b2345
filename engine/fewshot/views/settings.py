"""The settings of a labeler of nodes: those of any labeler, and those of the views."""

from engine.core.settings import number
from engine.labelling.settings import LabelerSettings


class NodeLabelerSettings(LabelerSettings):
    """How each view of a graph's nodes is made, and how far it is trusted at first."""

    view_width: int = number(32, 2, 1_024, "Principal components that a view keeps")
    feature_width: int = number(64, 2, 1_024, "Principal components that are passed along edges")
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
