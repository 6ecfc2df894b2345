"""The baseline that ignores edges: a class-balanced random forest on pooled node features."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from torch_geometric.utils import scatter

from engine.data.collection import Graphs
from engine.features.pipeline import Features
from engine.longtail.batch import Encoded
from engine.longtail.splits import require_classes


class Forest:
    def __init__(self, seed: int = 0) -> None:
        self.trees = RandomForestClassifier(300, class_weight="balanced", random_state=seed)
        self.features = Features("standard")

    def fit(self, train: Graphs) -> Self:
        train = train.labelled()
        require_classes(train)
        self.class_sizes = train.class_sizes()
        self.features.fit_transform(train.nodes)
        self.trees.fit(self._pooled(train), train.targets(list(self.class_sizes)))
        return self

    def predict(self, graphs: Graphs) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "id": graphs.ids,
                "label": np.array(list(self.class_sizes))[self.trees.predict(self._pooled(graphs))],
            }
        )

    def _pooled(self, graphs: Graphs) -> np.ndarray:
        """The sum, mean, maximum and minimum of each feature, and the numbers of nodes and edges."""
        batch = Encoded.of(graphs, self.features.transform(graphs.nodes)).batch(
            np.arange(len(graphs))
        )
        pools = [
            scatter(batch.x, batch.graph, 0, len(graphs), kind).numpy()
            for kind in ("sum", "mean", "max", "min")
        ]
        return np.column_stack([*pools, np.diff(graphs.node_ptr), np.diff(graphs.edge_ptr)])
