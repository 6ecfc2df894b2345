"""RAHNet's network: a graph encoder, one shared classifier, and the heads of its two training branches."""

import warnings

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.longtail.batch import Batch
from engine.longtail.settings import RahnetSettings


class SageEncoder(nn.Module):
    """GraphSAGE (Hamilton et al. 2017) with mean aggregation and a mean readout, aware of masks."""

    def __init__(self, features: int, width: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Linear(2 * size, width) for size in [features or 1] + [width] * (layers - 1)
        )
        self.size = width

    def forward(self, batch: Batch) -> Tensor:
        sources, targets = batch.directed()
        share = batch.edge_mask.repeat(2, 1) / batch.degree().clamp(min=1)[targets]
        h = batch.x if batch.x.shape[1] else batch.degree().log1p()
        for layer in self.layers:
            around = torch.zeros_like(h).index_add(0, targets, h.index_select(0, sources) * share)
            h = layer(torch.cat([h, around], dim=1)).relu()
        return batch.per_graph(h * batch.node_mask) / batch.per_graph(batch.node_mask).clamp(min=1)


class EdgeEncoder(nn.Module):
    """Residual layers whose messages see the edge: its attributes, and how its two ends differ."""

    def __init__(self, features: int, edge_features: int, width: int, layers: int) -> None:
        super().__init__()
        self.first = nn.Linear(features + 1, width)
        with warnings.catch_warnings(
            action="ignore"
        ):  # without any features, these layers have no weights
            self.edges = nn.ModuleList(
                nn.Linear(2 * features + edge_features, width) for _ in range(layers)
            )
        self.sources = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(layers))
        self.updates = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(layers))
        self.size = 3 * width + features + 2
        self.norm = nn.BatchNorm1d(self.size, eps=1e-3)

    def forward(self, batch: Batch) -> Tensor:
        sources, targets = batch.directed()
        x, degree, size = batch.x, batch.degree(), batch.per_graph(batch.node_mask)
        step = x[sources] - x[targets]
        edge = torch.cat([step, step.abs(), batch.edge_x.repeat(2, 1)], dim=1)
        # Messages of masked edges go to a spare row, which is cheaper than multiplying them by zero.
        targets = torch.where(batch.edge_mask[:, 0].repeat(2) > 0, targets, len(x))
        damping = degree.clamp(min=1).rsqrt()
        h = self.first(torch.cat([x, degree.log1p()], dim=1)).relu()
        for of_edge, of_source, update in zip(self.edges, self.sources, self.updates):
            messages = (
                (of_source(h) + of_edge.bias)
                .index_select(0, sources)
                .addmm_(edge, of_edge.weight.T)
                .relu_()
            )
            around = (
                h.new_zeros(len(h) + 1, h.shape[1]).index_add_(0, targets, messages)[:-1] * damping
            )
            h = h + update(torch.cat([h, around], dim=1)).relu_()
        h = h * batch.node_mask
        total, count = batch.per_graph(h), size.clamp(min=1)
        peak = torch.zeros_like(total).scatter_reduce(
            0, batch.graph[:, None].expand_as(h), h, "amax"
        )
        # Pooled inputs skip the layers. The root lets a few nodes of a rare type count.
        pooled = batch.per_graph(x * batch.node_mask) / count
        rooted = pooled / (pooled.abs() + 0.01).sqrt()
        sizes = [size.log1p(), batch.per_graph(degree).log1p()]
        return self.norm(torch.cat([total, total / count, peak, rooted, *sizes], dim=1))


class Network(nn.Module):
    def __init__(
        self, features: int, edge_features: int, classes: int, settings: RahnetSettings
    ) -> None:
        super().__init__()
        s = settings
        self.encoder = (
            SageEncoder(features, s.width, s.layers)
            if s.encoder == "sage"
            else EdgeEncoder(features, edge_features, s.width, s.layers)
        )
        size = self.encoder.size
        self.classifier = nn.Linear(size, classes)
        self.attention = nn.Linear(size, max(1, s.retrieved))
        self.projection = nn.Sequential(
            nn.Linear(size, s.width), nn.ReLU(), nn.Linear(s.width, s.width)
        )
        self.centres = nn.Parameter(torch.randn(classes, size) / size)
        self.dropout = s.dropout
        # Kept for the study of weight norms: each class's, before stage two.
        self.first_norms = nn.Buffer(torch.zeros(classes))

    def classify(self, h: Tensor) -> Tensor:
        return self.classifier(F.dropout(h, self.dropout, self.training))

    def attend(self, h: Tensor, count: int) -> Tensor:
        """a = softmax(W_a · h), a weight for each of the `count` retrieved graphs."""
        return self.attention(h)[:, :count].softmax(1)

    def project(self, h: Tensor) -> Tensor:
        return F.normalize(self.projection(h), dim=1)
