"""A map of points in two dimensions, on which classes separate."""

import numpy as np
import torch
from sklearn.manifold import TSNE
from torch import Tensor

from engine.numerics.neighbours import nearest, sample_rows

_LANDMARKS = 800


def lay_out(points: Tensor) -> np.ndarray:
    """t-SNE of a sample, with the other points placed by their nearest sampled ones. Within [-1, 1]."""
    noise = torch.randn(len(points), 2, generator=torch.Generator().manual_seed(0))
    sample = sample_rows(len(points), _LANDMARKS)
    landmarks = points[sample]
    if len(points) < 5 or points.shape[1] < 2 or float(landmarks.std(0).max()) < 1e-5:
        positions = noise
    else:
        tsne = TSNE(
            perplexity=min(30, (len(sample) - 1) / 3), max_iter=350, angle=0.8, random_state=0
        )
        placed = torch.from_numpy(tsne.fit_transform(landmarks.numpy())).float()
        distances, near = nearest(points, landmarks, 3)
        # Of the three, one that t-SNE put far from the nearest would drag the point into empty space.
        apart = (placed[near] - placed[near[:, :1]]).norm(dim=2) / placed.std()
        weights = (-apart * 4).exp() / (distances + 0.01)
        positions = (placed[near] * weights[..., None]).sum(1) / weights.sum(1, keepdim=True)
        positions += (
            0.015 * placed.std() * noise
        )  # so that like nodes can be told apart and clicked
    positions = positions - positions.mean(0)
    return (positions / positions.abs().max().clamp(min=1e-9)).numpy()
