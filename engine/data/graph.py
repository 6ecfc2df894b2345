"""One graph whose nodes are to be classified."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch
from torch_geometric.data import Data

from engine.core import limits
from engine.core.errors import InputError
from engine.data.attributes import Attributes
from engine.data.classes import class_order
from engine.data.report import Report
from engine.numerics.sparse import to_tensor


@dataclass(eq=False, repr=False)
class Graph:
    name: str
    ids: list[str]
    adjacency: sp.csr_array  # symmetric positive weights, with no loops
    attributes: Attributes
    labels: dict[str, str]
    report: Report = field(default_factory=Report)
    catalog_name: str | None = None
    image_shape: tuple[int, int] | None = None  # where each row of the matrix is a picture

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"{self.name}: {len(self):,} nodes, {self.num_edges:,} edges, {len(self.labels):,} labelled"

    @property
    def num_edges(self) -> int:
        return self.adjacency.nnz // 2

    @property
    def fully_labelled(self) -> bool:
        """Whether the labels are the answers, give or take a few gaps, and not a start on labelling."""
        return len(self.labels) >= 0.95 * len(self)

    @cached_property
    def data(self) -> Data:
        """The graph for PyG: `edge_index`, with `edge_weight` and `x` where the source has them."""
        edges = self.adjacency.tocoo()
        data = Data(
            edge_index=torch.from_numpy(np.stack([edges.row, edges.col])).long(),
            num_nodes=len(self),
        )
        if (edges.data != 1).any():
            data.edge_weight = torch.from_numpy(edges.data)
        if self.attributes.matrix is not None:
            data.x = to_tensor(self.attributes.matrix)
        return data

    @cached_property
    def index(self) -> pd.Index:
        return pd.Index(self.ids, dtype="str")

    def rows(self, ids: list[str]) -> np.ndarray:
        """The row of each id."""
        rows = self.index.get_indexer(ids)
        if (rows < 0).any():
            raise InputError(
                f"{self.name} has no node '{ids[int(rows.argmin())]}'. Use ids exactly as they are in the data."
            )
        return rows

    def targets(self) -> tuple[np.ndarray, list[str]]:
        """Each node's class number, -1 where it is unknown, and the class names."""
        classes = class_order(self.labels.values())
        y = np.full(len(self), -1)
        y[self.rows(list(self.labels))] = pd.Index(classes).get_indexer(list(self.labels.values()))
        return y, classes

    def neighbours(self, row: int) -> np.ndarray:
        return self.adjacency.indices[self.adjacency.indptr[row] : self.adjacency.indptr[row + 1]]

    def subgraph(self, rows: np.ndarray) -> "Graph":
        ids = [self.ids[row] for row in rows]
        labels = {node: self.labels[node] for node in ids if node in self.labels}
        adjacency = self.adjacency[rows][:, rows]
        return Graph(
            self.name,
            ids,
            adjacency,
            self.attributes.take(rows),
            labels,
            self.report,
            self.catalog_name,
        )


def build_graph(
    name: str,
    ids: list[str],
    edges: np.ndarray,
    weights: np.ndarray | None,
    attributes: Attributes,
    labels: dict[str, str],
    report: Report,
) -> Graph:
    """Make `edges` (2 × rows) undirected, merge the duplicates, and say so in the report.

    Repeats in one direction add their weights. The two directions of an edge keep the larger, so that
    a file that lists both reads the same as one that lists one.
    """
    if not ids:
        raise InputError(f"{name} has no nodes. It needs at least one edge or one node row.")
    limits.check_size("nodes", len(ids), name)
    limits.check_size("edges", edges.shape[1], name)
    attributes.check_size(name)
    if edges.size and not 0 <= edges.min() <= edges.max() < len(ids):
        raise InputError(
            f"{name} has an edge to a node outside 0 to {len(ids) - 1}. Check its node count."
        )
    values = np.ones(edges.shape[1]) if weights is None else weights
    if len(bad := np.flatnonzero(~((values >= 0) & (values < 1e30)))):
        raise InputError(
            f"{name}: edge {bad[0] + 1} has the weight {values[bad[0]]:g}. {WEIGHT_FIX}"
        )
    loop, void = edges[0] == edges[1], values == 0
    keep = ~(loop | void)
    ends = edges[:, keep].astype(np.int32)
    directed = sp.csr_array(
        (values[keep].astype(np.float32), tuple(ends)), shape=(len(ids), len(ids))
    )
    adjacency = directed.maximum(directed.T).tocsr()
    adjacency.sort_indices()
    if weights is None:
        adjacency.data[:] = 1
    report.count(keep.sum() - adjacency.nnz // 2, "Repeated or reverse edges merged")
    report.count(loop.sum(), "Edges from a node to itself left out")
    report.count((void & ~loop).sum(), "Edges of weight 0 left out")
    report.count((np.diff(adjacency.indptr) == 0).sum(), "Nodes without edges kept")
    graph = Graph(name, ids, adjacency, attributes, labels, report)
    report.summary = f"{graph!r}" + (
        f" in {len(set(labels.values())):,} classes." if labels else "."
    )
    return graph


WEIGHT_FIX = (
    "Weights must be numbers of 0 or more. Correct it, or go on without weights: "
    "weights=False in Python, --no-weights on the command line, or untick 'Use edge weights' in the app."
)
