"""The baseline that ignores edges: a class-balanced random forest on pooled node features."""

from typing import Self

import numpy as np
import pandas as pd
import torch
from sklearn.ensemble import RandomForestClassifier

from engine.data.collection import Graphs
from engine.features.pipeline import Features
from engine.longtail.splits import require_classes
from engine.training.devices import Device

_TREES = 300


class Forest:
    """Reads the sum, mean, maximum and minimum of each feature, and a graph's size.

    Args:
        seed: Fixes the trees.
        device: Where the other methods of a benchmark run. Trees always grow on the CPU.
    """

    def __init__(self, seed: int = 0, device: Device = None) -> None:
        self.trees = RandomForestClassifier(_TREES, class_weight="balanced", random_state=seed)
        self.features = Features("standard")
        self.class_sizes: dict[str, int] = {}

    def fit(self, train: Graphs) -> Self:
        """Learn from the labelled graphs of `train`."""
        train = train.labelled()
        classes = require_classes(train)
        self.class_sizes = train.class_sizes()
        self.features.fit_transform(train.nodes)
        self.trees.fit(self._pooled(train), train.targets(classes))
        return self

    def predict(self, graphs: Graphs) -> pd.DataFrame:
        """`id` and `label` for each of `graphs`."""
        classes = np.array(list(self.class_sizes))
        return pd.DataFrame(
            {"id": graphs.ids, "label": classes[self.trees.predict(self._pooled(graphs))]}
        )

    def _pooled(self, graphs: Graphs) -> np.ndarray:
        x = torch.from_numpy(self.features.transform(graphs.nodes))
        nodes, edges = np.diff(graphs.node_ptr), np.diff(graphs.edge_ptr)
        owner = torch.arange(len(graphs)).repeat_interleave(torch.from_numpy(nodes))
        owner = owner[:, None].expand_as(x)
        empty = x.new_zeros(len(graphs), x.shape[1])
        pools = [
            empty.scatter_reduce(0, owner, x, kind, include_self=False).numpy()
            for kind in ("sum", "mean", "amax", "amin")
        ]
        return np.column_stack([*pools, nodes, edges])
