"""Graphs that come as arrays: an adjacency matrix, or the `.npz` of a benchmark."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from engine.core import files, limits
from engine.core.errors import InputError, listing, unreadable
from engine.data.attributes import Attributes
from engine.data.classes import class_column
from engine.data.readers.contents import Contents, Dialect, Network, numbered_ids

_FIX = (
    "It should hold adj_data, adj_indices, adj_indptr and adj_shape, or edge_index, and may hold "
    "attr_* and labels."
)
Arrays = dict[str, Any]


def from_adjacency(matrix: Any, name: str, first_id: int = 0) -> Network:
    """The graph called `name`, from a square `matrix` whose nodes count from `first_id`."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"{name} is an array of shape {list(matrix.shape)}, and an adjacency matrix is a "
            "square of numbers. Give edges or features as a table."
        )
    size = matrix.shape[0]
    limits.check_size("nodes", size, name)
    limits.check_size(
        "edges", matrix.nnz if sp.issparse(matrix) else int(np.count_nonzero(matrix)), name
    )
    links = sp.coo_array(matrix)
    edges = Attributes.of(links.nnz)
    if (links.data != 1).any():
        edges.table["weight"] = links.data.astype(np.float64)
    ids = numbered_ids(size, first_id)
    return Network(name, ids, np.stack(links.coords), Attributes.of(size), edges)


def read_npy(path: Path, dialect: Dialect | None) -> Contents:
    """The adjacency matrix that NumPy saved at `path`."""
    with unreadable(path.name, "It should hold a square array of numbers."):
        matrix = np.load(path, mmap_mode="r", allow_pickle=False)
        limits.check_size("values in a dense matrix", matrix.size, path.name)
        return Contents(network=from_adjacency(matrix, path.stem))


def read_npz(path: Path, dialect: Dialect | None = None) -> Contents:
    """The graph at `path`: in Shchur et al.'s layout, as an edge index, or as SciPy's matrix."""
    files.check_archive(path)
    with unreadable(path.name, _FIX):
        arrays, pickled = _unpickled_arrays(path)
        x = _csr(arrays, "attr") if "attr_data" in arrays else None
        x = _first(arrays, "attr_matrix", "node_features", "features", "x") if x is None else x
        y = _classes(arrays, path.name)
        listed = [part.shape[0] for part in (x, y) if part is not None]
        network = _edges(arrays, path, max(listed, default=0))
        size = len(network.ids)
        if "node_names" in arrays:
            network.ids = pd.Index([str(node) for node in arrays["node_names"]], dtype="str")
        if any(count != size for count in [network.ids.nunique(), len(network.ids), *listed]):
            raise InputError(
                f"{path.name} needs one distinct name, feature row and label for each of {size} "
                "nodes."
            )
        names = [str(name) for name in arrays["attr_names"]] if "attr_names" in arrays else None
        network.nodes = Attributes.of(size, x, names)
        if y is not None:
            network.classes, network.numbered = y, pd.api.types.is_numeric_dtype(y)
            if network.numbered:
                network.class_names = [str(name) for name in arrays.get("class_names", ())]
    notes = [f"Left unread, because they are pickled: {listing(pickled)}."] if pickled else []
    return Contents(network=network, notes=notes)


def _unpickled_arrays(path: Path) -> tuple[Arrays, list[str]]:
    """The arrays that need no unpickling, and the names of the others."""
    arrays, pickled = {}, []
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            name = member.removesuffix(".npy").replace("_matrix.", "_")
            try:
                with archive.open(member) as file:
                    arrays[name] = np.lib.format.read_array(file, allow_pickle=False)
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise
                pickled.append(name)
    return arrays, pickled


def _first(arrays: Arrays, *names: str) -> Any:
    return next((arrays[name] for name in names if name in arrays), None)


def _csr(arrays: Arrays, name: str) -> sp.csr_array:
    parts = tuple(arrays[f"{name}_{part}"] for part in ("data", "indices", "indptr"))
    matrix = sp.csr_array(parts, shape=tuple(arrays[f"{name}_shape"]))
    matrix.check_format(full_check=True)
    return matrix


def _classes(arrays: Arrays, name: str) -> pd.Series | None:
    if "labels_data" in arrays:
        limits.check_size("values in a dense matrix", int(np.prod(arrays["labels_shape"])), name)
        return class_column(_csr(arrays, "labels").toarray(), name)
    y = _first(arrays, "labels", "node_labels", "y")
    return None if y is None else class_column(y, name)


def _edges(arrays: Arrays, path: Path, num_listed: int) -> Network:
    if "format" in arrays and "shape" in arrays:
        limits.check_size("nodes", int(max(arrays["shape"])), path.name)
        matrix = sp.load_npz(path)
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
        return from_adjacency(matrix, path.stem)
    if "adj_shape" in arrays:
        limits.check_size("nodes", int(max(arrays["adj_shape"])), path.name)
        return from_adjacency(_csr(arrays, "adj"), path.stem)
    edge_index = arrays["edges"].T if "edges" in arrays else arrays.get("edge_index")
    if edge_index is None or edge_index.dtype.kind not in "iu" or edge_index.shape[:-1] != (2,):
        raise InputError(f"{path.name} holds {listing(arrays) or 'nothing'}, and no graph. {_FIX}")
    size = num_listed or int(edge_index.max(initial=-1)) + 1
    limits.check_size("nodes", size, path.name)
    edges = Attributes.of(edge_index.shape[1])
    if "edge_weight" in arrays:
        edges.table["weight"] = arrays["edge_weight"]
    return Network(path.stem, numbered_ids(size), edge_index, Attributes.of(size), edges)
