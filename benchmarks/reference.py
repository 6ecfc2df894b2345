"""COLA written plainly from the paper, one task at a time, on PyG's layers.

It is the tests' reference and the speed benchmark's baseline.
"""

import copy
import math
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.nn import GCNConv
from torch_geometric.utils import dropout_edge, mask_feature

from engine import Graph
from engine.fewshot.settings import ColaSettings


class PlainGCN(nn.Module):
    def __init__(self, features: int, widths: list[int], dropout: float = 0.0) -> None:
        super().__init__()
        self.convs = nn.ModuleList(GCNConv(*shape) for shape in pairwise([features, *widths]))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for width in widths[:-1])
        self.dropout = dropout

    def forward(self, x: Tensor, edge_index: Tensor, edge_weight: Tensor | None = None) -> Tensor:
        for conv, norm in zip(self.convs, self.norms):
            x = F.dropout(
                norm(conv(x, edge_index, edge_weight)).relu(), self.dropout, self.training
            )
        return self.convs[-1](x, edge_index, edge_weight)


def task_loss(
    nodes: Tensor, query: Tensor, lookup: Tensor, support: Tensor, shots: int, temperature: float
) -> Tensor:
    """Equation 2 for the one task whose ways are `nodes`, divided by the number of ways."""
    found = [support[(support @ lookup[node]).topk(shots).indices] for node in nodes]
    everything = torch.cat(found)
    loss = torch.zeros((), device=query.device)
    for node, own in zip(nodes, found):
        denominator = (everything @ query[node] / temperature).exp().sum()
        loss = loss - ((own @ query[node] / temperature).exp() / denominator).log().mean()
    return loss / len(nodes)


def train(graph: Graph, s: ColaSettings, epochs: int, device: torch.device) -> Tensor:
    """Train with the paper's settings, and return the embeddings."""
    x = F.normalize(graph.data.x.to_dense(), p=1, dim=1).to(device)
    edges = graph.data.edge_index.to(device)
    encoder, head = (
        PlainGCN(x.shape[1], s.widths, s.dropout).to(device),
        nn.Linear(s.widths[-1], s.widths[-1]).to(device),
    )
    momentum_encoder = copy.deepcopy(encoder).requires_grad_(False)
    optimiser = torch.optim.Adam(
        [*encoder.parameters(), *head.parameters()], s.learning_rate, weight_decay=s.weight_decay
    )

    def view(network: PlainGCN, edge_drop: float, feature_drop: float) -> Tensor:
        return network(mask_feature(x, feature_drop)[0], dropout_edge(edges, edge_drop)[0])

    for epoch in range(epochs):
        optimiser.param_groups[0]["lr"] = (
            s.learning_rate * (1 + math.cos(math.pi * epoch / s.schedule_epochs)) / 2
        )
        for batch in torch.randperm(len(x), device=device).split(s.tasks * s.ways)[
            : len(x) // (s.tasks * s.ways)
        ]:
            query = F.normalize(head(view(encoder, s.query_edge_drop, s.query_feature_drop)))
            a, b = (
                F.normalize(view(momentum_encoder, s.edge_drop, s.feature_drop)) for _ in range(2)
            )
            losses = [
                task_loss(nodes, query, *pair, s.shots, s.temperature)
                for nodes in batch.split(s.ways)
                for pair in ((a, b), (b, a))
            ]
            optimiser.zero_grad()
            torch.stack(losses).mean().backward()
            optimiser.step()
            for slow, fast in zip(momentum_encoder.parameters(), encoder.parameters()):
                slow.copy_(s.momentum * slow + (1 - s.momentum) * fast.detach())
    with torch.no_grad():
        return encoder.eval()(x, edges).cpu()
