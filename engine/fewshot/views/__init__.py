"""The views of a graph's nodes, among which a labeler chooses."""

from collections.abc import Callable

import torch

from engine.data.graph import Graph
from engine.fewshot.cola import COLA
from engine.fewshot.views import own_features, smoothed, structure
from engine.fewshot.views.basis import Basis
from engine.fewshot.views.settings import NodeLabelerSettings
from engine.labelling.views import View, Views

VIEWS: dict[str, Callable[[Basis], View | None]] = {
    "structure": structure.structure,
    "clusters": smoothed.clusters,
    "smoothed": smoothed.smoothed,
    "features": own_features.features,
    "feature clusters": own_features.feature_clusters,
    "whitened features": own_features.whitened_features,
    "neighbours": smoothed.neighbours,
}


@torch.no_grad()
def node_views(
    graph: Graph, model: COLA | None, settings: NodeLabelerSettings, device: torch.device
) -> Views:
    """Every view that `graph` has, made on `device`. Without a `model`, none needs training."""
    basis = Basis(graph, model, settings, device)
    return Views.build(VIEWS, basis, settings.without_views)
