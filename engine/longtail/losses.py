"""RAHNet's contrastive losses (Mao et al. 2023). The balanced one follows PaCo (Cui et al. 2021)."""

import torch
from torch import Tensor


def contrastive_loss(
    z: Tensor,
    y: Tensor,
    temperature: float,
    centre_logits: Tensor | None = None,
    alpha: float = 1.0,
) -> Tensor:
    """The loss of each anchor in the first view.

    z: unit projections [2·graphs, d], the first view and then the second. y: classes [graphs].
    Without `centre_logits` [graphs, classes] this is supervised contrast (Khosla et al. 2020). With them,

        L_i = -(log p(centre of y_i) + α Σ_{k ∈ P(i)} log p(k)) / (1 + α |P(i)|)

    where p is one softmax over the other graphs of both views and the class centres.
    """
    itself = torch.eye(len(y), len(z), dtype=torch.bool, device=z.device)
    logits = z[: len(y)] @ z.T / temperature
    weights = alpha * ((y[:, None] == y.repeat(2)) & ~itself)
    pulled, mass = (weights * logits).sum(1), weights.sum(1)
    logits = logits.masked_fill(itself, -torch.inf)
    if centre_logits is not None:
        centre_logits = centre_logits / temperature
        pulled, mass = pulled + centre_logits.gather(1, y[:, None])[:, 0], mass + 1
        logits = torch.cat([logits, centre_logits], dim=1)
    return logits.logsumexp(1) - pulled / mass
