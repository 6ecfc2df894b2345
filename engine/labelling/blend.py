"""Ridge regression on a blend of views, weighted by how well each predicts a left-out label."""

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.labelling.linear import Linear
from engine.labelling.ridge import leave_one_out, ridge_weights
from engine.labelling.settings import LabelerSettings
from engine.labelling.views import Views
from engine.numerics.neighbours import sample_rows

_SHARPNESS_FACTORS = torch.logspace(-2.5, 2.5, 21, base=2)  # tried around the usual sharpness
_USUAL_CLASSES = 6  # at which `sharpness` is stated
_FAINT = 1e-3  # scores of about this size say nothing, and are not magnified


def fit_blend(z: Tensor, y: Tensor, views: Views, settings: LabelerSettings) -> Linear:
    """Fit each task's classifier on the kernel K = Σ_v w_v Z_v Z_vᵀ.

    Args:
        z: [tasks, labelled, d], the labelled rows of `views.z`.
        y: [labelled], class numbers.
        views: Gives the columns and the prior of each view.
        settings: The labeler's.
    """
    class_sizes = torch.bincount(y).float()
    targets = F.one_hot(y).float() - 1 / len(class_sizes)
    # A class with few labels must not be drowned, so each of its labels is trusted more.
    penalties = settings.ridge_penalty * (class_sizes / class_sizes.mean()).sqrt()[y]

    rows = sample_rows(len(y), settings.left_out_labels)  # leaving out costs their cube
    left_out = _LeftOut(views.split(z[:, rows]), y[rows], targets[rows], penalties[rows])
    view_weights = _view_weights(left_out, views.prior, settings)
    sharpness = _sharpness(left_out, view_weights, class_sizes, settings)

    scale = views.column_scale(view_weights)[:, None]
    weight = scale.mT * ridge_weights(z * scale, targets, penalties) * sharpness[:, None, None]
    return Linear(weight, torch.zeros(len(z), 1, len(class_sizes)), view_weights)


class _LeftOut:
    """Predicts each label from the others, under any blend of the views."""

    def __init__(
        self, views: tuple[Tensor, ...], y: Tensor, targets: Tensor, penalties: Tensor
    ) -> None:
        self.kernels = torch.stack([view @ view.mT for view in views], dim=1)
        self.targets = targets
        self.penalties = penalties
        self.scored = torch.bincount(y)[y] > 1  # a class's only label cannot be left out

    def scores(self, blends: Tensor) -> Tensor:
        """[tasks, blends, scored labels, classes], for `blends` [tasks, blends, views]."""
        kernels = torch.einsum("tbv,tvij->tbij", blends, self.kernels)
        return leave_one_out(kernels, self.targets, self.penalties)[..., self.scored, :]

    def log_likelihood(self, logits: Tensor) -> Tensor:
        """Σ_i log softmax(logits_i)[y_i], for `logits` [..., scored labels, classes]."""
        is_own_class = self.targets[self.scored] > 0
        return (logits.log_softmax(dim=-1) * is_own_class).sum(dim=(-2, -1))


def _view_weights(left_out: _LeftOut, prior: Tensor, settings: LabelerSettings) -> Tensor:
    """[tasks, views]: w = Σ_b p(b) · b, where p(b) ∝ prior(b) · likelihood(b)^trust."""
    tasks = len(left_out.kernels)
    blends, log_prior = _candidate_blends(prior, settings.mixture_cost)
    log_posterior = log_prior.expand(tasks, -1)
    if left_out.scored.any():
        scores = left_out.scores(blends.expand(tasks, -1, -1))
        typical = scores.square().mean(dim=(-2, -1), keepdim=True).sqrt()
        logits = settings.left_out_sharpness * scores / (typical + _FAINT)
        log_posterior = log_posterior + settings.left_out_trust * left_out.log_likelihood(logits)
    return log_posterior.softmax(dim=1) @ blends


def _candidate_blends(prior: Tensor, mixture_cost: float) -> tuple[Tensor, Tensor]:
    """Each view alone, and each mixed evenly with the most trusted one, with their log prior."""
    alone = torch.eye(len(prior))
    most_trusted = int(prior.argmax())
    others = alone[torch.arange(len(prior)) != most_trusted]
    mixed = (others + alone[most_trusted]) / 2
    log_prior = torch.cat([prior.log(), mixed @ prior.log() - mixture_cost])
    return torch.cat([alone, mixed]), log_prior


def _sharpness(
    left_out: _LeftOut, view_weights: Tensor, class_sizes: Tensor, settings: LabelerSettings
) -> Tensor:
    """[tasks]: what turns scores into logits.

    It starts at a value that suits most data, under a log-normal prior, and follows the left-out
    labels as they grow.
    """
    by_shots = float(class_sizes.mean()) ** settings.sharpness_by_shots
    by_classes = (len(class_sizes) / _USUAL_CLASSES) ** settings.sharpness_by_classes
    usual = torch.full((len(view_weights),), settings.sharpness * by_shots * by_classes)
    if not left_out.scored.any():
        return usual
    logits = left_out.scores(view_weights[:, None]) * usual[:, None, None, None]
    log_factors = _SHARPNESS_FACTORS.log()
    log_prior = -0.5 * (log_factors / settings.sharpness_spread).square()
    log_posterior = log_prior + left_out.log_likelihood(logits * _SHARPNESS_FACTORS[:, None, None])
    return usual * (log_posterior.softmax(dim=1) @ log_factors).exp()
