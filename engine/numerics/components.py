"""Principal components of dense and sparse matrices."""

import torch
from torch import Tensor

from engine.numerics.neighbours import sample_rows
from engine.numerics.sparse import Sparse, filled_rows
from engine.training.seeding import fixed_generator

_OVERSAMPLING = 16  # spare directions, which let the wanted ones converge sooner
_AXES_SAMPLE = 50_000  # rows enough to find a dense matrix's axes
_ROW_BLOCK = 2**15  # rows worked on at a time, so that they stay in the cache
_LOST = 1e-12  # a direction with less than this share of the greatest variance is rounding


def orthonormal(columns: Tensor) -> Tensor:
    """An orthonormal basis of the span of `columns` [rows, k]. Lost directions become zero.

    With CᵀC = V Λ Vᵀ, which is only [k, k], the basis is C V Λ^(-1/2).
    """
    blocks = columns.split(_ROW_BLOCK)
    gram = torch.stack([block.T @ block for block in map(Tensor.double, blocks)]).sum(dim=0)
    variances, vectors = torch.linalg.eigh(gram.cpu())
    kept = variances > _LOST * variances[-1]
    scale = torch.where(kept, variances.clamp(min=1e-30).rsqrt(), 0)
    rotation = (vectors * scale).to(gram)
    return torch.cat([(block.double() @ rotation).float() for block in blocks])


def unit_columns(z: Tensor) -> Tensor:
    """`z` [rows, d] with each column at unit length, in place."""
    return z.div_(column_norms(z).clamp(min=1e-12))


def principal_axes(x: Tensor | Sparse, rank: int, rounds: int = 3) -> Tensor:
    """The top principal axes of a matrix, which is never centred in memory.

    Subspace iteration from a fixed start (Halko, Martinsson and Tropp 2011): repeat
    B ← orthonormal(Xᵀ · centred(X B)), then rotate B to the axes of the scores X B.

    Args:
        x: [rows, columns].
        rank: How many axes to find. There are fewer if `x` has fewer columns.
        rounds: How often to repeat the iteration.

    Returns:
        [columns, rank], strongest first.
    """
    width = x.shape[1]
    if width <= rank + _OVERSAMPLING:
        basis = torch.eye(width, device=x.device)
    else:
        basis = torch.randn(width, rank + _OVERSAMPLING, generator=fixed_generator()).to(x.device)
        for _ in range(rounds):
            basis = orthonormal(unit_columns(x.T @ centred(x @ basis)))
    scores = centred(x @ basis)
    _, rotation = torch.linalg.eigh((scores.T @ scores).cpu().double())
    return basis @ rotation[:, -rank:].flip(1).to(basis)


def principal_components(x: Tensor | Sparse, rank: int) -> Tensor:
    """[rows, rank], the rows of `x` on its top principal axes. An empty row stays empty."""
    sample = x
    if isinstance(x, Tensor):
        sample = x[sample_rows(len(x), _AXES_SAMPLE).to(x.device)]
    return centred(x @ principal_axes(sample, rank)).mul_(filled_rows(x))


def column_norms(z: Tensor) -> Tensor:
    """[d], the length of each column of `z` [rows, d]. `z.norm(dim=0)` takes five times as long."""
    squares = [block.square().sum(dim=0) for block in z.split(_ROW_BLOCK)]
    return torch.stack(squares).sum(dim=0).sqrt()


def centred(rows: Tensor) -> Tensor:
    """Subtract the mean of `rows` from each, in place."""
    return rows.sub_(rows.mean(dim=0))
