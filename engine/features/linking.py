"""Edges for a table of items that has none."""

import numpy as np

from engine.data.attributes import Attributes
from engine.features.pipeline import Features
from engine.numerics.components import centred, principal_axes
from engine.numerics.neighbours import nearest
from engine.numerics.sparse import to_device
from engine.training.devices import CPU

_NEIGHBOURS = 10
_COMPONENTS = 64


def link_alike(attributes: Attributes) -> np.ndarray:
    """Edges [2, edges] from each row to the rows most like it. Without features there are none."""
    x = to_device(Features("adaptive").fit_transform(attributes), CPU)
    if not x.shape[1]:
        return np.zeros((2, 0), np.int64)
    points = centred(x @ principal_axes(x, _COMPONENTS))
    targets = nearest(points, points, min(_NEIGHBOURS, len(points) // 4) + 1)[1].numpy()
    sources = np.repeat(np.arange(len(targets)), targets.shape[1])
    edges = np.stack([sources, targets.ravel()])
    return edges[:, edges[0] != edges[1]]
