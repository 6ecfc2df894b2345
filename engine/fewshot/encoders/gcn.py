"""A graph convolutional network (Kipf and Welling 2017) whose augmentations copy nothing."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.fewshot.encoders.encoder import Encoder
from engine.fewshot.propagation import Propagation
from engine.numerics.sparse import Sparse

_SPARSE_COST = 16  # a sparse multiply-add takes about as long as so many dense ones


class GCN(Encoder):
    """Layers H ← Â H W + b, with batch norm, ReLU and dropout between them."""

    def __init__(
        self, features: int, widths: list[int], dropout: float = 0.0, components: int = 0
    ) -> None:
        super().__init__(features, widths, dropout, components)
        shapes = pairwise([self.input_width, *widths])
        self.weights = nn.ParameterList(
            nn.init.xavier_uniform_(torch.empty(shape)) for shape in shapes
        )
        self.biases = nn.ParameterList(torch.zeros(width) for width in widths)
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for width in widths[:-1])

    def forward(
        self,
        x: Tensor | Sparse,
        graph: Propagation,
        edge_drop: float = 0.0,
        feature_drop: float = 0.0,
    ) -> Tensor:
        values = graph.normalised(edge_drop)
        first_weight, *later_weights = self.weights
        first_bias, *later_biases = self.biases
        if feature_drop:  # masking a column of X is the same as zeroing its row of W
            kept = torch.rand(len(first_weight), 1, device=x.device) >= feature_drop
            first_weight = first_weight * kept

        h = _convolve(graph.matrix, values, x, first_weight, first_bias)
        for norm, weight, bias in zip(self.norms, later_weights, later_biases):
            h = F.dropout(norm(h).relu(), self.dropout, self.training)
            h = _convolve(graph.matrix, values, h, weight, bias)
        return h

    def unsmoothed(self, x: Tensor | Sparse, graph: Propagation) -> Tensor:
        return x @ self.weights[0] if len(self.weights) == 1 else self(x, graph)


def _convolve(
    edges: Sparse, values: Tensor, h: Tensor | Sparse, weight: Tensor, bias: Tensor
) -> Tensor:
    """Â H W + b, as (Â H) W or as Â (H W), whichever is cheaper."""
    targets, sources = edges.shape
    inputs, outputs = weight.shape
    spread_first = _SPARSE_COST * len(values) * inputs + targets * inputs * outputs
    spread_last = _SPARSE_COST * len(values) * outputs + sources * inputs * outputs
    if isinstance(h, Tensor) and spread_first <= spread_last:
        return torch.addmm(bias, edges.times(h, values), weight)
    return edges.times(h @ weight, values) + bias
