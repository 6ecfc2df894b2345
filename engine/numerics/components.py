"""Principal components."""

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.numerics.sparse import Sparse


def orthonormal(columns: Tensor) -> Tensor:
    """An orthonormal basis of the columns' span, by their small Gram matrix. Lost directions become zero."""
    precise = columns.double()
    values, vectors = torch.linalg.eigh((precise.T @ precise).cpu())
    scale = torch.where(values > 1e-12 * values[-1], values.clamp(min=1e-30).rsqrt(), 0)
    return (precise @ (vectors * scale).to(precise)).float()


def principal_axes(x: Tensor | Sparse, rank: int, rounds: int = 3) -> Tensor:
    """The top `rank` principal axes [columns, rank] of a matrix, without centring it in memory.

    Subspace iteration from a fixed start (Halko, Martinsson and Tropp 2011).
    """
    width = x.shape[1]
    if width <= rank + 16:
        basis = torch.eye(width, device=x.device)
    else:
        basis = torch.randn(width, rank + 16, generator=torch.Generator().manual_seed(0)).to(
            x.device
        )
        for _ in range(rounds):
            basis = orthonormal(F.normalize(x.T @ centred(x @ basis), dim=0))
    scores = centred(x @ basis)
    vectors = torch.linalg.eigh((scores.T @ scores).cpu().double())[1]
    return basis @ vectors[:, -rank:].flip(1).to(basis)


def centred(rows: Tensor) -> Tensor:
    """Subtract the mean row, in place."""
    return rows.sub_(rows.mean(0))
