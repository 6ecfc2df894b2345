"""Features from a graph's edges alone."""

import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor

from engine.numerics.components import orthonormal
from engine.numerics.sparse import Sparse

STRUCTURE_WIDTH = 32
_SPARE, _ROUNDS, _DEGREE = 8, 5, 6


@torch.no_grad()
def structure_features(adjacency: sp.csr_array, device: torch.device) -> Tensor:
    """Unit rows of the top eigenvectors of the degree-regularised adjacency (Qin and Rohe 2013).

    They are found by Chebyshev-filtered subspace iteration, and weighted by their eigenvalues.
    """
    edges, size = Sparse.from_scipy(adjacency, device), adjacency.shape[0]
    degree = edges @ torch.ones(size, 1, device=device)
    scale = (degree + degree.mean() + 1e-12).rsqrt()[:, 0]
    values = edges.values * scale.index_select(0, edges.rows) * scale.index_select(0, edges.columns)
    noise = torch.randn(
        size, STRUCTURE_WIDTH + _SPARE, generator=torch.Generator().manual_seed(0)
    ).to(device)
    basis, cut = noise * (degree > 0), 0.0
    for _ in range(_ROUNDS):
        # Chebyshev's recurrence on [-1, cut] damps all that lies below the eigenvalues wanted.
        middle, half = (cut - 1) / 2, (cut + 1) / 2
        previous, current = basis, edges.times(basis, values).sub_(basis, alpha=middle).div_(half)
        for _ in range(_DEGREE - 1):
            following = (
                edges.times(current, values)
                .sub_(current, alpha=middle)
                .mul_(2 / half)
                .sub_(previous)
            )
            previous, current = current, following
        basis = orthonormal(F.normalize(current, dim=0))
        eigenvalues, vectors = torch.linalg.eigh(
            (basis.T @ edges.times(basis, values)).cpu().double()
        )
        basis = basis @ vectors.to(basis)
        cut = max(0.0, float(eigenvalues[_SPARE // 2]))
    weights = (eigenvalues[_SPARE:].clamp(min=0) / eigenvalues[-1].clamp(min=1e-12)).square()
    rows = (basis[:, _SPARE:] * weights.to(basis)).flip(1)
    rows = rows * (rows.pow(3).sum(0) >= 0).float().mul(2).sub(
        1
    )  # an eigenvector's sign is arbitrary
    # The eigenvectors vanish on small components. Faint noise, once smoothed, tells those apart.
    faint = 1e-3 * rows.norm(dim=1).mean() * noise[:, :STRUCTURE_WIDTH]
    return F.normalize(rows + edges.times(edges.times(faint, values) + faint, values), dim=1)
