"""A graph or a collection as the page shows it: all that no label affects."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd
from cachetools import LRUCache

from engine import Graph, Graphs, Labeler
from engine.core import limits
from engine.data.classes import class_numbers
from engine.labelling.groups import Group
from engine.numerics.neighbours import sample_rows

T = TypeVar("T")
_RESULTS_KEPT = 16
_REGIONS = 8


@dataclass
class Scene:
    """The items to be labelled, with their labeler and their map.

    The page's code calls the items nodes, also where they are the graphs of a collection.

    Attributes:
        key: Names the dataset and the model.
        labeler: Classifies the items.
        positions: [items, 2], where each is on the map.
    """

    key: str
    labeler: Labeler
    positions: np.ndarray
    _results: LRUCache = field(default_factory=lambda: LRUCache(_RESULTS_KEPT))
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def graph(self) -> Graph | Graphs:
        """The data itself."""
        return self.labeler.graph

    @property
    def index(self) -> pd.Index:
        """The items' ids."""
        return self.labeler.items.ids

    def rows(self, ids: list[str]) -> np.ndarray:
        """The row of each of `ids`."""
        return self.labeler.items.rows(ids).numpy()

    def neighbours(self, row: int) -> list[int] | None:
        """The rows that the data links to `row`, or `None` if it has no links between items."""
        if isinstance(self.graph, Graphs) or self.graph.linked_by_likeness:
            return None
        return self.graph.neighbours(row).tolist()

    def recall(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gives, kept under `key` so that the next few clicks need not repeat it."""
        with self._lock:
            if key in self._results:
                return self._results[key]
        made = make()
        with self._lock:
            self._results[key] = made
        return made

    @cached_property
    def drawn(self) -> np.ndarray:
        """The rows that the map shows."""
        return sample_rows(len(self.graph), limits.most("nodes drawn on a map")).numpy()

    @cached_property
    def truth(self) -> pd.Categorical | None:
        """Each row's true class, where the data holds the answers and not a start on labelling."""
        if not self.graph.fully_labelled:
            return None
        numbers, names = class_numbers(self.graph.ids, self.graph.labels)
        return pd.Categorical.from_codes(numbers, names)

    @cached_property
    def titles(self) -> pd.Series:
        """What to call each row."""
        by_id = f"{self.labeler.items.noun.title()} " + pd.Series(self.index)
        names = self.graph.attributes.names()
        return by_id if names is None else names.mask(names == "", by_id)

    @property
    def has_words(self) -> bool:
        """Whether a group of items can be told by its words."""
        return self.labeler.views.terms is not None

    @cached_property
    def regions(self) -> list[Group]:
        """The groups that all items fall into, whatever their labels."""
        return self.labeler.unfamiliar_groups({}, _REGIONS)
