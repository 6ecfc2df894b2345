"""Scoring a graph classifier so that every class counts the same."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from engine.core.errors import InputError
from engine.data.collection import Graphs
from engine.data.molecules import unreadable_rows
from engine.loading.load import load_graphs
from engine.longtail.answers import most_likely
from engine.numerics import metrics

MANY = 20  # a many-shot class has more training graphs than this
FEW = 5  # and a few-shot class has at most these
GROUPS = ("many", "medium", "few")


class Classifier(Protocol):
    """What can be scored: RAHNet, or a baseline."""

    class_sizes: dict[str, int]

    def predict_proba(self, graphs: Graphs) -> pd.DataFrame:
        """A row for each of `graphs`, by id, and a column for each class."""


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
        positive: With two classes, the one that was rarer in training.
        auc: Then, the area under the ROC curve.
        average_precision: And the mean precision at each graph of `positive`, down the ranking.
    """

    balanced_accuracy: float
    accuracy: float
    per_class: pd.Series
    by_shots: dict[str, float]
    confusion: pd.DataFrame
    predictions: pd.DataFrame
    positive: str | None = None
    auc: float | None = None
    average_precision: float | None = None

    def __repr__(self) -> str:
        groups = ", ".join(f"{group}-shot {score:.1f}" for group, score in self.by_shots.items())
        balanced = f"Balanced accuracy {self.balanced_accuracy:.1f}% ({groups})"
        ranking = "".join(f"; {name} {score:.1f}%" for name, score in self.ranking().items())
        return f"{balanced}; accuracy {self.accuracy:.1f}%{ranking}"

    def ranking(self) -> dict[str, float]:
        """The AUC and the average precision by name, where there are two classes."""
        if self.auc is None or self.average_precision is None:
            return {}
        return {"AUC": self.auc, "average precision": self.average_precision}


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
        **options: For the model's `predict_proba`, such as `retrieval=False`.

    Example:
        engine.evaluate_graphs(model, test).balanced_accuracy
    """
    graphs = load_graphs(graphs).labelled()
    unreadable = unreadable_rows(graphs)
    if unreadable.any():
        graphs = graphs.take(np.flatnonzero(~unreadable))
    if not len(graphs):
        raise InputError(
            f"There are no labelled graphs of {graphs.name} to score. Add labels, or use predict."
        )
    probabilities = model.predict_proba(graphs, **options)
    predictions = most_likely(probabilities)
    classes = list(model.class_sizes | graphs.class_sizes())
    predicted = pd.Index(classes).get_indexer(predictions["label"])
    y = graphs.targets(classes)
    counts = metrics.confusion(y, predicted, classes)
    per_class = metrics.per_class(counts)
    means = per_class.groupby(lambda name: shot_group(model.class_sizes.get(name, 0))).mean()
    scores = GraphScores(
        balanced_accuracy=float(per_class.mean()),
        accuracy=100 * float(np.trace(counts)) / len(graphs),
        per_class=per_class,
        by_shots={group: float(means[group]) for group in GROUPS if group in means},
        confusion=counts,
        predictions=predictions,
    )
    if len(classes) == len(per_class) == 2:
        scores.positive = classes[1]
        chance = probabilities[scores.positive]
        scores.auc = 100 * float(roc_auc_score(y, chance))
        scores.average_precision = 100 * float(average_precision_score(y, chance))
    return scores
