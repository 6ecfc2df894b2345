"""networkx graphs, one or many, and the edge lists that networkx writes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import networkx as nx

from engine.core.errors import unreadable
from engine.data.readers.contents import ENDS, Contents, Dialect
from engine.data.readers.records import Record, graph_contents, record, table_of
from engine.data.readers.text import read_rows


def from_networkx(graph: nx.Graph, name: str) -> Contents:
    """The nodes and edges of `graph`, as tables called `name`."""
    contents = graph_contents(name, _edges(graph), _nodes(graph), graph.is_directed())
    return replace(contents, is_drawn=False)


def from_networkx_list(graphs: Sequence[nx.Graph]) -> Contents:
    """A collection of `graphs`, which go by their place in the list."""
    edges, nodes, rows = [], [], []
    for number, graph in enumerate(graphs):
        edges += _edges(graph, graph_id=number)
        nodes += _nodes(graph, graph_id=number)
        rows.append(record(graph.graph, graph_id=number))
    owner = {"graph": "graph_id"}
    return Contents(
        edges=table_of("the graphs' edges", edges, owner | ENDS),
        nodes=table_of("the graphs' nodes", nodes, owner | {"id": "id"}),
        graphs=table_of("the graphs", rows, owner),
    )


def read_edge_list(path: Path, dialect: Dialect | None) -> Contents:
    """Lines such as `ann bob {'weight': 2}`, from the file at `path`."""
    lines = read_rows(path).splitlines()
    with unreadable(path.name, "Each line should hold two nodes and then their attributes."):
        graph = nx.parse_edgelist(lines, comments=None, create_using=nx.MultiDiGraph)
    return from_networkx(graph, path.name)


def _edges(graph: nx.Graph, **owner: int) -> list[Record]:
    return [record(values, **owner, source=u, target=v) for u, v, values in graph.edges(data=True)]


def _nodes(graph: nx.Graph, **owner: int) -> list[Record]:
    return [record(values, **owner, id=node) for node, values in graph.nodes(data=True)]
