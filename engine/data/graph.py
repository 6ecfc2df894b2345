"""One graph whose nodes are to be classified."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch

from engine.core import limits
from engine.core.errors import InputError
from engine.data.attributes import Attributes
from engine.data.classes import class_numbers
from engine.data.edges import Edges, symmetric_adjacency
from engine.data.mapping.report import Report
from engine.numerics.sparse import to_tensor

if TYPE_CHECKING:
    from torch_geometric.data import Data

NEARLY_ALL = 0.95  # of the nodes


@dataclass(eq=False, repr=False)
class Graph:
    """Nodes with their columns, edges and known classes. `load_graph` makes one.

    Attributes:
        name: What the source is called.
        ids: Each node's id, as text. A node's *row* is its place in this list.
        adjacency: Symmetric positive link strengths [nodes, nodes], with no loops.
        edges: The edges as the source gave them, with direction, repeats and their own columns.
        attributes: The nodes' raw columns and their roles.
        labels: The class of each node whose class is known, by id.
        report: What was read, and what was merged, added or left out.
        catalog_name: The name in the catalog, for a dataset that came from there.
        image_shape: Height and width, where each row of the feature matrix is a picture.
        linked_by_likeness: Whether the source had no edges, so that each row was linked to those
            most like it.

    Example:
        >>> graph = engine.load_graph("Digits")
        >>> len(graph), graph.labels["0"]
        (1797, '0')
    """

    name: str
    ids: list[str]
    adjacency: sp.csr_array
    edges: Edges
    attributes: Attributes
    labels: dict[str, str]
    report: Report = field(default_factory=Report)
    catalog_name: str | None = None
    image_shape: tuple[int, int] | None = None
    linked_by_likeness: bool = False

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        sizes = f"{len(self):,} nodes, {self.num_edges:,} edges"
        return f"{self.name}: {sizes}, {len(self.labels):,} labelled"

    @property
    def num_edges(self) -> int:
        """The number of linked pairs of nodes."""
        return self.adjacency.nnz // 2

    @property
    def fully_labelled(self) -> bool:
        """Whether the labels are the answers, give or take a few gaps, and not a start on them."""
        return len(self.labels) >= NEARLY_ALL * len(self)

    @cached_property
    def data(self) -> "Data":
        """The graph for PyG: `edge_index`, with `edge_weight` and `x` where the source has them."""
        from torch_geometric.data import Data

        links = self.adjacency.tocoo()
        edge_index = torch.from_numpy(np.stack([links.row, links.col])).long()
        data = Data(edge_index=edge_index, num_nodes=len(self))
        if (links.data != 1).any():
            data.edge_weight = torch.from_numpy(links.data)
        if self.attributes.matrix is not None:
            data.x = to_tensor(self.attributes.matrix)
        return data

    @cached_property
    def index(self) -> pd.Index:
        """The ids, for looking up many at once."""
        return pd.Index(self.ids, dtype="str")

    def rows(self, ids: list[str]) -> np.ndarray:
        """The row of each of `ids`. An id that is not in the graph is an `InputError`."""
        rows = self.index.get_indexer(ids)
        if (rows < 0).any():
            missing = ids[int(rows.argmin())]
            raise InputError(
                f"{self.name} has no node '{missing}'. Use ids exactly as they are in the data."
            )
        return rows

    def targets(self) -> tuple[np.ndarray, list[str]]:
        """Each node's class number, -1 where it is unknown, and the class names."""
        return class_numbers(self.ids, self.labels)

    def neighbours(self, row: int) -> np.ndarray:
        """The rows of the nodes that are linked to the node in `row`."""
        start, end = self.adjacency.indptr[row : row + 2]
        return self.adjacency.indices[start:end]

    def subgraph(self, rows: np.ndarray) -> "Graph":
        """The nodes in `rows`, in that order, with the edges between them."""
        ids = [self.ids[row] for row in rows]
        return replace(
            self,
            ids=ids,
            adjacency=self.adjacency[rows][:, rows],
            edges=self.edges.among(rows, len(self)),
            attributes=self.attributes.take(rows),
            labels={node: self.labels[node] for node in ids if node in self.labels},
        )


def build_graph(
    name: str,
    ids: list[str],
    edges: Edges,
    weights: np.ndarray | None,
    attributes: Attributes,
    labels: dict[str, str],
    report: Report,
) -> Graph:
    """Check the parts against the limits, and make a graph of them.

    Args:
        name: What the source is called.
        ids: Each node's id.
        edges: The edges, by the rows of `ids`.
        weights: A link strength of 0 or more for each edge, or None.
        attributes: The nodes' columns.
        labels: The known classes, by id.
        report: Takes the summary, and counts of what was merged.
    """
    if not ids:
        raise InputError(f"{name} has no nodes. It needs at least one edge or one node row.")
    limits.check_size("nodes", len(ids), name)
    limits.check_size("edges", len(edges), name)
    attributes.check_size(name)
    adjacency = symmetric_adjacency(edges, weights, len(ids), report)
    graph = Graph(name, ids, adjacency, edges, attributes, labels, report)
    report.summarise(repr(graph), labels)
    return graph
