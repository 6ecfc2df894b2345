"""Matrix Market's `.mtx`. Nodes go by the file's own numbers, from 1."""

import io
import re
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp

from engine.core import limits
from engine.core.errors import InputError, unreadable
from engine.data.readers.contents import ENDS, Contents, Dialect, Table, numbered_ids
from engine.data.readers.text import read_rows


def read_matrix_market(path: Path, dialect: Dialect | None) -> Contents:
    """The matrix at `path` as edges. Unless it is square, its sides are two kinds of node."""
    # The Network Repository writes the banner with one percent sign.
    raw = (
        re.sub(r"^\s*%+", "%%", read_rows(path), count=1)
        .replace("\r\n", "\n")
        .replace("\r", "\n")
        .encode()
    )
    with unreadable(path.name, "It should be a Matrix Market file."):
        rows, columns, entries, _, field, symmetry = scipy.io.mminfo(io.BytesIO(raw))
        limits.check_size("nodes", max(rows, columns), path.name)
        limits.check_size("edges", entries, path.name)
        if field == "complex":
            raise InputError(f"{path.name} holds complex numbers. Export a real matrix.")
        matrix = sp.coo_array(scipy.io.mmread(io.BytesIO(raw)))
    is_symmetric = symmetry == "symmetric"
    if is_symmetric:
        matrix = sp.tril(matrix, format="coo")
    edges: dict[str, np.ndarray] = {"source": matrix.row + 1, "target": matrix.col + 1}
    if field != "pattern":
        edges["weight"] = matrix.data
    table = Table.of(path.name, edges, ENDS)
    if rows != columns:
        table.kinds = ["row", "column"]
        return Contents(edges=table)
    nodes = Table.of(path.name, {"id": numbered_ids(rows, 1)}, {"id": "id"})
    return Contents(edges=table, nodes=nodes, directed=not is_symmetric)
