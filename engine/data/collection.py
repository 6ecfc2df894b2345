"""Many small graphs, each to be classified as a whole, stored end to end."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import torch
from torch_geometric.data import Data

from engine.core import limits
from engine.core.errors import InputError
from engine.data.attributes import Attributes
from engine.data.classes import class_order
from engine.data.report import Report
from engine.numerics.sparse import to_tensor


@dataclass(eq=False, repr=False)
class Graphs:
    """Graph `i` owns nodes `node_ptr[i]:node_ptr[i + 1]`, and likewise edges.

    `edges` (2 × edges) lists each undirected edge once, by node numbers within its graph.
    """

    name: str
    ids: list[str]
    labels: dict[str, str]
    node_ptr: np.ndarray
    edge_ptr: np.ndarray
    edges: np.ndarray
    nodes: Attributes
    edge_attributes: Attributes
    report: Report = field(default_factory=Report)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        sizes = f"{len(self):,} graphs, {len(self.nodes):,} nodes, {self.edges.shape[1]:,} edges"
        return f"{self.name}: {sizes}, {len(self.labels):,} labelled"

    def __getitem__(self, row: int) -> Data:
        """One graph for PyG, with its `id` and `label`."""
        one = self.take([range(len(self))[row]])
        edges = torch.from_numpy(one.edges).long()
        data = Data(edge_index=torch.cat([edges, edges.flip(0)], 1), num_nodes=len(one.nodes))
        if one.nodes.matrix is not None:
            data.x = to_tensor(one.nodes.matrix)
        if one.edge_attributes.matrix is not None:
            data.edge_attr = to_tensor(one.edge_attributes.matrix).repeat(2, 1)
        data.id, data.label = one.ids[0], one.labels.get(one.ids[0])
        return data

    def __iter__(self) -> Iterator[Data]:
        return (self[row] for row in range(len(self)))

    def take(self, rows: Sequence[int] | np.ndarray) -> "Graphs":
        picked = np.asarray(rows, dtype=np.int64)
        (nodes, node_ptr), (edges, edge_ptr) = (
            spans(self.node_ptr, picked),
            spans(self.edge_ptr, picked),
        )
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
        )

    def fingerprint(self) -> str:
        """Tells collections apart by their ids, labels and edges."""
        return hashlib.sha256(
            repr((self.ids, self.labels)).encode() + self.edges.astype("<i8").tobytes()
        ).hexdigest()

    def labelled(self) -> "Graphs":
        if len(self.labels) == len(self):
            return self
        return self.take([row for row, graph in enumerate(self.ids) if graph in self.labels])

    def class_sizes(self) -> dict[str, int]:
        """Graphs a class, from head to tail."""
        sizes = Counter(self.labels.values())
        return {
            name: sizes[name] for name in sorted(class_order(sizes), key=lambda name: -sizes[name])
        }

    def targets(self, classes: list[str]) -> np.ndarray:
        """Each graph's place in `classes`, or -1."""
        return pd.Index(classes, dtype=object).get_indexer(
            [self.labels.get(graph) for graph in self.ids]
        )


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
) -> Graphs:
    """Group nodes by graph, and keep one row of each undirected edge. `edges` holds rows of `nodes`."""
    if not ids:
        raise InputError(f"{name} has no graphs. Give at least one.")
    for what, size in (("graphs", len(ids)), ("nodes", len(nodes)), ("edges", edges.shape[1])):
        limits.check_size(what, size, name)
    nodes.check_size(name)
    if edges.size and not 0 <= edges.min() <= edges.max() < len(nodes):
        raise InputError(
            f"{name} has an edge to a node that it does not list. Check the node numbers."
        )
    if len(across := np.flatnonzero(graph_of_node[edges[0]] != graph_of_node[edges[1]])):
        raise InputError(
            f"{name}: edge {across[0] + 1} joins two graphs. An edge must stay within one."
        )
    order = np.argsort(graph_of_node, kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    low, high = np.sort(place[edges], axis=0)
    proper = np.flatnonzero(low != high)
    kept = proper[np.unique((low * len(nodes) + high)[proper], return_index=True)[1]]
    graph_of_edge = graph_of_node[edges[0, kept]]
    node_ptr, edge_ptr = (
        np.concatenate([[0], np.bincount(owner, minlength=len(ids)).cumsum()])
        for owner in (graph_of_node, graph_of_edge)
    )
    local = np.stack([low[kept], high[kept]]) - node_ptr[graph_of_edge]
    report.count(len(proper) - len(kept), "Repeated or reverse edges merged")
    report.count(len(low) - len(proper), "Edges from a node to itself left out")
    report.count(int((np.diff(node_ptr) == 0).sum()), "Graphs without nodes kept")
    graphs = Graphs(
        name,
        ids,
        labels,
        node_ptr,
        edge_ptr,
        local,
        nodes.take(order),
        edge_attributes.take(kept),
        report,
    )
    report.summary = f"{graphs!r}" + (
        f" in {len(set(labels.values())):,} classes." if labels else "."
    )
    return graphs
