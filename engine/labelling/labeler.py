"""The labeler: predictions, and what a person asks around them."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from engine.core.arguments import check_arguments
from engine.core.errors import InputError, listing
from engine.data.classes import class_name
from engine.labelling import assessment, groups, novelty
from engine.labelling.assessment import Assessment
from engine.labelling.classifier import Classifier
from engine.labelling.cross_validation import held_out_probabilities
from engine.labelling.groups import Group
from engine.labelling.names import Classes, read_classes
from engine.labelling.predictor import Predictor
from engine.labelling.ranking import fit_ranker
from engine.labelling.suggestions import suggest_rows
from engine.labelling.support import Labels
from engine.labelling.views import Blend

_CONTRADICTED_ODDS = 4  # how much likelier than a label's own class another must be


class ViewLabeler(Predictor):
    """Suggests, ranks, assesses and finds what is new, all from the labels passed to each call."""

    def suggest(
        self,
        labels: Labels | None = None,
        count: int = 10,
        skip: Iterable[str] = (),
        classes: Classes | None = None,
    ) -> list[str]:
        """The ids of unlabelled items worth labelling next, best first.

        They stand for the largest groups that no label covers. Once every class has a few labels,
        groups whose prediction is unsure count for more. Training the encoder does not change them.

        Args:
            labels: From id to class, for those labelled so far.
            count: How many to suggest.
            skip: Ids to pass over.
            classes: As for `predict`.

        Example:
            labeler.suggest({}, count=20)
        """
        check_arguments(count=count)
        labels = {} if labels is None else labels
        support = self.items.support(labels)
        free = self.items.unlabelled(support)
        free[self.items.rows(skip)] = False
        classifier = self._untrained.try_fit(labels, classes)
        rows = suggest_rows(self._untrained.views, support, classifier, free, count, self.settings)
        return self.items.ids[rows.numpy()].tolist()

    def rank(self, labels: Labels, target: object) -> pd.DataFrame:
        """The unlabelled items, those likeliest to be of one class first.

        Args:
            labels: From id to class. One class will do, and labels of others improve the order.
            target: The class to find more of.

        Returns:
            `id`, and a `score` from 0 to 1. The score orders the items, and is no probability.

        Example:
            labeler.rank({"17": "fraud", "40": "fraud"}, "fraud").head(100)
        """
        ranker = self.fit_ranker(labels, target)
        rows = self.items.unlabelled(self.items.support(labels)).nonzero()[:, 0]
        log_scores = ranker.log_probabilities(rows)[
            :, ranker.classes.index(str(class_name(target)))
        ]
        log_scores, order = log_scores.sort(descending=True, stable=True)
        ids = self.items.ids[rows[order].numpy()]
        return pd.DataFrame({"id": ids.array, "score": log_scores.double().exp().numpy()})

    def fit_ranker(self, labels: Labels, target: object) -> Classifier:
        """The classifier behind `rank(labels, target)`, for asking it why."""
        support = self.items.support(labels)
        if class_name(target) not in support.classes:
            present = f"are {listing(support.classes)}" if support.classes else "are none"
            raise InputError(
                f"Nothing is labelled '{target}', so there is nothing to find more of. "
                f"The classes with labels {present}."
            )
        return fit_ranker(self.views, support, self.items.unlabelled(support), self.settings)

    def novelty(self, labels: Labels) -> pd.Series:
        """How unlike every labelled class each item is.

        Args:
            labels: From id to class. One will do.

        Returns:
            By id, from 0 (typical of a class) to 1 (nothing in common with any).

        Example:
            labeler.novelty(labels).nlargest(20)
        """
        support = self.items.support(labels)
        if not support.classes:
            raise InputError("Novelty is measured against labels, and there are none. Give one.")
        scores = novelty.novelty(self._likeness(labels), support)
        return pd.Series(scores.double().numpy(), self.items.ids.rename("id"), name="novelty")

    def unfamiliar_groups(self, labels: Labels | None = None, count: int = 5) -> list[Group]:
        """The largest groups of items that are like each other and unlike every label.

        Args:
            labels: From id to class. Without any, the groups are the regions of the whole data.
            count: The most groups to return.

        Returns:
            Each with its `ids`, `size`, a `typical` id and the words or columns that tell it apart.

        Example:
            for group in labeler.unfamiliar_groups(labels):
                print(group.size, group.telling, group.typical)
        """
        check_arguments(count=count)
        labels = {} if labels is None else labels
        support = self.items.support(labels)
        return groups.find_groups(self.items, self._likeness(labels), support, count, self.settings)

    def spot_check(self, labels: Labels | None = None, count: int = 40, seed: int = 0) -> list[str]:
        """Unlabelled ids drawn at random. Their true classes, passed to `assess`, score it fairly.

        Args:
            labels: From id to class, for those labelled so far.
            count: How many to draw. A larger count begins with the same ids.
            seed: Fixes the draw.

        Example:
            checked = {node: ask(node) for node in labeler.spot_check(labels, count=40)}
        """
        check_arguments(count=count, seed=seed)
        return self.items.draw_unlabelled({} if labels is None else labels, count, seed)

    def assess(
        self, labels: Labels, checked: Labels | None = None, classes: Classes | None = None
    ) -> Assessment:
        """How far the predictions for the unlabelled items can be trusted.

        Args:
            labels: As for `predict`.
            checked: The true classes of the ids that `spot_check` drew. They are scored, and never
                trained on. Without them the labels are held out in turn, which is only a guide.
            classes: As for `predict`.

        Returns:
            `accuracy` with `low` and `high`, `baseline`, `per_class`, `informative` and more.
            Printed, it says the same in words.

        Example:
            print(labeler.assess(labels, checked=answers))
        """
        answers = self.items.support({} if checked is None else checked)
        if len(answers.y):
            asked = set(self.items.ids[answers.rows.numpy()])
            training = {item: name for item, name in labels.items() if str(item) not in asked}
            return assessment.from_checks(self.fit(training, classes), answers)
        support = self.items.support(labels)
        held_out = held_out_probabilities(self, support, read_classes(classes))
        return assessment.from_labels(self.views, support, held_out)

    def contradicted(self, labels: Labels, classes: Classes | None = None) -> pd.DataFrame:
        """The labels that the others speak against, for a second look.

        Args:
            labels: As for `predict`.
            classes: As for `predict`.

        Returns:
            `id`, its `label`, the class `suggested` by the others, and their `confidence` in that.
            The most doubtful come first.

        Example:
            labeler.contradicted(labels).head()
        """
        support = self.items.support(labels)
        held_out = held_out_probabilities(self, support, read_classes(classes)).dropna()
        given = np.array(support.classes, dtype=object)[support.y.numpy()[held_out.index]]
        own = held_out.to_numpy()[np.arange(len(given)), held_out.columns.get_indexer(given)]
        confidence = held_out.max(axis=1).to_numpy()
        table = pd.DataFrame(
            {
                "id": self.items.ids[support.rows.numpy()[held_out.index]],
                "label": given,
                "suggested": held_out.idxmax(axis=1).to_numpy() if len(given) else given,
                "confidence": confidence,
            }
        )
        most_doubtful = np.argsort(own - confidence, kind="stable")
        is_contradicted = confidence > _CONTRADICTED_ODDS * own
        return table.iloc[most_doubtful[is_contradicted[most_doubtful]]].reset_index(drop=True)

    def estimate_accuracy(self, labels: Labels) -> float | None:
        """`assess(labels).accuracy`, or `None` until two classes have two labels each."""
        accuracy = self.assess(labels).accuracy
        return None if np.isnan(accuracy) else accuracy

    @cached_property
    def _untrained(self) -> Predictor:
        return Predictor(self.items, self.views.untrained, self.settings)

    def _likeness(self, labels: Labels) -> Blend:
        """The blend that tells the labelled classes apart, or the prior's before there are two."""
        classifier = self.try_fit(labels)
        return self.views.blend(classifier.view_weights if classifier else None)
