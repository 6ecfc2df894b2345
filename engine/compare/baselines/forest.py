"""Class-balanced random forests: on pooled node features, or the chemists' pair on molecules."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from sklearn.ensemble import RandomForestClassifier

from engine.data import molecules
from engine.data.collection import Graphs
from engine.features.pipeline import Features
from engine.longtail.splits import require_classes
from engine.training.devices import Device

_TREES = 300
_MORGAN_RADIUS, _MORGAN_BINS = 2, 2_048
_LARGEST_VALUE = 1e30  # trees work in float32, and RDKit's Ipc outgrows that


class Forest:
    """The baseline that needs no graph network.

    On molecules it is the mean of two forests: one on Morgan counts, and one on all of RDKit's
    descriptors with the MACCS keys. On other graphs it ignores edges, and reads the sum, mean,
    maximum and minimum of each node feature, and the graph's size.

    Args:
        seed: Fixes the trees.
        device: Where the other methods of a benchmark run. Trees always grow on the CPU.
    """

    def __init__(self, seed: int = 0, device: Device = None) -> None:
        self.seed = seed
        self.features = Features("standard")
        self.class_sizes: dict[str, int] = {}
        self.forests: list[RandomForestClassifier] = []

    def fit(self, train: Graphs) -> Self:
        """Learn from the labelled graphs of `train`."""
        train = train.labelled()
        y = train.targets(require_classes(train))
        self.class_sizes = train.class_sizes()
        self.features.fit_transform(train.nodes)
        self.forests = []
        for x in self._matrices(train):
            forest = RandomForestClassifier(_TREES, class_weight="balanced", random_state=self.seed)
            self.forests.append(forest.fit(x, y))
        return self

    def predict_proba(self, graphs: Graphs) -> pd.DataFrame:
        """A row for each of `graphs`, by id, and a column a class."""
        pairs = zip(self.forests, self._matrices(graphs))
        chances = np.mean([forest.predict_proba(x) for forest, x in pairs], axis=0)
        return pd.DataFrame(chances, pd.Index(graphs.ids, name="id"), list(self.class_sizes))

    def _matrices(self, graphs: Graphs) -> list[np.ndarray]:
        """The features [graphs, d] of each forest."""
        smiles = molecules.smiles_of(graphs)
        if smiles is not None:
            return _molecule_matrices(smiles)
        return [_pooled(torch.from_numpy(self.features.transform(graphs.nodes)), graphs)]


def _pooled(x: torch.Tensor, graphs: Graphs) -> np.ndarray:
    nodes, edges = np.diff(graphs.node_ptr), np.diff(graphs.edge_ptr)
    owners = torch.arange(len(graphs)).repeat_interleave(torch.from_numpy(nodes))
    owners = owners[:, None].expand_as(x)
    empty = x.new_zeros(len(graphs), x.shape[1])
    pools = [
        empty.scatter_reduce(0, owners, x, kind, include_self=False).numpy()
        for kind in ("sum", "mean", "amax", "amin")
    ]
    return np.column_stack([*pools, nodes, edges])


def _molecule_matrices(smiles: pd.Series) -> list[np.ndarray]:
    empty = molecules.chemistry().Mol()
    from rdkit.Chem import Descriptors, rdFingerprintGenerator, rdMolDescriptors
    from rdkit.rdBase import BlockLogs

    parsed = [molecules.parse(text) or empty for text in smiles]

    def matrix(describe: Callable[[Any], Any]) -> np.ndarray:
        with BlockLogs():
            values = np.array([describe(molecule) for molecule in parsed], float)
        return np.nan_to_num(values).clip(-_LARGEST_VALUE, _LARGEST_VALUE)

    morgan = rdFingerprintGenerator.GetMorganGenerator(_MORGAN_RADIUS, fpSize=_MORGAN_BINS)
    descriptors = matrix(lambda molecule: list(Descriptors.CalcMolDescriptors(molecule).values()))
    keys = matrix(lambda molecule: rdMolDescriptors.GetMACCSKeysFingerprint(molecule).ToList())
    return [matrix(morgan.GetCountFingerprintAsNumPy), np.hstack([descriptors, keys])]
