"""What is known about each node or edge, before any feature step."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from engine.core import limits
from engine.numerics.sparse import Matrix

FEATURE_ROLES = ("number", "date", "category", "text")
# An "answer" is the class under another spelling. Like the class, it is never a feature.
ROLES = ("id", "class", "answer", "name", *FEATURE_ROLES, "molecule", "ignore")
_TEXT = pd.StringDtype(na_value=np.nan)
_LONG_COLUMN = 100_000  # rows, from which hashing text costs more than parsing it as numbers


@dataclass(eq=False)
class Attributes:
    """Raw columns, with a row for each node, edge or graph.

    Attributes:
        table: The columns as the source gave them.
        roles: What each column is for, from `ROLES`.
        matrix: Features [rows, width] in float32, where the source gave a matrix of them.
        matrix_names: What the matrix's columns are called, if anything.
    """

    table: pd.DataFrame
    roles: dict[str, str] = field(default_factory=dict)
    matrix: Matrix | None = None
    matrix_names: list[str] | None = None

    @classmethod
    def of(
        cls, size: int, matrix: Matrix | None = None, names: list[str] | None = None
    ) -> "Attributes":
        """`size` rows with no table, and perhaps a `matrix` whose columns have `names`."""
        table = pd.DataFrame(index=pd.RangeIndex(size))
        if matrix is None or not matrix.shape[1]:  # PyG's absent features have no columns
            return cls(table, {}, None, names)
        if sp.issparse(matrix):
            matrix = sp.csr_array(matrix)
        return cls(table, {}, matrix.astype(np.float32, copy=False), names)

    def __len__(self) -> int:
        return len(self.table)

    def columns(self, *roles: str) -> list[str]:
        """The columns that have any of `roles`."""
        return [column for column, role in self.roles.items() if role in roles]

    def take(self, rows: np.ndarray) -> "Attributes":
        """These `rows`, in their order."""
        matrix = None if self.matrix is None else self.matrix[rows]
        return replace(self, table=self.table.iloc[rows].reset_index(drop=True), matrix=matrix)

    def check_size(self, source: str) -> None:
        """Refuse a matrix past the limits. `source` is what to call the data."""
        if self.matrix is None:
            return
        limits.check_size("features", self.matrix.shape[1], source)
        if isinstance(self.matrix, np.ndarray):
            limits.check_size("values in a dense matrix", self.matrix.size, source)

    def names(self) -> pd.Series | None:
        """What to call each row: the name column, or else the first text column."""
        columns = self.columns("name") or self.columns("text")
        return as_text(self.table[columns[0]]) if columns else None


def as_text(values: pd.Series) -> pd.Series:
    """`values` as text, with gaps empty and without the `.0` that pandas adds beside a gap."""
    if values.dtype == _TEXT and not values.array.isna().any():
        return values.copy(deep=False)
    text = values.astype("str").fillna("")
    return text.str.removesuffix(".0") if pd.api.types.is_float_dtype(values) else text


def is_filled(values: pd.Series) -> np.ndarray:
    """Whether each of `values` holds anything."""
    if pd.api.types.is_numeric_dtype(values):
        return values.notna().to_numpy(bool)
    return pc.binary_length(pa.array(as_text(values).array)).to_numpy() > 0


def is_among(values: pd.Series | pd.Index, pool: pd.Series | Sequence[str]) -> np.ndarray:
    """Whether each text of `values` is in `pool`, whichever of the two is long.

    pandas' `isin` takes a Python call for each item of the pool.
    """
    text, known = (pa.array(pd.array(each, dtype="str")) for each in (values, pool))
    if len(known) > len(text):  # only the shorter is hashed
        known = known.filter(pc.is_in(known, text))
    return pc.is_in(text, known).to_numpy(zero_copy_only=False)


def distinct_text(values: pd.Series) -> pd.Series:
    """What `values` hold, once each and as text, in order of first appearance."""
    numbers = _spelled_numbers(values)
    if numbers is not None:
        return _number_codes(numbers)[1]
    text = as_text(pd.Series(values.array.unique()))
    return text[text != ""].reset_index(drop=True)


def factorize_text(values: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Codes [rows], and the distinct `values` as text in order of first appearance."""
    numbers = _spelled_numbers(values)
    if numbers is not None:
        return _number_codes(numbers)
    codes, distinct = pd.factorize(values)
    return codes, as_text(pd.Series(distinct))


def _spelled_numbers(values: pd.Series) -> np.ndarray | None:
    """A long column of text as integers, if each cell is the one spelling of its own: not `007`."""
    if len(values) < _LONG_COLUMN or not isinstance(values.dtype, pd.StringDtype):
        return None
    text = pa.chunked_array(values)
    try:
        numbers = text.cast(pa.int32())
    except pa.ArrowInvalid:
        return None
    is_exact = not text.null_count and numbers.cast(text.type).equals(text)
    return numbers.to_numpy() if is_exact else None


def _number_codes(numbers: np.ndarray) -> tuple[np.ndarray, pd.Series]:
    if numbers.min() >= 0 and numbers.max() < len(numbers):
        codes, distinct = _factorize_small(numbers)
    else:  # without a hint, pandas sizes its hash table for the rows, and not the distinct values
        codes, distinct = pd.factorize(numbers, size_hint=_LONG_COLUMN)
    return codes, pd.Series(pd.array(pa.array(distinct).cast(pa.large_string()), dtype="str"))


def _factorize_small(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`pd.factorize` of `numbers` below their count, by an array that stays in the cache."""
    first_row = np.full(numbers.max() + 1, len(numbers), np.int32)
    np.minimum.at(first_row, numbers, np.arange(len(numbers), dtype=np.int32))
    distinct = numbers[np.sort(first_row[first_row < len(numbers)])]
    code_of = np.empty_like(first_row)
    code_of[distinct] = np.arange(len(distinct))
    return code_of[numbers], distinct
