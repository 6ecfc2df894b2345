"""N-way k-shot tasks drawn from a graph's true labels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.core import limits
from engine.core.errors import InputError
from engine.data.graph import Graph

Protocol = Literal["all-classes", "class-split"]
PROTOCOLS = ("all-classes", "class-split")
_PAPER_TEST_CLASSES = {
    7: 2,
    6: 2,
    10: 3,
    15: 5,
    40: 10,
    70: 15,
}  # by number of classes: Table 5 of the paper


@dataclass
class Episodes:
    classes: np.ndarray  # [tasks, ways], class numbers
    support: np.ndarray  # [tasks, ways, shots], node rows
    query: np.ndarray  # [tasks, ways, queries]


def check_protocol(protocol: str) -> None:
    if protocol not in PROTOCOLS:
        raise InputError(f"The protocol must be 'all-classes' or 'class-split', not '{protocol}'.")


def split_classes(graph: Graph, n_way: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Training, validation and test classes, drawn at random in the paper's proportions."""
    count = len(set(graph.labels.values()))
    held = max(n_way, _PAPER_TEST_CLASSES.get(count, round(0.3 * count)))
    if held > count:
        raise InputError(
            f"{n_way} ways need {n_way} classes, and {graph.name} has {count}. Ask for fewer ways."
        )
    order = np.random.default_rng(seed).permutation(count)
    validation = held if count >= 2 * held + 2 else 0
    return order[held + validation :], order[held : held + validation], order[:held]


def draw_episodes(
    graph: Graph,
    n_way: int,
    k_shot: int,
    n_query: int = 20,
    n_tasks: int = 1000,
    seed: int = 0,
    classes: np.ndarray | None = None,
) -> Episodes:
    """Draw from `classes`, or from all. Classes too small for a task sit out.

    Where too few classes can spare `n_query` nodes, every class gives fewer.
    """
    for name, value in (
        ("n_way", n_way),
        ("k_shot", k_shot),
        ("n_query", n_query),
        ("n_tasks", n_tasks),
        ("seed", seed),
    ):
        limits.check_setting(name, value)
    y, names = graph.targets()
    if not names:
        raise InputError(
            f"{graph.name} has no known labels to draw tasks from. Load it with a label column."
        )
    classes = np.arange(len(names)) if classes is None else classes
    if n_way > len(classes):
        raise InputError(
            f"{n_way} ways need {n_way} classes, and {graph.name} has {len(classes)} to draw from. Ask for fewer ways."
        )
    sizes = np.bincount(y[y >= 0], minlength=len(names))[classes]
    spare = np.sort(sizes)[-n_way] - k_shot
    if spare < 1:
        raise InputError(
            f"{n_way}-way {k_shot}-shot tasks need {n_way} classes of at least {k_shot + 1:,} labelled nodes, and "
            f"{graph.name} has {(sizes > k_shot).sum()}; its largest has {sizes.max():,}. Ask for fewer shots or ways."
        )
    size = k_shot + min(n_query, spare)
    limits.check_size("values in a dense matrix", n_tasks * n_way * size, "This set of tasks")
    random = np.random.default_rng(seed)
    ways = random.permuted(np.tile(classes[sizes >= size], (n_tasks, 1)), axis=1)[:, :n_way]
    members = {number: np.flatnonzero(y == number) for number in np.unique(ways)}
    nodes = np.array([random.choice(members[number], size, replace=False) for number in ways.flat])
    nodes = nodes.reshape(n_tasks, n_way, size)
    return Episodes(ways, nodes[..., :k_shot], nodes[..., k_shot:])


def draw_task(graph: Graph, n_way: int, k_shot: int, seed: int = 0) -> dict[str, str]:
    """One support set, as labels to pass to `Labeler.predict`."""
    rows = draw_episodes(graph, n_way, k_shot, 1, 1, seed).support.flat
    return {graph.ids[row]: graph.labels[graph.ids[row]] for row in rows}
