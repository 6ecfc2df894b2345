"""COLA's tasks without labels, and its loss (Liu et al. 2024, Algorithm 1 and Equation 2)."""

import torch
from torch import Tensor

from engine.numerics.neighbours import most_similar


def find_supports(keys: Tensor, support: Tensor, shots: int) -> Tensor:
    """For each way, the nodes most like it.

    Args:
        keys: [tasks, ways, d], the lookup embedding of each way's node.
        support: [nodes, d], the support embeddings.
        shots: How many to find.

    Returns:
        [tasks, ways, shots], rows of `support`.
    """
    _, rows = most_similar(keys.detach().flatten(0, 1), support.detach(), shots)
    return rows.unflatten(0, keys.shape[:2])


def task_loss(
    queries: Tensor, supports: Tensor, temperature: float, negatives: Tensor | None = None
) -> Tensor:
    """The supervised contrastive loss, averaged over ways and tasks.

    For the query q of a way whose supports are P, in a task whose supports are S:

        L = log Σ_{s in S} exp(q · s / τ) − mean_{p in P} (q · p / τ)

    Args:
        queries: [tasks, ways, d].
        supports: [tasks, ways, shots, d].
        temperature: τ.
        negatives: [count, d], added to every task's S.
    """
    _, ways, shots, _ = supports.shape
    logits = (queries / temperature) @ supports.flatten(1, 2).mT  # [tasks, ways, ways · shots]
    positives = logits.unflatten(2, (ways, shots)).diagonal(dim1=1, dim2=2)
    if negatives is not None:
        logits = torch.cat([logits, queries @ negatives.T / temperature], dim=2)
    return logits.logsumexp(dim=2).mean() - positives.mean()


def true_label_ratio(y: Tensor, queries: Tensor, supports: Tensor) -> Tensor:
    """The share of supports that have their query's class, where both classes are known.

    Args:
        y: [nodes], class numbers, -1 where unknown.
        queries: [tasks, ways], rows of `y`.
        supports: [tasks, ways, shots], rows of `y`.
    """
    query_class, support_class = y[queries].unsqueeze(-1), y[supports]
    known = (query_class >= 0) & (support_class >= 0)
    same = known & (query_class == support_class)
    return same.sum() / known.sum().clamp(min=1)
