"""Scoring a graph classifier so that every class counts the same."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.data.collection import Graphs
from engine.loading.load import load_graphs
from engine.numerics import metrics

MANY = 20  # a many-shot class has more training graphs than this
FEW = 5  # and a few-shot class has at most these
GROUPS = ("many", "medium", "few")


class Classifier(Protocol):
    """What can be scored: RAHNet, or a baseline."""

    class_sizes: dict[str, int]

    def predict(self, graphs: Graphs) -> pd.DataFrame:
        """`id` and `label` for each of `graphs`."""


@dataclass
class GraphScores:
    """In percent, with classes from head to tail.

    Attributes:
        balanced_accuracy: The mean of `per_class`.
        accuracy: The share of all graphs that are right.
        per_class: The share of each class's graphs that are right.
        by_shots: The mean over many-, medium- and few-shot classes, where there are any.
        confusion: Counts, with a row for each true class and a column for each predicted one.
        predictions: What the model answered.
    """

    balanced_accuracy: float
    accuracy: float
    per_class: pd.Series
    by_shots: dict[str, float]
    confusion: pd.DataFrame
    predictions: pd.DataFrame

    def __repr__(self) -> str:
        groups = ", ".join(f"{group}-shot {score:.1f}" for group, score in self.by_shots.items())
        balanced = f"Balanced accuracy {self.balanced_accuracy:.1f}% ({groups})"
        return f"{balanced}; accuracy {self.accuracy:.1f}%"


def shot_group(size: int) -> str:
    """The group of a class that has `size` training graphs."""
    if size > MANY:
        return "many"
    return "medium" if size > FEW else "few"


def evaluate_graphs(model: Classifier, graphs: Graphs, **options: Any) -> GraphScores:
    """Score a model. A class that training lacked counts, and scores 0.

    Args:
        model: A trained RAHNet.
        graphs: Those with labels are scored.
        **options: For the model's `predict`, such as `retrieval=False`.

    Example:
        engine.evaluate_graphs(model, test).balanced_accuracy
    """
    graphs = load_graphs(graphs).labelled()
    if not len(graphs):
        raise InputError(
            f"There are no labelled graphs of {graphs.name} to score. Add labels, or use predict."
        )
    predictions = model.predict(graphs, **options)
    classes = list(model.class_sizes | graphs.class_sizes())
    predicted = pd.Index(classes).get_indexer(predictions["label"])
    counts = metrics.confusion(graphs.targets(classes), predicted, classes)
    per_class = metrics.per_class(counts)
    means = per_class.groupby(lambda name: shot_group(model.class_sizes.get(name, 0))).mean()
    return GraphScores(
        balanced_accuracy=float(per_class.mean()),
        accuracy=100 * float(np.trace(counts)) / len(graphs),
        per_class=per_class,
        by_shots={group: float(means[group]) for group in GROUPS if group in means},
        confusion=counts,
        predictions=predictions,
    )
