"""The four augmentations of GraphCL (You et al. 2020), as masks on a batch whose shape never changes."""

from dataclasses import replace

import torch
from torch import Tensor

from engine.longtail.batch import Batch

EDGES, ATTRIBUTES, NODES, SUBGRAPH = range(4)
_GROWTH_ROUNDS = 8  # hops that a subgraph grows from its seed; nodes beyond them are dropped first


def augment(batch: Batch, rate: float, kinds: Tensor | None = None) -> Batch:
    """Change `rate` of each graph in one way, which is drawn at random unless `kinds` [graphs] gives it.

    Edge perturbation moves one end of an edge to a random node of its graph, which drops an edge and adds one.
    """
    device = batch.x.device
    kinds = torch.randint(4, (len(batch),), device=device) if kinds is None else kinds
    kind, real = kinds[batch.graph], batch.node_mask[:, 0]
    sizes = batch.per_graph(real)
    size, start = sizes[batch.graph], (sizes.long().cumsum(0) - sizes.long())[batch.graph]
    anywhere = (start + (torch.rand_like(size) * size).long()).clamp(max=len(size) - 1)

    u, v = batch.edges
    moved = (kind[u] == EDGES) & (torch.rand(len(u), device=device) < rate)
    elsewhere = (start[u] + (torch.rand(len(u), device=device) * size[u]).long()).clamp(
        max=len(size) - 1
    )
    edges = torch.stack([u, torch.where(moved & (elsewhere != u), elsewhere, v)])

    # The other three remove the nodes that rank last: at random, or by distance from a seed.
    seed = anywhere[start.clamp(max=len(size) - 1)]
    lateness = (
        torch.rand_like(size) * 0.9 + _hops_from(batch, seed) * (kind == SUBGRAPH) + 50 * (1 - real)
    )
    order = (batch.graph.double() * 100 + lateness).argsort()
    rank = (
        torch.empty_like(order).scatter_(0, order, torch.arange(len(order), device=device)) - start
    )
    hit = rank >= size - (rate * size + torch.rand_like(sizes)[batch.graph]).floor().minimum(
        size - 1
    )

    node_mask = batch.node_mask * ~(hit & (kind >= NODES))[:, None]
    return replace(
        batch,
        x=batch.x * ~(hit & (kind == ATTRIBUTES))[:, None],
        node_mask=node_mask,
        edges=edges,
        edge_mask=batch.edge_mask * node_mask[edges[0]] * node_mask[edges[1]],
    )


def distort(batch: Batch, continuous: Tensor, jitter: float, warp: float) -> Batch:
    """Add noise to each node, and a small random affine map to each graph, in the `continuous` features."""
    along, towards, shift = torch.randn(3, len(batch), len(continuous), device=batch.x.device)[
        :, batch.graph
    ]
    stretch = (batch.x * along * continuous).sum(1, keepdim=True) * continuous.sum().clamp(
        min=1
    ).rsqrt()
    noise = jitter * torch.randn_like(batch.x) + warp * (stretch * towards + shift / 2)
    return replace(batch, x=batch.x + noise * continuous)


def _hops_from(batch: Batch, seed: Tensor) -> Tensor:
    sources, targets = batch.directed()
    length = 1 + _GROWTH_ROUNDS * (1 - batch.edge_mask[:, 0].repeat(2))
    hops = (torch.arange(len(seed), device=seed.device) != seed) * (_GROWTH_ROUNDS + 1.0)
    for _ in range(_GROWTH_ROUNDS):
        hops = hops.scatter_reduce(0, targets, hops.index_select(0, sources) + length, "amin")
    return hops
