"""Columns with few distinct values, one-hot."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from engine.data.attributes import as_text
from engine.data.cells import is_gap
from engine.features.step import Source, Step

_MOST_VALUES = 2_000  # of one column; the rarer ones are dropped
_MOST_DENSE_VALUES = 256  # the same under standard scaling, whose features are dense
_REAL_ANSWERS = ("na", "none")  # gaps among numbers, but here North America and "none"


@dataclass
class Categories(Step):
    """A feature for each value of each column. A gap or a new value sets none.

    Letter case and a closing full stop make no new value.

    Attributes:
        values: Each column's values, in the order of their features.
    """

    values: dict[str, list[str]]

    @classmethod
    def fit(cls, source: Source) -> Self | None:
        most = _MOST_DENSE_VALUES if source.scaling == "standard" else _MOST_VALUES
        values = {}
        for name in source.attributes.columns("category"):
            cells = _without_stop(category_values(source.column(name)))
            counts = cells.value_counts().drop("", errors="ignore")
            commonest = counts.sort_index().sort_values(ascending=False, kind="stable")
            partly_filled = 0 < counts.sum() < len(source)
            if len(counts) > 1 or partly_filled:
                values[name] = sorted(commonest.index[:most])
        return cls(values) if values else None

    @property
    def width(self) -> int:
        return sum(map(len, self.values.values()))

    def transform(self, source: Source) -> sp.csr_array:
        return sp.hstack([self._one_hot(source, name) for name in self.values], "csr")

    def names(self) -> list[str]:
        """What to call each feature."""
        return [f"{name} is {value}" for name, values in self.values.items() for value in values]

    def _one_hot(self, source: Source, name: str) -> sp.csr_array:
        # Not OneHotEncoder, which looks up text cell by cell in Python.
        known = pd.Index(self.values[name])
        cells = category_values(source.column(name))
        codes = known.get_indexer(cells)
        is_new = codes < 0
        codes[is_new] = known.get_indexer(_without_stop(cells[is_new]))
        rows = np.flatnonzero(codes >= 0)
        ones = np.ones(len(rows), np.float32)
        return sp.csr_array((ones, (rows, codes[rows])), shape=(len(source), len(known)))


def _without_stop(text: pd.Series) -> pd.Series:
    return text.str.removesuffix(".")


def category_values(cells: pd.Series) -> pd.Series:
    """`cells` as lower-case text, empty for a gap."""
    text = as_text(cells).str.lower()
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC")
    return text.mask(is_gap(text) & ~text.isin(_REAL_ANSWERS), "")
