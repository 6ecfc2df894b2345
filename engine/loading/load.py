"""From whatever a user has to a `Graph` or `Graphs`."""

import os
from collections.abc import Iterable
from collections.abc import Mapping as PythonMapping
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse as sp
from pydantic import ValidationError

from engine.core.errors import InputError, listing
from engine.data import catalog
from engine.data.assembly.files import existing
from engine.data.classes import class_name
from engine.data.collection import Graphs
from engine.data.graph import Graph
from engine.data.mapping.options import Options, Reading
from engine.data.mapping.record import FileMapping, LabelMapping, Mapping
from engine.data.readers.contents import Contents
from engine.data.readers.networkx_graphs import from_networkx_list
from engine.data.readers.pyg import from_pyg_list, is_pyg
from engine.data.readers.tu import find_indicators
from engine.loading.loaded import with_options
from engine.loading.pipeline import read_sources
from engine.training.progress import finish_with_bars


def load_graph(source: Any = None, nodes: Any = None, labels: Any = None, **options: Any) -> Graph:
    """One graph, whose nodes are to be labelled.

    Args:
        source: A catalog name, a path, an edge DataFrame, PyG `Data`, a networkx graph, an
            adjacency matrix, or a list of edge tables. Without one, `nodes` is a table of items.
        nodes: A table of node columns, or a list of them.
        labels: A table of ids and classes, or a dict, which replaces the data's own.
        **options: Those of `load`.

    Example:
        >>> graph = engine.load_graph("edges.csv", nodes="nodes.csv")
        >>> tickets = engine.load_graph(nodes="tickets.csv")
    """
    data = load(source, nodes, labels, **options)
    if not isinstance(data, Graph):
        raise InputError(
            f"{data.name} is a collection of graphs, and one graph is needed here. "
            "Load it where whole graphs are classified."
        )
    return data


def load_graphs(source: Any, nodes: Any = None, labels: Any = None, **options: Any) -> Graphs:
    """A collection of graphs, each to be classified as a whole.

    Args:
        source: A catalog name, a TU folder or zip, an edge table with a graph id, or a list of PyG
            or networkx graphs.
        nodes: A table of node columns, with a graph id.
        labels: A table of graph ids and classes, or a dict, which replaces the data's own.
        **options: Those of `load`.

    Example:
        >>> graphs = engine.load_graphs("MUTAG.zip")
    """
    data = load(source, nodes, labels, **options)
    if not isinstance(data, Graphs):
        raise InputError(
            f"{data.name} is one graph, and a collection is needed here. "
            "Tables need a column 'graph_id'."
        )
    return data


def load(
    source: Any = None,
    nodes: Any = None,
    labels: Any = None,
    *,
    label_column: str | None = None,
    weights: bool = True,
    roles: PythonMapping[str, str] | None = None,
    edge_roles: PythonMapping[str, str] | None = None,
    shape: str | None = None,
    header: bool | PythonMapping[str, bool] | None = None,
    node_kinds: int | None = None,
    no_class: Iterable[Any] | None = None,
    mapping: PythonMapping[str, Any] | None = None,
) -> Graph | Graphs:
    """One graph or a collection, whichever `source` holds. Its `report` says how it was read.

    What the options leave open is decided from the values. Where those do not settle it, the error
    is an `AmbiguousInput`, which names the candidates and the option that chooses.

    Args:
        source: As for `load_graph` or `load_graphs`.
        nodes: A table of node columns, or a list of them. Later tables' values win.
        labels: A table of ids and classes, or a dict, which replaces the data's own.
        label_column: The column that holds the class.
        weights: Whether the edges' weights are the strengths of their links.
        roles: Roles for node columns, by name: id, class, answer, name, number, date, category,
            text or ignore.
        edge_roles: Roles for edge columns: source, target, graph, weight, number, date, category
            or ignore.
        shape: What the rows of `source` are: edges, items, adjacency-matrix, incidence-matrix,
            adjacency-list or edge-index.
        header: Whether the first table starts with a header, or that for any of "source", "nodes"
            and "labels" in a dict.
        node_kinds: 2 if sources and targets are different kinds of node, and 1 if they are not.
        no_class: The class values that mean "not known", in place of the usual ones.
        mapping: The `report.mapping` of an earlier reading of the same files, in place of all the
            other options. They are then read the same way, whatever later releases would guess.

    Example:
        >>> graph = engine.load("payments.csv", edge_roles={"payer": "source", "payee": "target"})
        >>> again = engine.load("payments.csv", mapping=graph.report.mapping)
    """
    if isinstance(header, bool):
        header = {"nodes" if source is None else "source": header}
    if isinstance(no_class, str | int):
        no_class = [no_class]
    options = Options(
        label_column=label_column or None,
        weights=weights,
        roles={str(column): role for column, role in (roles or {}).items()},
        edge_roles={str(column): role for column, role in (edge_roles or {}).items()},
        shape=shape,
        header=dict(header or {}),
        node_kinds=node_kinds,
        no_class=None if no_class is None else [class_name(value) or "" for value in no_class],
    )
    sources, node_tables = _sources(source, options), _listed(nodes)
    if not sources and not node_tables:
        raise InputError("There is nothing to load. Give a graph, or a table of items.")
    entry = _catalog_entry(sources[0]) if len(sources) == 1 else None
    if entry:
        sources = [catalog.read(entry, finish_with_bars(catalog.fetch(entry)))]
    elif len(sources) == 1 and isinstance(sources[0], str):
        existing(sources[0], f" or a catalog dataset ({listing(catalog.ENTRIES, 20)})")
    reading = _reading(options, mapping, len(sources), len(node_tables), labels is not None)
    if len(sources) == 1 and isinstance(sources[0], Graph | Graphs):
        return with_options(sources[0], node_tables, labels, reading)
    return read_sources(sources, node_tables, labels, reading)


def _listed(tables: Any) -> list[Any]:
    if tables is None:
        return []
    return list(tables) if isinstance(tables, list | tuple) else [tables]


def _sources(source: Any, options: Options) -> list[Any]:
    """`source` as a list of parts. A list of graphs is one part, a collection."""
    single = str | os.PathLike | pd.DataFrame | nx.Graph | np.ndarray | Graph | Graphs
    is_sequence = isinstance(source, Iterable) or hasattr(source, "__getitem__")
    if isinstance(source, single) or is_pyg(source) or sp.issparse(source) or not is_sequence:
        return _listed(source)
    items = list(source)
    are_tables = all(isinstance(item, str | os.PathLike | pd.DataFrame) for item in items)
    if items and are_tables and isinstance(source, list | tuple):
        return items
    collection: Contents | None = None
    if items and all(map(is_pyg, items)):
        collection = from_pyg_list(items, options.weights)
    elif items and all(isinstance(item, nx.Graph) for item in items):
        collection = from_networkx_list(items)
    if collection is None:
        raise InputError(
            "A list must hold tables, PyG Data objects or networkx graphs: at least one, and all "
            "of one kind."
        )
    return [collection]


def _catalog_entry(source: Any) -> catalog.Entry | None:
    """The dataset that `source` names, unless the user has data of their own by that name."""
    entry = catalog.find(source) if isinstance(source, str) else None
    if entry is None or Path(source).is_file():
        return None
    return None if Path(source).is_dir() and find_indicators(Path(source)) else entry


def _reading(
    options: Options, stored: Any, num_sources: int, num_node_tables: int, has_labels: bool
) -> Reading:
    if stored is None:
        mapping = Mapping(
            sources=[FileMapping() for _ in range(num_sources)],
            nodes=[FileMapping() for _ in range(num_node_tables)],
            labels=LabelMapping() if has_labels else None,
            weights=options.weights,
        )
        return Reading(options, mapping)
    options.refuse(options.given(), "A mapping holds every decision")
    try:
        mapping = Mapping.model_validate(stored).model_copy(deep=True)
    except ValidationError as error:
        raise InputError(
            f"This is not a mapping that Graphshot wrote ({error.errors()[0]['msg']})."
        ) from None
    made_for = (len(mapping.sources), len(mapping.nodes), mapping.labels is not None)
    if made_for != (num_sources, num_node_tables, has_labels):
        raise InputError("These are not the files that this mapping was made for.")
    return Reading(options, mapping, decides=False)
