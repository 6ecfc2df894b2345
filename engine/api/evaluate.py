"""N-way k-shot tasks on a graph whose true classes are known."""

from engine.api.labeler import Labeler
from engine.core.arguments import check_arguments
from engine.core.errors import InputError
from engine.data.graph import Graph
from engine.labelling.episodes import (
    QUERIES,
    Episodes,
    TaskProtocol,
    TaskScores,
    check_protocol,
    draw_episodes,
    score_episodes,
    split_classes,
)

_SPLITS = 20


def draw_task(graph: Graph, n_way: int, k_shot: int, seed: int = 0) -> dict[str, str]:
    """The true labels of one random support set, to pass to `Labeler.predict`.

    Args:
        graph: A graph with known labels.
        n_way: How many classes.
        k_shot: How many nodes of each.
        seed: Fixes the draw.

    Example:
        labeler.predict(engine.draw_task(graph, n_way=5, k_shot=1))
    """
    episode = draw_episodes(graph, n_way, k_shot, n_query=1, n_tasks=1, seed=seed)
    nodes = [graph.ids[row] for row in episode.support.flat]
    return {node: graph.labels[node] for node in nodes}


def evaluate_nodes(
    labeler: Labeler,
    n_way: int = 2,
    k_shot: int = 5,
    n_query: int = QUERIES,
    n_tasks: int = 1000,
    protocol: TaskProtocol = "all-classes",
    seed: int = 0,
    splits: int | None = None,
) -> TaskScores:
    """Solve random tasks as `labeler.predict` would, and score their queries.

    Args:
        labeler: A labeler of a graph with known labels.
        n_way: Classes in a task.
        k_shot: Labelled nodes a class.
        n_query: Scored nodes a class.
        n_tasks: How many tasks.
        protocol: "all-classes" draws each task from all classes. "class-split", the paper's,
            shares the tasks among random sets of test classes, and the interval is over those.
        seed: Fixes the tasks.
        splits: How many such sets "class-split" draws: 20 unless given.

    Returns:
        `mean`, `interval`, `per_class` and `confusion`, in percent.

    Example:
        engine.evaluate_nodes(labeler, n_way=2, k_shot=5).mean
    """
    check_protocol(protocol)
    graph = labeler.graph
    if protocol == "all-classes":
        if splits is not None:
            raise InputError("Only the class-split protocol has splits. Leave them out.")
        episodes = draw_episodes(graph, n_way, k_shot, n_query, n_tasks, seed)
        return score_episodes(graph, episodes, labeler.solve(episodes))

    splits = _SPLITS if splits is None else splits
    check_arguments(splits=splits, n_tasks=n_tasks, seed=seed)
    splits = min(splits, n_tasks)
    parts = []
    for run in range(seed * splits, (seed + 1) * splits):
        tested = split_classes(graph, n_way, run).test
        parts.append(draw_episodes(graph, n_way, k_shot, n_query, n_tasks // splits, run, tested))
    episodes = Episodes.joined(parts)
    return score_episodes(graph, episodes, labeler.solve(episodes), groups=splits)
