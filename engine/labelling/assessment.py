"""How far a labeler can be trusted: by a spot-check, or more roughly, by its own labels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import torch

from engine.data.classes import class_order
from engine.labelling.classifier import Classifier
from engine.labelling.support import Support
from engine.labelling.views import Views
from engine.numerics import metrics
from engine.numerics.neighbours import most_similar, sample_rows

_CHECK_LEVEL = 0.05  # of the test against chance
_LABEL_LEVEL = 0.015  # stricter, since held-out predictions share their training labels
_REPRESENTED = 2_000  # items that are shared out among the labels
_SELECTION_MARGIN = 8  # points on either side, since people do not choose labels at random


@dataclass
class Assessment:
    """What `Labeler.assess` returns. Figures are in percent, and NaN where nothing was scored.

    Attributes:
        accuracy: On the unlabelled items.
        low: The lower end of its 95% interval.
        high: The upper end.
        baseline: The accuracy of always answering the largest class.
        per_class: The recall of each class that was scored.
        informative: False unless the labeler is shown to beat chance.
        basis: What was scored. Only a spot-check is a random sample, and so unbiased.
        scored: How many answers.
        class_sizes: From a spot-check, each class's `size` among all items, with `low` and `high`.
    """

    accuracy: float
    low: float
    high: float
    baseline: float
    per_class: pd.Series
    informative: bool
    basis: Literal["spot-check", "held-out labels"]
    scored: int
    class_sizes: pd.DataFrame | None = None

    @property
    def verdict(self) -> str:
        """Whether the labeler is worth using, in a sentence."""
        if not self.scored:
            return "Nothing can be scored yet: give two classes two labels each, or spot-check."
        if not self.informative:
            return "The labeler is not shown to beat chance."
        if self.basis == "spot-check" and self.accuracy <= self.baseline:
            return (
                "The labeler beats chance, but always answering the largest class is right as "
                "often. Judge it by the recall of each class."
            )
        return "The labeler beats chance."

    def __str__(self) -> str:
        if not self.scored:
            return self.verdict
        figure = f"{self.accuracy:.0f}% right ({self.low:.0f} to {self.high:.0f}%)"
        baseline = f"Always answering the largest class scores {self.baseline:.0f}%."
        if self.basis == "spot-check":
            return f"{figure}, on {self.scored:,} random checks. {baseline} {self.verdict}"
        return (
            f"{self.verdict} Your {self.scored:,} labels, held out in turn, suggest {figure}. "
            f"{baseline} They are no random sample, so spot-check for a figure to rely on."
        )


def from_checks(classifier: Classifier, answers: Support) -> Assessment:
    """Score `classifier` on `answers`, the true classes of a random sample of unlabelled items."""
    classes = class_order([*classifier.classes, *answers.classes])
    truth = answers.with_classes(classes).y.numpy()
    best = classifier.probabilities(answers.rows).argmax(dim=1).numpy()
    predicted = pd.Index(classes).get_indexer(classifier.classes)[best]
    checks = len(truth)
    accuracy = (truth == predicted).mean()
    low, high = metrics.wilson_interval(accuracy, checks)

    shares = np.bincount(truth, minlength=len(classes)) / checks
    given = np.bincount(classifier.support.with_classes(classes).y, minlength=len(classes))
    unlabelled = len(classifier.views) - given.sum()
    estimates = dict(
        zip(("size", "low", "high"), (shares, *metrics.wilson_interval(shares, checks)))
    )
    sizes = {name: (given + unlabelled * each).round() for name, each in estimates.items()}
    return Assessment(
        accuracy=100 * float(accuracy),
        low=100 * float(low),
        high=100 * float(high),
        baseline=100 * float(shares.max()),
        per_class=metrics.per_class(metrics.confusion(truth, predicted, classes)),
        informative=metrics.chance_of_doing_as_well(truth, predicted) < _CHECK_LEVEL,
        basis="spot-check",
        scored=checks,
        class_sizes=pd.DataFrame(sizes, index=classes).astype(int),
    )


def from_labels(views: Views, support: Support, held_out: pd.DataFrame) -> Assessment:
    """Score the labels themselves. How people chose them is unknown, so this errs low and wide.

    They are weighted in two ways: each by the share of the items that are more like it than any
    other label, and each class alike. Under either, a hundred labels from one lasso count for far
    less than their number. The accuracy is the lower of the two. The interval spans both of
    Wilson's for the effective number of labels, (Σ w)² / Σ w², with a margin.

    Args:
        views: The items'.
        support: The labels.
        held_out: From `held_out_probabilities`.
    """
    held_out = held_out.dropna()
    classes = list(held_out.columns)
    places = held_out.index.to_numpy(int)
    truth = pd.Index(classes).get_indexer(support.classes)[support.y.numpy()[places]]
    if len(np.unique(truth)) < 2:
        nan = float("nan")
        return Assessment(nan, 0, 100, nan, pd.Series(dtype=float), False, "held-out labels", 0)

    predicted = held_out.to_numpy().argmax(axis=1)
    by_likeness = _represented_shares(views, support.rows[torch.from_numpy(places.copy())])
    by_class = 1 / np.bincount(truth)[truth] / len(np.unique(truth))
    weights = np.stack([by_likeness, by_class])
    accuracies = weights @ (truth == predicted)
    low, high = metrics.wilson_interval(accuracies, 1 / np.square(weights).sum(axis=1))
    return Assessment(
        accuracy=100 * float(accuracies.min()),
        low=max(0.0, 100 * float(low.min()) - _SELECTION_MARGIN),
        high=min(100.0, 100 * float(high.max()) + _SELECTION_MARGIN),
        baseline=100 * float(np.bincount(truth, by_likeness).max()),
        per_class=metrics.per_class(metrics.confusion(truth, predicted, classes)),
        informative=metrics.chance_of_doing_as_well(truth, predicted) < _LABEL_LEVEL,
        basis="held-out labels",
        scored=len(truth),
    )


def _represented_shares(views: Views, rows: torch.Tensor) -> np.ndarray:
    """[labels], summing to 1: the share of all items to which each is the nearest label."""
    blend = views.blend()
    _, nearest = most_similar(blend[sample_rows(len(views), _REPRESENTED)], blend[rows], 1)
    return np.bincount(nearest[:, 0], minlength=len(rows)) / len(nearest)
