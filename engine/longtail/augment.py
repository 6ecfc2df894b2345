"""The four augmentations of GraphCL (You et al. 2020), and noise on measured features.

They work by masks, so that a batch keeps its shapes.
"""

from dataclasses import replace

import torch
from torch import Tensor

from engine.longtail.batch import Batch

KINDS = EDGES, ATTRIBUTES, NODES, SUBGRAPH = range(4)
UNCHANGED = -1
_GROWTH_ROUNDS = 8  # hops that a subgraph grows from its seed; nodes beyond are dropped first
# One sort orders nodes by graph, then padding last, then by hops, and then at random.
_GRAPH_KEY, _PADDING_KEY, _RANDOM_KEY = 100, 50, 0.9


def augment(batch: Batch, rate: float, kinds: Tensor | None = None) -> Batch:
    """Change each graph in one of the four ways.

    Args:
        batch: The graphs.
        rate: The share of a graph's edges or nodes that is changed.
        kinds: [graphs], each one of `KINDS` or `UNCHANGED`. By default they are drawn at random.
    """
    if kinds is None:
        kinds = torch.randint(len(KINDS), (len(batch),), device=batch.x.device)
    kind = kinds[batch.graph]  # [nodes]
    layout = _Layout(batch)
    seeds = layout.random_seeds()
    changed = perturb_edges(batch, kind == EDGES, rate, layout)

    # The other three each pick a share of the nodes, so one sort serves them all. A subgraph is
    # what is left when the nodes farthest from a seed are dropped.
    hops = torch.where(kind == SUBGRAPH, _hops_from(batch, seeds), 0)
    picked = _pick_nodes(batch, layout, rate, hops)
    changed = mask_attributes(changed, picked & (kind == ATTRIBUTES))
    return drop_nodes(changed, picked & ((kind == NODES) | (kind == SUBGRAPH)))


class _Layout:
    """For each node of a batch, where its graph starts and how many nodes that has."""

    def __init__(self, batch: Batch) -> None:
        self.graph_sizes = batch.per_graph(batch.node_mask[:, 0])  # [graphs]
        starts = self.graph_sizes.long().cumsum(0) - self.graph_sizes.long()
        self.size = self.graph_sizes[batch.graph]  # [nodes]
        self.start = starts[batch.graph]  # [nodes]
        self._last_row = len(batch.graph) - 1

    def random_fellows(self, nodes: Tensor | slice) -> Tensor:
        """For each of `nodes`, a random node of the same graph."""
        size = self.size[nodes]
        offsets = (torch.rand_like(size) * size).long()
        return (self.start[nodes] + offsets).clamp(max=self._last_row)

    def random_seeds(self) -> Tensor:
        """[nodes], a random node of each graph, the same for all its nodes."""
        return self.random_fellows(slice(None))[self.start.clamp(max=self._last_row)]


def perturb_edges(batch: Batch, eligible: Tensor, rate: float, layout: _Layout) -> Batch:
    """Move one end of `rate` of the edges among `eligible` [nodes] to a random node of its graph.

    That drops one edge and adds another.
    """
    u, v = batch.edges
    moves = eligible[u] & (torch.rand(len(u), device=u.device) < rate)
    elsewhere = layout.random_fellows(u)
    new_v = torch.where(moves & (elsewhere != u), elsewhere, v)
    return replace(batch, edges=torch.stack([u, new_v]))


def mask_attributes(batch: Batch, masked: Tensor) -> Batch:
    """Set the features of the `masked` [nodes] to zero."""
    return replace(batch, x=batch.x.masked_fill(masked[:, None], 0))


def drop_nodes(batch: Batch, dropped: Tensor) -> Batch:
    """Take out the `dropped` [nodes], with their edges."""
    node_mask = batch.node_mask.masked_fill(dropped[:, None], 0)
    u, v = batch.edges
    edge_mask = batch.edge_mask * node_mask[u] * node_mask[v]
    return replace(batch, node_mask=node_mask, edge_mask=edge_mask)


def distort(batch: Batch, measured: Tensor, jitter: float, warp: float) -> Batch:
    """Noise on each node, and a small random affine map of each graph:

        x ← x + jitter · ε + warp · ((x · a / √m) b + c / 2)

    ε is drawn for each node and a, b, c for each graph, all standard normal [m].

    Args:
        batch: The graphs.
        measured: [m], the columns that hold measurements. Flags stay as they are.
        jitter: The strength of the noise.
        warp: The strength of the map.
    """
    x = batch.x.index_select(1, measured)
    per_graph = torch.randn(len(batch), 3, len(measured), device=x.device)
    a, b, c = per_graph.index_select(0, batch.graph).unbind(dim=1)
    stretch = (x * a).sum(dim=1, keepdim=True) / len(measured) ** 0.5
    change = jitter * torch.randn_like(x) + warp * (stretch * b + c / 2)
    return replace(batch, x=batch.x.index_add(1, measured, change))


def _pick_nodes(batch: Batch, layout: _Layout, rate: float, hops: Tensor) -> Tensor:
    """[nodes], true for `rate` of each graph: those of most `hops`, and otherwise at random."""
    is_padding = 1 - batch.node_mask[:, 0]
    key = torch.rand_like(layout.size) * _RANDOM_KEY + hops + _PADDING_KEY * is_padding
    order = (batch.graph.double() * _GRAPH_KEY + key).argsort()
    place = torch.empty_like(order).scatter_(0, order, torch.arange(len(key), device=key.device))
    rank_in_graph = place - layout.start

    # The count is rounded at random, so that small graphs change too. One node always stays.
    rounding = torch.rand_like(layout.graph_sizes)[batch.graph]
    count = (rate * layout.size + rounding).floor().minimum(layout.size - 1)
    return rank_in_graph >= layout.size - count


def _hops_from(batch: Batch, seeds: Tensor) -> Tensor:
    """[nodes], each node's distance from its seed, up to one more than `_GROWTH_ROUNDS`."""
    unreached = _GROWTH_ROUNDS + 1.0
    sources, targets = batch.directed()
    lengths = torch.where(batch.edge_mask[:, 0].repeat(2) > 0, 1.0, unreached)
    is_seed = torch.arange(len(seeds), device=seeds.device) == seeds
    hops = torch.where(is_seed, 0.0, unreached)
    for _ in range(_GROWTH_ROUNDS):
        hops = hops.scatter_reduce(0, targets, hops.index_select(0, sources) + lengths, "amin")
    return hops
