"""What several views of a graph are made from. Each part is computed when first needed."""

from functools import cached_property

import torch
from torch import Tensor

from engine.data.graph import Graph
from engine.features.pipeline import Features
from engine.fewshot.cola import COLA
from engine.fewshot.propagation import Propagation
from engine.fewshot.spectral import spectral_features
from engine.fewshot.views.settings import NodeLabelerSettings
from engine.numerics.components import principal_components
from engine.numerics.rows import centred_unit_rows, unit_rows
from engine.numerics.sparse import to_device

_TELLING_COMPONENTS = 8  # homophily is that of the best of these
_CHANCE_LIKENESS = 3  # standard errors, since in a small graph some likeness is chance


class Basis:
    """The input of every view function.

    Args:
        graph: The graph to view.
        model: A trained model, or `None` for the training-free method.
        settings: The labeler's.
        device: Where to compute.
    """

    def __init__(
        self, graph: Graph, model: COLA | None, settings: NodeLabelerSettings, device: torch.device
    ) -> None:
        self.graph = graph
        self.model = model
        self.settings = settings
        self.device = device
        if model:
            self.encoder = model.encoder_on(device)
            features = model.features["nodes"].transform(graph.attributes)
        else:
            features = Features("adaptive").fit_transform(graph.attributes)
        self.x = to_device(features, device)
        self.has_features = features.shape[1] > 0
        self.edges = Propagation(graph.adjacency, device)

    def smooth(self, z: Tensor) -> Tensor:
        """The usual personalised PageRank of `z` [nodes, d]."""
        return self.edges.page_rank(z, self.settings.teleport, self.settings.smoothing_steps)

    def narrowed(self, z: Tensor) -> Tensor:
        """Unit rows of as many principal components of `z` [nodes, d] as a view keeps."""
        return unit_rows(principal_components(z, self.settings.view_width))

    @cached_property
    def spectral(self) -> Tensor:
        """[nodes, 32], from the edges alone."""
        return spectral_features(self.graph.adjacency, self.device)

    @cached_property
    def components(self) -> Tensor:
        """[nodes, feature_width], the principal components of the features."""
        return principal_components(self.x, self.settings.feature_width)

    @cached_property
    def own(self) -> Tensor:
        """`components`, as unit rows."""
        return unit_rows(self.components)

    @cached_property
    def around(self) -> Tensor:
        """The mean of `own` over each node's neighbours."""
        return self.edges.neighbour_mean(self.own)

    @cached_property
    def learned(self) -> Tensor | None:
        """The model's embedding, smoothed and narrowed."""
        if not self.model:
            return None
        x = self.encoder.inputs(self.x if self.has_features else self.spectral)
        embedding = centred_unit_rows(self.encoder.unsmoothed(x, self.edges))
        return self.narrowed(self.smooth(embedding))

    @cached_property
    def smoothed(self) -> Tensor:
        """The smoothed features, joined with `learned` if there is a model."""
        smoothed = self.narrowed(unit_rows(self.smooth(self.own)))
        if self.learned is None:
            return smoothed
        return self.narrowed(torch.cat([smoothed, self.learned], dim=1))

    @cached_property
    def heterophily(self) -> float:
        """From 0, where linked nodes have like features, to 1, where they do not.

        Likeness is the slope of the neighbours' mean on a node's own value, in one component.
        """
        own, settings = self.own, self.settings
        slopes = (own * self.around).sum(dim=0) / own.square().sum(dim=0).clamp(min=1e-12)
        likeness = float(slopes[:_TELLING_COMPONENTS].max()) - _CHANCE_LIKENESS / len(own) ** 0.5
        shortfall = (settings.homophily_threshold - likeness) / settings.homophily_range
        return min(1.0, max(0.0, shortfall))

    def prior(self, homophilous: float, heterophilous: float) -> float:
        """A view's prior here, from what it is where linked nodes are alike and where not."""
        return homophilous + self.heterophily * (heterophilous - homophilous)
