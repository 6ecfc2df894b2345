"""A graph's edges as its source gave them, and the symmetric matrix that is made from them."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from engine.data.attributes import Attributes
from engine.data.mapping.report import Report

EDGE_ROLES = ("source", "target", "graph", "weight", "number", "date", "category", "ignore")
LARGEST_WEIGHT = 1e30  # sums of such weights still fit in float32


@dataclass(eq=False)
class Edges:
    """Every edge in the source's order, with direction, repeats and loops.

    Attributes:
        sources: The row of the node that each edge leaves, as int32.
        targets: The row of the node that it reaches.
        attributes: The edges' own columns. A weight is among them as a number, with its sign.
        directed: False only where the format says that the edges have no direction.
    """

    sources: np.ndarray
    targets: np.ndarray
    attributes: Attributes
    directed: bool = True

    @classmethod
    def of(
        cls, edge_index: np.ndarray, attributes: Attributes | None = None, directed: bool = True
    ) -> "Edges":
        """Edges from node rows [2, edges], with `attributes` where they have any."""
        if attributes is None:
            attributes = Attributes.of(edge_index.shape[1])
        sources, targets = (np.ascontiguousarray(end, np.int32) for end in edge_index)
        return cls(sources, targets, attributes, directed)

    def __len__(self) -> int:
        return len(self.sources)

    def among(self, rows: np.ndarray, num_nodes: int) -> "Edges":
        """The edges between the nodes `rows` (of `num_nodes`), numbered by their place there."""
        place = np.full(num_nodes, -1, np.int32)
        place[rows] = np.arange(len(rows))
        sources, targets = place[self.sources], place[self.targets]
        kept = np.flatnonzero((sources >= 0) & (targets >= 0))
        attributes = self.attributes.take(kept)
        return replace(self, sources=sources[kept], targets=targets[kept], attributes=attributes)


def symmetric_adjacency(
    edges: Edges, weights: np.ndarray | None, num_nodes: int, report: Report
) -> sp.csr_array:
    """Positive link strengths [nodes, nodes], with no loops.

    Repeats in one direction add their weights. The two directions keep the larger, so that a file
    that lists both reads the same as one that lists one.

    Args:
        edges: The edges to merge.
        weights: A strength of 0 or more for each edge, or None to make every link 1.
        num_nodes: The size of the matrix.
        report: Takes a count of all that was merged or left out.
    """
    strengths = np.ones(len(edges), np.float32) if weights is None else weights.astype(np.float32)
    is_loop = edges.sources == edges.targets
    is_void = (strengths == 0) & ~is_loop
    kept = ~(is_loop | is_void)
    ends = (edges.sources[kept], edges.targets[kept])
    one_way = sp.csr_array((strengths[kept], ends), shape=(num_nodes, num_nodes))
    adjacency = one_way.maximum(one_way.T).tocsr()
    adjacency.sort_indices()
    if weights is None:
        adjacency.data[:] = 1
    report.count(kept.sum() - adjacency.nnz // 2, "Repeated or reverse edges merged")
    report.count(is_loop.sum(), "Edges from a node to itself left out")
    report.count(is_void.sum(), "Edges of weight 0 left out")
    report.count((np.diff(adjacency.indptr) == 0).sum(), "Nodes without edges kept")
    return adjacency


def link_strengths(weights: np.ndarray, column: str, report: Report) -> np.ndarray | None:
    """`weights` as strengths of links, or None where they cannot be: all missing, or signed.

    Args:
        weights: A number for each edge, or NaN.
        column: What the source calls them, for the report.
        report: Is told of gaps and of negative values.
    """
    is_gap = np.isnan(weights)
    if is_gap.all():
        return None
    num_negative = int((weights < 0).sum())
    if num_negative:
        report.notes.append(
            f"'{column}' is negative on {num_negative:,} edges, so it is not used as the strength "
            "of a link. It stays a column of the edges, with its sign."
        )
        return None
    report.count(is_gap.sum(), "Edges with no weight, given the weight 1")
    return np.where(is_gap, 1, weights)
