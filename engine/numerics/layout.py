"""A map of points in two dimensions, on which classes separate."""

import numpy as np
import torch
from sklearn.manifold import TSNE
from torch import Tensor

from engine.numerics.neighbours import nearest, sample_rows
from engine.training.seeding import fixed_generator

_LANDMARKS = 800  # t-SNE places these in under a second, and the map is as good as with all
_FEWEST_POINTS = 5  # for t-SNE
_PERPLEXITY = 30
_ITERATIONS = 350
_BARNES_HUT_ANGLE = 0.8
_GUIDES = 3  # landmarks that place each other point
_STRAY_PENALTY = 4  # how fast a guide loses its say with its distance on the map from the nearest
_CLOSEST = 0.01  # added to distances, so that a landmark's own weight is finite
_JITTER = 0.015  # of the map's spread, so that like points can be told apart and clicked


def lay_out(points: Tensor) -> np.ndarray:
    """Positions [points, 2] within [-1, 1] for `points` [points, d].

    A sample is placed by t-SNE, and every point by its nearest sampled ones.
    """
    noise = torch.randn(len(points), 2, generator=fixed_generator())
    landmarks = points[sample_rows(len(points), _LANDMARKS)]
    if _has_a_shape(landmarks):
        placed = _t_sne(landmarks)
        positions = _among_landmarks(points, landmarks, placed) + _JITTER * placed.std() * noise
    else:
        positions = noise
    positions = positions - positions.mean(dim=0)
    return (positions / positions.abs().max().clamp(min=1e-9)).numpy()


def _has_a_shape(landmarks: Tensor) -> bool:
    count, width = landmarks.shape
    return count >= _FEWEST_POINTS and width >= 2 and float(landmarks.std(dim=0).max()) >= 1e-5


def _t_sne(landmarks: Tensor) -> Tensor:
    perplexity = min(_PERPLEXITY, (len(landmarks) - 1) / 3)  # it looks at 3 × so many neighbours
    tsne = TSNE(
        perplexity=perplexity, max_iter=_ITERATIONS, angle=_BARNES_HUT_ANGLE, random_state=0
    )
    return torch.from_numpy(tsne.fit_transform(landmarks.numpy())).float()


def _among_landmarks(points: Tensor, landmarks: Tensor, placed: Tensor) -> Tensor:
    """Each point at a weighted mean of the places of its nearest landmarks."""
    distances, guides = nearest(points, landmarks, _GUIDES)
    places = placed[guides]  # [points, guides, 2]
    # A guide that t-SNE put far from the nearest one would drag the point into empty space.
    astray = (places - places[:, :1]).norm(dim=2) / placed.std()
    weights = (-_STRAY_PENALTY * astray).exp() / (distances + _CLOSEST)
    return (places * weights[..., None]).sum(dim=1) / weights.sum(dim=1, keepdim=True)
