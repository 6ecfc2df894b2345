"""Scaling and moving a matrix's rows, so that their inner products say how alike they are.

A row of zeros stands for an item about which nothing is known, and stays so throughout.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.numerics.components import centred, column_norms, principal_axes
from engine.numerics.neighbours import most_similar, sample_rows
from engine.numerics.sparse import filled_rows

_NO_LENGTH = 1e-6
_FEW_DIMENSIONS = 8  # from so many on, a row's direction says all
_GREATEST_FLOOR = 2  # root mean square lengths
_NEGLIGIBLE = 1e-3  # a component this much weaker than the strongest is not magnified further
_ANCHORS = 4_096  # likeness is measured against so many rows, so its cost is linear in all rows
_MOST_SHIFTED_EXACTLY = 50_000  # rows
_GUIDES = 1_024
_GUIDES_A_ROW = 3
_LANDMARKS_A_FEATURE = 3
_NEGLIGIBLE_EIGENVALUE = 1e-4  # of the greatest
_AXES_SAMPLE = 10_000  # rows
_FEWEST_CLUSTERS = 25  # a row's neighbours are at most this share of the anchors


def centred_unit_rows(z: Tensor) -> Tensor:
    """The rows of `z` less their mean, at unit length."""
    known = filled_rows(z)
    mean = z.sum(dim=0) / known.sum().clamp(min=1)
    return F.normalize((z - mean) * known, dim=1, eps=_NO_LENGTH)


def length_floor(z: Tensor) -> Tensor:
    """The size of a further coordinate, by which rows of `z` keep their length as an angle.

    In few dimensions a row's length says as much as its direction. The effective number of
    dimensions is (Σ v)² / Σ v², for the columns' variances v, and the floor falls to 0 with it.
    """
    variances = column_norms(z).square() / len(z)
    dimensions = variances.sum().square() / variances.square().sum().clamp(min=1e-30)
    share = (1 - dimensions / _FEW_DIMENSIONS).clamp(min=0)
    return _GREATEST_FLOOR * share * variances.sum().sqrt()


def unit_rows(z: Tensor) -> Tensor:
    """The rows of `z` at unit length. In few dimensions, only their mean square length is 1."""
    floor = length_floor(z)
    if not floor:
        return F.normalize(z, dim=1, eps=_NO_LENGTH)
    known = filled_rows(z)
    on_sphere = F.normalize(torch.cat([z, floor * known], dim=1), dim=1, eps=_NO_LENGTH)
    rows = centred(on_sphere) * known
    return rows / rows.square().sum(dim=1).mean().sqrt().clamp(min=_NO_LENGTH)


def whitened(z: Tensor, power: float) -> Tensor:
    """Each column of `z` over its norm to the `power`: at 1, all count the same."""
    norms = column_norms(z)
    return z / (norms + _NEGLIGIBLE * norms.max() + 1e-12) ** power


def gaussian_features(x: Tensor, width: int, narrowness: float) -> Tensor:
    """`width` kernel features of k(a, b) = exp(−narrowness · mean((a − b)²)).

    `x` [rows, columns] should be standardised.
    """

    def kernel(a: Tensor, b: Tensor) -> Tensor:
        return torch.cdist(a, b).square_().mul_(-narrowness / x.shape[1]).exp_()

    return kernel_features(x, kernel, width, _LANDMARKS_A_FEATURE * width)


def kernel_features(
    x: Tensor, kernel: Callable[[Tensor, Tensor], Tensor], width: int, landmark_count: int
) -> Tensor:
    """Rows whose inner products approximate a `kernel` k between the rows of `x`, centred.

    A linear classifier on them draws curved boundaries in `x` [rows, columns]. They are the top
    `width` principal components of Nyström's k(x, L) k(L, L)^(-1/2), for a sample L of
    `landmark_count` rows (Williams and Seeger 2001).
    """
    landmarks = x[sample_rows(len(x), landmark_count).to(x.device)]
    values, vectors = torch.linalg.eigh(kernel(landmarks, landmarks).cpu().double())
    kept = values > _NEGLIGIBLE_EIGENVALUE * values[-1]
    root = (vectors[:, kept] * values[kept].rsqrt()).to(x)
    sample = x[sample_rows(len(x), _AXES_SAMPLE).to(x.device)]
    projection = root @ principal_axes(kernel(sample, landmarks) @ root, width)
    blocks = [kernel(block, landmarks) @ projection for block in x.split(_AXES_SAMPLE)]
    z = centred(torch.cat(blocks))
    return z.div_((z.norm() / len(z) ** 0.5).clamp(min=_NO_LENGTH))


def mean_shifted(z: Tensor, neighbours: int, keep: float) -> Tensor:
    """Each row moved towards the mean of those most like it, which tightens clusters.

    Args:
        z: [rows, d], of about unit length.
        neighbours: How many rows make the mean. There are fewer among few rows.
        keep: The share that a row keeps of itself.
    """
    anchors = z[sample_rows(len(z), _ANCHORS).to(z.device)]
    count = max(1, min(neighbours, len(anchors) // _FEWEST_CLUSTERS))
    if len(z) <= _MOST_SHIFTED_EXACTLY:
        means = _mean_of_nearest(z, anchors, anchors, count)
    else:  # a few anchors find their means, and every row borrows those of the nearest
        guides = anchors[sample_rows(len(anchors), _GUIDES).to(z.device)]
        guide_means = _mean_of_nearest(guides, anchors, anchors, count)
        means = _mean_of_nearest(z, guides, guide_means, _GUIDES_A_ROW)
    return means.lerp_(z, keep).mul_(filled_rows(z))


def _mean_of_nearest(queries: Tensor, keys: Tensor, values: Tensor, count: int) -> Tensor:
    _, nearest = most_similar(queries, keys, count)
    return F.embedding_bag(nearest, values, mode="mean")
