"""From files to data: contents, tables, keys, numbered nodes, and then roles and classes."""

from typing import Any

from engine.core.errors import InputError
from engine.data import headers
from engine.data.assembly.collection import finish_graphs
from engine.data.assembly.files import name_of, read_contents
from engine.data.assembly.graph import finish_graph
from engine.data.assembly.joining import join_tables
from engine.data.assembly.own_classes import add_graph_classes
from engine.data.assembly.tables import Tables, read_tables
from engine.data.collection import Graphs
from engine.data.graph import Graph
from engine.data.mapping.options import Reading
from engine.data.readers.contents import Contents, Network
from engine.loading.items import finish_items
from engine.loading.molecules import finish_molecules

_KEY_ROLES = ("source", "target", "graph")


def read_sources(
    sources: list[Any], node_tables: list[Any], labels: Any, reading: Reading
) -> Graph | Graphs:
    """The data in `sources`, `node_tables` and the table `labels`, which may be None."""
    given = {"source": bool(sources), "nodes": bool(node_tables), "labels": labels is not None}
    for part in reading.options.header:
        if not given[part]:
            raise InputError(f"There is no {part} table, so it cannot have a header.")
    records = reading.mapping.sources
    contents = [read_contents(source, each, reading) for source, each in zip(sources, records)]
    networks = [each.network for each in contents if each.network]
    data: Graph | Graphs
    if networks:
        data = _from_arrays(networks[0], len(sources) + len(node_tables), labels, reading)
    else:
        name = name_of((sources or node_tables)[0])
        try:
            data = _from_tables(name, contents, node_tables, labels, reading)
        except InputError as error:
            # A wrong guess may be the cause, and with the first rows a person can overrule it.
            vars(error)["preview"] = reading.report.preview
            raise
    reading.close()
    return data


def _from_arrays(network: Network, num_files: int, labels: Any, reading: Reading) -> Graph | Graphs:
    if num_files > 1:
        raise InputError(
            f"Further tables go with an edge table, and {network.name} has its own nodes. "
            "Leave them out."
        )
    options = reading.options
    options.refuse(["shape", "node_kinds"], f"{network.name} is not a table")
    if "source" in options.header or set(_KEY_ROLES) & set(options.edge_roles.values()):
        options.refuse(["header", "edge_roles"], f"{network.name} is not a table")
    if network.graph_of_node is None:
        return finish_graph(network, labels, False, reading)
    return finish_graphs(network, labels, reading)


def _from_tables(
    name: str, contents: list[Contents], node_tables: list[Any], labels: Any, reading: Reading
) -> Graph | Graphs:
    if not contents and reading.options.shape != "items":
        reading.options.refuse(["shape"], "A node table holds items")
    tables = read_tables(contents, node_tables, reading)
    contents.clear()  # the cells of a large file need not outlive its tables
    _check_told_keys(tables, reading)
    network = join_tables("graphs" if tables.graphs else name, tables, reading)
    if tables.is_collection:
        add_graph_classes(network, tables, reading)
        return finish_graphs(network, labels, reading)
    if network.nodes.columns("molecule"):
        return finish_molecules(network, labels, reading)
    if not tables.edges:
        return finish_items(network, labels, reading)
    is_drawn = tables.is_drawn
    del tables  # and with them the ids as text, which are most of a large edge table
    return finish_graph(network, labels, is_drawn, reading)


def _check_told_keys(tables: Tables, reading: Reading) -> None:
    columns = [column for part in tables.edges for column in part.table.columns]
    for name, role in reading.options.edge_roles.items():
        if role in _KEY_ROLES:
            headers.named(columns, name, tables.edges[0].table.name)
    if len({"graph" in part.mapping.keys for part in tables.edges}) > 1:
        raise InputError("Either every edge table needs a column 'graph_id', or none may have one.")
