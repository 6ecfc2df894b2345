"""From a few labelled items to a class and a confidence for every item."""

import numpy as np
import pandas as pd
import torch

from engine.core.errors import InputError, listing
from engine.data.classes import class_order
from engine.labelling.classifier import Classifier
from engine.labelling.episodes import Episodes
from engine.labelling.fitting import fit_scorer
from engine.labelling.name_examples import NameExamples
from engine.labelling.names import Classes, read_classes
from engine.labelling.settings import LabelerSettings
from engine.labelling.support import Items, Labels, Support
from engine.labelling.views import Views

_TASK_BLOCK = 2**23  # values held at a time when many tasks are solved
_KERNELS_A_TASK = 100  # about so many matrices of left-out labels are held for each


class Predictor:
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
        self._names = NameExamples(views, views.matcher, settings) if views.matcher else None

    @property
    def reads_names(self) -> bool:
        """Whether the items have text, so that class names count as evidence."""
        return self._names is not None

    def fit(self, labels: Labels, classes: Classes | None = None) -> Classifier:
        """The classifier behind `predict`, for asking about a few rows at a time.

        Args:
            labels: As for `predict`.
            classes: As for `predict`.
        """
        classifier = self.try_fit(labels, classes)
        if classifier is None:
            raise self._too_few_classes(labels, classes)
        return classifier

    def try_fit(self, labels: Labels, classes: Classes | None = None) -> Classifier | None:
        """`fit(labels, classes)`, or `None` until two classes have a label or a telling name."""
        return self.fit_support(self.items.support(labels), read_classes(classes))

    def predict(self, labels: Labels, classes: Classes | None = None) -> pd.DataFrame:
        """A class for every item.

        Args:
            labels: From id to class.
            classes: Class names, or {name: description}. Where the items have text, each that
                means something counts as evidence, so `labels` may be empty. Labels and such names
                must together span two classes.

        Returns:
            A row an item, in order: `id`, `label`, `confidence` (0 to 1) and `source` ("given" or
            "predicted"). A molecule that did not parse is "unreadable", and has no class.

        Example:
            labeler.predict({"0": "zero", "1": "one"})
            labeler.predict({}, classes=["Robotics", "Databases"])
        """
        classifier = self.fit(labels, classes)
        best, confidence = classifier.likeliest()
        is_given = np.zeros(len(best), int)
        is_given[classifier.support.rows.numpy()] = 1
        columns = {
            "id": self.items.ids.array,
            "label": pd.array(classifier.classes, dtype="str").take(best),
            "confidence": confidence.astype(float),
            "source": pd.array(["predicted", "given"], dtype="str").take(is_given),
        }
        table = pd.DataFrame(columns)
        unreadable = self.items.blank(classifier.support)
        table.loc[unreadable, ["label", "confidence"]] = None
        table.loc[unreadable, "source"] = "unreadable"
        return table

    def predict_proba(self, labels: Labels, classes: Classes | None = None) -> pd.DataFrame:
        """Every class's probability.

        Args:
            labels: As for `predict`.
            classes: As for `predict`.

        Returns:
            A row an item, indexed by id, and a column a class. A class with neither a label nor
            a telling name has the probability 0.

        Example:
            labeler.predict_proba({"0": "zero", "1": "one"})["one"]
        """
        classifier = self.fit(labels, classes)
        probabilities = classifier.probabilities().double().numpy()
        table = pd.DataFrame(probabilities, self.items.ids.rename("id"), classifier.classes)
        every_class = class_order([*classifier.classes, *read_classes(classes)])
        return table.reindex(columns=every_class, fill_value=0.0)

    def solve(self, episodes: Episodes) -> np.ndarray:
        """The way [tasks, ways, queries] that `predict` would give each query of `episodes`."""
        return self.solve_with_confidence(episodes)[0]

    def solve_with_confidence(self, episodes: Episodes) -> tuple[np.ndarray, np.ndarray]:
        """`solve(episodes)`, and the confidence of each answer."""
        _, ways, shots = episodes.support.shape
        distinct = np.full(ways, shots) if episodes.distinct is None else episodes.distinct
        y = torch.from_numpy(np.repeat(np.arange(ways), distinct))
        support = torch.from_numpy(episodes.support[:, np.arange(shots) < distinct[:, None]])
        query = torch.from_numpy(episodes.query).flatten(1)

        rows_held = (support.shape[1] + query.shape[1]) * self.views.z.shape[1]
        kernels_held = _KERNELS_A_TASK * min(len(y), self.settings.left_out_labels) ** 2
        tasks_a_block = max(1, _TASK_BLOCK // (rows_held + kernels_held))
        best = []
        for labelled, asked in zip(support.split(tasks_a_block), query.split(tasks_a_block)):
            logits = fit_scorer(self.views, labelled, y, self.settings).logits(self.views, asked)
            best.append(logits.softmax(dim=2).max(dim=2))
        chosen = torch.cat([each.indices for each in best]).view(episodes.query.shape)
        confidence = torch.cat([each.values for each in best]).view(episodes.query.shape)
        return chosen.numpy(), confidence.numpy()

    def fit_support(self, support: Support, classes: dict[str, str]) -> Classifier | None:
        """`try_fit`, for labels as `support` and `classes` with their descriptions."""
        examples = self._names.of(classes) if self._names else {}
        support = support.with_classes(examples)
        if len(support.classes) < 2:
            return None
        names = None
        if examples:
            y = torch.tensor([support.classes.index(name) for name in examples])
            names = torch.stack(list(examples.values())), y
        scorer = fit_scorer(self.views, support.rows[None], support.y, self.settings, names)
        return Classifier(support, scorer, self.views)

    def _too_few_classes(self, labels: Labels, classes: Classes | None) -> InputError:
        labelled = self.items.support(labels).classes
        present = f"only {listing(labelled)}" if labelled else "none"
        message = f"Labels of at least two classes are needed, and there are {present}."
        if not read_classes(classes):
            return InputError(f"{message} Label a second class.")
        if not self.reads_names:
            return InputError(f"{message} Class names count only where the data has text.")
        return InputError(
            f"{message} The class names say too little about this text: describe each class in a "
            "few words, or label an item of each."
        )
