"""What is known about each node or edge, before any feature step."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from engine.core import limits
from engine.numerics.sparse import Matrix

FEATURE_ROLES = ("number", "date", "category", "text")
ROLES = ("id", "class", "name", *FEATURE_ROLES, "ignore")


@dataclass(eq=False)
class Attributes:
    """A table of raw columns with their roles, and a float32 matrix where the source gave one."""

    table: pd.DataFrame
    roles: dict[str, str] = field(default_factory=dict)
    matrix: Matrix | None = None
    matrix_names: list[str] | None = None

    @classmethod
    def of(
        cls, size: int, matrix: Matrix | None = None, names: list[str] | None = None
    ) -> "Attributes":
        """Rows with no table. PyG gives absent features as a matrix of no columns."""
        if matrix is not None and matrix.shape[1]:
            matrix = (sp.csr_array(matrix) if sp.issparse(matrix) else matrix).astype(
                np.float32, copy=False
            )
        else:
            matrix = None
        return cls(pd.DataFrame(index=pd.RangeIndex(size)), {}, matrix, names)

    def __len__(self) -> int:
        return len(self.table)

    def columns(self, *roles: str) -> list[str]:
        return [column for column, role in self.roles.items() if role in roles]

    def take(self, rows: np.ndarray) -> "Attributes":
        matrix = None if self.matrix is None else self.matrix[rows]
        return replace(self, table=self.table.iloc[rows].reset_index(drop=True), matrix=matrix)

    def check_size(self, source: str) -> None:
        if self.matrix is not None:
            limits.check_size("features", self.matrix.shape[1], source)
            if isinstance(self.matrix, np.ndarray):
                limits.check_size("values in a dense matrix", self.matrix.size, source)

    def names(self) -> pd.Series | None:
        """What to call each row: the name column, or else the first text column."""
        columns = self.columns("name") or self.columns("text")
        return as_text(self.table[columns[0]]) if columns else None


def as_text(values: pd.Series) -> pd.Series:
    """Cells as text, with gaps empty and whole numbers free of the `.0` that a gap gives them in pandas."""
    if pd.api.types.is_float_dtype(values):
        return values.astype("str").fillna("").str.removesuffix(".0")
    return values.astype("str").fillna("")
