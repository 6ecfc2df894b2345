"""A GCN (Kipf and Welling 2017) whose augmented views copy nothing and never change shape."""

from functools import cached_property
from itertools import pairwise

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.sparse import Matrix, Sparse, to_device


class GraphInput:
    """Features and `A + I` on a device.

    With `targets`, only the edges into those nodes are kept, with the features of their neighbours. That is
    all that one layer needs to embed them, so its training costs the same on a graph of any size.
    """

    def __init__(
        self, x: Matrix, adjacency: sp.csr_array, device: torch.device, targets: np.ndarray | None = None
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

    @cached_property
    def mean(self) -> Tensor:
        """The mean feature row, [1, features]."""
        return (self.x.T @ self._ones).T / len(self._ones)

    def row_sums(self, values: Tensor) -> Tensor:
        return self.edges.times(self._ones, values)

    def cheaper_to_spread_first(self, inputs: int, outputs: int) -> bool:
        """Whether (A·X)·W costs less than A·(X·W). A sparse multiply-add costs some 16 dense ones."""
        rows, columns = self.edges.shape
        return 16 * len(self.edges.values) * (inputs - outputs) <= (columns - rows) * inputs * outputs

    def normalised(self, drop: float = 0.0) -> Tensor:
        """The values of D^-½ (A + I) D^-½, after zeroing each directed edge with probability `drop`."""
        values = self.edges.values
        if drop:
            values = values * ((torch.rand_like(values) >= drop) | self.loops)
        scale = torch.cat([self.row_sums(values)[:, 0], 1 + (1 - drop) * self.outer_degree]).rsqrt()
        return values * scale.index_select(0, self.edges.rows) * scale.index_select(0, self.edges.columns)


class GCN(nn.Module):
    """Graph convolutions with batch norm, ReLU and dropout between them."""

    def __init__(self, features: int, widths: list[int], dropout: float = 0.0, centre: bool = False, hops: int = 1) -> None:
        super().__init__()
        shapes = list(pairwise([features, *widths]))
        self.weights = nn.ParameterList(nn.init.xavier_uniform_(torch.empty(shape)) for shape in shapes)
        self.biases = nn.ParameterList(torch.zeros(width) for width in widths)
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for width in widths[:-1])
        self.dropout, self.centre, self.hops = dropout, centre, hops

    def forward(self, graph: GraphInput, edge_drop: float = 0.0, feature_drop: float = 0.0) -> Tensor:
        """Embed one view. Masking a feature column is the same as zeroing its row of the first weight."""
        values, h = graph.normalised(edge_drop), graph.x
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases)):
            if layer:
                h = F.dropout(self.norms[layer - 1](h).relu(), self.dropout, self.training)
            elif feature_drop:
                weight = weight * (torch.rand(len(weight), 1, device=weight.device) >= feature_drop)
            offset = bias
            if self.centre and not layer:
                # Uncentred, the mean feature spreads as the root of the degree and outweighs the classes.
                offset = bias - graph.row_sums(values) * (graph.mean @ weight)
            if isinstance(h, Tensor) and graph.cheaper_to_spread_first(*weight.shape):
                h = graph.edges.times(h, values) @ weight + offset
            else:
                h = graph.edges.times(h @ weight, values) + offset
        assert isinstance(h, Tensor)
        first = h
        for _ in range(self.hops - 1):
            h = torch.lerp(graph.edges.times(h, values), first, 0.15)
        return h
