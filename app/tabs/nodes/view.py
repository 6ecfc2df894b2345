"""One moment of labelling: a scene, a person's labels, and all that follows from those."""

from functools import cached_property

import numpy as np
import torch

from app.figures.theme import GREY, colour
from app.state import shared
from app.state.records import Labels
from app.tabs.events import Event
from app.tabs.nodes.state import NodesState
from engine import InputError
from engine.api.replay import Marked, mark
from engine.labelling.classifier import Classifier

_FEWEST_SUGGESTED, _MOST_SUGGESTED = 10, 30  # between them, a batch has one for each class
_VALUES_A_BLOCK = 2**22


class View:
    """What the tab shows for `event`, with the stored labels or else with `record`.

    Each part is worked out when it is first asked for. Make a new view after a change.
    """

    def __init__(self, event: Event[NodesState], record: Labels | None = None) -> None:
        self.state, self.dataset = event.state, event.dataset
        self.model_folder = event.workspace.model_for(self.dataset)
        self.scene = shared.scene(self.dataset, self.model_folder)
        self.graph = self.scene.graph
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
        labels = self.record.labels
        is_known = self.graph.index.get_indexer(list(labels)) >= 0
        if is_known.all():
            return labels
        return {node: labels[node] for node, known in zip(labels, is_known) if known}

    @cached_property
    def labelled(self) -> np.ndarray:
        """The row of each label."""
        return self.graph.rows(list(self.labels))

    @cached_property
    def classifier(self) -> Classifier | None:
        """`None` until two classes have labels."""
        if len(set(self.labels.values())) < 2:
            return None
        return self.scene.labeler.fit(self.labels)

    @cached_property
    def queue(self) -> list[int]:
        """The open suggestions. They come in batches, each chosen to cover the graph together."""
        ids, skipped = self.graph.ids, set(self.record.skipped)
        waiting = [
            row
            for row in self.state.queue
            if row < len(ids) and ids[row] not in self.labels and ids[row] not in skipped
        ]
        if waiting and self.state.scene == self.scene.key:
            return waiting
        in_hand = waiting[:1]  # it stays there when a new model arrives
        passed = [node for node in skipped if node in self.graph.index]
        passed += [ids[row] for row in in_hand]
        count = min(_MOST_SUGGESTED, max(_FEWEST_SUGGESTED, len(self.record.classes)))
        suggested = self.scene.labeler.suggest(self.labels, count, passed)
        self.state.queue = in_hand + self.graph.rows(suggested).tolist()
        return self.state.queue

    @property
    def node(self) -> int | None:
        """The row in hand, or `None` once every node is labelled or skipped."""
        if self.state.selected is not None:
            return self.state.selected
        return self.queue[0] if self.queue else None

    def rows(self, values: object) -> list[int]:
        """The distinct rows among `values`, which come from the browser."""
        texts = [str(value) for value in values] if isinstance(values, list) else []
        rows = [int(text) for text in texts if text.isdecimal() and len(text) < 12]
        if not rows or len(rows) < len(texts) or max(rows) >= len(self.graph):
            raise InputError("That node is not in this graph. Reload the page.")
        return list(dict.fromkeys(rows))

    def predict(self, rows: np.ndarray | list[int]) -> tuple[np.ndarray, np.ndarray]:
        """For each of `rows`, its place among the classifier's classes and its confidence."""
        assert self.classifier
        width = max(len(self.classifier.classes), 256)
        blocks = torch.as_tensor(rows, dtype=torch.long).split(_VALUES_A_BLOCK // width)
        best = [self.classifier.probabilities(block).max(1) for block in blocks]
        places = torch.cat([block.indices for block in best])
        return places.numpy(), torch.cat([block.values for block in best]).numpy()

    @cached_property
    def drawn_predictions(self) -> tuple[np.ndarray, np.ndarray]:
        """What `predict` gives for the nodes on the map."""
        return self.predict(self.scene.drawn)

    def classes_of(self, rows: np.ndarray | list[int]) -> list[str | None]:
        """The given or predicted class of each of `rows`."""
        if self.classifier:
            return [self.classifier.classes[place] for place in self.predict(rows)[0]]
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
