"""Passing values along a graph's edges, on a device."""

from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from engine.numerics.sparse import Sparse


def relative_weights(adjacency: sp.csr_array) -> sp.csr_array:
    """`adjacency` with each weight w as log₂(1 + w / median), so that its unit does not matter.

    A typical edge then weighs as much as a node's loop, and no single huge one drowns the rest.
    """
    weights = adjacency.data
    if not len(weights) or (weights == 1).all():
        return adjacency
    relative = np.log2(1 + weights.astype(np.float64) / np.median(weights)).astype(np.float32)
    return sp.csr_array((relative, adjacency.indices, adjacency.indptr), shape=adjacency.shape)


class Propagation:
    """A + I, whose shape stays the same when edges are dropped.

    Args:
        adjacency: [targets, sources]. The targets are the first of the sources.
        device: Where to hold it.
        outer_degrees: The degree in the whole graph of each source that is no target.
    """

    def __init__(
        self, adjacency: sp.csr_array, device: torch.device, outer_degrees: np.ndarray | None = None
    ) -> None:
        looped = adjacency + sp.eye_array(*adjacency.shape, dtype=np.float32, format="csr")
        self.matrix = Sparse.from_scipy(looped, device)
        self.is_loop = self.matrix.rows == self.matrix.columns
        self.device = device
        if outer_degrees is None:
            outer_degrees = np.zeros(0, np.float32)
        self._outer_degrees = torch.from_numpy(outer_degrees).to(device)
        self._ones = torch.ones(adjacency.shape[1], 1, device=device)

    @classmethod
    def into(
        cls, targets: np.ndarray, adjacency: sp.csr_array, device: torch.device
    ) -> tuple[Self, np.ndarray]:
        """Only the edges of `adjacency` into the rows `targets`, and the rows of their sources.

        That is all that one layer needs to embed the targets, on a graph of any size.
        """
        incoming = adjacency[targets]
        outer = np.setdiff1d(incoming.indices, targets)
        sources = np.concatenate([targets, outer])
        degrees = adjacency @ np.ones(adjacency.shape[1], np.float32)
        return cls(incoming[:, sources], device, degrees[outer]), sources

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def normalised(self, drop: float = 0.0) -> Tensor:
        """The values of Â = D^-½ (A + I) D^-½, with directed edges zeroed at the rate `drop`."""
        values = self.matrix.values
        if drop:
            kept = (torch.rand_like(values) >= drop) | self.is_loop
            values = values * kept
        degrees = self.matrix.times(self._ones, values)[:, 0]
        expected_outer_degrees = 1 + (1 - drop) * self._outer_degrees
        return self.matrix.scaled(torch.cat([degrees, expected_outer_degrees]).rsqrt(), values)

    def step(self, z: Tensor) -> Tensor:
        """Â Z, for `z` [nodes, d]."""
        return self.matrix.times(z, self._undropped)

    def page_rank(self, z: Tensor, teleport: float, steps: int) -> Tensor:
        """Personalised PageRank (Gasteiger et al. 2019): repeat H ← (1 − α) Â H + α Z from H = Z.

        Args:
            z: [nodes, d].
            teleport: α, the share that each node keeps of its own vector.
            steps: How often to repeat.
        """
        h = z
        for _ in range(steps):
            h = self.step(h).lerp_(z, teleport)
        return h

    def neighbour_mean(self, z: Tensor) -> Tensor:
        """D⁻¹ A Z: the mean of `z` [nodes, d] over each node's neighbours, without the node."""
        links = self.matrix.values * ~self.is_loop
        degrees = self.matrix.times(self._ones, links)
        return self.matrix.times(z, links).div_(degrees.clamp(min=1e-12))

    @cached_property
    def _undropped(self) -> Tensor:
        return self.normalised()
