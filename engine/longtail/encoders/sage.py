"""GraphSAGE (Hamilton et al. 2017), the encoder of the `paper` recipe and of the baselines."""

import torch
from torch import Tensor, nn

from engine.longtail.batch import Batch
from engine.longtail.encoders.encoder import Encoder


class SageEncoder(Encoder):
    """h_v ← relu(W · [h_v, mean of h_u over the neighbours u]), and the mean over a graph's nodes.

    It does not read edge features. A node without features starts from its log degree.
    """

    def __init__(self, features: int, edge_features: int, width: int, layers: int) -> None:
        super().__init__(features, edge_features, width, layers)
        input_widths = [max(features, 1)] + [width] * (layers - 1)
        self.layers = nn.ModuleList(nn.Linear(2 * each, width) for each in input_widths)
        self.size = width

    def forward(self, batch: Batch) -> Tensor:
        sources, targets = batch.directed()
        degree = batch.degree()
        share = batch.edge_mask.repeat(2, 1) / degree.clamp(min=1)[targets]  # [2·edges, 1]
        h = batch.x if batch.x.shape[1] else degree.log1p()
        for layer in self.layers:
            messages = h.index_select(0, sources) * share
            neighbour_mean = torch.zeros_like(h).index_add(0, targets, messages)
            h = layer(torch.cat([h, neighbour_mean], dim=1)).relu()
        nodes = batch.per_graph(batch.node_mask).clamp(min=1)
        return batch.per_graph(h * batch.node_mask) / nodes
