"""Working through the suggestion queue with the true labels, beside random picks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from engine.api.labeler import Labeler
from engine.core.errors import InputError
from engine.numerics.neighbours import sample_rows

_SCORED, _RANDOM_ORDERS = 20_000, 5


@dataclass
class Round:
    labels: dict[str, str]
    suggested: float  # percent right among the other nodes
    random: float  # the same for as many random labels, averaged


def accuracy(labeler: Labeler, labels: dict[str, str]) -> float:
    """Percent right among the nodes that have a true label and were not given one."""
    graph = labeler.graph
    rows = [
        row for row in sample_rows(len(graph), _SCORED).tolist() if graph.ids[row] in graph.labels
    ]
    rows = [row for row in rows if graph.ids[row] not in labels]
    if not rows or not labels:
        return float("nan")
    classes, best = list(labels.values()), np.zeros(len(rows), int)
    if len(set(classes)) > 1:
        fitted = labeler.fit(labels)
        classes, best = (
            fitted.support.classes,
            fitted.probabilities(torch.tensor(rows)).argmax(1).numpy(),
        )
    return 100 * float(
        np.mean([classes[guess] == graph.labels[graph.ids[row]] for guess, row in zip(best, rows)])
    )


def play_queue(labeler: Labeler, rounds: int = 5) -> Iterator[Round]:
    """Each round asks for as many suggestions as there are classes, and answers them truthfully."""
    truth = labeler.graph.labels
    if (classes := len(set(truth.values()))) < 2:
        raise InputError(
            f"{labeler.graph.name} has no known labels of two classes to answer the queue with."
        )
    known = list(truth)
    orders = [np.random.default_rng(seed).permutation(len(known)) for seed in range(_RANDOM_ORDERS)]
    labels: dict[str, str] = {}
    asked: list[str] = []
    for _ in range(rounds):
        asked += labeler.suggest(labels, classes, asked)
        labels = {node: truth[node] for node in asked if node in truth}
        if len(labels) == len(truth):
            return
        chance = [
            accuracy(labeler, {known[i]: truth[known[i]] for i in order[: len(labels)]})
            for order in orders
        ]
        yield Round(labels, accuracy(labeler, labels), float(np.mean(chance)))
