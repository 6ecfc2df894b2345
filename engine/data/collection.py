"""Many small graphs, each to be classified as a whole, stored end to end."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import torch

from engine.core import limits
from engine.core.errors import InputError
from engine.data.attributes import Attributes
from engine.data.classes import class_order
from engine.data.graph import NEARLY_ALL
from engine.data.mapping.report import Report
from engine.numerics.sparse import to_tensor

if TYPE_CHECKING:
    from torch_geometric.data import Data


@dataclass(eq=False, repr=False)
class Graphs:
    """A collection of graphs. `load_graphs` makes one.

    Attributes:
        name: What the source is called.
        ids: Each graph's id, as text. A graph's *row* is its place in this list.
        labels: The class of each graph whose class is known, by id.
        node_ptr: The graph in row `i` owns the nodes `node_ptr[i]:node_ptr[i + 1]`.
        edge_ptr: Likewise for its edges.
        edges: Each undirected edge once [2, edges], by node numbers within its graph.
        nodes: The nodes' raw columns and their roles.
        edge_attributes: The edges' raw columns and their roles.
        attributes: The columns of whole graphs, with a row for each.
        report: What was read, and what was merged, added or left out.

    Example:
        >>> graphs = engine.load_graphs("Digit graphs")
        >>> len(graphs), graphs[0].label
        (1797, '0')
    """

    name: str
    ids: list[str]
    labels: dict[str, str]
    node_ptr: np.ndarray
    edge_ptr: np.ndarray
    edges: np.ndarray
    nodes: Attributes
    edge_attributes: Attributes
    attributes: Attributes
    report: Report = field(default_factory=Report)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        sizes = f"{len(self):,} graphs, {len(self.nodes):,} nodes, {self.edges.shape[1]:,} edges"
        return f"{self.name}: {sizes}, {len(self.labels):,} labelled"

    def __getitem__(self, row: int) -> "Data":
        """The graph in `row` for PyG, with its `id` and `label`."""
        from torch_geometric.data import Data

        one = self.take([range(len(self))[row]])
        edges = torch.from_numpy(one.edges).long()
        data = Data(edge_index=torch.cat([edges, edges.flip(0)], 1), num_nodes=len(one.nodes))
        if one.nodes.matrix is not None:
            data.x = to_tensor(one.nodes.matrix)
        if one.edge_attributes.matrix is not None:
            data.edge_attr = to_tensor(one.edge_attributes.matrix).repeat(2, 1)
        data.id, data.label = one.ids[0], one.labels.get(one.ids[0])
        return data

    def __iter__(self) -> Iterator["Data"]:
        return (self[row] for row in range(len(self)))

    def take(self, rows: Sequence[int] | np.ndarray) -> "Graphs":
        """The graphs in `rows`, in that order."""
        picked = np.asarray(rows, dtype=np.int64)
        nodes, node_ptr = spans(self.node_ptr, picked)
        edges, edge_ptr = spans(self.edge_ptr, picked)
        ids = [self.ids[row] for row in picked]
        return replace(
            self,
            ids=ids,
            labels={graph: self.labels[graph] for graph in ids if graph in self.labels},
            node_ptr=node_ptr,
            edge_ptr=edge_ptr,
            edges=self.edges[:, edges],
            nodes=self.nodes.take(nodes),
            edge_attributes=self.edge_attributes.take(edges),
            attributes=self.attributes.take(picked),
        )

    @property
    def fully_labelled(self) -> bool:
        """Whether the labels are the answers, give or take a few gaps, and not a start on them."""
        return len(self.labels) >= NEARLY_ALL * len(self)

    def renumbered(self, first: int) -> "Graphs":
        """The same graphs, with ids that count their rows from `first`."""
        new_id = {graph: str(first + row) for row, graph in enumerate(self.ids)}
        labels = {new_id[graph]: name for graph, name in self.labels.items()}
        return replace(self, ids=list(new_id.values()), labels=labels)

    def fingerprint(self) -> str:
        """Tells collections apart by their ids, labels and edges."""
        described = repr((self.ids, self.labels)).encode()
        return hashlib.sha256(described + self.edges.astype("<i8").tobytes()).hexdigest()

    def labelled(self) -> "Graphs":
        """The graphs whose class is known."""
        if len(self.labels) == len(self):
            return self
        return self.take([row for row, graph in enumerate(self.ids) if graph in self.labels])

    def class_sizes(self) -> dict[str, int]:
        """The number of graphs in each class, from head to tail."""
        sizes = Counter(self.labels.values())
        largest_first = sorted(class_order(sizes), key=lambda name: -sizes[name])
        return {name: sizes[name] for name in largest_first}

    def targets(self, classes: list[str]) -> np.ndarray:
        """The place of each graph's class in `classes`, or -1."""
        names = [self.labels.get(graph) for graph in self.ids]
        return pd.Index(classes, dtype=object).get_indexer(names)


def spans(ptr: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions that `rows` own under `ptr`, end to end, and the pointers into them."""
    sizes = ptr[rows + 1] - ptr[rows]
    taken = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)
    return np.repeat(ptr[rows] - taken[:-1], sizes) + np.arange(taken[-1]), taken


def build_graphs(
    name: str,
    ids: list[str],
    labels: dict[str, str],
    graph_of_node: np.ndarray,
    edges: np.ndarray,
    nodes: Attributes,
    edge_attributes: Attributes,
    report: Report,
    attributes: Attributes | None = None,
) -> Graphs:
    """Group nodes by graph, and keep the first row of each undirected edge.

    Args:
        name: What the source is called.
        ids: Each graph's id.
        labels: The known classes, by id.
        graph_of_node: The place in `ids` of each node's graph.
        edges: The rows in `nodes` of each edge's two ends [2, edges].
        nodes: The nodes' columns.
        edge_attributes: The edges' columns.
        report: Takes the summary, and counts of what was merged.
        attributes: The columns of whole graphs, if they have any.
    """
    if not ids:
        raise InputError(f"{name} has no graphs. Give at least one.")
    for what, size in (("graphs", len(ids)), ("nodes", len(nodes)), ("edges", edges.shape[1])):
        limits.check_size(what, size, name)
    nodes.check_size(name)
    across = np.flatnonzero(graph_of_node[edges[0]] != graph_of_node[edges[1]])
    if len(across):
        raise InputError(
            f"{name}: edge {across[0] + 1} joins two graphs. An edge must stay within one."
        )
    node_order = np.argsort(graph_of_node, kind="stable")
    new_row = np.empty_like(node_order)
    new_row[node_order] = np.arange(len(node_order))
    low, high = np.sort(new_row[edges], axis=0)
    not_loops = np.flatnonzero(low != high)
    pairs = low[not_loops] * len(nodes) + high[not_loops]
    kept = not_loops[np.unique(pairs, return_index=True)[1]]
    graph_of_edge = graph_of_node[edges[0, kept]]
    node_ptr = _pointers(graph_of_node, len(ids))
    graphs = Graphs(
        name,
        ids,
        labels,
        node_ptr,
        edge_ptr=_pointers(graph_of_edge, len(ids)),
        edges=np.stack([low[kept], high[kept]]) - node_ptr[graph_of_edge],
        nodes=nodes.take(node_order),
        edge_attributes=edge_attributes.take(kept),
        attributes=Attributes.of(len(ids)) if attributes is None else attributes,
        report=report,
    )
    report.count(len(not_loops) - len(kept), "Repeated or reverse edges merged")
    report.count(len(low) - len(not_loops), "Edges from a node to itself left out")
    report.count((np.diff(node_ptr) == 0).sum(), "Graphs without nodes kept")
    report.summarise(repr(graphs), labels)
    return graphs


def _pointers(owners: np.ndarray, num_graphs: int) -> np.ndarray:
    """Where each graph's share starts, once the items of these `owners` are grouped by graph."""
    return np.concatenate([[0], np.bincount(owners, minlength=num_graphs).cumsum()])
