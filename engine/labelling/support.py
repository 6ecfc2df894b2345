"""A person's labels, as rows and class numbers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from engine.core import limits
from engine.core.errors import InputError
from engine.data.classes import class_name, class_order

Labels = Mapping[Any, Any]  # from an item's id to its class. Both are read as text
_OWN_STREAM = 1_729  # so that a draw is unrelated to any that a user made with the same seed


@dataclass
class Support:
    """The labelled items, in row order.

    Attributes:
        rows: [labelled].
        y: [labelled], places in `classes`.
        classes: The names, in natural order.
    """

    rows: Tensor
    y: Tensor
    classes: list[str]

    def with_classes(self, names: Iterable[str]) -> "Support":
        """The same labels, among their own classes and those of `names`."""
        classes = class_order([*self.classes, *names])
        numbers = torch.from_numpy(pd.Index(classes).get_indexer(self.classes))
        return Support(self.rows, numbers[self.y], classes)


@dataclass
class Items:
    """What is labelled.

    Attributes:
        ids: Their ids, in row order.
        source: The name of the data, for messages.
        noun: What one of them is called, such as "node".
        unreadable: The rows that hold nothing, such as a molecule that did not parse. They keep
            their place, get no class, and are never asked about.
    """

    ids: pd.Index
    source: str
    noun: str
    unreadable: Tensor = field(default_factory=lambda: torch.zeros(0, dtype=torch.long))

    def __len__(self) -> int:
        return len(self.ids)

    def rows(self, ids: Iterable[object]) -> Tensor:
        """The row of each of `ids`."""
        wanted = [str(each) for each in ids]
        rows = self.ids.get_indexer(wanted)
        if (rows < 0).any():
            raise InputError(
                f"{self.source} has no {self.noun} '{wanted[rows.argmin()]}'. "
                "Use ids exactly as they are in the data."
            )
        return torch.from_numpy(rows).long()

    def unlabelled(self, support: Support) -> Tensor:
        """[items], whether each could be labelled, and is outside `support`."""
        is_free = torch.ones(len(self), dtype=torch.bool)
        is_free[support.rows] = False
        is_free[self.unreadable] = False
        return is_free

    def blank(self, support: Support) -> np.ndarray:
        """The rows that get no class: those that are unreadable, and outside `support`."""
        return np.setdiff1d(self.unreadable, support.rows)

    def draw_unlabelled(self, labels: Labels, count: int, seed: int) -> list[str]:
        """`count` random ids outside `labels`. With one `seed`, a longer draw begins alike."""
        is_free = self.unlabelled(self.support(labels)).numpy()
        order = np.random.default_rng([seed, _OWN_STREAM]).permutation(len(self))
        return self.ids[order[is_free[order]][:count]].tolist()

    def support(self, labels: Labels) -> Support:
        """The items that `labels` gives a class. An empty or missing class is no label."""
        if not hasattr(labels, "items"):
            raise InputError(
                f"Labels must map {self.noun} ids to class names, as in {{'12': 'Theory'}}."
            )
        decoded = {str(item): class_name(value) for item, value in labels.items()}
        named = {item: name for item, name in decoded.items() if name is not None}
        classes = class_order(named.values())
        limits.check_size("classes", len(classes), "The labelling")
        numbers = {name: number for number, name in enumerate(classes)}
        y = torch.tensor([numbers[name] for name in named.values()], dtype=torch.long)
        rows, order = self.rows(named).sort()
        return Support(rows, y[order], classes)
