"""What every node baseline is given: the same features, edges and tasks as COLA."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from engine.api.labeler import Labeler
from engine.core.errors import InputError
from engine.data.graph import Graph
from engine.features.pipeline import Features
from engine.fewshot.cola import or_spectral
from engine.fewshot.propagation import Propagation, relative_weights
from engine.labelling.episodes import ClassSplit, Episodes
from engine.labelling.views import Views
from engine.numerics.sparse import Sparse, gather, to_device

_BLOCK = 2**23  # activations at a time, where each task has a model of its own


@dataclass
class NodeData:
    """One run's graph and tasks. A baseline returns the way [tasks, ways, queries] of each query.

    Attributes:
        graph: The graph, with its true labels.
        episodes: The tasks to solve.
        split: The classes set aside, under the class-split protocol.
        seed: The run's.
        device: Where to work.
    """

    graph: Graph
    episodes: Episodes
    split: ClassSplit | None
    seed: int
    device: torch.device

    @cached_property
    def adjacency(self) -> sp.csr_array:
        """[nodes, nodes], with weights as COLA reads them."""
        return relative_weights(self.graph.adjacency)

    @cached_property
    def x(self) -> Tensor | Sparse:
        """[nodes, features]."""
        features = Features("adaptive").fit_transform(self.graph.attributes)
        return to_device(or_spectral(features, self.adjacency, self.device), self.device)

    @cached_property
    def edges(self) -> Propagation:
        """The normalised adjacency."""
        return Propagation(self.adjacency, self.device)

    def class_split(self, needed_by: str) -> ClassSplit:
        """The split; without one, an error about the method or setting `needed_by`."""
        if self.split is None:
            raise InputError(
                f"{needed_by} needs classes set aside for training: use the class-split protocol."
            )
        return self.split

    def task_blocks(self, width: int) -> Iterator[tuple[Tensor, Tensor]]:
        """The support and query rows, for as many tasks as have room for `width` values a node."""
        tasks_a_block = max(1, _BLOCK // (max(self.x.shape) * width))
        support = torch.from_numpy(self.episodes.support).to(self.device)
        query = torch.from_numpy(self.episodes.query).to(self.device)
        return zip(support.split(tasks_a_block), query.split(tasks_a_block))

    def solve_by_logistic(self, embedding: Tensor) -> np.ndarray:
        """Solve the tasks as the COLA paper does, on `embedding` [nodes, d]."""
        return Labeler.from_views(self.graph, Views.of_embedding(embedding)).solve(self.episodes)


def own_rows(scores: Tensor, rows: Tensor) -> Tensor:
    """Of `scores` [nodes, tasks, ways], each task's own `rows` [tasks, ways, count]."""
    tasks = torch.arange(len(rows), device=rows.device)[:, None, None]
    return gather(scores.flatten(0, 1), rows * len(rows) + tasks)
