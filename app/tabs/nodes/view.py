"""One moment of labelling: a scene, a person's labels, and all that follows from those."""

from collections import Counter
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TypeVar

import numpy as np
import torch

from app.figures.theme import GREY, colour
from app.state import shared
from app.state.labelling import own_name
from app.state.records import Labels
from app.tabs.events import Event
from app.tabs.nodes.ranking import Ranking, rank
from app.tabs.nodes.state import NodesState
from engine import InputError
from engine.api.replay import Marked, mark
from engine.labelling.assessment import Assessment, from_checks
from engine.labelling.classifier import Classifier
from engine.labelling.groups import Group

T = TypeVar("T")
NO_CLASS = -1  # as in a pandas Categorical
_GROUPS = 5
_RANKED = 6  # the node in hand, and those listed after it
_FEWEST_SUGGESTED, _MOST_SUGGESTED = 10, 30  # between them, a batch has one for each class


class View:
    """What the tab shows for `event`, with the stored labels or else with `record`.

    Each part is worked out when it is first asked for. Make a new view after a change.
    """

    def __init__(self, event: Event[NodesState], record: Labels | None = None) -> None:
        self.state, self.dataset = event.state, event.dataset
        is_one_graph = self.dataset.kind == "nodes"  # a collection's labeler takes no model
        self.model_folder = event.workspace.model_for(self.dataset) if is_one_graph else None
        self.scene = shared.scene(self.dataset, self.model_folder)
        self.graph, self.labeler = self.scene.graph, self.scene.labeler
        self.noun = self.labeler.items.noun
        self.record = record or event.workspace.labels(self.dataset)

    @property
    def model_name(self) -> str:
        """For the names of files and the captions of results."""
        return self.model_folder.name if self.model_folder else "training-free"

    @property
    def source(self) -> str:
        """What every result on this view is from."""
        model = f"model {self.model_name}" if self.model_folder else self.model_name
        return f"{self.dataset.title}, {model}"

    @cached_property
    def labels(self) -> dict[str, str]:
        """The labels that have a node. After a repair, the files may lack some of the ids."""
        return self._with_nodes(self.record.labels)

    @cached_property
    def checks(self) -> dict[str, str]:
        """The spot-check's answers. One that a bulk label has covered has left the sample."""
        answers = self._with_nodes(self.record.checks)
        return {node: name for node, name in answers.items() if node not in self.labels}

    def _with_nodes(self, answers: dict[str, str]) -> dict[str, str]:
        is_known = self.scene.index.get_indexer(list(answers)) >= 0
        if is_known.all():
            return answers
        return {node: answers[node] for node, known in zip(answers, is_known) if known}

    @cached_property
    def labelled(self) -> np.ndarray:
        """The row of each label."""
        return self.scene.rows(list(self.labels))

    @cached_property
    def classes(self) -> dict[str, str]:
        """The classes whose names are evidence, each with its description."""
        if not (self.record.names_count and self.labeler.reads_names):
            return {}
        return {name: self.record.descriptions.get(name, "") for name in self.record.classes}

    @cached_property
    def evidence(self) -> tuple[int, int]:
        """Equal for views of one scene that predict alike."""
        return hash(frozenset(self.labels.items())), hash(frozenset(self.classes.items()))

    def recall(self, what: Hashable, make: Callable[[], T]) -> T:
        """What `make` gives, which is `what` and follows from this view's evidence alone."""
        return self.scene.recall((what, self.evidence), make)

    @cached_property
    def classifier(self) -> Classifier | None:
        """`None` until two classes have labels or telling names."""
        return self.recall("classifier", lambda: self.labeler.try_fit(self.labels, self.classes))

    @property
    def shows_predictions(self) -> bool:
        """Whether the map and the panel give predicted classes. A spot-check must not."""
        return self.state.mode == "label" and self.classifier is not None

    @cached_property
    def assessment(self) -> Assessment | None:
        """What the spot-check says of the classifier, or `None` without either."""
        if not self.checks or self.classifier is None:
            return None
        return from_checks(self.classifier, self.labeler.items.support(self.checks))

    @cached_property
    def novelty(self) -> np.ndarray:
        """[nodes], how unlike every labelled class each is. It needs a label."""
        return self.recall("novelty", lambda: self.labeler.novelty(self.labels).to_numpy())

    @cached_property
    def groups(self) -> list[Group]:
        """The largest unfamiliar groups, which before any label are the map's regions."""
        if not self.labels:
            return self.scene.regions
        return self.recall("groups", lambda: self.labeler.unfamiliar_groups(self.labels, _GROUPS))

    @cached_property
    def ranking(self) -> Ranking | None:
        """For the class sought, or else that with the fewest labels. `None` without a label."""
        counts = Counter(self.labels.values())
        if not counts:
            return None
        sought = own_name(self.record, self.state.sought)
        self.state.sought = sought if sought in counts else min(counts, key=counts.__getitem__)
        return rank(self.scene, self.labels, self.record.ruled_out, self.state.sought)

    @cached_property
    def queue(self) -> list[int]:
        """The rows that the panel will ask about next."""
        if self.state.mode == "label":
            return self._suggestions()
        if self.state.mode == "rank" and self.ranking:
            return self.ranking.best(_RANKED, self.scene.rows(self._passed_over))
        if self.state.mode == "check" and self.classifier:
            return self.scene.rows(self.labeler.spot_check(self.labels | self.checks, 1)).tolist()
        return []

    @cached_property
    def _passed_over(self) -> list[str]:
        return [*(node for node in self.record.skipped if node in self.scene.index), *self.checks]

    def _suggestions(self) -> list[int]:
        """They come in batches, each chosen to cover the graph together."""
        ids, passed = self.graph.ids, set(self._passed_over)
        waiting = [
            row
            for row in self.state.queue
            if row < len(ids) and ids[row] not in self.labels and ids[row] not in passed
        ]
        if waiting and self.state.scene == self.scene.key:
            return waiting
        in_hand = waiting[:1]  # it stays there when a new model arrives
        passed |= {ids[row] for row in in_hand}
        count = min(_MOST_SUGGESTED, max(_FEWEST_SUGGESTED, len(self.record.classes)))
        suggested = self.labeler.suggest(self.labels, count, passed, self.classes)
        self.state.queue = in_hand + self.scene.rows(suggested).tolist()
        return self.state.queue

    @property
    def node(self) -> int | None:
        """The row in hand, or `None` if there is nothing to ask about."""
        if self.state.mode == "label" and self.state.selected is not None:
            return self.state.selected
        return self.queue[0] if self.queue else None

    def rows(self, values: object) -> list[int]:
        """The distinct rows among `values`, which come from the browser."""
        texts = [str(value) for value in values] if isinstance(values, list) else []
        rows = [int(text) for text in texts if text.isdecimal() and len(text) < 12]
        if not rows or len(rows) < len(texts) or max(rows) >= len(self.graph):
            raise InputError(f"That {self.noun} is not in this dataset. Reload the page.")
        return list(dict.fromkeys(rows))

    def predict(self, rows: np.ndarray | list[int]) -> tuple[np.ndarray, np.ndarray]:
        """For each of `rows`, its place among the classifier's classes and its confidence.

        An unreadable item with no label has the place `NO_CLASS`, and no confidence.
        """
        assert self.classifier
        places, confidence = self.classifier.likeliest(torch.as_tensor(rows, dtype=torch.long))
        is_blank = np.isin(rows, self.labeler.items.blank(self.classifier.support))
        places[is_blank], confidence[is_blank] = NO_CLASS, 0
        return places, confidence

    @cached_property
    def drawn_predictions(self) -> tuple[np.ndarray, np.ndarray]:
        """What `predict` gives for the nodes on the map, with no class placed after the last."""
        assert self.classifier
        places, confidence = self.predict(self.scene.drawn)
        return np.where(places == NO_CLASS, len(self.classifier.classes), places), confidence

    def classes_of(self, rows: np.ndarray | list[int]) -> list[str | None]:
        """The given class of each of `rows`, or where those are shown, the predicted one."""
        if self.shows_predictions and self.classifier:
            names, places = self.classifier.classes, self.predict(rows)[0]
            return [None if place == NO_CLASS else names[place] for place in places]
        return [self.labels.get(self.graph.ids[row]) for row in rows]

    def colour_of(self, name: str | None) -> str:
        """The colour of the class `name`, or grey."""
        return colour(self.record.classes[name]) if name in self.record.classes else GREY

    @cached_property
    def score(self) -> Marked | None:
        """The source of every figure and colour of accuracy. `None` with nothing to score."""
        truth = self.scene.truth
        if truth is None or self.classifier is None:
            return None
        own_names = [self.record.current_name(name) for name in truth.categories]
        marked = mark(self.classifier, truth.codes.astype(int), own_names)
        return marked if len(marked.rows) else None
