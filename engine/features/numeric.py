"""Picking numbers out of a source, and telling word counts from measurements."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from engine.data.attributes import Attributes
from engine.features.step import Source
from engine.numerics.neighbours import sample_rows
from engine.numerics.sparse import Matrix, to_dense

_FEWEST_COUNT_COLUMNS = 50  # fewer mostly-zero columns than this are flags, not a bag of words
_SAMPLE = 20_000  # rows enough to tell the two apart


@dataclass
class NumericColumns:
    """Some of a source's numbers: first from its own matrix, and then from its table.

    Attributes:
        positions: Columns of the matrix.
        columns: Columns of the table, each with its role, "number" or "date".
    """

    positions: np.ndarray
    columns: dict[str, str]

    @classmethod
    def all_of(cls, source: Source) -> "NumericColumns":
        """Every number that `source` has."""
        attributes = source.attributes
        matrix_width = 0 if attributes.matrix is None else attributes.matrix.shape[1]
        columns = {name: attributes.roles[name] for name in attributes.columns("number", "date")}
        return NumericColumns(np.arange(matrix_width), columns)

    @property
    def width(self) -> int:
        """How many there are."""
        return len(self.positions) + len(self.columns)

    def where(self, wanted: np.ndarray) -> "NumericColumns":
        """Those for which `wanted` [width] holds."""
        in_matrix, in_table = np.split(wanted, [len(self.positions)])
        columns = dict(item for item, kept in zip(self.columns.items(), in_table) if kept)
        return NumericColumns(self.positions[in_matrix], columns)

    def names(self, attributes: Attributes) -> list[str]:
        """What to call each of them in `attributes`."""
        given = attributes.matrix_names
        in_matrix = [given[place] if given else f"feature {place}" for place in self.positions]
        return [*in_matrix, *self.columns]

    def read(self, source: Source) -> Matrix:
        """[rows, width], with NaN for gaps. It may be the source's own matrix, not a copy."""
        if not len(source):
            return np.zeros((0, self.width))
        table = np.empty((len(source), len(self.columns)))
        for place, (name, role) in enumerate(self.columns.items()):
            table[:, place] = source.numbers(name, role)
        matrix = source.attributes.matrix
        if matrix is None or not len(self.positions):
            return table
        if len(self.positions) < matrix.shape[1]:
            matrix = matrix[:, self.positions]
        if not self.columns:
            return matrix
        if isinstance(matrix, np.ndarray):
            return np.hstack([matrix, table])
        return sp.hstack([matrix, sp.csr_array(table)], "csr")


def count_columns(source: Source) -> np.ndarray:
    """For each of `NumericColumns.all_of(source)`, whether it belongs to a bag of words."""
    numeric = NumericColumns.all_of(source)
    if source.scaling == "standard":
        return np.zeros(numeric.width, bool)
    is_wide = numeric.width >= _FEWEST_COUNT_COLUMNS
    if is_wide and sp.issparse(source.attributes.matrix):
        return np.ones(numeric.width, bool)  # and it is never made dense

    sample = to_dense(numeric.read(source)[sample_rows(len(source), _SAMPLE).numpy()])
    never_negative = np.count_nonzero(sample < 0, axis=0) == 0
    if source.scaling == "row_sum" and not numeric.columns and never_negative.all():
        return never_negative

    is_zero = (sample == 0) | np.isnan(sample)
    mostly_zero = is_zero.mean(axis=0) > 0.5
    binary = (is_zero | (sample == 1)).all(axis=0)
    is_count = never_negative & (mostly_zero | binary)
    return is_count if is_count.sum() >= _FEWEST_COUNT_COLUMNS else np.zeros_like(is_count)
