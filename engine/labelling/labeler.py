"""From a few labelled items to a class and a confidence for every item."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from engine.core.arguments import check_arguments
from engine.core.errors import InputError, listing
from engine.labelling.blend import fit_blend
from engine.labelling.classifier import Classifier
from engine.labelling.episodes import Episodes
from engine.labelling.linear import Linear
from engine.labelling.logistic import fit_logistic
from engine.labelling.settings import LabelerSettings
from engine.labelling.suggestions import suggest_rows
from engine.labelling.support import Items, Labels, Support
from engine.labelling.views import EMBEDDING, Views
from engine.numerics.sparse import gather

_TASK_BLOCK = 2**23  # values held at a time when many tasks are solved
_KERNELS_A_TASK = 40  # about so many matrices of left-out labels are held for each
_FOLDS = 5


class ViewLabeler:
    """Classifies items by their views, from the labels passed to each call.

    Args:
        items: Their ids.
        views: Their views, in the same order.
        settings: How to blend the views, and what to suggest.
    """

    def __init__(self, items: Items, views: Views, settings: LabelerSettings) -> None:
        self.items = items
        self.views = views
        self.settings = settings

    def fit(self, labels: Labels) -> Classifier:
        """The classifier behind `predict`, for asking about a few rows at a time.

        Args:
            labels: From id to class, in at least two classes.
        """
        support = self.items.support(labels)
        if len(support.classes) < 2:
            present = f"only {listing(support.classes)}" if support.classes else "none"
            raise InputError(
                f"Labels of at least two classes are needed, and there are {present}. "
                "Label a second class."
            )
        return self._classifier(support)

    def predict(self, labels: Labels) -> pd.DataFrame:
        """A class for every item.

        Args:
            labels: From id to class, in at least two classes.

        Returns:
            A row an item, in order: `id`, `label`, `confidence` (0 to 1) and `source` ("given" or
            "predicted").

        Example:
            labeler.predict({"0": "zero", "1": "one"})
        """
        classifier = self.fit(labels)
        confidence, best = classifier.probabilities().max(dim=1)
        is_given = np.zeros(len(best), int)
        is_given[classifier.support.rows.numpy()] = 1
        columns = {
            "id": self.items.ids.array,
            "label": pd.array(classifier.classes, dtype="str").take(best.numpy()),
            "confidence": confidence.double().numpy(),
            "source": pd.array(["predicted", "given"], dtype="str").take(is_given),
        }
        return pd.DataFrame(columns)

    def predict_proba(self, labels: Labels) -> pd.DataFrame:
        """Every class's probability.

        Args:
            labels: As for `predict`.

        Returns:
            A row an item, indexed by id, and a column a class.

        Example:
            labeler.predict_proba({"0": "zero", "1": "one"})["one"]
        """
        classifier = self.fit(labels)
        probabilities = classifier.probabilities().double().numpy()
        return pd.DataFrame(probabilities, self.items.ids.rename("id"), classifier.classes)

    def suggest(
        self, labels: Labels | None = None, count: int = 10, skip: Iterable[str] = ()
    ) -> list[str]:
        """The ids of unlabelled items worth labelling next, best first.

        They stand for the largest groups that no label covers. Once every class has a few labels,
        groups whose prediction is unsure count for more.

        Args:
            labels: From id to class, for those labelled so far.
            count: How many to suggest.
            skip: Ids to pass over.

        Example:
            labeler.suggest({}, count=20)
        """
        check_arguments(count=count)
        support = self.items.support({} if labels is None else labels)
        free = torch.ones(len(self.items), dtype=torch.bool)
        free[support.rows] = False
        free[self.items.rows(skip)] = False
        classifier = self._classifier(support) if len(support.classes) > 1 else None
        rows = suggest_rows(self.views, support, classifier, free, count, self.settings)
        return self.items.ids[rows.numpy()].tolist()

    def estimate_accuracy(self, labels: Labels) -> float | None:
        """The percent of `labels` that the others predict, by cross-validation. It is rough.

        `None` until two classes have two labels each. Suggested items are typical ones, which
        flatters it.
        """
        support = self.items.support(labels)
        sizes = torch.bincount(support.y)
        if (sizes > 1).sum() < 2:
            return None
        fold = torch.empty_like(support.y)
        fold[support.y.argsort(stable=True)] = torch.arange(len(fold)) % _FOLDS
        fold[sizes[support.y] == 1] = -1
        right = []
        for number in fold[fold >= 0].unique():
            held = fold == number
            linear = self._fit_tasks(support.rows[None, ~held], support.y[~held])
            predicted = linear.logits(self.views.z[support.rows[held]])[0].argmax(dim=1)
            right.append(predicted == support.y[held])
        return 100 * float(torch.cat(right).float().mean())

    def solve(self, episodes: Episodes) -> np.ndarray:
        """The way [tasks, ways, queries] that `predict` would give each query of `episodes`."""
        _, ways, shots = episodes.support.shape
        y = torch.arange(ways).repeat_interleave(shots)
        support = torch.from_numpy(episodes.support).flatten(1)
        query = torch.from_numpy(episodes.query).flatten(1)

        rows_held = (support.shape[1] + query.shape[1]) * self.views.z.shape[1]
        kernels_held = _KERNELS_A_TASK * min(len(y), self.settings.left_out_labels) ** 2
        tasks_a_block = max(1, _TASK_BLOCK // (rows_held + kernels_held))
        chosen = [
            self._fit_tasks(labelled, y).logits(gather(self.views.z, asked)).argmax(dim=2)
            for labelled, asked in zip(support.split(tasks_a_block), query.split(tasks_a_block))
        ]
        return torch.cat(chosen).view(episodes.query.shape).numpy()

    def _classifier(self, support: Support) -> Classifier:
        return Classifier(support, self._fit_tasks(support.rows[None], support.y), self.views)

    def _fit_tasks(self, rows: Tensor, y: Tensor) -> Linear:
        """A classifier for each task's labelled `rows` [tasks, labelled], of classes `y`."""
        z = gather(self.views.z, rows)
        if EMBEDDING in self.views.widths:
            return fit_logistic(z, y)
        return fit_blend(z, y, self.views, self.settings)
