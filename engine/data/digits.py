"""The two built-in datasets, made from scikit-learn's 8 × 8 handwritten digits."""

import numpy as np
import torch
from sklearn.datasets import load_digits

from engine.data.attributes import Attributes
from engine.data.collection import Graphs, build_graphs
from engine.data.edges import Edges
from engine.data.graph import Graph, build_graph
from engine.data.mapping.report import Report

_NEIGHBOURS = 5
_INK = 4  # of 16; fainter pixels are the blur around a stroke


def _digits() -> tuple[np.ndarray, list[str], dict[str, str]]:
    pixels, y = load_digits(return_X_y=True)
    ids = [str(row) for row in range(len(y))]
    return pixels.astype(np.float32), ids, dict(zip(ids, map(str, y)))


def digits_graph() -> Graph:
    """A node for each digit, linked to the digits whose pixels are nearest to its own."""
    pixels, ids, labels = _digits()
    points = torch.from_numpy(pixels).double()
    # Exact distances and a stable sort: ties between whole numbers must fall alike everywhere.
    distances = points.square().sum(1) - 2 * points @ points.T
    near = distances.argsort(dim=1, stable=True)[:, 1 : _NEIGHBOURS + 1].numpy()
    edges = np.stack([np.repeat(np.arange(len(ids)), _NEIGHBOURS), near.ravel()])
    graph = build_graph(
        "Digits",
        ids,
        Edges.of(edges, directed=False),
        None,
        Attributes.of(len(ids), pixels),
        labels,
        Report(),
    )
    graph.image_shape = (8, 8)
    return graph


def digit_graphs() -> Graphs:
    """A node for each inked pixel, with x, y and intensity, linked to those that touch it."""
    pixels, ids, labels = _digits()
    images = pixels.reshape(-1, 8, 8)
    image, row, column = np.nonzero(images >= _INK)
    number = np.full((len(images), 10, 10), -1)  # with a margin, so that no step leaves the array
    number[image, row + 1, column + 1] = np.arange(len(image))
    beside = [
        number[image, row + 1 + down, column + 1 + right]
        for down, right in ((0, 1), (1, -1), (1, 0), (1, 1))
    ]
    edges = np.stack([np.tile(np.arange(len(image)), 4), np.concatenate(beside)])
    edges = edges[:, edges[1] >= 0]
    x = np.stack([column, 7 - row, images[image, row, column] / 16], axis=1)
    nodes = Attributes.of(len(x), x, ["x", "y", "intensity"])
    return build_graphs(
        "Digit graphs", ids, labels, image, edges, nodes, Attributes.of(edges.shape[1]), Report()
    )
