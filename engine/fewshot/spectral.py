"""Features from a graph's edges alone: where each node lies among its communities."""

from collections.abc import Callable

import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor

from engine.numerics.components import orthonormal, unit_columns
from engine.numerics.sparse import Sparse
from engine.training.seeding import fixed_generator

SPECTRAL_WIDTH = 32
_OVERSAMPLING = 8  # spare eigenvectors, which let the wanted ones converge sooner
_ROUNDS = 5
_FILTER_DEGREE = 6
_FAINT = 1e-3  # of a typical row

Operator = Callable[[Tensor], Tensor]


@torch.no_grad()
def spectral_features(adjacency: sp.csr_array, device: torch.device) -> Tensor:
    """Unit rows [nodes, 32] of the top eigenvectors of the regularised `adjacency`, on `device`.

    That matrix is (D + τ)^-½ A (D + τ)^-½, where τ is the mean degree (Qin and Rohe 2013). Each
    eigenvector is weighted by its squared eigenvalue.
    """
    edges = Sparse.from_scipy(adjacency, device)
    size = adjacency.shape[0]
    degrees = edges @ torch.ones(size, 1, device=device)
    values = edges.scaled((degrees + degrees.mean() + 1e-12).rsqrt()[:, 0])

    def regularised(z: Tensor) -> Tensor:
        return edges.times(z, values)

    noise = torch.randn(size, SPECTRAL_WIDTH + _OVERSAMPLING, generator=fixed_generator())
    noise = noise.to(device)
    eigenvalues, eigenvectors = _top_eigenpairs(regularised, start=noise * (degrees > 0))
    weights = (eigenvalues.clamp(min=0) / eigenvalues[0].clamp(min=1e-12)).square()
    rows = eigenvectors * weights.to(eigenvectors)
    # An eigenvector's sign is arbitrary, so each is turned to be skewed to the right.
    rows = rows * torch.where(rows.pow(3).sum(dim=0) >= 0, 1, -1)
    # The eigenvectors vanish on small components. Faint noise, once smoothed, tells those apart.
    faint = _FAINT * rows.norm(dim=1).mean() * noise[:, :SPECTRAL_WIDTH]
    return F.normalize(rows + regularised(regularised(faint) + faint), dim=1)


def _top_eigenpairs(matrix: Operator, start: Tensor) -> tuple[Tensor, Tensor]:
    """Chebyshev-filtered subspace iteration (Zhou and Saad 2007), largest eigenvalue first."""
    basis, cut = start, 0.0
    for _ in range(_ROUNDS):
        basis = orthonormal(unit_columns(_chebyshev(matrix, basis, cut)))
        eigenvalues, rotation = torch.linalg.eigh((basis.T @ matrix(basis)).cpu().double())
        basis = basis @ rotation.to(basis)
        cut = max(0.0, float(eigenvalues[_OVERSAMPLING // 2]))
    return eigenvalues[_OVERSAMPLING:].flip(0), basis[:, _OVERSAMPLING:].flip(1)


def _chebyshev(matrix: Operator, basis: Tensor, cut: float) -> Tensor:
    """T_k(M') · basis, which damps every eigenvalue below `cut`.

    M' maps [-1, cut] to [-1, 1], and T_(k+1) = 2 M' T_k − T_(k−1).
    """
    middle, half_width = (cut - 1) / 2, (cut + 1) / 2

    def mapped(z: Tensor, factor: float) -> Tensor:
        return matrix(z).sub_(z, alpha=middle).mul_(factor / half_width)

    previous, current = basis, mapped(basis, 1)
    for _ in range(_FILTER_DEGREE - 1):
        previous, current = current, mapped(current, 2).sub_(previous)
    return current
