"""From whatever a user has to a `Graph` or `Graphs`."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import networkx as nx
import pandas as pd
from torch_geometric.data import Data

from engine.core import files
from engine.core.errors import InputError, listing
from engine.data import catalog, headers
from engine.data.assemble import Options, assemble_graph, assemble_graphs, with_labels
from engine.data.attributes import as_text
from engine.data.collection import Graphs
from engine.data.edges import Edges
from engine.data.graph import Graph, build_graph
from engine.data.readers import arrays, documents
from engine.data.readers.tables import Table, read_table, sheets
from engine.data.readers.tu import read_tu
from engine.features.linking import link_alike
from engine.training.progress import finish_with_bars

TableSource: TypeAlias = str | os.PathLike[str] | pd.DataFrame | None
_REFUSED = {
    **dict.fromkeys(
        (".pt", ".pth", ".pkl", ".pickle", ".gpickle"), "a pickle, which can run code when opened"
    ),
    **dict.fromkeys(
        (".xls", ".ods", ".numbers", ".gephi", ".cys", ".net"),
        "in a format that Graphshot does not read",
    ),
}


def load_graph(
    source: Any = None, nodes: TableSource = None, labels: TableSource = None, **options: Any
) -> Graph:
    """One graph, from a catalog name, a path, an edge DataFrame, PyG `Data` or a networkx graph.

    The options are those of `load`.
    """
    data = load(source, nodes, labels, **options)
    if not isinstance(data, Graph):
        raise InputError(
            f"{data.name} is a collection of graphs, and one graph is needed here. Use load_graphs."
        )
    return data


def load_graphs(
    source: Any = None, nodes: TableSource = None, labels: TableSource = None, **options: Any
) -> Graphs:
    """Many graphs, from a catalog name, a TU folder or zip, tables with a graph id, or a list of graphs."""
    data = load(source, nodes, labels, **options)
    if not isinstance(data, Graphs):
        raise InputError(
            f"{data.name} is one graph, and a collection is needed here. Tables need a column 'graph_id'."
        )
    return data


def load(
    source: Any = None,
    nodes: TableSource = None,
    labels: TableSource = None,
    *,
    label_column: str | None = None,
    weights: bool = True,
    roles: Mapping[str, str] | None = None,
    edge_roles: Mapping[str, str] | None = None,
) -> Graph | Graphs:
    """Whichever of the two `source` holds.

    `nodes` is a table of node columns, and `labels` a table of ids and classes that replaces the data's own.
    `roles` and `edge_roles` map column names to roles, in place of the guesses in the import report.
    """
    options = Options(label_column, weights, roles or {}, edge_roles or {})
    if source is None and nodes is not None:
        return _items(nodes, labels, options)
    if isinstance(source, str) and (entry := catalog.find(source)) and not Path(source).is_file():
        data = catalog.read(entry, finish_with_bars(catalog.fetch(entry)))
    elif isinstance(source, Graph | Graphs):
        return source
    elif isinstance(source, Data):
        data = arrays.from_pyg(source, weights=weights)
    elif isinstance(source, nx.Graph):
        name = source.name or "graph"
        return _from_tables(name, *documents.from_networkx(source, name), nodes, labels, options)
    elif isinstance(source, pd.DataFrame):
        return _from_tables(
            "graph", read_table(source, _starts_with_edge), None, nodes, labels, options
        )
    elif isinstance(source, str | os.PathLike):
        path = _existing(source, f" or a catalog dataset ({listing(catalog.ENTRIES, 20)})")
        if path.is_dir() or files.suffix(path) == ".zip":
            data = read_tu(path)
        elif files.suffix(path) == ".npz":
            data = arrays.read_npz(path, weights)
        else:
            return _from_tables(
                Path(path.name.removesuffix(".gz")).stem, *_tables_in(path), nodes, labels, options
            )
    elif isinstance(source, Iterable) or hasattr(source, "__getitem__"):
        data = _from_list(list(source), options)
    else:
        raise InputError(
            f"A {type(source).__name__} is not a graph. Give a name, a path, or PyG or networkx data."
        )
    if nodes is not None:
        raise InputError(
            f"A node table goes with an edge table, and {data.name} has its own nodes. Leave it out."
        )
    if labels is not None:
        with_labels(data, _keyed_table(labels, pd.Series(data.ids, dtype="str")), options)
    elif (
        label_column
        and label_column != "y"
        and label_column not in {**data.report.roles, **data.report.edge_roles}
    ):
        raise InputError(
            f"{data.name} has no column '{label_column}' to choose. Leave the label column out."
        )
    return data


def _items(nodes: TableSource, labels: TableSource, options: Options) -> Graph:
    table = _keyed_table(nodes, pd.Series(dtype="str"))
    if not headers.find(table.frame.columns, ["id"]):
        table.frame = table.frame.assign(id=range(len(table.frame)))
    no_edges = Table(table.name, pd.DataFrame({"source": [], "target": []}, dtype="str"))
    rows: Any = _from_tables(Path(table.name).stem, no_edges, table, None, labels, options)
    edges = Edges.of(link_alike(rows.attributes))
    graph = build_graph(rows.name, rows.ids, edges, None, rows.attributes, rows.labels, rows.report)
    graph.linked_by_likeness = True
    return graph


def _existing(source: str | os.PathLike[str], otherwise: str = "") -> Path:
    path = Path(source).expanduser()
    if not os.path.exists(path) or not str(source):  # noqa: PTH110 (Path.exists raises on a long name)
        raise InputError(f"'{source}' is not a file{otherwise}. Check the spelling.")
    if problem := _REFUSED.get(files.suffix(path)):
        raise InputError(
            f"{path.name} is {problem}. Export the data as CSV, xlsx, GraphML or GEXF."
        )
    return path


def _tables_in(path: Path) -> tuple[Table, Table | None]:
    if files.suffix(path) in documents.READERS:
        return documents.read_document(path)
    names = sheets(path) if files.suffix(path) == ".xlsx" else []
    edge_sheet = headers.find(names, ["edges", "links", "relationships", "connections"])
    edges = read_table(path, _starts_with_edge, edge_sheet)
    node_sheet = headers.find(names, ["nodes", "vertices", "elements"]) if edge_sheet else None
    return edges, read_table(path, lambda grid: False, node_sheet) if node_sheet else None


def _from_tables(
    name: str,
    edges: Table,
    own_nodes: Table | None,
    nodes: TableSource,
    labels: TableSource,
    options: Options,
) -> Graph | Graphs:
    if own_nodes and nodes is not None:
        raise InputError(
            f"A node table goes with an edge table, and {edges.name} has its own nodes. Leave it out."
        )
    cells = pd.concat(
        [as_text(edges.frame[column]) for column in edges.frame.columns[:3]] or [pd.Series()]
    )
    node_table = own_nodes if nodes is None else _keyed_table(nodes, cells)
    label_table = None if labels is None else _keyed_table(labels, cells)
    many = headers.find(edges.frame.columns, headers.GRAPH_ID)
    return (assemble_graphs if many else assemble_graph)(
        name, edges, node_table, label_table, options
    )


def _keyed_table(source: Any, ids: pd.Series) -> Table:
    """A table of nodes or labels. It has no header if it starts with an id."""
    if isinstance(source, Mapping):
        source = pd.DataFrame({"id": list(source), "label": list(source.values())})
    source = source if isinstance(source, pd.DataFrame) else _existing(source)
    return read_table(source, lambda grid: bool((ids == grid.iat[0, 0]).any()))


def _starts_with_edge(grid: pd.DataFrame) -> bool:
    """Whether an unfamiliar first row is an edge: its ends come up again, or few ends ever do."""
    if grid.shape[1] < 2:
        return False
    below = pd.concat([grid.iloc[1:, 0], grid.iloc[1:, 1]])
    if below.isin(grid.iloc[0, :2]).any():
        return True
    if grid.shape[1] > 2 and headers.find(grid.iloc[0], headers.WEIGHT):
        return False
    sample = below.head(1000)
    shapes = sample.str.replace(r"\d+", "0", regex=True)  # ids such as n12 or P04637
    first = grid.iloc[0, :2].str.replace(r"\d+", "0", regex=True)
    return bool(first.isin(shapes).all() or not below.duplicated().any())


def _from_list(items: list[Any], options: Options) -> Graphs:
    if items and all(isinstance(item, Data) for item in items):
        return arrays.from_pyg_list(items)
    if not items or not all(isinstance(item, nx.Graph) for item in items):
        raise InputError(
            "A list of graphs must hold PyG Data objects or networkx graphs, at least one, not both."
        )
    edges, nodes, labels = [], [], {}
    for row, graph in enumerate(items):
        graph_edges, graph_nodes = documents.networkx_records(graph)
        edges += [edge | {"graph_id": str(row)} for edge in graph_edges or [{}]]
        nodes += [node | {"graph_id": str(row)} for node in graph_nodes or [{}]]
        names = [headers.plain(options.label_column)] if options.label_column else headers.CLASS
        if (key := headers.find(map(str, graph.graph), names)) and graph.graph[key] is not None:
            value = graph.graph[key]
            labels[str(row)] = str(value.item() if hasattr(value, "item") else value)
    # Every column of a node is a feature here: "label" is its type, as in molecules.
    node_table = documents.table_of("the graphs' nodes", nodes, ["graph_id", "id"])
    edge_table = documents.table_of("the graphs' edges", edges, ["graph_id", "source", "target"])
    label_table = Table(
        "the graphs",
        pd.DataFrame({"id": list(labels), "label": list(labels.values())}, dtype="str"),
    )
    graphs = assemble_graphs(
        "graphs", edge_table, node_table, label_table, Options(None, options.weights, options.roles)
    )
    graphs.report.roles.setdefault(options.label_column or "label", "class")
    return graphs
