"""The plain methods that an analyst would try first: ridge regression, and extra trees."""

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.ensemble import ExtraTreesClassifier
from torch import Tensor

from engine.compare.baselines.node_data import NodeData
from engine.features.ranks import standard_ranks
from engine.labelling.ridge import fit_ridge
from engine.numerics.components import centred, principal_axes
from engine.training.progress import Progress, Steps

_SMOOTHED_COMPONENTS = 256  # smoothed in place of all the features, which may be many thousands
_TELEPORT = 0.1
_SMOOTHING_STEPS = 10
_AXES_ROUNDS = 6  # enough for the exact axes
_MOST_RAW_COLUMNS = 64  # beyond them, trees read so many principal components
_TREES = 100
_TASKS_A_BLOCK = 20


def ridge(data: NodeData, components: int, smoothed: bool) -> Steps[np.ndarray]:
    """Ridge regression on unit rows of so many principal `components`, `smoothed` or not."""
    x = _columns(data, _SMOOTHED_COMPONENTS)
    if smoothed:
        x = data.edges.page_rank(x, _TELEPORT, _SMOOTHING_STEPS)
    z = F.normalize(centred(x @ principal_axes(x, components, _AXES_ROUNDS)), dim=1).cpu()
    tasks, ways, shots = data.episodes.support.shape
    targets = torch.eye(ways).repeat_interleave(shots, dim=0) - 1 / ways
    support = torch.from_numpy(data.episodes.support).flatten(1).split(_TASKS_A_BLOCK)
    query = torch.from_numpy(data.episodes.query).flatten(1).split(_TASKS_A_BLOCK)
    chosen = []
    for labelled, asked in zip(support, query):
        weight, _ = fit_ridge(z[labelled], targets, torch.ones(len(targets)))
        chosen.append((z[asked] @ weight).argmax(dim=2))
        yield Progress("Fitting ridge regression", sum(map(len, chosen)), tasks)
    return torch.cat(chosen).view(data.episodes.query.shape).numpy()


def degree_trees(data: NodeData) -> Steps[np.ndarray]:
    """Extra trees on a node's degrees in, out and in all, and their means around it."""
    return (yield from _extra_trees(data, _with_neighbour_means(data, _log_degrees(data))))


def feature_trees(data: NodeData) -> Steps[np.ndarray]:
    """Extra trees on the features, their means one and two steps away, and the degrees."""
    features = _with_neighbour_means(data, _columns(data, _MOST_RAW_COLUMNS))
    return (yield from _extra_trees(data, torch.cat([features, _log_degrees(data)], dim=1)))


def _columns(data: NodeData, most: int) -> Tensor:
    """The features, a table's as ranks; or if there are over `most`, so many components."""
    x = data.x
    if x.shape[1] > most:
        return centred(x @ principal_axes(x, most))
    dense = x @ torch.eye(x.shape[1], device=data.device)
    if x.shape[1] > _MOST_RAW_COLUMNS or not data.graph.attributes.columns("number", "date"):
        return dense
    return torch.from_numpy(standard_ranks(dense.cpu().numpy())).to(data.device)


def _log_degrees(data: NodeData) -> Tensor:
    graph = data.graph
    degrees = [
        np.bincount(graph.edges.sources, minlength=len(graph)),
        np.bincount(graph.edges.targets, minlength=len(graph)),
        np.diff(graph.adjacency.indptr),
    ]
    return torch.from_numpy(np.log1p(np.stack(degrees, axis=1))).float().to(data.device)


def _with_neighbour_means(data: NodeData, columns: Tensor) -> Tensor:
    near = data.edges.neighbour_mean(columns)
    return torch.cat([columns, near, data.edges.neighbour_mean(near)], dim=1)


def _extra_trees(data: NodeData, columns: Tensor) -> Steps[np.ndarray]:
    x, episodes = columns.cpu().numpy(), data.episodes
    tasks, ways, shots = episodes.support.shape
    y = np.repeat(np.arange(ways), shots)
    chosen = []
    for support, query in zip(episodes.support, episodes.query):
        trees = ExtraTreesClassifier(_TREES, random_state=data.seed).fit(x[support.ravel()], y)
        chosen.append(trees.predict(x[query.ravel()]))
        yield Progress("Growing trees for each task", len(chosen), tasks)
    return np.array(chosen).reshape(episodes.query.shape)
