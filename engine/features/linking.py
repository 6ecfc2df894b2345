"""Edges for a table of items that has none: each row is linked to those most like it."""

import hashlib
import threading

import numpy as np
import scipy.sparse as sp
import torch
from cachetools import LRUCache, cached
from torch import Tensor

from engine.data.attributes import Attributes
from engine.features.pipeline import Features
from engine.numerics.components import principal_components
from engine.numerics.neighbours import nearest_others
from engine.numerics.rows import unit_rows
from engine.numerics.sparse import filled_rows, to_device
from engine.training.devices import CPU

NEIGHBOURS = 10
_FEWEST_GROUPS = 8  # in a small table, a row's neighbours are at most this share of the rows
_COMPONENTS = 128


def link_alike(attributes: Attributes) -> np.ndarray:
    """Edges [2, edges] from each row of `attributes` to the rows most like it in their features."""
    return _remembered_edges(likeness_vectors(attributes)).copy()


def likeness_vectors(attributes: Attributes) -> Tensor:
    """[rows, d], whose distances say how alike the rows of `attributes` are."""
    x = to_device(Features("adaptive").fit_transform(attributes), CPU)
    if not x.shape[1]:
        return torch.zeros(x.shape[0], 1)
    return unit_rows(principal_components(x, _COMPONENTS))


def alike_adjacency(points: Tensor) -> sp.csr_array:
    """[rows, rows], symmetric, with a 1 between each of `points` [rows, d] and those nearest."""
    sources, targets = _edges(points)
    ones = np.ones(len(sources), np.float32)
    one_way = sp.csr_array((ones, (sources, targets)), shape=(len(points), len(points)))
    return one_way.maximum(one_way.T).tocsr()


def _contents(points: Tensor) -> tuple[torch.Size, bytes]:
    return points.shape, hashlib.sha256(points.numpy().tobytes()).digest()


@cached(LRUCache(1), key=_contents, lock=threading.Lock())
def _remembered_edges(points: Tensor) -> np.ndarray:
    """The search is most of a reading, and a table is often read twice, as with other labels."""
    return _edges(points)


def _edges(points: Tensor) -> np.ndarray:
    """An empty row is like no other, and gets no edge."""
    known = filled_rows(points)[:, 0].nonzero()[:, 0]
    if len(known) < 2:
        return np.zeros((2, 0), np.int64)
    count = max(1, min(NEIGHBOURS, len(known) // _FEWEST_GROUPS))
    targets = known[nearest_others(points[known], count)].cpu().numpy()
    return np.stack([np.repeat(known.cpu().numpy(), count), targets.ravel()])
