"""Sizing a training run by its data, so that its time follows the data's size."""

import math
from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import reverse_cuthill_mckee

from engine.longtail.batch import Encoded
from engine.longtail.settings import RahnetSettings

_SMALLEST_BATCH = 16  # graphs; batch norm and contrast need company, however large the graphs
_FEWEST_CLASSES = 3  # that a run is sized for
_MOST_STRETCH = 10  # times the recipe's steps, however large the training set
_GIANT = 20  # times the median graph's size
_SMALLEST_GIANT = 2_000  # nodes and edges


def adapted(settings: RahnetSettings, graphs: Encoded, classes: int) -> RahnetSettings:
    """`settings` with the batch size, shortlist and members that suit the training `graphs`.

    Each is at most the recipe's, and stays as it is where its adapting setting is 0.
    """
    mean_size = graphs.sizes.mean()
    classes = max(classes, _FEWEST_CLASSES)
    batch_size, shortlist, members = settings.batch_size, settings.shortlist, settings.members
    if settings.batch_per_class:
        batch_size = min(batch_size, settings.batch_per_class * classes)
    if settings.batch_room:
        batch_size = min(batch_size, max(_SMALLEST_BATCH, int(settings.batch_room / mean_size)))
    if settings.shortlist_per_class:
        shortlist = min(shortlist, max(settings.shortlist_per_class * classes, settings.retrieved))
    if settings.ensemble_room:
        per_epoch = math.ceil(len(graphs) / batch_size)
        visited = planned_steps(settings, per_epoch) * graphs.sizes.sum() / per_epoch
        members = min(members, max(1, int(settings.ensemble_room * classes / visited)))
    chosen = {"batch_size": batch_size, "shortlist": shortlist, "members": members}
    return settings.model_copy(update=chosen)


def planned_steps(settings: RahnetSettings, per_epoch: int) -> int:
    """The steps of stage one, where an epoch has `per_epoch` batches."""
    for_epochs = min(settings.least_epochs * per_epoch, _MOST_STRETCH * settings.steps)
    return max(settings.steps, for_epochs)


def without_giants(graphs: Encoded) -> Encoded:
    """`graphs`, with any that dwarfs the rest cut down to a connected patch of itself.

    Networks learn from these. A giant would take most of their time, and its sums would swamp the
    statistics of batch norm. Retrieval and prediction see it whole.
    """
    largest = max(_SMALLEST_GIANT, _GIANT * np.median(graphs.sizes))
    giants = np.flatnonzero(graphs.sizes > largest)
    if not len(giants):
        return graphs
    node_kept = np.ones(len(graphs.x), bool)
    for row in giants.tolist():
        x, edges = graphs.one(row)
        links = sp.csr_array((np.ones(edges.shape[1]), tuple(edges)), shape=(len(x), len(x)))
        breadth_first = reverse_cuthill_mckee(links)[::-1]
        count = math.ceil(len(x) * largest / graphs.sizes[row])
        node_kept[graphs.node_ptr[row] + breadth_first[count:]] = False

    ends = graphs.ends()
    edge_kept = node_kept[ends].all(axis=0)
    nodes_before = np.concatenate([[0], node_kept.cumsum()])
    edges_before = np.concatenate([[0], edge_kept.cumsum()])
    node_ptr, edge_ptr = nodes_before[graphs.node_ptr], edges_before[graphs.edge_ptr]
    local_ends = nodes_before[ends[:, edge_kept]] - np.repeat(node_ptr[:-1], np.diff(edge_ptr))
    kept = {"x": graphs.x[node_kept], "edge_x": graphs.edge_x[edge_kept], "edges": local_ends}
    return replace(graphs, **kept, node_ptr=node_ptr, edge_ptr=edge_ptr)
