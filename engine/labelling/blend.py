"""The weights w with which views are blended into one kernel, K = Σ_v w_v Z_v Z_vᵀ."""

import torch
from torch import Tensor

from engine.labelling.examples import Examples
from engine.labelling.posterior import posterior
from engine.labelling.ridge import leave_one_out, symmetric_inverse
from engine.labelling.settings import LabelerSettings
from engine.labelling.views import Views

_SECOND_CHANCE = 0.05  # of the prior, so that the refinement can revive a view that had none


def view_weights(examples: Examples, views: Views, settings: LabelerSettings) -> Tensor:
    """[tasks, views]. With few labels they sum to 1. With many they set the regularisation too."""
    weights = _by_left_out_labels(examples.subset(settings.left_out_labels), views, settings)
    if examples.is_label.sum() < settings.evidence_from:
        return weights
    start = weights.lerp(views.prior, _SECOND_CHANCE)
    return _by_evidence(examples.subset(settings.evidence_labels), views, start, settings)


def _kernels(examples: Examples, views: Views) -> Tensor:
    """[tasks, views, examples, examples]."""
    return torch.stack([z @ z.mT for z in views.split(examples.z)], dim=1)


def _by_left_out_labels(examples: Examples, views: Views, settings: LabelerSettings) -> Tensor:
    """The mean of a few simple blends, under their posterior."""
    blends, log_prior = _candidate_blends(views.prior, settings.mixture_cost)
    scored = examples.scored
    if not scored.any():
        return (log_prior.softmax(dim=0) @ blends).expand(len(examples.z), -1)
    kernels = torch.einsum("bv,tvij->tbij", blends, _kernels(examples, views))
    scores = leave_one_out(kernels, examples.targets, examples.penalties(settings))
    return posterior(scores[..., scored, :], examples.y[scored], log_prior, settings) @ blends


def _candidate_blends(prior: Tensor, mixture_cost: float) -> tuple[Tensor, Tensor]:
    """Each view alone, and each mixed evenly with the most trusted one, with their log prior."""
    alone = torch.eye(len(prior))
    most_trusted = int(prior.argmax())
    others = alone[torch.arange(len(prior)) != most_trusted]
    mixed = (others + alone[most_trusted]) / 2
    log_prior = torch.cat([prior.log(), mixed @ prior.log() - mixture_cost])
    return torch.cat([alone, mixed]), log_prior


def _by_evidence(
    examples: Examples, views: Views, start: Tensor, settings: LabelerSettings
) -> Tensor:
    """Raise the marginal likelihood of the targets by MacKay's (1992) fixed-point update.

    With G = (K + Λ)⁻¹, A = G T and the noise σ² = tr(Aᵀ T) / n, view v explains
    e_v = w_v² tr(Aᵀ K_v A) / σ² with γ_v = w_v tr(K_v G) degrees of freedom a class. For C classes,

        w_v ← ((C − 1) e_v + κ start_v) / ((C − 1) γ_v + κ)
    """
    kernels, targets = _kernels(examples, views), examples.targets
    noise = examples.penalties(settings).diag()
    count, classes = targets.shape
    pull = settings.evidence_pull / max(1, classes - 1)
    weights = start
    for _ in range(settings.evidence_rounds):
        inverse = symmetric_inverse(torch.einsum("tv,tvij->tij", weights, kernels) + noise)
        dual = inverse @ targets
        variance = (dual * targets).sum(dim=(1, 2))[:, None] / count
        fit = torch.einsum("tvij,tij->tv", kernels, dual @ dual.mT) / variance.clamp(min=1e-12)
        freedom = weights * torch.einsum("tvij,tij->tv", kernels, inverse)
        weights = (weights.square() * fit + pull * start) / (freedom + pull)
    return weights
