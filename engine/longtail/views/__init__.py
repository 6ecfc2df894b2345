"""The views of whole graphs, among which a labeler chooses."""

from collections.abc import Callable

import torch

from engine.data.collection import Graphs
from engine.labelling.views import View, Views
from engine.longtail.views import alignment, profiles
from engine.longtail.views.basis import Basis
from engine.longtail.views.settings import GraphLabelerSettings

VIEWS: dict[str, Callable[[Basis], View | None]] = {
    "alignment": alignment.alignment,
    "neighbourhoods": profiles.neighbourhoods,
    "composition": profiles.composition,
    "curved composition": profiles.curved_composition,
    "subtrees": profiles.subtrees,
    "columns": profiles.columns,
}


@torch.no_grad()
def graph_views(graphs: Graphs, settings: GraphLabelerSettings, device: torch.device) -> Views:
    """Every view that `graphs` have, made on `device`. None needs labels or training."""
    return Views.build(VIEWS, Basis(graphs, settings, device), settings)
