"""N-way k-shot tasks drawn from true labels, and their scores."""

from dataclasses import dataclass
from typing import Literal, Protocol, Self, get_args

import numpy as np
import pandas as pd

from engine.core import limits
from engine.core.arguments import check_arguments
from engine.core.errors import InputError
from engine.data.classes import class_numbers, class_order
from engine.numerics import metrics

TaskProtocol = Literal["all-classes", "class-split"]
PROTOCOLS = get_args(TaskProtocol)
QUERIES = 20  # a class in a task, as in the paper
_PAPER_TEST_CLASSES = {7: 2, 6: 2, 10: 3, 15: 5, 40: 10, 70: 15}  # by all classes: its Table 5
_TEST_SHARE = 0.3  # of any other number of classes


class Labelled(Protocol):
    """Data whose true classes are known, at least in part."""

    name: str
    ids: list[str]
    labels: dict[str, str]


@dataclass
class Episodes:
    """Tasks of one shape.

    Attributes:
        classes: [tasks, ways], class numbers.
        support: [tasks, ways, shots], the rows that are labelled.
        query: [tasks, ways, queries], the rows that are scored.
        distinct: [ways], how many of each way's shots differ, where small classes repeat theirs.
    """

    classes: np.ndarray
    support: np.ndarray
    query: np.ndarray
    distinct: np.ndarray | None = None

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """The tasks of all `parts`, cut to the fewest queries that any has."""
        queries = min(part.query.shape[2] for part in parts)
        return cls(
            np.concatenate([part.classes for part in parts]),
            np.concatenate([part.support for part in parts]),
            np.concatenate([part.query[..., :queries] for part in parts]),
        )


@dataclass
class ClassSplit:
    """Class numbers set aside for each purpose."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


@dataclass
class TaskScores:
    """Accuracy over tasks, in percent.

    Attributes:
        mean: Over all queries.
        interval: Half the width of the 95% interval of `mean`.
        per_class: By true class.
        confusion: Counts, with a row for each true class.
    """

    mean: float
    interval: float
    per_class: pd.Series
    confusion: pd.DataFrame

    def __repr__(self) -> str:
        return f"Accuracy {self.mean:.1f} ± {self.interval:.1f}%"


def check_protocol(protocol: str) -> None:
    """Refuse a `protocol` that is not one of `PROTOCOLS`."""
    if protocol not in PROTOCOLS:
        raise InputError(f"The protocol must be 'all-classes' or 'class-split', not '{protocol}'.")


def split_classes(data: Labelled, n_way: int, seed: int) -> ClassSplit:
    """Split the classes of `data` at random, in the paper's proportions, for `n_way` tasks."""
    check_arguments(n_way=n_way)
    count = len(set(data.labels.values()))
    tested = max(n_way, _PAPER_TEST_CLASSES.get(count, round(_TEST_SHARE * count)))
    _check_ways(data, n_way, count)
    two_are_left_to_train = count >= 2 * tested + 2
    validated = tested if two_are_left_to_train else 0
    order = np.random.default_rng(seed).permutation(count)
    test, validation, train = np.split(order, [tested, tested + validated])
    return ClassSplit(train, validation, test)


def draw_episodes(
    data: Labelled,
    n_way: int,
    k_shot: int,
    n_query: int = QUERIES,
    n_tasks: int = 1000,
    seed: int = 0,
    classes: np.ndarray | None = None,
) -> Episodes:
    """Draw tasks at random. A class that is too small for one sits out.

    Args:
        data: Gives the true classes.
        n_way: Classes in a task.
        k_shot: Labelled items a class.
        n_query: Scored items a class. Where too few classes can spare so many, all give fewer.
        n_tasks: How many tasks.
        seed: Fixes the draw.
        classes: The class numbers to draw from, if not all.
    """
    check_arguments(n_way=n_way, k_shot=k_shot, n_query=n_query, n_tasks=n_tasks, seed=seed)
    y, names = _truth(data)
    if classes is None:
        classes = np.arange(len(names))
    _check_ways(data, n_way, len(classes))
    sizes = np.bincount(y[y >= 0], minlength=len(names))[classes]
    spare = np.sort(sizes)[-n_way] - k_shot
    if spare < 1:
        raise InputError(
            f"{n_way}-way {k_shot}-shot tasks need {n_way} classes of at least {k_shot + 1:,} "
            f"labelled, and {data.name} has {(sizes > k_shot).sum()}; its largest has "
            f"{sizes.max():,}. Ask for fewer shots or ways."
        )
    drawn_a_class = k_shot + min(n_query, spare)
    drawn_in_all = n_tasks * n_way * drawn_a_class
    limits.check_size("values in a dense matrix", drawn_in_all, "This set of tasks")

    random = np.random.default_rng(seed)
    large_enough = classes[sizes >= drawn_a_class]
    ways = random.permuted(np.tile(large_enough, (n_tasks, 1)), axis=1)[:, :n_way]
    members = {number: np.flatnonzero(y == number) for number in np.unique(ways)}
    drawn = [random.choice(members[number], drawn_a_class, replace=False) for number in ways.flat]
    rows = np.array(drawn).reshape(n_tasks, n_way, drawn_a_class)
    return Episodes(ways, support=rows[..., :k_shot], query=rows[..., k_shot:])


def draw_from_every_class(
    data: Labelled, k_shot: int, n_query: int, n_tasks: int, seed: int
) -> Episodes:
    """Tasks over all classes of two items or more, in which no class gives over half as labels.

    A class that is short of labels or queries repeats those that it has. So each class counts the
    same, and a task's accuracy is its balanced accuracy. The arguments are `draw_episodes`'s.
    """
    check_arguments(k_shot=k_shot, n_query=n_query, n_tasks=n_tasks, seed=seed)
    y, _ = _truth(data)
    sizes = np.bincount(y[y >= 0])
    classes = np.flatnonzero(sizes > 1)
    _check_ways(data, 2, len(classes))
    drawn_in_all = n_tasks * len(classes) * (k_shot + n_query)
    limits.check_size("values in a dense matrix", drawn_in_all, "This set of tasks")

    random = np.random.default_rng(seed)
    distinct = np.minimum(k_shot, sizes[classes] // 2)
    support = np.empty((n_tasks, len(classes), k_shot), np.int64)
    query = np.empty((n_tasks, len(classes), n_query), np.int64)
    for way, (number, shots) in enumerate(zip(classes, distinct)):
        members = np.flatnonzero(y == number)
        for task in range(n_tasks):
            drawn = random.choice(members, min(len(members), shots + n_query), replace=False)
            support[task, way] = np.resize(drawn[:shots], k_shot)
            query[task, way] = np.resize(drawn[shots:], n_query)
    return Episodes(np.tile(classes, (n_tasks, 1)), support, query, distinct)


def score_episodes(
    data: Labelled, episodes: Episodes, ways: np.ndarray, groups: int | None = None
) -> TaskScores:
    """Score a method's answers.

    Args:
        data: Gives the class names.
        episodes: The tasks.
        ways: [tasks, ways, queries], the way chosen for each query.
        groups: The interval is over so many equal runs of tasks, or else over the tasks.
    """
    tasks = len(ways)
    truth = np.broadcast_to(episodes.classes[..., None], ways.shape)
    predicted = np.take_along_axis(episodes.classes, ways.reshape(tasks, -1), axis=1)
    right = truth.reshape(tasks, -1) == predicted
    percents = 100 * right.reshape(groups or tasks, -1).mean(axis=1)
    counts = metrics.confusion(truth, predicted, class_order(data.labels.values()))
    interval = metrics.interval(percents)
    return TaskScores(float(percents.mean()), interval, metrics.per_class(counts), counts)


def _truth(data: Labelled) -> tuple[np.ndarray, list[str]]:
    if not data.labels:
        raise InputError(
            f"{data.name} has no known labels to draw tasks from. Load it with a label column."
        )
    return class_numbers(data.ids, data.labels)


def _check_ways(data: Labelled, n_way: int, classes: int) -> None:
    if n_way > classes:
        raise InputError(
            f"{n_way} ways need {n_way} classes, and {data.name} has {classes} to draw from. "
            "Ask for fewer ways."
        )
