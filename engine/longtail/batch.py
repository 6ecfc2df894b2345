"""A collection after its feature steps, and batches of its graphs as tensors."""

from dataclasses import dataclass, fields, replace

import numpy as np
import torch
from torch import Tensor

from engine.data.collection import Graphs, spans

_PASS_ROOM = 50_000  # nodes and edges in one pass without gradients, which bounds its memory
_LEAST_WORK = 10  # that a graph counts for, since some of that memory is a row a graph


@dataclass
class Batch:
    """Graphs end to end. Each undirected edge is listed once.

    Attributes:
        x: [nodes, features].
        graph: [nodes], the graph that each node belongs to, ascending.
        node_mask: [nodes, 1], 0 for padding and for dropped nodes.
        edges: [2, edges], rows of `x`.
        edge_x: [edges, edge features].
        edge_mask: [edges, 1], 0 for padding and for dropped edges.
        graph_x: [graphs, whole-graph features].
        rows: [graphs], their rows in the collection.
    """

    x: Tensor
    graph: Tensor
    node_mask: Tensor
    edges: Tensor
    edge_x: Tensor
    edge_mask: Tensor
    graph_x: Tensor
    rows: Tensor

    def __len__(self) -> int:
        return len(self.rows)

    def tensors(self) -> list[Tensor]:
        """Every field, in order."""
        return [getattr(self, field.name) for field in fields(self)]

    def to(self, device: torch.device) -> "Batch":
        """A copy on `device`."""
        return Batch(*(tensor.to(device, copy=True) for tensor in self.tensors()))

    def copy_(self, other: "Batch") -> None:
        """Take the values of `other`, which has the same shapes, in place."""
        for mine, theirs in zip(self.tensors(), other.tensors()):
            mine.copy_(theirs)

    def per_graph(self, values: Tensor) -> Tensor:
        """The sum [graphs, ...] of node `values` [nodes, ...] over each graph."""
        return values.new_zeros(len(self), *values.shape[1:]).index_add(0, self.graph, values)

    def directed(self) -> tuple[Tensor, Tensor]:
        """The sources and the targets, each [2·edges], of every edge in both directions."""
        return self.edges.flatten(), self.edges.flip(0).flatten()

    def degree(self) -> Tensor:
        """[nodes, 1], without masked edges."""
        ends = self.edges.flatten()
        return torch.zeros_like(self.node_mask).index_add(0, ends, self.edge_mask.repeat(2, 1))

    def join(self, other: "Batch") -> "Batch":
        """This batch's graphs, then those of `other`."""
        moved = replace(other, graph=other.graph + len(self), edges=other.edges + len(self.x))
        joined = [
            torch.cat([mine, theirs], dim=1 if mine is self.edges else 0)
            for mine, theirs in zip(self.tensors(), moved.tensors())
        ]
        return Batch(*joined)


@dataclass
class Encoded:
    """A collection after its feature steps, on the host.

    Attributes:
        x: [nodes, features].
        edge_x: [edges, edge features].
        graph_x: [graphs, whole-graph features].
        edges: [2, edges], by node numbers within each graph.
        node_ptr: [graphs + 1]. Graph `i` owns the nodes `node_ptr[i]:node_ptr[i + 1]`.
        edge_ptr: [graphs + 1], likewise.
    """

    x: np.ndarray
    edge_x: np.ndarray
    graph_x: np.ndarray
    edges: np.ndarray
    node_ptr: np.ndarray
    edge_ptr: np.ndarray

    @classmethod
    def of(
        cls,
        graphs: Graphs,
        x: np.ndarray,
        edge_x: np.ndarray | None = None,
        graph_x: np.ndarray | None = None,
    ) -> "Encoded":
        """The structure of `graphs` with these features. Those left out have no columns."""
        if edge_x is None:
            edge_x = np.zeros((graphs.edges.shape[1], 0), np.float32)
        if graph_x is None:
            graph_x = np.zeros((len(graphs), 0), np.float32)
        return cls(x, edge_x, graph_x, graphs.edges, graphs.node_ptr, graphs.edge_ptr)

    def __len__(self) -> int:
        return len(self.node_ptr) - 1

    @property
    def sizes(self) -> np.ndarray:
        """[graphs], the nodes and edges of each, and 1 for the graph itself. Work follows this."""
        return np.diff(self.node_ptr) + np.diff(self.edge_ptr) + 1

    def take(self, rows: np.ndarray) -> "Encoded":
        """The graphs in `rows`."""
        nodes, node_ptr = spans(self.node_ptr, rows)
        edges, edge_ptr = spans(self.edge_ptr, rows)
        features = self.x[nodes], self.edge_x[edges], self.graph_x[rows]
        return Encoded(*features, self.edges[:, edges], node_ptr, edge_ptr)

    def ends(self) -> np.ndarray:
        """[2, edges], each edge's nodes as rows of `x`."""
        return self.edges + np.repeat(self.node_ptr[:-1], np.diff(self.edge_ptr))

    def owners(self) -> np.ndarray:
        """[nodes], the graph that each node belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.node_ptr))

    def one(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """The node features [nodes, features] and the edges [2, edges] of the graph in `row`."""
        nodes = slice(self.node_ptr[row], self.node_ptr[row + 1])
        edges = slice(self.edge_ptr[row], self.edge_ptr[row + 1])
        return self.x[nodes], self.edges[:, edges]

    def batch(self, rows: np.ndarray, node_room: int = 1, edge_room: int = 0) -> Batch:
        """The graphs in `rows`, padded to at least `node_room` nodes and `edge_room` edges."""
        part = self.take(rows)
        return Batch(
            x=_padded(part.x, node_room),
            graph=_padded(part.owners(), node_room, fill=len(rows) - 1),
            node_mask=_padded(np.ones((len(part.x), 1), np.float32), node_room),
            edges=_padded(part.ends().T, edge_room).T.contiguous(),
            edge_x=_padded(part.edge_x, edge_room),
            edge_mask=_padded(np.ones((len(part.edge_x), 1), np.float32), edge_room),
            graph_x=torch.from_numpy(part.graph_x),
            rows=torch.from_numpy(rows),
        )

    def passes(self) -> list[np.ndarray]:
        """All rows in order, cut into runs that are small enough for one pass."""
        work = self.sizes.clip(min=_LEAST_WORK)
        work_before = work.cumsum() - work
        starts = np.flatnonzero(np.diff(work_before // _PASS_ROOM)) + 1
        return np.split(np.arange(len(self)), starts)


def flag_columns(x: np.ndarray) -> np.ndarray:
    """For each column of the features `x`, whether it holds only 0 and 1, as a type's does."""
    return ((x == 0) | (x == 1)).all(axis=0)


def _padded(values: np.ndarray, room: int, fill: int = 0) -> Tensor:
    missing = max(0, room - len(values))
    padding = np.full((missing, *values.shape[1:]), fill, values.dtype)
    return torch.from_numpy(np.concatenate([values, padding]))
