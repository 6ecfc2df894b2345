"""What the views of one collection share, each made once."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from engine.data.collection import Graphs
from engine.data.molecules import unreadable_rows
from engine.longtail import inputs
from engine.longtail.batch import flag_columns
from engine.longtail.profiles.profile import PROFILES
from engine.longtail.retrieval.attributes import AttributeRetriever
from engine.longtail.retrieval.retriever import Index, with_sketches
from engine.longtail.settings import RahnetSettings
from engine.longtail.views.settings import GraphLabelerSettings
from engine.numerics.components import principal_axes
from engine.numerics.neighbours import sample_rows
from engine.numerics.rows import unit_rows, whitened

_ANCHORS = 4_096  # graphs that all are compared with, so that the cost is linear in the collection


class Basis:
    """A collection's features, profiles and alignments. No label is read.

    Args:
        graphs: The collection.
        settings: The labeler's.
        device: Where the work is done.

    Attributes:
        anchors: The rows of the graphs that everything is fitted to.
        is_known: [graphs, 1], 0 for a molecule that could not be read.
    """

    def __init__(
        self, graphs: Graphs, settings: GraphLabelerSettings, device: torch.device
    ) -> None:
        self.settings = settings
        self.device = device
        _, self.graphs = inputs.fit_features(graphs)
        readable = ~unreadable_rows(graphs)
        self.is_known = torch.from_numpy(readable[:, None]).float().to(device)
        rows = np.flatnonzero(readable)
        self.anchors = rows[sample_rows(len(rows), _ANCHORS).numpy()]

    @cached_property
    def sketches(self) -> dict[str, Tensor]:
        """The unit vectors [graphs, d] of each profile that the collection has."""
        anchors = self.graphs.take(self.anchors)
        sketches = {}
        for name, kind in PROFILES.items():
            if kind.suits(anchors):
                profile = kind(anchors).to(self.device)
                profile.fit(anchors)
                sketches[name] = profile.sketch_all(self.graphs)
        return sketches

    @cached_property
    def retriever(self) -> AttributeRetriever:
        """RAHNet's retriever with its starting weights, and the same random features every time."""
        widths = self.graphs.x.shape[1], self.graphs.edge_x.shape[1]
        size = RahnetSettings().aligned_edges
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            return AttributeRetriever(size, *widths, len(self.sketches)).to(self.device)

    def index(self, rows: np.ndarray) -> Index:
        """The retriever's index of the graphs in `rows`."""
        index = self.retriever.index(self.graphs.take(rows), self.device)
        sketches = [sketch[rows] for sketch in self.sketches.values()]
        return with_sketches(index, sketches, self.has_types_alone)

    @cached_property
    def has_types_alone(self) -> bool:
        """Whether the nodes have no measurements."""
        return bool(flag_columns(self.graphs.x).all())

    def condensed(self, vectors: Tensor) -> Tensor:
        """The principal components of `vectors` [graphs, d], as rows of about unit length."""
        centred = (vectors - vectors[self.anchors].mean(dim=0)) * self.is_known
        axes = principal_axes(centred[self.anchors], self.settings.view_width)
        return unit_rows(whitened(centred @ axes, self.settings.view_whitening))
