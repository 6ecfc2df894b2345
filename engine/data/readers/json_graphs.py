"""The JSON forms of networkx, d3, Cytoscape, graphology and pandas."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from engine.core.errors import InputError, unreadable
from engine.data.readers.contents import Contents, Dialect
from engine.data.readers.frames import from_frame
from engine.data.readers.networkx_graphs import from_networkx
from engine.data.readers.records import Record, graph_contents, record, table_of
from engine.data.readers.text import read_rows, read_text, tidy_tables

_FIX = "Export it again from the program that made it."
_LINKS = ("links", "edges")


def read_json(path: Path, dialect: Dialect | None) -> Contents:
    """The graph or table in the JSON file at `path`, in the form of `dialect` or in its own."""
    with unreadable(path.name, _FIX):
        document = json.loads(read_text(path))
        dialect = dialect or Dialect(form=_form(document, path.name))
        contents = replace(_FORMS[dialect.form](document, path.name), dialect=dialect)
    return tidy_tables(contents) if dialect.tidied else contents


def read_json_lines(path: Path, dialect: Dialect | None) -> Contents:
    """The table in the file at `path`, which has a JSON record on each line."""
    with unreadable(path.name, _FIX):
        lines = re.split("[\r\n]+", read_rows(path))
        records = [json.loads(line) for line in lines if line.strip()]
        return tidy_tables(_records(records, path.name))


def _form(document: Any, name: str) -> str:
    if isinstance(document, list) and document:
        if _all_are(document, list):
            return "rows"
        if _all_are(document, dict) and not any("numberVerification" in row for row in document):
            return "elements" if all("data" in row for row in document) else "records"
    elif isinstance(document, dict) and document:
        form = _form_of_object(document)
        if form:
            return form
    raise InputError(
        f"{name} is JSON, but not in a form that Graphshot reads. Export it as node-link JSON, "
        "with a list 'nodes' and a list 'links' or 'edges', or as GraphML."
    )


def _form_of_object(document: Record) -> str | None:
    inner = document.get("elements", document)
    if isinstance(inner, list):
        return "elements"
    if "adjacency" in document and "nodes" in document:
        return "adjacency"
    links = _links(inner)
    has_ends = all(isinstance(link, dict) and _has_ends(_flat(link)) for link in links)
    if isinstance(inner.get("nodes"), list) and has_ends and any(key in inner for key in _LINKS):
        return "node-link"
    if "nodes" in inner or links or "nodes" in _graph_of(document):
        return "tables"
    if "children" in document:
        return "tree"
    values = list(document.values())
    if _all_are(values, list) and not any(isinstance(end, dict) for row in values for end in row):
        return "neighbours"
    if _all_are(values, dict) and all(_all_are(list(row.values()), dict) for row in values):
        return "neighbours"
    return None


def _all_are(items: list[Any], kind: type) -> bool:
    return all(isinstance(item, kind) for item in items)


def _links(document: Record) -> list[Any]:
    return document.get("links") or document.get("edges") or []


def _has_ends(link: Record) -> bool:
    return "source" in link or "from" in link


def _graph_of(document: Record) -> Record:
    """The JSON Graph Format keeps everything under "graph"."""
    inner = document.get("graph")
    return inner if isinstance(inner, dict) and "nodes" in inner else document


def _is_directed(document: Record) -> bool:
    options = document.get("options")  # graphology's
    if isinstance(options, dict) and options.get("type") == "undirected":
        return False
    return document.get("directed") is not False


def _flat(item: Any) -> Record:
    """Cytoscape nests an item's values in "data", and graphology in "attributes"."""
    if not isinstance(item, dict):
        return {"id": item}
    nested = (item[key] for key in ("data", "attributes") if isinstance(item.get(key), dict))
    return item | next(nested, {})


def _node_link(document: Record, name: str) -> Contents:
    inner = document.get("elements", document)
    nodes = [_flat(node) for node in inner["nodes"]]
    links = [_flat(link) for link in _links(inner)]
    ends = [(_end(link, "source", "from"), _end(link, "target", "to")) for link in links]
    all_ends = [end for pair in ends for end in pair]
    are_positions = all(isinstance(end, int) and 0 <= end < len(nodes) for end in all_ends)
    keys = ("id", "key") if are_positions else ("id", "key", "name")
    key = next((key for key in keys if all(key in node for node in nodes)), None)
    ids = [node.pop(key) for node in nodes] if key else list(range(len(nodes)))
    if are_positions and not set(map(str, all_ends)) <= set(map(str, ids)):  # as in d3 before v4
        ends = [(ids[u], ids[v]) for u, v in ends]
    edges = [record(link, source=u, target=v) for link, (u, v) in zip(links, ends)]
    rows = [record(node, id=node_id) for node, node_id in zip(nodes, ids)]
    return graph_contents(name, edges, rows, _is_directed(document))


def _end(link: Record, key: str, other_key: str) -> Any:
    end = link.pop(key, link.pop(other_key, None))
    if isinstance(end, dict):  # d3's simulation puts the node itself there
        return end.get("id", end.get("index"))
    return end


def _elements(document: Any, name: str) -> Contents:
    """Cytoscape's flat list, in which an edge is whatever has a source and a target."""
    elements = document["elements"] if isinstance(document, dict) else document
    parts: Record = {"nodes": [], "edges": []}
    for element in elements:
        is_edge = {"source", "target"} <= element["data"].keys()
        parts["edges" if is_edge else "nodes"].append(element["data"])
    return _node_link(parts, name)


def _tables(document: Record, name: str) -> Contents:
    """Nodes, perhaps by id, and edges whose ends go by any names or by none."""
    graph = _graph_of(document)
    nodes = graph.get("nodes", [])
    if isinstance(nodes, dict):
        nodes = [values | {"id": node} for node, values in nodes.items()]
    rows = [record(_flat(node) | _flat(node).get("metadata", {})) for node in nodes]
    links = _links(graph)
    if not links:
        return Contents(table=table_of(name, rows, {}))
    edges = (_rows if _all_are(links, list) else _records)(links, name).table
    listed = table_of(name, rows, {}) if rows else None
    return Contents(edges=edges, nodes=listed, directed=_is_directed(graph), is_drawn=True)


def _records(document: list[Record], name: str) -> Contents:
    return Contents(table=table_of(name, [record(_flat(row)) for row in document], {}))


def _rows(document: list[list[Any]], name: str) -> Contents:
    rows = [record({str(place): cell for place, cell in enumerate(row)}) for row in document]
    return from_frame(pd.DataFrame(table_of(name, rows, {}).frame), name)


def _adjacency(document: Record, name: str) -> Contents:
    return from_networkx(nx.adjacency_graph(document, multigraph=False), name)


def _tree(document: Record, name: str) -> Contents:
    if "id" in document:
        return from_networkx(nx.tree_graph(document), name)
    # d3's hierarchies have only names, which may repeat, so their nodes are numbered.
    nodes: list[Record] = []
    edges: list[Record] = []
    waiting: list[tuple[int | None, Record]] = [(None, document)]
    while waiting:
        parent, node = waiting.pop()
        if parent is not None:
            edges.append(record({}, source=parent, target=len(nodes)))
        waiting += [(len(nodes), child) for child in reversed(node.pop("children", []))]
        nodes.append(record(node, id=len(nodes)))
    return graph_contents(name, edges, nodes)


def _neighbours(document: Record, name: str) -> Contents:
    """networkx's dict of lists, and its dict of dicts."""
    edges = [
        record(ends[target] if isinstance(ends, dict) else {}, source=source, target=target)
        for source, ends in document.items()
        for target in ends
    ]
    ids = dict.fromkeys([*document, *(edge["target"] for edge in edges)])
    return graph_contents(name, edges, [{"id": node} for node in ids])


_FORMS: dict[str, Callable[[Any, str], Contents]] = {
    "node-link": _node_link,
    "elements": _elements,
    "tables": _tables,
    "records": _records,
    "rows": _rows,
    "adjacency": _adjacency,
    "tree": _tree,
    "neighbours": _neighbours,
}
