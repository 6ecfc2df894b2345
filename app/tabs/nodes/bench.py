"""One visitor at work on one graph: their labels, what is selected, and what follows from those."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import torch

from app.state import shared
from app.state.dataset import Dataset
from app.state.records import Labels
from app.state.workspace import Workspace
from engine.labelling.classifier import Classifier
from engine.numerics import metrics

_QUEUE = 10


@dataclass
class Focus:
    """What a reload may forget."""

    selected: int | None = None  # else the first of the queue
    lasso: list[int] = field(default_factory=list)
    found: list[int] | None = None
    queue: list[int] = field(default_factory=list)
    queued_for: str = ""  # the scene that the queue was made for
    colouring: str = "class"
    editing: bool = False


class Bench:
    """A view of one moment. Make a new one after each change."""

    def __init__(
        self, workspace: Workspace, dataset: Dataset, record: Labels | None = None
    ) -> None:
        self.workspace, self.dataset = workspace, dataset
        self.model_folder = workspace.model_for(dataset)
        self.scene = shared.scene(dataset, self.model_folder)
        self.graph, self.record = self.scene.graph, record or workspace.labels(dataset)
        self.focus: Focus = workspace.transient.setdefault(("focus", dataset.signature()), Focus())

    @cached_property
    def fitted(self) -> Classifier | None:
        return (
            self.scene.labeler.fit(self.record.labels)
            if len(set(self.record.labels.values())) > 1
            else None
        )

    @cached_property
    def labelled(self) -> np.ndarray:
        return self.graph.rows(list(self.record.labels))

    @cached_property
    def queue(self) -> list[int]:
        """Suggestions come a batch at a time, because a batch is chosen to cover the graph together."""
        focus, ids, record = self.focus, self.graph.ids, self.record

        def waiting() -> list[int]:
            return [
                row
                for row in focus.queue
                if ids[row] not in record.labels and ids[row] not in record.skipped
            ]

        if focus.queued_for != self.scene.key or not waiting():
            count = min(30, max(_QUEUE, len(record.classes)))
            focus.queue = self.graph.rows(
                self.scene.labeler.suggest(record.labels, count, record.skipped)
            ).tolist()
            focus.queued_for = self.scene.key
        return waiting()

    @property
    def node(self) -> int | None:
        return (
            self.focus.selected if self.focus.selected is not None else next(iter(self.queue), None)
        )

    def guesses(self, rows: np.ndarray | list[int]) -> tuple[np.ndarray, np.ndarray]:
        """Each row's place among the fitted classes, and its confidence."""
        assert self.fitted
        confidence, best = self.fitted.probabilities(torch.as_tensor(rows, dtype=torch.long)).max(1)
        return best.numpy(), confidence.numpy()

    def classes_of(self, rows: np.ndarray | list[int]) -> list[str | None]:
        """Given or predicted."""
        if self.fitted:
            return [self.fitted.classes[best] for best in self.guesses(rows)[0]]
        return [self.record.labels.get(self.graph.ids[row]) for row in rows]

    @cached_property
    def as_true_classes(self) -> np.ndarray | None:
        """The true class number of each fitted class, if there is a truth and the person uses its names."""
        if not (self.scene.truth and self.fitted):
            return None
        numbers = pd.Index(self.scene.truth[1]).get_indexer(self.fitted.classes)
        return numbers if (numbers >= 0).all() else None

    @cached_property
    def confusion(self) -> pd.DataFrame | None:
        """Over the unlabelled nodes whose true class has a label, so that an N-way task is scored on its N."""
        if self.as_true_classes is None or not (self.scene.truth and self.fitted):
            return None
        rows = np.setdiff1d(self.scene.scored, self.labelled, assume_unique=True)
        truth = pd.Index(self.as_true_classes).get_indexer(self.scene.truth[0][rows])
        rows, truth = rows[truth >= 0], truth[truth >= 0]
        return (
            metrics.confusion(truth, self.guesses(rows)[0], self.fitted.classes)
            if len(rows)
            else None
        )
