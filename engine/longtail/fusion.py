"""Joining the parts of an answer: p ∝ Π_part p_part ^ weight_part."""

import numpy as np
import torch
import torch.nn.functional as F
from scipy.optimize import minimize
from torch import Tensor

_PULL = 3.0  # towards the prior weights, in validation graphs' worth of loss
_LOG_RANGE = (-4, 4)  # of a weight over its prior


def fit_weights(evidence: Tensor, y: Tensor, prior: Tensor) -> Tensor:
    """The weights [parts] that make validation classes most likely, each class counting the same.

    It takes no gradients, so it runs wherever a prediction does.

    Args:
        evidence: [graphs, classes, parts], log-probabilities.
        y: [graphs], the true class numbers.
        prior: [parts], the weights without validation.
    """
    evidence = evidence.double()
    class_sizes = torch.bincount(y, minlength=evidence.shape[1])
    balance = 1 / class_sizes.clamp(min=1).double()

    def loss(log_ratios: np.ndarray) -> float:
        logits = evidence @ (prior * torch.from_numpy(log_ratios).exp())
        penalty = _PULL * float(log_ratios @ log_ratios) / len(y)
        return float(F.cross_entropy(logits, y, balance)) + penalty

    best = minimize(loss, np.zeros(len(prior)), bounds=[_LOG_RANGE] * len(prior))
    return prior * torch.from_numpy(best.x).exp().float()
