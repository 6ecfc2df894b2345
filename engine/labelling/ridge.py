"""Ridge regression with a penalty for each example, and its leave-one-out predictions."""

import torch
from torch import Tensor


def fit_ridge(z: Tensor, targets: Tensor, penalties: Tensor) -> tuple[Tensor, Tensor]:
    """The W that minimises Σ_i ‖z_i W − t_i‖² / λ_i + ‖W‖², and what it predicts left out.

    With Λ = diag(λ), W is both Zᵀ (Z Zᵀ + Λ)⁻¹ T and A⁻¹ Zᵀ Λ⁻¹ T, where A = Zᵀ Λ⁻¹ Z + I. The
    smaller of the two systems is solved. In the second, an example's leverage is
    h_i = z_i A⁻¹ z_iᵀ / λ_i, and without it the fit would predict (z_i W − h_i t_i) / (1 − h_i).

    Args:
        z: [tasks, examples, d].
        targets: [examples, classes].
        penalties: [examples].

    Returns:
        W [tasks, d, classes], and the left-out predictions [tasks, examples, classes].
    """
    _, examples, width = z.shape
    if examples <= width:
        inverse = symmetric_inverse(z @ z.mT + penalties.diag())
        return z.mT @ (inverse @ targets), _left_out(inverse, targets)
    weighted = z.mT / penalties
    solved = symmetric_inverse(weighted @ z + torch.eye(width)) @ weighted
    weight = solved @ targets
    leverage = (z * solved.mT).sum(dim=2, keepdim=True)
    return weight, (z @ weight - leverage * targets) / (1 - leverage)


def leave_one_out(kernel: Tensor, targets: Tensor, penalties: Tensor) -> Tensor:
    """What ridge regression predicts for each example when it is fitted on all the others.

    With G = (K + Λ)⁻¹, that is t_i − (G T)_i / G_ii (Rifkin and Lippert 2007).

    Args:
        kernel: [..., examples, examples], K = Z Zᵀ.
        targets: [examples, classes].
        penalties: [examples].

    Returns:
        [..., examples, classes].
    """
    return _left_out(symmetric_inverse(kernel + penalties.diag()), targets)


def symmetric_inverse(matrix: Tensor) -> Tensor:
    """The inverse of a positive definite `matrix` [..., n, n]."""
    return torch.cholesky_inverse(torch.linalg.cholesky(matrix))


def _left_out(inverse: Tensor, targets: Tensor) -> Tensor:
    return targets - inverse @ targets / inverse.diagonal(dim1=-2, dim2=-1)[..., None]
