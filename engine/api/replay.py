"""Scoring labels against known answers, and working through the suggestions with those answers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from engine.api.labeler import Labeler
from engine.core.errors import InputError
from engine.data.classes import class_numbers
from engine.labelling.classifier import Classifier
from engine.numerics import metrics
from engine.numerics.neighbours import sample_rows

_MOST_SCORED = 20_000  # nodes
_RANDOM_ORDERS = 5


@dataclass
class Marked:
    """A classifier's answers beside the truth, on the nodes that can be scored.

    Attributes:
        rows: [scored], the nodes.
        truth: [scored], places in `classes`.
        predicted: [scored], places in `classes`.
        classes: The classifier's.
    """

    rows: np.ndarray
    truth: np.ndarray
    predicted: np.ndarray
    classes: list[str]

    @property
    def wrong(self) -> np.ndarray:
        """The rows that got another class than their own."""
        return self.rows[self.truth != self.predicted]

    @property
    def confusion(self) -> pd.DataFrame:
        """Counts, with a row for each true class."""
        return metrics.confusion(self.truth, self.predicted, self.classes)


def mark(classifier: Classifier, y: np.ndarray, true_classes: list[str]) -> Marked:
    """Score a classifier on a fixed sample of the unlabelled nodes whose true class it has.

    So an N-way task is scored on its N classes, and a class that a person adds changes nothing
    until it takes nodes.

    Args:
        classifier: From `Labeler.fit`.
        y: [nodes], places in `true_classes`, or -1.
        true_classes: The name that the classifier would have for each true class.
    """
    sample = sample_rows(len(y), _MOST_SCORED).numpy()
    rows = np.setdiff1d(sample[y[sample] >= 0], classifier.support.rows.numpy())
    truth = pd.Index(classifier.classes).get_indexer(true_classes)[y[rows]]
    rows, truth = rows[truth >= 0], truth[truth >= 0]
    predicted = classifier.probabilities(torch.from_numpy(rows)).argmax(dim=1).numpy()
    return Marked(rows, truth, predicted, classifier.classes)


def accuracy(labeler: Labeler, labels: dict[str, str]) -> float:
    """The percent that `labels` get right of the other nodes, in classes labelled or not."""
    y, true_classes = class_numbers(labeler.graph.ids, labeler.graph.labels)
    sample = sample_rows(len(y), _MOST_SCORED).numpy()
    others = np.setdiff1d(sample[y[sample] >= 0], labeler.items.rows(labels).numpy())
    if not len(others) or not labels:
        return float("nan")
    given = list(set(labels.values()))
    if len(given) == 1:
        right = int((np.array(true_classes)[y[others]] == given[0]).sum())
    else:
        marked = mark(labeler.fit(labels), y, true_classes)
        right = len(marked.rows) - len(marked.wrong)
    return 100 * right / len(others)


@dataclass
class Round:
    """Where playing the queue has come to.

    Attributes:
        labels: All given so far.
        suggested: The percent that they get right of the other nodes.
        random: The same for as many random labels, averaged.
    """

    labels: dict[str, str]
    suggested: float
    random: float


def play_queue(labeler: Labeler, rounds: int = 5) -> Iterator[Round]:
    """Answer the suggestions of `labeler` truthfully, as many a round as there are classes."""
    truth = labeler.graph.labels
    classes = len(set(truth.values()))
    if classes < 2:
        raise InputError(
            f"{labeler.graph.name} has no known labels of two classes to answer the queue with."
        )
    known = np.array(list(truth), dtype=object)
    orders = [np.random.default_rng(seed).permutation(known) for seed in range(_RANDOM_ORDERS)]
    labels: dict[str, str] = {}
    asked: list[str] = []
    for _ in range(rounds):
        asked += labeler.suggest(labels, classes, skip=asked)
        labels = {node: truth[node] for node in asked if node in truth}
        if len(labels) == len(truth):
            return
        picks = [{node: truth[node] for node in order[: len(labels)]} for order in orders]
        at_random = np.mean([accuracy(labeler, each) for each in picks])
        yield Round(labels, accuracy(labeler, labels), float(at_random))
