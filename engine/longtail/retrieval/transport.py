"""Distances between two sets of elements, from the cost of matching each pair."""

import torch.nn.functional as F
from torch import Tensor

_BLUR = 0.05  # Sinkhorn's ε, as a share of the mean cost
_ITERATIONS = 10
_LEAST_BLUR = 1e-6  # for two sets of one and the same element
_LEAST_EXPONENT = -30  # keeps the kernel clear of denormal numbers, which are slow
_TINY = 1e-30
_UNREACHABLE = 1e4  # the cost of matching padding
_ROUNDING = 1e-5  # this share of the squared lengths is rounding, which a root would magnify


def element_costs(a: Tensor, b: Tensor, signed: int) -> Tensor:
    """C_ij = √‖a_i − b_j‖ [..., a, b], for the elements `a` [..., a, d] and `b` [..., b, d].

    Under the root, a few close matches count for more than a few stray elements, which suits noisy
    graphs. The first `signed` values of an element are negated where that brings it nearer.
    """
    inner = a[..., signed:] @ b[..., signed:].mT
    if signed:
        inner += (a[..., :signed] @ b[..., :signed].mT).abs_()
    a_squared = (1 - _ROUNDING) * a.square().sum(dim=-1)[..., :, None]
    b_squared = (1 - _ROUNDING) * b.square().sum(dim=-1)[..., None, :]
    squared_distance = inner.mul_(-2).add_(a_squared).add_(b_squared).clamp_(min=0)
    return squared_distance.sqrt_().sqrt_()


def transport(cost: Tensor, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """Optimal transport between two sets of equal mass, by Sinkhorn's iteration (Cuturi 2013):

        K = exp(−C / ε),   u ← p / (K v),   v ← q / (Kᵀ u),   P = diag(u) K diag(v)

    Args:
        cost: C [..., a, b].
        a: [..., a], the first set's mask. Its elements share the mass p equally.
        b: [..., b], the second set's, with the mass q.

    Returns:
        The cost Σ P ∘ C [...], and the plan P [..., a, b].
    """
    p, q = _shares(a)[..., None], _shares(b)[..., None]
    mean_cost = p.mT @ cost @ q
    kernel = (cost / (-_BLUR * mean_cost - _LEAST_BLUR)).clamp_(min=_LEAST_EXPONENT).exp_()
    v = q
    for _ in range(_ITERATIONS):
        u = p / (v.mT @ kernel.mT).mT.add_(_TINY)
        v = q / (u.mT @ kernel).mT.add_(_TINY)
    plan = kernel.mul_(u).mul_(v.mT)
    return (plan * cost).sum(dim=(-2, -1)), plan


def chamfer(cost: Tensor, a: Tensor, b: Tensor) -> Tensor:
    """mean_i min_j C_ij + mean_j min_i C_ij [...], with the arguments of `transport`."""
    nearest_in_b = (cost + _UNREACHABLE * (1 - b[..., None, :])).amin(dim=-1)
    nearest_in_a = (cost + _UNREACHABLE * (1 - a[..., :, None])).amin(dim=-2)
    return (nearest_in_b * _shares(a)).sum(dim=-1) + (nearest_in_a * _shares(b)).sum(dim=-1)


def _shares(mask: Tensor) -> Tensor:
    return F.normalize(mask, p=1, dim=-1)
