"""The sharpness that turns a classifier's scores into logits, and so into honest confidence."""

import torch
from torch import Tensor

from engine.labelling.posterior import log_likelihood
from engine.labelling.settings import LabelerSettings

_LOG_FACTORS = torch.linspace(-3, 2, 31)  # tried around the usual sharpness
_USUAL_CLASSES = 6  # at which the setting `sharpness` is stated


def fit_sharpness(
    scores: Tensor, y: Tensor, class_sizes: Tensor, is_doubtful: bool, settings: LabelerSettings
) -> Tensor:
    """Start at a value that suits most data, and follow the left-out labels as they grow.

    The result is the posterior mean of log s, under a normal prior and softmax(s · scores).

    Args:
        scores: [tasks, labels, classes], left-out predictions.
        y: [labels], their true classes.
        class_sizes: [classes], in labels.
        is_doubtful: Whether to start lower, on data where a few labels often say little.
        settings: The labeler's.

    Returns:
        [tasks].
    """
    by_shots = float(class_sizes.mean()) ** settings.sharpness_by_shots
    by_classes = (len(class_sizes) / _USUAL_CLASSES) ** settings.sharpness_by_classes
    usual = settings.sharpness * by_shots * by_classes
    if is_doubtful:
        usual *= settings.doubtful_sharpness
    log_prior = -0.5 * (_LOG_FACTORS / settings.sharpness_spread).square()
    fits = [log_likelihood(usual * factor * scores, y) for factor in _LOG_FACTORS.exp()]
    log_posterior = log_prior + torch.stack(fits, dim=1)
    return usual * (log_posterior.softmax(dim=1) @ _LOG_FACTORS).exp()
