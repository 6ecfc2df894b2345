"""Ridge regression with a penalty for each label, and its leave-one-out predictions."""

import torch
from torch import Tensor


def ridge_weights(z: Tensor, targets: Tensor, penalties: Tensor) -> Tensor:
    """The W that minimises Σ_i ‖z_i W − t_i‖² / λ_i + ‖W‖².

    With Λ = diag(λ), it is both Zᵀ (Z Zᵀ + Λ)⁻¹ T and (Zᵀ Λ⁻¹ Z + I)⁻¹ Zᵀ Λ⁻¹ T. The smaller of the
    two systems is solved.

    Args:
        z: [tasks, labelled, d].
        targets: [labelled, classes].
        penalties: [labelled].

    Returns:
        [tasks, d, classes].
    """
    tasks, labelled, width = z.shape
    if labelled <= width:
        dual = torch.linalg.solve(z @ z.mT + penalties.diag(), targets.expand(tasks, -1, -1))
        return z.mT @ dual
    weighted = z.mT / penalties
    return torch.linalg.solve(weighted @ z + torch.eye(width), weighted @ targets)


def leave_one_out(kernel: Tensor, targets: Tensor, penalties: Tensor) -> Tensor:
    """What ridge regression predicts for each label when it is fitted on all the others.

    With G = (K + Λ)⁻¹, that is t_i − (G T)_i / G_ii (Rifkin and Lippert 2007).

    Args:
        kernel: [..., labelled, labelled], K = Z Zᵀ.
        targets: [labelled, classes].
        penalties: [labelled].

    Returns:
        [..., labelled, classes].
    """
    inverse = torch.linalg.inv(kernel + penalties.diag())
    return targets - inverse @ targets / inverse.diagonal(dim1=-2, dim2=-1)[..., None]
