"""RAHNet's contrastive losses. The balanced one follows PaCo (Cui et al. 2021)."""

import torch
from torch import Tensor


def contrastive_loss(
    z: Tensor,
    y: Tensor,
    temperature: float,
    centre_logits: Tensor | None = None,
    alpha: float = 1.0,
) -> Tensor:
    """The loss [graphs] of each anchor i in the first view:

        L_i = −(log p(centre of y_i) + α Σ_{k ∈ P(i)} log p(k)) / (1 + α |P(i)|)

    p is one softmax over the other graphs of both views and the class centres, and P(i) holds the
    graphs of i's class. Without centres this is supervised contrast (Khosla et al. 2020).

    Args:
        z: [2·graphs, d], unit projections of the first view and then of the second.
        y: [graphs], class numbers.
        temperature: τ, by which all logits are divided.
        centre_logits: [graphs, classes], each anchor's likeness to each class centre.
        alpha: α, the weight of another graph beside that of the centre.
    """
    itself = torch.eye(len(y), len(z), dtype=torch.bool, device=z.device)
    is_positive = (y[:, None] == y.repeat(2)) & ~itself
    logits = z[: len(y)] @ z.T / temperature
    weights = torch.where(is_positive, alpha, 0.0)
    positive_logits = (weights * logits).sum(dim=1)
    positive_weight = weights.sum(dim=1)
    logits = logits.masked_fill(itself, -torch.inf)
    if centre_logits is not None:
        centre_logits = centre_logits / temperature
        positive_logits = positive_logits + centre_logits.gather(1, y[:, None])[:, 0]
        positive_weight = positive_weight + 1
        logits = torch.cat([logits, centre_logits], dim=1)
    # log p(k) = logit(k) − logsumexp, and the weights of the positives are scaled to sum to 1.
    return logits.logsumexp(dim=1) - positive_logits / positive_weight
