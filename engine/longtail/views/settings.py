"""The labeler's settings for a collection: its own, and those of the views of whole graphs."""

from engine.core.settings import number
from engine.labelling.settings import LabelerSettings


class GraphLabelerSettings(LabelerSettings):
    """How whole graphs are viewed."""

    view_width: int = number(128, 2, 1_024, "The most components that a view of graphs keeps")
    view_whitening: float = number(0.25, 0, 1, "How far they are evened out; at 1, all count alike")
    aligned_candidates: int = number(
        24, 1, 512, "Graphs that each is aligned with, from a shortlist"
    )
    aligned_neighbours: int = number(8, 1, 512, "The nearest of those, which it is linked to")
    diffusion_steps: int = number(16, 0, 100, "Steps of the walk over those links")
    alignment_prior: float = number(1.5, 1e-3, 1e3, "The trust in the alignment view at the start")
    neighbourhood_prior: float = number(0.5, 1e-3, 1e3, "That in the neighbourhoods view")
    composition_prior: float = number(0.5, 1e-3, 1e3, "That in the composition view")
    curved_composition_prior: float = number(0.3, 1e-3, 1e3, "That in its curved form")
    subtree_prior: float = number(0.2, 1e-3, 1e3, "That in the subtrees view")
    column_prior: float = number(5.0, 1e-3, 1e3, "That in the view of whole-graph columns")
