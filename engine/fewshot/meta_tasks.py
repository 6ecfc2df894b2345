"""COLA's tasks without labels, and its loss (Liu et al. 2024, Algorithm 1 and Equation 2)."""

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.numerics.neighbours import most_similar


def find_supports(keys: Tensor, support: Tensor, shots: int) -> Tensor:
    """For keys [tasks, ways, d], the rows [tasks, ways, shots] of `support` most like each."""
    return most_similar(keys.detach().flatten(0, 1), support.detach(), shots)[1].unflatten(
        0, keys.shape[:2]
    )


def task_loss(
    queries: Tensor, supports: Tensor, temperature: float, negatives: Tensor | None = None
) -> Tensor:
    """The supervised contrastive loss, averaged over ways and tasks.

    queries: [tasks, ways, d]. supports: [tasks, ways, shots, d]. A query's positives are its own way's
    supports, in one softmax over all supports of its task, and over `negatives` [count, d] if there are any.
    """
    ways, shots = supports.shape[1:3]
    logits = (queries / temperature) @ supports.flatten(1, 2).mT
    positives = logits.unflatten(2, (ways, shots)).diagonal(dim1=1, dim2=2).mean()
    if negatives is not None:
        logits = torch.cat([logits, queries @ negatives.T / temperature], dim=2)
    return logits.logsumexp(2).mean() - positives


def true_label_ratio(y: Tensor, queries: Tensor, supports: Tensor) -> Tensor:
    """The share of supports that have their query's class, where both classes are known."""
    own, found = y[queries].unsqueeze(-1), y[supports]
    known = (own >= 0) & (found >= 0)
    return (known & (own == found)).sum() / known.sum().clamp(min=1)


def gather(embeddings: Tensor, rows: Tensor) -> Tensor:
    """`embeddings[rows]`, by a faster kernel whose gradient is the same on every CPU run."""
    return (
        F.embedding(rows, embeddings)
        if not embeddings.is_cuda
        else embeddings.index_select(0, rows.flatten()).unflatten(0, rows.shape)
    )
