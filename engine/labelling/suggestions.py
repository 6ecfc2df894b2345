"""Which nodes to label next."""

import torch
import torch.nn.functional as F
from torch import Tensor

_RESTARTS, _ROUNDS = 4, 8


def representatives(
    points: Tensor, fixed: Tensor, weights: Tensor, free: Tensor, count: int
) -> list[int]:
    """Rows of `points` at the centres of `count` clusters that the `fixed` centres leave uncovered.

    Weighted k-means on unit vectors, in which the labelled nodes are centres that cannot move. Only rows where
    `free` holds are chosen, and those that stand for the most come first.
    """
    generator = torch.Generator().manual_seed(0)
    covered = (points @ fixed.T).amax(1) if len(fixed) else torch.full((len(points),), -1.0)

    nearest, seeds = covered.expand(_RESTARTS, -1), []
    for _ in range(count):  # k-means++, for all restarts at once
        picks = torch.multinomial(
            weights * (1 - nearest).clamp(min=0) + 1e-9, 1, generator=generator
        )[:, 0]
        seeds.append(points[picks])
        nearest = nearest.maximum(seeds[-1] @ points.T)
    centres = torch.stack(seeds, dim=1)
    for _ in range(_ROUNDS):
        likeness, cluster = (points @ centres.mT).max(2)
        pull = torch.zeros(_RESTARTS, count, len(points)).scatter_(
            1, cluster[:, None], (weights * (likeness > covered))[:, None]
        )
        centres = F.normalize(pull @ points + 1e-6 * centres, dim=2)
    gains = weights * (likeness - covered).clamp(min=0)
    best = int(gains.sum(1).argmax())
    order = torch.bincount(cluster[best], gains[best], minlength=count).argsort(
        descending=True, stable=True
    )

    chosen, free = [], free.clone()
    for closeness in centres[best, order] @ points.T:
        chosen.append(int(closeness.masked_fill(~free, -torch.inf).argmax()))
        free[chosen[-1]] = False
    return chosen
