"""The interface of a feature step, and what a step reads."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.data import headers
from engine.data.attributes import Attributes
from engine.data.cells import CellError, parse_column
from engine.numerics.sparse import Matrix

# adaptive: TF-IDF for counts and text, standard scores for the rest, and the kinds weighted alike.
# row_sum:  the COLA paper's scaling, in which each row of counts sums to 1.
# standard: dense standard scores with few columns, for the nodes and edges of small graphs.
Scaling = Literal["adaptive", "row_sum", "standard"]


class Source:
    """The rows that steps are fitted on or applied to.

    Args:
        attributes: Their raw columns.
        scaling: How the features are to be scaled.
    """

    def __init__(self, attributes: Attributes, scaling: Scaling) -> None:
        self.attributes = attributes
        self.scaling = scaling
        self._parsed: dict[str, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.attributes)

    def column(self, name: str) -> pd.Series:
        """The column that a step knows as `name`, in any letter case."""
        table = self.attributes.table
        if not len(self):
            return pd.Series([], dtype="str")
        found = name if name in table else headers.find(table.columns, [headers.plain(name)])
        if found is None:
            present = listing(table.columns) or "no columns"
            raise InputError(
                f"The model needs the column '{name}', and this data has {present}. "
                "Add the column, or train a model on this data."
            )
        if self.attributes.roles.get(found) in ("class", "answer"):
            raise InputError(
                f"The model reads '{name}' as a feature, and in this data it holds the class, so "
                "its answers would be copies. Train a model on this data."
            )
        return table[found]

    def numbers(self, name: str, role: str) -> np.ndarray:
        """The column `name` as floats with NaN for gaps. `role` is "number" or "date"."""
        if name not in self._parsed:
            try:
                self._parsed[name] = parse_column(self.column(name), role)
            except CellError as error:
                message = f"Column '{name}': {error}. The model needs a {role} there."
                raise InputError(message) from None
        return self._parsed[name]


@dataclass
class Step(ABC):
    """Turns one kind of column into features.

    Its fields are all that it has learned. Each is a JSON value or an array, and so is saved.
    """

    @classmethod
    @abstractmethod
    def fit(cls, source: Source) -> Self | None:
        """Learn from the columns of this kind in `source`. `None` if it has none of any use."""

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of features that it gives."""

    @abstractmethod
    def transform(self, source: Source) -> Matrix:
        """[rows, width], in float32, for the rows of `source`."""
