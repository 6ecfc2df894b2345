"""The default encoder, whose messages see the edge that they cross."""

import warnings

import torch
from torch import Tensor, nn

from engine.longtail.batch import Batch
from engine.longtail.encoders.encoder import Encoder

_NORM_EPSILON = 1e-3  # well above PyTorch's, as a feature may be constant over a small batch
_ROOT_FLOOR = 0.01  # keeps the slope of the signed root finite at 0


class EdgeEncoder(Encoder):
    """Residual message passing. For an edge from u to v, with node features x and edge features e:

        m_uv = relu(W_s · h_u + W_e · [x_u − x_v, |x_u − x_v|, e_uv] + b)     [width]
        h_v ← h_v + relu(W · [h_v, Σ_u m_uv / √degree(v)])                    [width]

    A graph's vector joins the sum, mean and maximum of h, the mean of x, and its log size, under
    batch norm.
    """

    def __init__(self, features: int, edge_features: int, width: int, layers: int) -> None:
        super().__init__(features, edge_features, width, layers)
        self.first = nn.Linear(features + 1, width)
        edge_width = 2 * features + edge_features
        with warnings.catch_warnings(action="ignore"):  # without features, these have no weights
            self.edges = nn.ModuleList(nn.Linear(edge_width, width) for _ in range(layers))
        self.sources = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(layers))
        self.updates = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(layers))
        self.size = 3 * width + features + 2
        self.norm = nn.BatchNorm1d(self.size, eps=_NORM_EPSILON)

    def forward(self, batch: Batch) -> Tensor:
        degree = batch.degree()
        h = self._pass_messages(batch, degree) * batch.node_mask
        return self.norm(_read_out(batch, h, degree))

    def _pass_messages(self, batch: Batch, degree: Tensor) -> Tensor:
        x = batch.x
        sources, targets = batch.directed()
        difference = x[sources] - x[targets]
        edge = torch.cat([difference, difference.abs(), batch.edge_x.repeat(2, 1)], dim=1)
        # Messages of masked edges go to a spare row, which is cheaper than zeroing them.
        spare_row = len(x)
        targets = torch.where(batch.edge_mask[:, 0].repeat(2) > 0, targets, spare_row)
        damping = degree.clamp(min=1).rsqrt()

        h = self.first(torch.cat([x, degree.log1p()], dim=1)).relu()
        for of_edge, of_source, update in zip(self.edges, self.sources, self.updates):
            # The bias is added a node, not an edge, and the rest is done in place.
            sent = (of_source(h) + of_edge.bias).index_select(0, sources)
            messages = sent.addmm_(edge, of_edge.weight.T).relu_()
            received = h.new_zeros(spare_row + 1, h.shape[1]).index_add_(0, targets, messages)
            h = h + update(torch.cat([h, received[:spare_row] * damping], dim=1)).relu_()
        return h


def _read_out(batch: Batch, h: Tensor, degree: Tensor) -> Tensor:
    nodes = batch.per_graph(batch.node_mask)
    divisor = nodes.clamp(min=1)
    total = batch.per_graph(h)
    peak = torch.zeros_like(total).scatter_reduce(0, batch.graph[:, None].expand_as(h), h, "amax")
    # The mean input skips the layers. Its signed root lets a few nodes of a rare type count.
    mean_x = batch.per_graph(batch.x * batch.node_mask) / divisor
    rooted_x = mean_x / (mean_x.abs() + _ROOT_FLOOR).sqrt()
    log_sizes = [nodes.log1p(), batch.per_graph(degree).log1p()]
    return torch.cat([total, total / divisor, peak, rooted_x, *log_sizes], dim=1)
