"""What several views of a graph are made from. Each part is computed when first needed."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from engine.data.graph import Graph
from engine.features.linking import alike_adjacency
from engine.features.pipeline import Features
from engine.fewshot.cola import COLA
from engine.fewshot.propagation import Propagation, relative_weights
from engine.fewshot.spectral import spectral_features
from engine.fewshot.views.ranked import RankedColumns
from engine.fewshot.views.settings import NodeLabelerSettings
from engine.numerics.components import principal_components
from engine.numerics.rows import centred_unit_rows, unit_rows
from engine.numerics.sparse import Matrix, to_device

_TELLING_COMPONENTS = 8  # homophily is that of the best of these
_CHANCE_LIKENESS = 3  # standard errors, since in a small graph some likeness is chance


class Basis:
    """The input of every view function.

    Args:
        graph: The graph to view.
        steps: The fitted feature steps.
        features: What they make of the graph's nodes.
        sentences: [nodes, d], the meaning of each node's text, if a sentence model read it.
        model: A trained model, or `None` for the training-free method.
        settings: The labeler's.
        device: Where to compute.
    """

    def __init__(
        self,
        graph: Graph,
        steps: Features,
        features: Matrix,
        sentences: Tensor | None,
        model: COLA | None,
        settings: NodeLabelerSettings,
        device: torch.device,
    ) -> None:
        self.graph = graph
        self.steps = steps
        self.x = to_device(features, device)
        self.bag = steps.block(features, "words") if "words" in steps.steps else None
        self.has_features = features.shape[1] > 0
        self.meaning = None if sentences is None else centred_unit_rows(sentences.to(device))
        self.model = model
        self.settings = settings
        self.device = device

        self.adjacency = relative_weights(graph.adjacency)
        if graph.linked_by_likeness and self.meaning is not None:
            self.adjacency = alike_adjacency(self.meaning)  # it sees likeness better than words do
        self.edges = Propagation(self.adjacency, device)

    def smooth(self, z: Tensor) -> Tensor:
        """The usual personalised PageRank of `z` [nodes, d]."""
        return self.edges.page_rank(z, self.settings.teleport, self.settings.smoothing_steps)

    def narrowed(self, z: Tensor) -> Tensor:
        """Unit rows of as many principal components of `z` [nodes, d] as a view keeps."""
        return unit_rows(principal_components(z, self.settings.view_width))

    def prior(self, homophilous: float, heterophilous: float) -> float:
        """A view's prior here, from what it is where linked nodes are alike and where not."""
        return homophilous + self.heterophily * (heterophilous - homophilous)

    @cached_property
    def spectral(self) -> Tensor:
        """[nodes, 32], from the edges alone."""
        return spectral_features(self.adjacency, self.device)

    @cached_property
    def components(self) -> Tensor:
        """[nodes, wide_width], the principal components of the features."""
        return principal_components(self.x, self.settings.wide_width)

    @cached_property
    def own(self) -> Tensor:
        """The first `feature_width` of `components`, as unit rows."""
        return unit_rows(self.components[:, : self.settings.feature_width])

    @cached_property
    def around(self) -> Tensor:
        """The mean of `own` over each node's neighbours."""
        return self.edges.neighbour_mean(self.own)

    @cached_property
    def smoothed(self) -> Tensor:
        """The features, or without any the eigenvectors, smoothed."""
        if self.has_features:
            return self.narrowed(unit_rows(self.smooth(self.own)))
        return centred_unit_rows(self.smooth(centred_unit_rows(self.spectral)))

    @cached_property
    def learned(self) -> Tensor | None:
        """The model's embedding, smoothed alike and joined with `smoothed`."""
        if not self.model:
            return None
        encoder = self.model.encoder_on(self.device)
        x = encoder.inputs(self.x if self.has_features else self.spectral)
        embedding = centred_unit_rows(encoder.unsmoothed(x, self.edges))
        embedding = principal_components(embedding, self.settings.feature_width)
        joined = torch.cat([self.smoothed, self.narrowed(self.smooth(embedding))], dim=1)
        return self.narrowed(joined) if self.has_features else centred_unit_rows(joined)

    @cached_property
    def brevity(self) -> float:
        """From 0, where texts have words enough for counts to work well, to 1, for mere titles.

        It runs between `long_text` and `short_text` distinct words a node, on a log scale.
        """
        if self.bag is None:
            return 0.0
        words = max(1.0, self.bag.nnz / self.bag.shape[0])
        short, long = self.settings.short_text, self.settings.long_text
        return float(np.interp(np.log(words), np.log([short, max(short, long)]), [1, 0]))

    @cached_property
    def ranked(self) -> RankedColumns:
        """Each node's role, its own columns and those around it, as ranks."""
        components = self.components if self.has_features else self.spectral
        return RankedColumns(self.graph, self.steps, components, self.spectral, self.edges)

    @cached_property
    def heterophily(self) -> float:
        """From 0, where linked nodes have like features, to 1, where they do not.

        Likeness is the slope of the neighbours' mean on a node's own value, in one component.
        """
        if not self.has_features:
            return 0.0
        if self.graph.linked_by_likeness and self.ranked.is_table:
            return 1.0  # its links were made from its columns, so they prove nothing
        own, settings = self.own, self.settings
        slopes = (own * self.around).sum(dim=0) / own.square().sum(dim=0).clamp(min=1e-12)
        likeness = float(slopes[:_TELLING_COMPONENTS].max()) - _CHANCE_LIKENESS / len(own) ** 0.5
        shortfall = (settings.homophily_threshold - likeness) / settings.homophily_range
        return min(1.0, max(0.0, shortfall))
