"""What a graph is made of: statistics of its nodes' and edges' features, and its size."""

import torch
from torch import Tensor

from engine.longtail.batch import Batch, Encoded


def composition(graphs: Encoded) -> Tensor:
    """[graphs, `composition_width`], on the host.

    With the log degree as one more node feature, it holds each feature's sum, mean, spread, maximum
    and minimum over the nodes; the mean gap |x_u − x_v| and the mean edge features over the edges;
    and the numbers of nodes and edges.
    """
    return torch.cat([_of_batch(graphs.batch(rows)) for rows in graphs.passes()])


def composition_width(graphs: Encoded) -> int:
    """The number of columns that `composition` gives `graphs`."""
    return 6 * (graphs.x.shape[1] + 1) + graphs.edge_x.shape[1] + 2


def _of_batch(batch: Batch) -> Tensor:
    degree = batch.degree()
    x = torch.cat([batch.x, degree.log1p()], dim=1)
    nodes, edges = batch.per_graph(batch.node_mask), batch.per_graph(degree) / 2
    total = batch.per_graph(x)
    mean = total / nodes.clamp(min=1)
    variance = batch.per_graph((x - mean[batch.graph]).square()) / nodes.clamp(min=1)
    owners = batch.graph[:, None].expand_as(x)
    extremes = [
        torch.zeros_like(total).scatter_reduce(0, owners, x, kind, include_self=False)
        for kind in ("amax", "amin")
    ]

    u, v = batch.edges
    of_edges = torch.cat([(x[u] - x[v]).abs(), batch.edge_x], dim=1)
    edge_total = x.new_zeros(len(batch), of_edges.shape[1]).index_add(0, batch.graph[u], of_edges)
    edge_mean = edge_total / edges.clamp(min=1)
    return torch.cat([total, mean, variance.sqrt(), *extremes, edge_mean, nodes, edges], dim=1)
