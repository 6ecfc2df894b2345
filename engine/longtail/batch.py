"""Graphs as tensors, and batches of them that all have one shape."""

from dataclasses import dataclass, fields, replace

import numpy as np
import torch
from torch import Tensor

from engine.data.collection import Graphs, spans


@dataclass
class Batch:
    """Graphs end to end. Each undirected edge is listed once. Padding and dropped parts have a mask of 0."""

    x: Tensor  # [nodes, features]
    graph: Tensor  # [nodes], ascending
    node_mask: Tensor  # [nodes, 1]
    edges: Tensor  # [2, edges], rows of x
    edge_x: Tensor  # [edges, edge features]
    edge_mask: Tensor  # [edges, 1]
    rows: Tensor  # [graphs], their rows in the collection

    def __len__(self) -> int:
        return len(self.rows)

    def tensors(self) -> list[Tensor]:
        return [getattr(self, field.name) for field in fields(self)]

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device, copy=True) for tensor in self.tensors()))

    def copy_(self, other: "Batch") -> None:
        for mine, theirs in zip(self.tensors(), other.tensors()):
            mine.copy_(theirs)

    def per_graph(self, values: Tensor) -> Tensor:
        """Sum node values over each graph."""
        return values.new_zeros(len(self), *values.shape[1:]).index_add(0, self.graph, values)

    def directed(self) -> tuple[Tensor, Tensor]:
        """Sources and targets of every edge in both directions."""
        return self.edges.flatten(), self.edges.flip(0).flatten()

    def degree(self) -> Tensor:
        return torch.zeros_like(self.node_mask).index_add(
            0, self.edges.flatten(), self.edge_mask.repeat(2, 1)
        )

    def join(self, other: "Batch") -> "Batch":
        """This batch's graphs, then those of `other`."""
        other = replace(other, graph=other.graph + len(self), edges=other.edges + len(self.x))
        pairs = zip(self.tensors(), other.tensors())
        return Batch(*(torch.cat([a, b], dim=1 if a is self.edges else 0) for a, b in pairs))


@dataclass
class Encoded:
    """A collection after its feature steps, on the host."""

    x: np.ndarray
    edge_x: np.ndarray
    edges: np.ndarray  # node numbers within each graph
    node_ptr: np.ndarray
    edge_ptr: np.ndarray

    @classmethod
    def of(cls, graphs: Graphs, x: np.ndarray, edge_x: np.ndarray | None = None) -> "Encoded":
        edge_x = np.zeros((graphs.edges.shape[1], 0), np.float32) if edge_x is None else edge_x
        return cls(x, edge_x, graphs.edges, graphs.node_ptr, graphs.edge_ptr)

    def __len__(self) -> int:
        return len(self.node_ptr) - 1

    def parts(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """One graph's node features and edges."""
        nodes, edges = (slice(ptr[row], ptr[row + 1]) for ptr in (self.node_ptr, self.edge_ptr))
        return self.x[nodes], self.edges[:, edges]

    def batch(self, rows: np.ndarray, node_room: int = 1, edge_room: int = 0) -> Batch:
        """The graphs in `rows`, padded to at least so many nodes and edges."""
        (nodes, node_ptr), (edges, edge_ptr) = (
            spans(self.node_ptr, rows),
            spans(self.edge_ptr, rows),
        )

        def padded(values: np.ndarray, room: int, fill: int = 0) -> Tensor:
            widths = [(0, max(0, room - len(values)))] + [(0, 0)] * (values.ndim - 1)
            return torch.from_numpy(np.pad(values, widths, constant_values=fill))

        ends = self.edges[:, edges] + np.repeat(node_ptr[:-1], np.diff(edge_ptr))
        return Batch(
            x=padded(self.x[nodes], node_room),
            graph=padded(
                np.repeat(np.arange(len(rows)), np.diff(node_ptr)), node_room, len(rows) - 1
            ),
            node_mask=padded(np.ones((len(nodes), 1), np.float32), node_room),
            edges=padded(ends.T, edge_room).T.contiguous(),
            edge_x=padded(self.edge_x[edges], edge_room),
            edge_mask=padded(np.ones((len(edges), 1), np.float32), edge_room),
            rows=torch.from_numpy(rows),
        )

    def equal_batches(self, orders: list[np.ndarray], most: int) -> list[Batch]:
        """Each order of rows in the fewest batches of at most `most`, all of one shape. A few rows may repeat."""
        count = -(-len(orders[0]) // most)
        parts = np.vstack([np.resize(rows, (count, -(-len(rows) // count))) for rows in orders])
        nodes, edges = (
            int(np.diff(ptr)[parts].sum(1).max()) for ptr in (self.node_ptr, self.edge_ptr)
        )
        return [self.batch(part, max(nodes, 1), edges) for part in parts]

    def in_order(self, room: int = 50_000) -> list[np.ndarray]:
        """All rows, cut into runs of about `room` nodes and edges, to bound the memory of a pass."""
        work = (self.node_ptr + self.edge_ptr + np.arange(len(self) + 1))[:-1] // room
        return np.split(np.arange(len(self)), np.flatnonzero(np.diff(work)) + 1)
