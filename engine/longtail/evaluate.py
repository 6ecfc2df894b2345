"""Scoring a graph classifier so that every class counts the same."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.data.collection import Graphs
from engine.loading.load import load_graphs
from engine.numerics import metrics

MANY, FEW = (
    20,
    5,
)  # training graphs: a many-shot class has more than 20, and a few-shot class 5 or fewer
GROUPS = ("many", "medium", "few")


class Classifier(Protocol):
    class_sizes: dict[str, int]

    def predict(self, graphs: Graphs) -> pd.DataFrame: ...


@dataclass
class GraphScores:
    """In percent, with classes from head to tail."""

    balanced_accuracy: float
    accuracy: float
    per_class: pd.Series
    by_shots: dict[
        str, float
    ]  # the mean over many-, medium- and few-shot classes, where there are any
    confusion: pd.DataFrame
    predictions: pd.DataFrame

    def __repr__(self) -> str:
        groups = ", ".join(f"{group}-shot {score:.1f}" for group, score in self.by_shots.items())
        return f"Balanced accuracy {self.balanced_accuracy:.1f}% ({groups}); accuracy {self.accuracy:.1f}%"


def shot_group(size: int) -> str:
    return "many" if size > MANY else "medium" if size > FEW else "few"


def evaluate_graphs(model: Classifier, graphs: Graphs, **options: Any) -> GraphScores:
    """Score the labelled graphs. A class that training lacked counts, and scores 0. `options` go to `predict`."""
    graphs = load_graphs(graphs).labelled()
    if not len(graphs):
        raise InputError(
            f"There are no labelled graphs of {graphs.name} to score. Add labels, or use predict."
        )
    predictions = model.predict(graphs, **options)
    classes = list(model.class_sizes | graphs.class_sizes())
    counts = metrics.confusion(
        graphs.targets(classes), pd.Index(classes).get_indexer(predictions["label"]), classes
    )
    per_class = metrics.per_class(counts)
    means = per_class.groupby(lambda name: shot_group(model.class_sizes.get(name, 0))).mean()
    by_shots = {group: float(means[group]) for group in GROUPS if group in means}
    accuracy = 100 * float(np.trace(counts)) / len(graphs)
    return GraphScores(float(per_class.mean()), accuracy, per_class, by_shots, counts, predictions)
