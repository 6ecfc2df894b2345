"""What a node's edges say about it: how many, with how many others, and their columns in sum."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp

from engine.data.edges import Edges
from engine.features.categories import category_values
from engine.features.step import Source
from engine.numerics.sparse import to_dense

_MOST_NUMBERS = 6  # edge columns that are summarised, so that the table stays narrow
_MOST_CATEGORIES = 3
_MOST_VALUES = 8  # the commonest of each category
_IN_ORDER = 0.99  # of edges from an earlier row to a later one, beyond which that is all it means
_CHANCE_IMBALANCE = 1.5  # 1 is what tossing a coin for each edge's direction gives
_SOME = 0.02  # a share of edges that have their reverse: neither next to none nor next to all


@dataclass
class _Side:
    """The edges as seen from one of their ends."""

    title: str
    own: np.ndarray  # [edges], the node that each is counted for
    other: np.ndarray
    edge: np.ndarray | slice  # each one's row among the edges' columns


def edge_summaries(edges: Edges, num_nodes: int) -> pd.DataFrame:
    """A row a node, and a named column for each summary. NaN where a node has no such edge.

    Where direction means something, edges in and edges out are summarised apart.

    Args:
        edges: With their direction, repeats and columns.
        num_nodes: The number of rows.
    """
    numbers = dict(_number_columns(edges))
    flags = dict(_flag_columns(edges, numbers))
    summaries: dict[str, np.ndarray] = {}
    for side in _sides(edges, num_nodes):
        count = np.bincount(side.own, minlength=num_nodes)
        partners = np.diff(_links(side.own, side.other, num_nodes).indptr)
        summaries[f"partners{side.title}"] = partners
        if (count > partners).any() and (count != 2 * partners).any():  # more than both ways
            summaries[f"edges{side.title}"] = count
        for name, values in numbers.items():
            groups = pd.Series(values[side.edge]).groupby(side.own)
            statistics = {
                "mean": groups.mean(),
                "least": groups.min(),
                "greatest": groups.max(),
                "spread of": groups.std(ddof=0),
            }
            for statistic, column in statistics.items():
                summaries[f"{statistic} {name}{side.title}"] = column.reindex(range(num_nodes))
        for name, flag in flags.items():
            flagged = np.bincount(side.own, flag[side.edge], minlength=num_nodes)
            summaries[f"share {name}{side.title}"] = flagged / np.where(count, count, np.nan)
    return pd.DataFrame(summaries, dtype=np.float64)


def directed_links(edges: Edges, num_nodes: int) -> sp.csr_array | None:
    """[sources, targets], a 1 for each pair that `edges` link; `None` if direction means nothing.

    An undirected graph is often listed with each edge both ways, or once: in row order, or either
    way round. Direction is real if only some edges have their reverse, or if nodes lean to sending
    or to receiving more than coin tosses would make them: mean((out − in)² / (out + in)) ≫ 1.
    """
    proper = edges.sources != edges.targets
    if not edges.directed or not proper.any():
        return None
    sources, targets = edges.sources[proper], edges.targets[proper]
    links = _links(sources, targets, num_nodes)
    reciprocity = links.multiply(links.T).nnz / links.nnz
    if _SOME < reciprocity < 1 - _SOME:
        return links

    out_degree = np.diff(links.indptr).astype(np.float64)
    in_degree = np.bincount(links.indices, minlength=num_nodes)
    degree = out_degree + in_degree
    imbalance = (np.square(out_degree - in_degree)[degree > 0] / degree[degree > 0]).mean()
    forward = (sources < targets).mean()
    in_row_order = max(forward, 1 - forward) > _IN_ORDER
    return links if imbalance > _CHANCE_IMBALANCE and not in_row_order else None


def _sides(edges: Edges, num_nodes: int) -> list[_Side]:
    has_columns = bool(edges.attributes.columns("number", "date", "category"))
    # Who paid whom matters even where every account pays as often as it is paid.
    if (edges.directed and has_columns) or directed_links(edges, num_nodes) is not None:
        return [
            _Side(" out", edges.sources, edges.targets, slice(None)),
            _Side(" in", edges.targets, edges.sources, slice(None)),
        ]
    own = np.concatenate([edges.sources, edges.targets])
    other = np.concatenate([edges.targets, edges.sources])
    return [_Side("", own, other, np.tile(np.arange(len(edges), dtype=np.int32), 2))]


def _links(sources: np.ndarray, targets: np.ndarray, num_nodes: int) -> sp.csr_array:
    present = np.ones(len(sources), bool)
    return sp.csr_array((present, (sources, targets)), shape=(num_nodes, num_nodes))


def _number_columns(edges: Edges) -> Iterator[tuple[str, np.ndarray]]:
    attributes, source = edges.attributes, Source(edges.attributes, "standard")
    names = attributes.columns("number", "date")[:_MOST_NUMBERS]
    columns = {name: source.numbers(name, attributes.roles[name]) for name in names}
    if attributes.matrix is not None:
        first = to_dense(attributes.matrix[:, :_MOST_NUMBERS])
        columns |= {f"edge feature {place}": column for place, column in enumerate(first.T)}
    for name, values in columns.items():
        known = values[np.isfinite(values)]
        if len(known) and known.min() < known.max():
            yield name, values


def _flag_columns(edges: Edges, numbers: dict[str, np.ndarray]) -> Iterator[tuple[str, np.ndarray]]:
    for name, values in numbers.items():
        if (values < 0).any() and (values > 0).any():
            yield f"with negative {name}", values < 0
    for name in edges.attributes.columns("category")[:_MOST_CATEGORIES]:
        cells = category_values(edges.attributes.table[name])
        for value in cells.value_counts().index.drop("", errors="ignore")[:_MOST_VALUES]:
            yield f"with {name} {value}", (cells == value).to_numpy(bool)
