"""A GCN (Kipf and Welling 2017) whose augmented views copy nothing and never change shape."""

from itertools import pairwise

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.numerics.components import principal_axes
from engine.numerics.sparse import Matrix, Sparse, filled_rows, to_device


class GraphInput:
    """Features and `A + I` on a device.

    With `targets`, only the edges into those nodes are kept, with the features of their neighbours. That is
    all that one layer needs to embed them, so its training costs the same on a graph of any size.
    """

    def __init__(
        self,
        x: Matrix,
        adjacency: sp.csr_array,
        device: torch.device,
        targets: np.ndarray | None = None,
    ) -> None:
        outer = np.zeros(0, np.float32)
        if targets is not None:
            block = adjacency[targets]
            beyond = np.setdiff1d(block.indices, targets)
            sources = np.concatenate([targets, beyond])
            outer = (adjacency @ np.ones(adjacency.shape[1], np.float32))[beyond]
            x, adjacency = x[sources], block[:, sources]
        looped = adjacency + sp.eye_array(*adjacency.shape, dtype=np.float32, format="csr")
        self.x = to_device(x, device)
        self.edges = Sparse.from_scipy(looped, device)
        self.loops = self.edges.rows == self.edges.columns
        self.outer_degree = torch.from_numpy(outer).to(device)
        self.size = adjacency.shape[0]
        self._ones = torch.ones(adjacency.shape[1], 1, device=device)

    def cheaper_to_spread_first(self, inputs: int, outputs: int) -> bool:
        """Whether (A·X)·W costs less than A·(X·W). A sparse multiply-add costs some 16 dense ones."""
        rows, columns = self.edges.shape
        return (
            16 * len(self.edges.values) * (inputs - outputs) <= (columns - rows) * inputs * outputs
        )

    def normalised(self, drop: float = 0.0) -> Tensor:
        """The values of D^-½ (A + I) D^-½, after zeroing each directed edge with probability `drop`."""
        values = self.edges.values
        if drop:
            values = values * ((torch.rand_like(values) >= drop) | self.loops)
        scale = torch.cat(
            [self.edges.times(self._ones, values)[:, 0], 1 + (1 - drop) * self.outer_degree]
        ).rsqrt()
        return (
            values
            * scale.index_select(0, self.edges.rows)
            * scale.index_select(0, self.edges.columns)
        )


class Reduction(nn.Module):
    """Features as their principal components, in rows of about unit length.

    Without it a strong direction that is no class, such as a document's length, takes over the encoder.
    """

    def __init__(self, features: int, components: int) -> None:
        super().__init__()
        self.width = min(features, components)
        self.axes: Tensor = nn.Buffer(torch.zeros(features, self.width))
        self.mean: Tensor = nn.Buffer(torch.zeros(self.width))
        self.floor: Tensor = nn.Buffer(torch.zeros(()))

    def fit(self, x: Tensor | Sparse) -> None:
        self.axes = principal_axes(x, self.width)
        scores = x @ self.axes
        self.mean = scores.mean(0)
        self.floor = length_floor(scores - self.mean)

    def forward(self, x: Tensor | Sparse) -> Tensor:
        scores = (x @ self.axes).sub_(self.mean).mul_(filled_rows(x))
        return scores.div_(scores.norm(dim=1, keepdim=True).hypot(self.floor).clamp(min=1e-6))


def length_floor(z: Tensor) -> Tensor:
    """In few dimensions a row's length says as much as its direction, so rows are scaled as if they had
    a further value of this size. From 8 effective dimensions on it is 0."""
    variances = z.norm(dim=0).square() / len(z)
    dimensions = variances.sum().square() / variances.square().sum().clamp(min=1e-30)
    return (2 - dimensions / 4).clamp(min=0) * variances.sum().sqrt()


class GCN(nn.Module):
    """Graph convolutions with batch norm, ReLU and dropout between them.

    With `components`, the caller passes the features through `reduction` first, once.
    """

    def __init__(
        self, features: int, widths: list[int], dropout: float = 0.0, components: int = 0
    ) -> None:
        super().__init__()
        self.reduction = Reduction(features, components) if components else None
        shapes = list(pairwise([self.reduction.width if self.reduction else features, *widths]))
        self.weights = nn.ParameterList(
            nn.init.xavier_uniform_(torch.empty(shape)) for shape in shapes
        )
        self.biases = nn.ParameterList(torch.zeros(width) for width in widths)
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for width in widths[:-1])
        self.dropout = dropout

    def forward(
        self, graph: GraphInput, edge_drop: float = 0.0, feature_drop: float = 0.0
    ) -> Tensor:
        """Embed one view. Masking a feature column is the same as zeroing its row of the first weight."""
        values, h = graph.normalised(edge_drop), graph.x
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases)):
            if layer:
                h = F.dropout(self.norms[layer - 1](h).relu(), self.dropout, self.training)
            elif feature_drop:
                weight = weight * (torch.rand(len(weight), 1, device=weight.device) >= feature_drop)
            if isinstance(h, Tensor) and graph.cheaper_to_spread_first(*weight.shape):
                h = torch.addmm(bias, graph.edges.times(h, values), weight)
            else:
                h = graph.edges.times(h @ weight, values) + bias
        assert isinstance(h, Tensor)
        return h

    def project(self, graph: GraphInput) -> Tensor:
        """For one layer, each node's own embedding before any neighbour is mixed in; else the whole encoder."""
        return self(graph) if len(self.weights) > 1 else graph.x @ self.weights[0]
