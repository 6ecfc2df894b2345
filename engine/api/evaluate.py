"""N-way k-shot accuracy, with many tasks solved at once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.api.labeler import Labeler
from engine.data.graph import Graph
from engine.labelling.episodes import (
    Episodes,
    Protocol,
    check_protocol,
    draw_episodes,
    split_classes,
)
from engine.numerics import metrics


@dataclass
class NodeScores:
    """In percent. `interval` is half the width of the 95% interval of `mean`."""

    mean: float
    interval: float
    per_class: pd.Series
    confusion: pd.DataFrame

    def __repr__(self) -> str:
        return f"Accuracy {self.mean:.1f} ± {self.interval:.1f}%"


def score_episodes(
    graph: Graph, episodes: Episodes, ways: np.ndarray, groups: int = 0
) -> NodeScores:
    """Score the way [tasks, ways, queries] chosen for each query. The interval is over tasks, or `groups` of them."""
    truth = np.broadcast_to(episodes.classes[..., None], ways.shape)
    predicted = np.take_along_axis(episodes.classes, ways.reshape(len(ways), -1), axis=1).reshape(
        ways.shape
    )
    right = 100 * (truth == predicted).reshape(groups or len(ways), -1).mean(1)
    counts = metrics.confusion(truth, predicted, graph.targets()[1])
    return NodeScores(
        float(right.mean()), metrics.interval(right), metrics.per_class(counts), counts
    )


def evaluate_nodes(
    labeler: Labeler,
    n_way: int = 2,
    k_shot: int = 5,
    n_query: int = 20,
    n_tasks: int = 1000,
    protocol: Protocol = "all-classes",
    seed: int = 0,
    splits: int = 20,
) -> NodeScores:
    """Solve `n_tasks` tasks as `labeler.predict` would, and score their queries.

    "all-classes" draws each task from all classes. "class-split" is the paper's protocol: the tasks are shared
    among `splits` random sets of test classes, and the interval is over those.
    """
    check_protocol(protocol)
    graph = labeler.graph
    if protocol == "all-classes":
        episodes = draw_episodes(graph, n_way, k_shot, n_query, n_tasks, seed)
        return score_episodes(graph, episodes, labeler.solve(episodes))
    parts = [
        draw_episodes(
            graph,
            n_way,
            k_shot,
            n_query,
            max(1, n_tasks // splits),
            run,
            split_classes(graph, n_way, run)[2],
        )
        for run in range(seed * splits, (seed + 1) * splits)
    ]
    queries = min(part.query.shape[2] for part in parts)
    episodes = Episodes(
        *map(np.concatenate, zip(*((p.classes, p.support, p.query[..., :queries]) for p in parts)))
    )
    return score_episodes(graph, episodes, labeler.solve(episodes), splits)
