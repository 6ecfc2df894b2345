"""Training, validation and test sets, with the data's own imbalance or a simulated one."""

import math

import numpy as np
import pandas as pd

from engine.core import limits
from engine.core.arguments import check_arguments
from engine.core.errors import InputError
from engine.data import molecules
from engine.data.collection import Graphs

Split = tuple[Graphs, Graphs, Graphs]
_HELD_OUT = 0.2  # for validation, and again for testing
_SETS = 3
_VALIDATED_MOLECULES = 0.1
_LARGEST_SCAFFOLD = 0.1  # of the molecules, that is ever held out


def split(graphs: Graphs, seed: int = 0) -> Split:
    """60/20/20 within each class. Every graph is kept, and every class is in the training set.

    A class of two goes to training and test. Unlabelled graphs go with the training set, which
    skips them. Molecules are split by scaffold instead, where that can be done: see
    `scaffold_split`.

    Args:
        graphs: A collection with at least two classes.
        seed: Fixes the draw.

    Example:
        train, val, test = engine.split(graphs)
    """
    by_scaffold = scaffold_split(graphs, seed)
    if by_scaffold:
        return by_scaffold
    unlabelled = np.flatnonzero([graph not in graphs.labels for graph in graphs.ids])
    train, val, test = [unlabelled], [], []
    for rows in _shuffled_classes(graphs, seed).values():
        validated = round(_HELD_OUT * len(rows))
        tested = max(validated, 1) if len(rows) > 1 else 0
        test.append(rows[:tested])
        val.append(rows[tested : tested + validated])
        train.append(rows[tested + validated :])
    return _take(graphs, train), _take(graphs, val), _take(graphs, test)


def scaffold_split(graphs: Graphs, seed: int = 0) -> Split | None:
    """70/10/20 of the labelled molecules, with no scaffold in two sets.

    Scaffolds go in random order to the test set until it holds a fifth, and then to the validation
    set. One that holds over a tenth of the molecules, or over half of what is left of a class,
    stays in training. So do unlabelled molecules, which training skips.

    Returns:
        `None` if `graphs` are not molecules, or have too few scaffolds for such a test set.
    """
    check_arguments(seed=seed)
    smiles = molecules.smiles_of(graphs)
    if smiles is None:
        return None
    y = graphs.targets(require_classes(graphs))
    labelled = np.flatnonzero(y >= 0)
    scaffolds = smiles.iloc[labelled].map(molecules.scaffold).to_numpy()
    groups = [
        labelled[places] for places in pd.Series(labelled).groupby(scaffolds).indices.values()
    ]
    left = np.bincount(y[labelled])
    test: list[int] = []
    val: list[int] = []
    for number in np.random.default_rng(seed).permutation(len(groups)):
        rows = groups[number]
        taken = np.bincount(y[rows], minlength=len(left))
        if len(rows) > _LARGEST_SCAFFOLD * len(labelled) or (taken > left / 2).any():
            continue
        if len(test) < _HELD_OUT * len(labelled):
            test.extend(rows)
        elif len(val) < _VALIDATED_MOLECULES * len(labelled):
            val.extend(rows)
        else:
            break
        left -= taken
    if len(test) < _HELD_OUT * len(labelled) / 2 or len(set(y[test])) < 2:
        return None
    train = np.setdiff1d(np.arange(len(graphs)), test + val)
    return graphs.take(train), graphs.take(sorted(val)), graphs.take(sorted(test))


def split_kind(graphs: Graphs, imbalance: float | None, seed: int) -> str:
    """How `split_for` divides `graphs` with this `imbalance` and `seed`, in words."""
    if imbalance is not None:
        return "a simulated long tail"
    return "by scaffold" if scaffold_split(graphs, seed) else "at random"


def long_tail_split(graphs: Graphs, imbalance: float, seed: int = 0) -> Split:
    """The RAHNet paper's split: balanced validation and test sets, and a thinned training set.

    Every class is cut to the size of the smallest, and split 60/20/20. Training then follows
    Zipf's law, with classes ranked by their size in the data, and by name where sizes are equal.

    Args:
        graphs: A collection with at least three graphs of each class.
        imbalance: The head class's training graphs over the tail class's.
        seed: Fixes the draw.

    Example:
        train, val, test = engine.long_tail_split(graphs, imbalance=20)
    """
    check_arguments(imbalance=imbalance)
    classes = _shuffled_classes(graphs, seed)
    smallest = min(classes, key=lambda name: len(classes[name]))
    size = len(classes[smallest])
    if size < _SETS:
        raise InputError(
            f"Class '{smallest}' has {size} of the {_SETS} graphs that a simulated long tail needs "
            "of every class. Leave the imbalance out, to keep the data's own."
        )
    held = round(_HELD_OUT * size)
    kept = zipf_sizes(size - 2 * held, len(classes), imbalance)
    test = [rows[:held] for rows in classes.values()]
    val = [rows[held : 2 * held] for rows in classes.values()]
    train = [rows[2 * held :][:count] for rows, count in zip(classes.values(), kept)]
    return _take(graphs, train), _take(graphs, val), _take(graphs, test)


def split_for(graphs: Graphs, imbalance: float | None, seed: int) -> Split:
    """`long_tail_split` of `graphs` with `seed`, or `split` if `imbalance` is `None`."""
    return split(graphs, seed) if imbalance is None else long_tail_split(graphs, imbalance, seed)


def zipf_sizes(head: int, classes: int, imbalance: float) -> list[int]:
    """n_c = head · c^(−ln imbalance / ln classes) for the ranks c from 1, and at least 1."""
    power = math.log(imbalance) / math.log(classes)
    return [max(1, round(head * rank**-power)) for rank in range(1, classes + 1)]


def require_classes(graphs: Graphs) -> list[str]:
    """The classes of `graphs` from head to tail, of which there must be two."""
    classes = list(graphs.class_sizes())
    if len(classes) < 2:
        found = "1 class" if classes else "0 classes"
        raise InputError(
            f"{graphs.name} has labelled graphs of {found}. "
            "Training needs at least two: add labels, or name the label column."
        )
    limits.check_size("classes", len(classes), graphs.name)
    return classes


def _shuffled_classes(graphs: Graphs, seed: int) -> dict[str, np.ndarray]:
    """The rows of each class, in random order."""
    check_arguments(seed=seed)
    classes = require_classes(graphs)
    y = graphs.targets(classes)
    random = np.random.default_rng(seed)
    return {
        name: random.permutation(np.flatnonzero(y == number)) for number, name in enumerate(classes)
    }


def _take(graphs: Graphs, parts: list[np.ndarray]) -> Graphs:
    return graphs.take(np.sort(np.concatenate(parts)))
