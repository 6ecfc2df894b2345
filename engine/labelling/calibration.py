"""The sharpness that turns a classifier's scores into logits, and so into honest confidence."""

import numpy as np
import torch
from torch import Tensor

from engine.labelling.examples import Examples
from engine.labelling.posterior import log_likelihood
from engine.labelling.settings import LabelerSettings

_LOG_FACTORS = torch.linspace(-3, 2, 31)  # tried around the usual sharpness
_USUAL_CLASSES = 6  # at which the setting `sharpness` is stated
_MANY_CLASSES = (20, 120)  # between these, the also-rans come to say all about the noise
_ALSO_RANS = range(4, 9)  # ranks of classes that are surely wrong, and yet in the tail


def fit_sharpness(
    scores: Tensor, y: Tensor, class_sizes: Tensor, caution: float, settings: LabelerSettings
) -> Tensor:
    """Start at a value that suits most data, and follow the left-out labels as they grow.

    The result is the posterior mean of log s, under a normal prior and softmax(s · scores).

    Args:
        scores: [tasks, labels, classes], left-out predictions.
        y: [labels], their true classes.
        class_sizes: [classes], in labels.
        caution: A factor on the start, as in `Views`.
        settings: The labeler's.

    Returns:
        [tasks].
    """
    by_shots = float(class_sizes.mean()) ** settings.sharpness_by_shots
    by_classes = (len(class_sizes) / _USUAL_CLASSES) ** settings.sharpness_by_classes
    usual = caution * settings.sharpness * by_shots * by_classes
    log_prior = -0.5 * (_LOG_FACTORS / settings.sharpness_spread).square()
    fits = [log_likelihood(usual * factor * scores, y) for factor in _LOG_FACTORS.exp()]
    log_posterior = log_prior + torch.stack(fits, dim=1)
    return usual * (log_posterior.softmax(dim=1) @ _LOG_FACTORS).exp()


def tail_sharpness(scores: Tensor, settings: LabelerSettings) -> Tensor:
    """A sharpness that needs no label, from how the wrong classes' scores tail off.

    If they tail off as exp(−x / β), a score is likelier to be the true class's by exp(x / β). The
    gap after the j-th highest then averages β / j (Rényi 1953), which gives β.

    Args:
        scores: [tasks, items, classes], of any items, in many classes.
        settings: The labeler's.

    Returns:
        [tasks].
    """
    ranks = torch.tensor(_ALSO_RANS)
    highest = scores.topk(_ALSO_RANS.stop, dim=2).values
    gaps = highest[..., ranks - 1] - highest[..., ranks]
    # The true class stands out further than that, the more classes there are.
    surplus = max(1, scores.shape[2] / _MANY_CLASSES[1]) ** settings.tail_by_classes
    return surplus * settings.tail_sharpness / (ranks * gaps).mean(dim=(1, 2)).clamp(min=1e-6)


def tail_share(examples: Examples, settings: LabelerSettings) -> float:
    """How much `tail_sharpness` counts for `examples`: most with many classes and few labels.

    There a label cannot be left out, or takes half of what is known of its class with it. Beside a
    class's name it can.
    """
    if examples.is_label.any() and not examples.is_label.all():
        return 0.0
    sizes = examples.class_sizes
    by_classes = np.interp(np.log(len(sizes)), np.log(_MANY_CLASSES), [0, 1])
    return float(by_classes) * min(1.0, settings.tail_shots / float(sizes.mean()))
