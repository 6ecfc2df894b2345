"""Joining the networks' answer with the retrieved graphs' vote, as a weighted product of the two."""

import numpy as np
import torch
import torch.nn.functional as F
from scipy.optimize import minimize
from torch import Tensor

PRIOR = (0.4, 0.52)  # the weights of the networks and of the vote, where there is no validation set
_FLOOR = 0.01  # a class that nothing retrieved is unlikely, not impossible
_PULL = 3.0  # towards the prior, in validation graphs' worth of loss


def log_votes(shares: Tensor) -> Tensor:
    return (shares + _FLOOR).log()


def fit_weights(evidence: Tensor, y: Tensor, prior: Tensor) -> Tensor:
    """The weights that make the validation classes most likely, each class counting the same."""
    evidence, balance = (
        evidence.double(),
        1 / torch.bincount(y, minlength=evidence.shape[1]).clamp(min=1).double(),
    )

    def loss(logs: np.ndarray) -> float:
        logits = evidence @ (prior * torch.from_numpy(logs).exp())
        return float(F.cross_entropy(logits, y, balance)) + _PULL * float(logs @ logs) / len(y)

    return (
        prior * torch.from_numpy(minimize(loss, np.zeros(2), bounds=[(-4, 4)] * 2).x).exp().float()
    )
