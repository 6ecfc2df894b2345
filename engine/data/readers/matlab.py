"""MATLAB's `.mat`, up to version 7.2. Nodes go by MATLAB's own numbers, from 1."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp

from engine.core import limits
from engine.core.errors import InputError, listing, unreadable
from engine.data import headers
from engine.data.attributes import Attributes
from engine.data.classes import class_column, is_one_hot
from engine.data.readers.arrays import from_adjacency
from engine.data.readers.contents import Contents, Dialect

_ADJACENCY = ("network", "a", "adj", "adjacency", "w", "net", "graph")
_FEATURES = ("attributes", "features", "attrb", "x", "fea", "feature")
_CLASSES = ("label", "labels", "group", "gnd", "y", "class")


def read_matlab(path: Path, dialect: Dialect | None) -> Contents:
    """The square matrix in the file at `path`, with features and classes where it names them."""
    with unreadable(path.name, "Save it from MATLAB with the option -v7."):
        matrices = _matrices(path)
        square = [name for name, each in matrices.items() if each.shape[0] == each.shape[1] > 1]
        chosen = square[0] if len(square) == 1 else headers.find(square, _ADJACENCY)
        if chosen is None:
            raise InputError(
                f"{path.name} is a MATLAB file that holds {listing(matrices) or 'no matrix'}. "
                "It needs one square adjacency matrix, or one that is named 'network'."
            )
        network = from_adjacency(matrices.pop(chosen), path.stem, first_id=1)
        size = len(network.ids)
        by_node = {
            name: each if each.shape[0] == size else each.T
            for name, each in matrices.items()
            if size in each.shape
        }
        features, classes = (headers.find(by_node, names) for names in (_FEATURES, _CLASSES))
        if features:
            network.nodes = Attributes.of(size, by_node[features])
        notes = []
        if classes:
            y = _dense(by_node[classes], path.name)
            if y.shape[1] == 1 or is_one_hot(y):
                network.classes = class_column(y, path.name)
            else:
                notes.append(f"'{classes}' gives some nodes several classes, so it was left out.")
    unused = [name for name in matrices if name not in (features, classes)]
    if unused:
        notes.append(f"Variables left out: {listing(unused)}.")
    return Contents(network=network, notes=notes)


def _matrices(path: Path) -> dict[str, Any]:
    """The numeric variables, and the fields of a struct such as SuiteSparse's `Problem`."""
    with path.open("rb") as file:
        for _, shape, kind in scipy.io.whosmat(file):
            if kind == "sparse":
                limits.check_size("nodes", max(shape), path.name)
            else:
                limits.check_size("values in a dense matrix", math.prod(shape), path.name)
        variables = scipy.io.loadmat(file)
    for value in list(variables.values()):
        if isinstance(value, np.ndarray) and value.dtype.names and value.size == 1:
            variables |= {name: value[name].item() for name in value.dtype.names}
    return {
        name: value
        for name, value in variables.items()
        if getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biuf"
    }


def _dense(matrix: Any, name: str) -> np.ndarray:
    limits.check_size("values in a dense matrix", math.prod(matrix.shape), name)
    return matrix.toarray() if sp.issparse(matrix) else matrix
