"""Joining the parts of an answer: logits = Σ_part weight_part · evidence_part."""

import numpy as np
import torch
import torch.nn.functional as F
from scipy.optimize import minimize
from torch import Tensor

_PULL = 3.0  # towards the prior weights, in graphs' worth of loss
_LOG_RANGE = (-4, 4)  # of a weight over its prior


def fit_weights(evidence: Tensor, y: Tensor, prior: Tensor) -> Tensor:
    """The weights [parts] that make the true classes most likely, each class counting the same.

    It takes no gradients, so it runs wherever a prediction does.

    Args:
        evidence: [graphs, classes, parts], for graphs that no part has learned from.
        y: [graphs], the true class numbers.
        prior: [parts], the weights before these graphs are seen.
    """
    if not len(y):
        return prior
    evidence, y, prior = evidence.cpu().double(), y.cpu(), prior.cpu()
    balance = 1 / torch.bincount(y, minlength=evidence.shape[1]).clamp(min=1).double()
    # Where a few graphs carry a whole class's weight, they say less than their number (Kish).
    effective_graphs = float(balance[y].sum().square() / balance[y].square().sum())

    def loss(log_ratios: np.ndarray) -> float:
        logits = evidence @ (prior * torch.from_numpy(log_ratios).exp())
        penalty = _PULL * float(log_ratios @ log_ratios) / effective_graphs
        return float(F.cross_entropy(logits, y, balance)) + penalty

    best = minimize(loss, np.zeros(len(prior)), bounds=[_LOG_RANGE] * len(prior))
    return prior * torch.from_numpy(best.x).exp().float()
