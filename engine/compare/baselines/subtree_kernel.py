"""Class-balanced ridge regression under the Weisfeiler-Lehman subtree kernel."""

from typing import Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import softmax
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize
from sklearn.utils.class_weight import compute_sample_weight

from engine.data.collection import Graphs
from engine.features.pipeline import Features
from engine.longtail.batch import Encoded, flag_columns
from engine.longtail.profiles.subtrees import subtree_counts
from engine.longtail.splits import require_classes
from engine.training.devices import Device

_DEPTH = 3
_BINS = 2**16  # so many that subtrees seldom collide
_PENALTY = 1.0


class SubtreeKernel:
    """Reads the types of nodes and edges, and none of their measurements.

    Args:
        seed: Nothing here is random.
        device: Where the other methods of a benchmark run. This one runs on the CPU.
    """

    def __init__(self, seed: int = 0, device: Device = None) -> None:
        self.node_features, self.edge_features = Features("standard"), Features("standard")
        self.ridge = Ridge(_PENALTY)
        self.class_sizes: dict[str, int] = {}

    def fit(self, train: Graphs) -> Self:
        """Learn from the labelled graphs of `train`."""
        train = train.labelled()
        y = train.targets(require_classes(train))
        self.class_sizes = train.class_sizes()
        self.node_flags = flag_columns(self.node_features.fit_transform(train.nodes))
        self.edge_flags = flag_columns(self.edge_features.fit_transform(train.edge_attributes))
        counts = self._counts(train)
        self.seen = np.unique(counts.indices)
        one_hot = np.eye(len(self.class_sizes))[y]
        self.ridge.fit(counts[:, self.seen], one_hot, compute_sample_weight("balanced", y))
        return self

    def predict_proba(self, graphs: Graphs) -> pd.DataFrame:
        """The softmax of its scores, which ranks `graphs` and is not calibrated."""
        scores = self.ridge.predict(self._counts(graphs)[:, self.seen])
        index = pd.Index(graphs.ids, name="id")
        return pd.DataFrame(softmax(scores, axis=1), index, list(self.class_sizes))

    def _counts(self, graphs: Graphs) -> sp.csr_array:
        """The roots of the counts, as unit rows, so that no common subtree drowns the rest."""
        x = self.node_features.transform(graphs.nodes)
        encoded = Encoded.of(graphs, x, self.edge_features.transform(graphs.edge_attributes))
        counts = subtree_counts(encoded, self.node_flags, self.edge_flags, _DEPTH, _BINS)
        return normalize(counts.sqrt())
