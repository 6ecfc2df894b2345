"""Which items to label next: those that stand for the most that no label covers."""

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.labelling.classifier import Classifier
from engine.labelling.settings import LabelerSettings
from engine.labelling.support import Support
from engine.labelling.views import Views
from engine.numerics.neighbours import sample_rows
from engine.training.seeding import fixed_generator

_RESTARTS = 4  # of k-means
_ROUNDS = 8
_LEAST_DOUBT = 0.01  # so that a sure item still counts for something


def suggest_rows(
    views: Views,
    support: Support,
    classifier: Classifier | None,
    free: Tensor,
    count: int,
    settings: LabelerSettings,
) -> Tensor:
    """Up to `count` rows worth labelling, best first.

    Args:
        views: The items' views.
        support: The labels so far.
        classifier: Fitted on them, if they span two classes.
        free: [items], whether each may be suggested.
        count: How many to suggest.
        settings: The labeler's.
    """
    pool = _pool(free, count, settings.suggestion_pool)
    if not len(pool):
        return pool
    blend = views.blend(classifier.view_weights if classifier else None)
    points, labelled = blend[pool], blend[support.rows]
    weights = points.any(dim=1).float()  # an item about which nothing is known stands for none
    if classifier:
        weights *= _doubt(classifier, pool, settings)
    centres = uncovered_centres(points, labelled, weights, min(count, int(free[pool].sum())))
    return pool[_nearest_free(centres, points, free[pool])]


def uncovered_centres(points: Tensor, fixed: Tensor, weights: Tensor, count: int) -> Tensor:
    """Weighted k-means on unit vectors, beside centres that cannot move.

    It maximises the gain Σ_i w_i · relu(max_c c · p_i − max_f f · p_i).

    Args:
        points: [points, d].
        fixed: [fixed, d].
        weights: [points].
        count: How many centres to add.

    Returns:
        [count, d], the one that gains the most first.
    """
    covered = torch.full((len(points),), -1.0)
    if len(fixed):
        covered = (points @ fixed.T).amax(dim=1)
    centres = _k_means_plus_plus(points, covered, weights, count)  # [restarts, count, d]
    for _ in range(_ROUNDS):
        likeness, cluster = (points @ centres.mT).max(dim=2)
        pull = weights * (likeness > covered)
        membership = torch.zeros(_RESTARTS, count, len(points))
        membership.scatter_(1, cluster[:, None], pull[:, None])
        centres = F.normalize(membership @ points + 1e-6 * centres, dim=2)  # an empty one stays

    gains = weights * (likeness - covered).clamp(min=0)
    best = int(gains.sum(dim=1).argmax())
    gain_of_centre = torch.bincount(cluster[best], gains[best], minlength=count)
    return centres[best, gain_of_centre.argsort(descending=True, stable=True)]


def _pool(free: Tensor, count: int, size: int) -> Tensor:
    """A fixed sample of all items; or of the free ones, once that sample is nearly used up."""
    pool = sample_rows(len(free), size)
    if free[pool].sum() >= 2 * count:
        return pool
    free_rows = free.nonzero()[:, 0]
    return free_rows[sample_rows(len(free_rows), size)]


def _doubt(classifier: Classifier, rows: Tensor, settings: LabelerSettings) -> Tensor:
    """(1 − the margin between the two likeliest classes), phased in over one label a class."""
    first, second = classifier.probabilities(rows).topk(2).values.T
    shots = len(classifier.support.y) / len(classifier.classes)
    power = min(1.0, max(0.0, shots - settings.doubt_from_shots))
    return (1 + _LEAST_DOUBT - first + second) ** power


def _k_means_plus_plus(points: Tensor, covered: Tensor, weights: Tensor, count: int) -> Tensor:
    """Draw each starting centre in proportion to its distance from those there already."""
    generator = fixed_generator()
    likeness = covered.expand(_RESTARTS, -1)
    centres = []
    for _ in range(count):
        odds = weights * (1 - likeness).clamp(min=0) + 1e-9
        drawn = points[torch.multinomial(odds, 1, generator=generator)[:, 0]]
        centres.append(drawn)
        likeness = likeness.maximum(drawn @ points.T)
    return torch.stack(centres, dim=1)


def _nearest_free(centres: Tensor, points: Tensor, free: Tensor) -> list[int]:
    """For each centre in turn, the nearest point that is free and not yet taken."""
    chosen, free = [], free.clone()
    for likeness in centres @ points.T:
        row = int(likeness.masked_fill(~free, -torch.inf).argmax())
        chosen.append(row)
        free[row] = False
    return chosen
