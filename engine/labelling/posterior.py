"""Choosing among candidates by how well each predicts the labels that it was not given."""

import torch
from torch import Tensor

from engine.labelling.settings import LabelerSettings

_FAINT = 1e-3  # scores of about this size say nothing, and are not magnified
_TEMPERATURES = torch.tensor([0.3, 0.6, 1.0, 1.5, 2.5, 4.0])


def log_likelihood(logits: Tensor, y: Tensor) -> Tensor:
    """Σ_i log softmax(logits_i)[y_i], for `logits` [..., labels, classes] and `y` [labels]."""
    own = logits.gather(-1, y[:, None].expand(*logits.shape[:-1], 1))[..., 0]
    return (own - logits.logsumexp(dim=-1)).sum(dim=-1)


def posterior(
    scores: Tensor, y: Tensor, log_prior: Tensor, settings: LabelerSettings, tempered: bool = False
) -> Tensor:
    """p(c) ∝ prior(c) · likelihood(c)^trust, over the candidates c.

    Each candidate's scores are first brought to one size, so that only their order counts.

    Args:
        scores: [..., candidates, labels, classes], left-out predictions.
        y: [labels], their true classes.
        log_prior: [..., candidates].
        settings: The labeler's.
        tempered: Whether each candidate is judged at the sharpness that suits it best.

    Returns:
        [..., candidates], summing to 1.
    """
    if not len(y):
        return log_prior.softmax(dim=-1).expand(scores.shape[:-2])
    typical = scores.square().mean(dim=(-2, -1), keepdim=True).sqrt()
    scores = scores / (typical + _FAINT)
    if tempered:
        fit = torch.stack([log_likelihood(each * scores, y) for each in _TEMPERATURES]).amax(dim=0)
    else:
        fit = log_likelihood(settings.left_out_sharpness * scores, y)
    return (log_prior + settings.left_out_trust * fit).softmax(dim=-1)
