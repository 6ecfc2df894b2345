"""PyG's `Data`, one or a list of them."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch

from engine.core import limits
from engine.core.errors import InputError, unreadable
from engine.data.attributes import Attributes
from engine.data.classes import class_column, class_name, is_one_hot
from engine.data.readers.contents import Contents, Network, numbered_ids
from engine.numerics.sparse import Matrix, from_tensor

if TYPE_CHECKING:
    from torch_geometric.data import Data

_FIX = (
    "It needs an edge_index of shape [2, edges], and a row of x and y for each node where it has "
    "them."
)


def is_pyg(source: object) -> bool:
    """Whether `source` is a PyG graph. PyG is slow to import, and whoever made one has done so."""
    module = sys.modules.get("torch_geometric.data")
    return module is not None and isinstance(source, module.Data)


def from_pyg(data: Data, class_names: Sequence[str] = ()) -> Contents:
    """One graph, from `data`. `class_names` say what the numbers in its `y` stand for."""
    with unreadable("The PyG graph", _FIX):
        y = None if data.y is None else class_column(_array(data.y), "y")
        size = _num_nodes(data)
        if y is not None and "x" not in data:
            size = max(size, len(y))
        limits.check_size("nodes", size, "graph")
        edge_index = _edge_index(data)
        x, edge_attr = _matrix(data, "x", "pos"), _matrix(data, "edge_attr")
        for key, part in (("x", x), ("y", y)):
            if part is not None and part.shape[0] != size:
                raise InputError(f"{key} has {part.shape[0]} rows for {size} nodes. {_FIX}")
        num_edges = edge_index.shape[1]
        if edge_attr is not None and edge_attr.shape[0] != num_edges:
            raise InputError(f"edge_attr has {edge_attr.shape[0]} rows for {num_edges} edges.")
        nodes, edges = Attributes.of(size, x), Attributes.of(num_edges, edge_attr)
        if data.edge_weight is not None:
            edges.table["weight"] = _array(data.edge_weight).reshape(num_edges).astype(float)
        _add_types(edges, "edge_type", [data])
    network = Network("graph", numbered_ids(size), edge_index, nodes, edges, classes=y)
    network.numbered, network.class_names = True, class_names
    return Contents(network=network)


def from_pyg_list(items: Sequence[Data], weights: bool = True) -> Contents:
    """A collection of `items`. With `weights`, their `edge_weight` is a feature of the edges."""
    with unreadable("The list of PyG graphs", _FIX):
        sizes = np.array([_num_nodes(data) for data in items], dtype=np.int64)
        edge_indices = [_edge_index(data) for data in items]
        for row, ends in enumerate(edge_indices):
            if ends.size and not 0 <= ends.min() <= ends.max() < sizes[row]:
                raise InputError(f"Graph {row} has an edge to a node that it does not have. {_FIX}")
        edge_counts = np.array([ends.shape[1] for ends in edge_indices], dtype=np.int64)
        edge_keys = ("edge_attr", "edge_weight") if weights else ("edge_attr",)
        nodes = _stacked([_matrix(data, "x", "pos") for data in items], sizes, "node")
        edges = _stacked([_matrix(data, *edge_keys) for data in items], edge_counts, "edge")
        _add_types(nodes, "node_type", items)
        _add_types(edges, "edge_type", items)
        ids = _graph_ids(items)
        classes = [_graph_class(data, graph) for graph, data in zip(ids, items)]
        first_nodes = np.repeat(np.cumsum(sizes) - sizes, edge_counts)
        network = Network("graphs", ids, np.hstack(edge_indices) + first_nodes, nodes, edges)
    network.graph_of_node = np.repeat(np.arange(len(items)), sizes)
    network.classes = pd.Series(classes, dtype="str", name="y")
    network.numbered = any(data.y is not None for data in items)
    return Contents(network=network)


def _array(value: Any) -> np.ndarray:
    return value.detach().cpu().numpy() if isinstance(value, torch.Tensor) else np.asarray(value)


def _matrix(data: Data, *keys: str) -> Matrix | None:
    """The named tensors of a PyG object side by side, as far as it has them."""
    tensors = [torch.as_tensor(data[key]) for key in keys if key in data]
    parts = [from_tensor(tensor[:, None] if tensor.dim() == 1 else tensor) for tensor in tensors]
    if len(parts) < 2:
        return parts[0] if parts else None
    if sp.issparse(parts[0]):
        return sp.hstack([sp.csr_array(part) for part in parts], "csr")
    return np.hstack(parts)


def _edge_index(data: Data) -> np.ndarray:
    if data.edge_index is None or not data.edge_index.numel():
        return np.zeros((2, 0), dtype=np.int64)
    if data.edge_index.dim() != 2 or len(data.edge_index) != 2:
        raise InputError(f"edge_index has the shape {list(data.edge_index.shape)}. {_FIX}")
    return data.edge_index.detach().cpu().long().numpy()


def _num_nodes(data: Data) -> int:
    if any(key in data for key in ("num_nodes", "x", "pos")):
        return int(data.num_nodes)
    return int(_edge_index(data).max(initial=-1)) + 1


def _add_types(attributes: Attributes, key: str, items: Sequence[Data]) -> None:
    types = [_array(data[key]) for data in items if key in data]
    if types:
        attributes.table[key] = np.concatenate(types)
        attributes.roles[key] = "category"


def _graph_ids(items: Sequence[Data]) -> pd.Index:
    ids = pd.Index([str(data["id"]) if "id" in data else "" for data in items], dtype="str")
    return ids if ids.is_unique and "" not in ids else numbered_ids(len(items))


def _graph_class(data: Data, graph: str) -> str | None:
    value = data.get("label") if data.y is None else data.y
    if value is None:
        return None
    y = _array(value).reshape(1, -1)
    if y.size > 1 and not (is_one_hot(y) and y.max() in (0, 1)):
        raise InputError(f"Graph {graph} has {y.size} values in y. Give one class a graph.")
    if y.size > 1:
        return class_name(class_column(y, "y").iloc[0])
    return class_name(y[0, 0]) if y.size else None


def _stacked(parts: list[Matrix | None], sizes: np.ndarray, what: str) -> Attributes:
    """The graphs' feature matrices, one below the other. `what` is "node" or "edge"."""
    widths = [0 if part is None else part.shape[1] for part in parts]
    width = max(widths)
    blocks = []
    for row, (part, size) in enumerate(zip(parts, sizes)):
        if not (width and size):
            continue
        if part is None or part.shape != (size, width):
            raise InputError(
                f"Graph {row} has {widths[row]} {what} features and others have {width}. "
                f"Every graph needs the same features, in one row for each {what}."
            )
        blocks.append(part if isinstance(part, np.ndarray) else part.toarray())
    return Attributes.of(int(sizes.sum()), np.vstack(blocks) if blocks else None)
