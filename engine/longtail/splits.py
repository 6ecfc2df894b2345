"""Training, validation and test sets, with the data's own imbalance or a simulated one."""

import math

import numpy as np

from engine.core import limits
from engine.core.errors import InputError
from engine.data.collection import Graphs

Split = tuple[Graphs, Graphs, Graphs]
_HELD_OUT = 0.2  # for validation, and again for testing


def split(graphs: Graphs, seed: int = 0) -> Split:
    """60/20/20 within each class. Every graph is kept, and every class is in the training set.

    A class of two goes to training and test. Unlabelled graphs go with the training set, which skips them.
    """
    train = [
        np.array(
            [row for row, graph in enumerate(graphs.ids) if graph not in graphs.labels], dtype=int
        )
    ]
    val, test = [], []
    for rows in _shuffled_classes(graphs, seed).values():
        share = round(_HELD_OUT * len(rows))
        tested = max(share, min(1, len(rows) - 1))
        test.append(rows[:tested])
        val.append(rows[tested : tested + share])
        train.append(rows[tested + share :])
    return _take(graphs, train), _take(graphs, val), _take(graphs, test)


def long_tail_split(graphs: Graphs, imbalance: float, seed: int = 0) -> Split:
    """The RAHNet paper's split: balanced validation and test sets, and a training set thinned by Zipf's law.

    Classes are ranked by their size in the data, and by name where sizes are equal.
    """
    limits.check_setting("imbalance", imbalance, whole=False)
    classes = _shuffled_classes(graphs, seed)
    smallest = min(classes, key=lambda name: len(classes[name]))
    size = len(classes[smallest])
    if size < 3:
        raise InputError(
            f"Class '{smallest}' has {size} of the 3 graphs that a simulated long tail needs of every class. "
            "Leave the imbalance out, to keep the data's own."
        )
    held = round(_HELD_OUT * size)
    kept = zipf_sizes(size - 2 * held, len(classes), imbalance)
    train = [rows[2 * held : 2 * held + count] for rows, count in zip(classes.values(), kept)]
    val = [rows[held : 2 * held] for rows in classes.values()]
    return (
        _take(graphs, train),
        _take(graphs, val),
        _take(graphs, [rows[:held] for rows in classes.values()]),
    )


def split_for(graphs: Graphs, imbalance: float | None, seed: int) -> Split:
    return split(graphs, seed) if imbalance is None else long_tail_split(graphs, imbalance, seed)


def zipf_sizes(head: int, classes: int, imbalance: float) -> list[int]:
    power = math.log(imbalance) / math.log(classes)
    return [max(1, round(head * rank**-power)) for rank in range(1, classes + 1)]


def require_classes(graphs: Graphs) -> list[str]:
    """The classes from head to tail, of which there must be two."""
    classes = list(graphs.class_sizes())
    if len(classes) < 2:
        raise InputError(
            f"{graphs.name} has labelled graphs of {len(classes)} class{'' if classes else 'es'}. "
            "Training needs at least two: add labels, or name the label column."
        )
    limits.check_size("classes", len(classes), graphs.name)
    return classes


def _shuffled_classes(graphs: Graphs, seed: int) -> dict[str, np.ndarray]:
    limits.check_setting("seed", seed)
    classes, random = require_classes(graphs), np.random.default_rng(seed)
    y = graphs.targets(classes)
    return {
        name: random.permutation(np.flatnonzero(y == number)) for number, name in enumerate(classes)
    }


def _take(graphs: Graphs, parts: list[np.ndarray]) -> Graphs:
    return graphs.take(np.sort(np.concatenate(parts)))
