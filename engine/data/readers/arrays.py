"""Graphs that come as arrays: the benchmark `.npz` of Shchur et al., and PyG objects."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch
from torch_geometric.data import Data

from engine.core import files, limits
from engine.core.errors import InputError, unreadable
from engine.data.attributes import Attributes, as_text
from engine.data.collection import Graphs, build_graphs
from engine.data.edges import Edges, link_strengths
from engine.data.graph import Graph, build_graph
from engine.data.report import Report
from engine.numerics.sparse import Matrix, from_tensor

_PYG_FIX = "It needs an edge_index of shape [2, edges], and a row of x and y for each node where it has them."


def read_npz(path: Path, weights: bool = True, classes: Sequence[str] | None = None) -> Graph:
    files.check_archive(path)
    report = Report()
    fix = "It should hold adj_data, adj_indices, adj_indptr and adj_shape, and may hold attr_* and labels."
    with unreadable(path.name, fix), zipfile.ZipFile(path) as archive:
        arrays = {}
        for member in archive.namelist():
            name = member.removesuffix(".npy").replace("_matrix.", "_")
            try:
                with archive.open(member) as file:
                    arrays[name] = np.lib.format.read_array(file, allow_pickle=False)
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise
                if classes is None:
                    report.notes.append(f"'{name}' is pickled, so it was left unread.")
        limits.check_size("nodes", int(max(arrays["adj_shape"])), path.name)
        adjacency = _csr(arrays, "adj").tocoo()
        size = adjacency.shape[0]
        x = _csr(arrays, "attr") if "attr_data" in arrays else arrays.get("attr_matrix")
        ids = [str(node) for node in arrays.get("node_names", range(size))]
        names = [str(name) for name in arrays["attr_names"]] if "attr_names" in arrays else None
        y = _csr(arrays, "labels").toarray() if "labels_data" in arrays else arrays.get("labels")
        if len(set(ids)) != size or any(
            part is not None and part.shape[0] != size for part in (x, y)
        ):
            raise InputError(
                f"{path.name} needs one distinct name, feature row and label for each of {size} nodes."
            )
        labels = node_labels(ids, y, arrays.get("class_names", classes))
        values = adjacency.data if weights and (adjacency.data != 1).any() else None
        return build_graph(
            path.stem,
            ids,
            Edges.of(np.stack(adjacency.coords)),
            None if values is None else link_strengths(values, "weight", report),
            Attributes.of(size, x, names),
            labels,
            report,
        )


def _csr(arrays: dict[str, np.ndarray], name: str) -> sp.csr_array:
    parts = tuple(arrays[f"{name}_{part}"] for part in ("data", "indices", "indptr"))
    matrix = sp.csr_array(parts, shape=tuple(arrays[f"{name}_shape"]))
    matrix.check_format(full_check=True)
    return matrix


def node_labels(
    ids: list[str], y: np.ndarray | None, classes: Sequence[str] | np.ndarray | None
) -> dict[str, str]:
    """Class numbers or one-hot rows as names. NaN or a negative number is unknown, unless y is all ±1."""
    if y is None:
        return {}
    if y.ndim == 2 and y.shape[1] > 1:
        if ((y != 0).sum(1) > 1).any():
            raise InputError(
                "Some nodes have several classes in y. Graphshot needs at most one a node."
            )
        y = np.where(y.any(1), y.argmax(1), -1)
    values = pd.Series(y.reshape(len(ids)), index=ids)
    if y.dtype.kind in "if" and set(np.unique(y)) != {-1, 1}:
        values = values[values >= 0]
    text = as_text(values)
    limits.check_size("classes", text.nunique(), "y")
    if classes is not None and y.dtype.kind in "iuf":
        text = text.map({str(number): str(name) for number, name in enumerate(classes)}).fillna(
            text
        )
    return text[text != ""].to_dict()


def _matrix(data: Data, *keys: str) -> Matrix | None:
    """The named tensors of a PyG object side by side, as far as it has them."""
    tensors = [torch.as_tensor(data[key]) for key in keys if key in data]
    parts = [from_tensor(tensor[:, None] if tensor.dim() == 1 else tensor) for tensor in tensors]
    if len(parts) < 2:
        return parts[0] if parts else None
    return (
        sp.hstack([sp.csr_array(part) for part in parts], "csr")
        if sp.issparse(parts[0])
        else np.hstack(parts)
    )


def _edges(data: Data) -> np.ndarray:
    if data.edge_index is None or not data.edge_index.numel():
        return np.zeros((2, 0), dtype=np.int64)
    if data.edge_index.dim() != 2 or len(data.edge_index) != 2:
        raise InputError(f"edge_index has the shape {list(data.edge_index.shape)}. {_PYG_FIX}")
    return data.edge_index.detach().cpu().long().numpy()


def _size(data: Data) -> int:
    if any(key in data for key in ("num_nodes", "x", "pos")):
        return int(data.num_nodes)
    return int(_edges(data).max(initial=-1)) + 1


def _array(value: Any) -> np.ndarray:
    return value.detach().cpu().numpy() if isinstance(value, torch.Tensor) else np.asarray(value)


def from_pyg(
    data: Data, name: str = "graph", weights: bool = True, classes: Sequence[str] | None = None
) -> Graph:
    with unreadable("The PyG graph", _PYG_FIX):
        y = None if data.y is None else _array(data.y)
        size = max(_size(data), len(y) if y is not None and "x" not in data else 0)
        limits.check_size("nodes", size, name)
        ids, edges, x = [str(row) for row in range(size)], _edges(data), _matrix(data, "x", "pos")
        if x is not None and x.shape[0] != size:
            raise InputError(f"x has {x.shape[0]} rows for {size} nodes. {_PYG_FIX}")
        values = None
        if weights and data.edge_weight is not None:
            values = _array(data.edge_weight).reshape(edges.shape[1]).astype(float)
        labels = node_labels(ids, y, classes)
        report, own = Report(), Attributes.of(edges.shape[1], _matrix(data, "edge_attr"))
        if data.edge_weight is not None:
            own.table["weight"], own.roles["weight"] = _array(data.edge_weight).ravel(), "number"
        values = None if values is None else link_strengths(values, "weight", report)
        given = Edges.of(edges, own)
        return build_graph(name, ids, given, values, Attributes.of(size, x), labels, report)


def from_pyg_list(items: Sequence[Data], name: str = "graphs") -> Graphs:
    with unreadable("The list of PyG graphs", _PYG_FIX):
        sizes = np.array([_size(data) for data in items], dtype=np.int64)
        edges = [_edges(data) for data in items]
        if bad := [
            row
            for row, ends in enumerate(edges)
            if ends.size and not 0 <= ends.min() <= ends.max() < sizes[row]
        ]:
            raise InputError(
                f"Graph {bad[0]} has an edge to a node that it does not have. {_PYG_FIX}"
            )
        ids = [str(data["id"]) if "id" in data else "" for data in items]
        if "" in ids or len(set(ids)) < len(ids):
            ids = [str(row) for row in range(len(items))]
        labels = {
            graph: label for graph, data in zip(ids, items) if (label := _graph_label(data, graph))
        }
        nodes = _stacked([_matrix(data, "x", "pos") for data in items], sizes, "node")
        counts = np.array([ends.shape[1] for ends in edges], dtype=np.int64)
        edge_attributes = _stacked(
            [_matrix(data, "edge_attr", "edge_weight") for data in items], counts, "edge"
        )
        for attributes, key in ((nodes, "node_type"), (edge_attributes, "edge_type")):
            if any(key in data for data in items):
                attributes.table[key] = np.concatenate(
                    [_array(data[key]) for data in items if key in data]
                )
                attributes.roles[key] = "category"
        starts = np.repeat(np.cumsum(sizes) - sizes, counts)
        owner = np.repeat(np.arange(len(items)), sizes)
        return build_graphs(
            name, ids, labels, owner, np.hstack(edges) + starts, nodes, edge_attributes, Report()
        )


def _graph_label(data: Data, graph: str) -> str | None:
    value = data.y if data.y is not None else data.get("label")
    if value is None:
        return None
    y = _array(value).reshape(-1)
    if len(y) > 1:
        if sorted(y) != [0] * (len(y) - 1) + [1]:
            raise InputError(f"Graph {graph} has {len(y)} values in y. Give one class a graph.")
        return str(y.argmax())
    return (
        None
        if not len(y) or pd.isna(y[0])
        else str(y[0]).removesuffix(".0" if y.dtype.kind == "f" else "")
    )


def _stacked(parts: list[Matrix | None], sizes: np.ndarray, what: str) -> Attributes:
    widths = [0 if part is None else part.shape[1] for part in parts]
    width = max(widths)
    for row, (part, size) in enumerate(zip(parts, sizes)):
        if width and size and (part is None or part.shape != (size, width)):
            raise InputError(
                f"Graph {row} has {widths[row]} {what} features and others have {width}. "
                f"Every graph needs the same features, in one row for each {what}."
            )
    used: list[Any] = [
        part.toarray() if sp.issparse(part) else part for part, size in zip(parts, sizes) if size
    ]  # type: ignore[union-attr]
    return Attributes.of(int(sizes.sum()), np.vstack(used) if width and used else None)
