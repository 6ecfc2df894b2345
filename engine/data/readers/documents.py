"""GraphML, GEXF, GML, node-link JSON and networkx graphs, each as an edge table and a node table.

The XML is read here and not by networkx, which rejects GEXF 1.3 and expands entities.
"""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import networkx as nx
import numpy as np
import pandas as pd
from defusedxml import DefusedXmlException, ElementTree

from engine.core import files, limits
from engine.core.errors import InputError, unreadable
from engine.data.readers.tables import Table, decode

Record = dict[str, Any]
Tables = tuple[Table, Table]


def read_document(path: Path) -> Tables:
    kind = files.suffix(path)
    raw = files.read_bytes(path)
    with unreadable(path.name, "Export it again from the program that made it."):
        try:
            edges, nodes = READERS[kind](raw, path.name)
        except DefusedXmlException:
            raise InputError(
                f"{path.name} defines XML entities. Export it without a DOCTYPE."
            ) from None
        return _tables(path.name, edges, nodes)


def from_networkx(graph: nx.Graph, name: str) -> Tables:
    return _tables(name, *networkx_records(graph))


def networkx_records(graph: nx.Graph) -> tuple[list[Record], list[Record]]:
    edges = [_record(values, source=u, target=v) for u, v, values in graph.edges(data=True)]
    return edges, [_record(values, id=node) for node, values in graph.nodes(data=True)]


def _record(values: Record, **keys: Any) -> Record:
    """A row that starts with its keys. A list of numbers becomes a column for each."""
    record = {name: None if key is None else str(key) for name, key in keys.items()}
    for name, value in values.items():
        name = f"{name} (attribute)" if name in keys else str(name)
        value = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(value, list | tuple) and all(isinstance(item, int | float) for item in value):
            record |= {f"{name}[{i}]": item for i, item in enumerate(value)}
        elif isinstance(value, list | tuple):
            record[name] = ", ".join(map(str, value))
        elif not isinstance(value, dict):
            record[name] = value
    return record


def table_of(name: str, records: list[Record], keys: list[str]) -> Table:
    columns = list(dict.fromkeys([*keys, *(column for record in records for column in record)]))
    limits.check_size("columns", len(columns), name)
    limits.check_size("values in a dense matrix", len(columns) * len(records), name)
    frame = pd.DataFrame(
        records, columns=columns, index=np.arange(1, len(records) + 1), dtype=object
    )
    return Table(name, frame.convert_dtypes())


def _tables(name: str, edges: list[Record], nodes: list[Record]) -> Tables:
    return table_of(name, edges, ["source", "target"]), table_of(name, nodes, ["id"])


def _elements(raw: bytes) -> Iterator[Element]:
    """Each finished element, without its namespace."""
    for _, element in ElementTree.iterparse(io.BytesIO(raw.lstrip(b" \t\r\n"))):
        element.tag = element.tag.rpartition("}")[2]
        yield element


def _read_xml(raw: bytes, name: str) -> tuple[list[Record], list[Record]]:
    """GraphML's keys and data, and GEXF's attributes and attvalues, are the same idea."""
    titles: dict[tuple[str, str], str] = {}
    defaults: dict[str, Record] = {"node": {}, "edge": {}}
    records: dict[str, list[Record]] = {"node": [], "edge": []}

    def declare(owner: str, key: Element, title: str | None) -> None:
        for kind in ("node", "edge") if owner == "all" else (owner,):
            if title and kind in defaults:
                titles[kind, key.attrib["id"]] = title
                if (default := key.findtext("default")) is not None:
                    defaults[kind][title] = default.strip()

    for element in _elements(raw):
        tag = element.tag
        if tag == "key":
            drawing = element.get("yfiles.type")
            declare(
                element.get("for", "all"),
                element,
                element.get("attr.name", None if drawing else element.get("id")),
            )
        elif tag == "attributes":
            for key in element.iter("attribute"):
                declare(element.get("class", "node"), key, key.get("title", key.get("id")))
        elif tag in records:
            values: Record = {
                key: element.attrib[key] for key in ("label", "weight") if key in element.attrib
            }
            if values.get("label") == element.get("id"):  # networkx repeats the id as the label
                values.pop("label", None)
            if drawn := element.findtext("data//NodeLabel"):  # yEd keeps the name in its drawing
                values["name"] = drawn.strip()
            given = [(cell.get("key", ""), cell.text or "") for cell in element.findall("data")]
            given += [
                (cell.get("for", cell.get("id", "")), cell.get("value", ""))
                for cell in element.findall("attvalues/*")
            ]
            cells = defaults[tag] | {
                titles[tag, key]: value.strip() for key, value in given if (tag, key) in titles
            }
            if tag == "node" and "label" in values and "label" in cells:
                values["display name"] = values.pop("label")
            ends = ("id",) if tag == "node" else ("source", "target")
            records[tag].append(_record(values | cells, **{end: element.get(end) for end in ends}))
            element.clear()
    return records["edge"], records["node"]


def _read_gml(raw: bytes, name: str) -> tuple[list[Record], list[Record]]:
    text = decode(raw, name)
    # networkx refuses a repeated edge unless the file says that it may have some.
    allowed = re.sub(
        r"\bgraph\s*\[",
        "graph [ multigraph 1 ",
        re.sub(r"\bmultigraph\s+\d", "", text, count=1),
        count=1,
    )
    graph = nx.parse_gml(allowed, label=None)
    names = nx.get_node_attributes(graph, "label")
    # networkx's writer numbers the nodes, and keeps each node's own id in `label`.
    if text.startswith("graph [") and list(graph) == list(range(len(set(names.values())))):
        for values in graph.nodes.values():
            del values["label"]
        graph = nx.relabel_nodes(graph, names)
    return networkx_records(graph)


def _read_json(raw: bytes, name: str) -> tuple[list[Record], list[Record]]:
    document = json.loads(decode(raw, name))
    document = document.get("elements", document) if isinstance(document, dict) else {}
    if not isinstance(document, dict) or not isinstance(document.get("nodes"), list):
        raise InputError(
            f"{name} is not node-link JSON. It needs a list 'nodes', and 'links' or 'edges'."
        )

    def flat(
        item: Any,
    ) -> Record:  # Cytoscape nests values in "data", and graphology in "attributes"
        item = item if isinstance(item, dict) else {"id": item}
        nested: Record = next(
            (item[key] for key in ("data", "attributes") if isinstance(item.get(key), dict)), {}
        )
        return item | nested

    nodes = [flat(node) for node in document["nodes"]]
    links = [flat(link) for link in document.get("links") or document.get("edges") or []]
    ends = [
        (link.pop("source", link.pop("from", None)), link.pop("target", link.pop("to", None)))
        for link in links
    ]
    key = next((key for key in ("id", "key") if all(key in node for node in nodes)), None)
    positions = all(isinstance(end, int) and 0 <= end < len(nodes) for pair in ends for end in pair)
    if key is None and not positions and all("name" in node for node in nodes):
        key = "name"
    ids = [node.pop(key) if key else row for row, node in enumerate(nodes)]
    if positions and not {str(end) for pair in ends for end in pair} <= set(
        map(str, ids)
    ):  # as in d3 before v4
        ends = [(ids[u], ids[v]) for u, v in ends]
    edges = [_record(link, source=u, target=v) for link, (u, v) in zip(links, ends)]
    return edges, [_record(node, id=node_id) for node, node_id in zip(nodes, ids)]


READERS = {
    ".graphml": _read_xml,
    ".gexf": _read_xml,
    ".xml": _read_xml,
    ".gml": _read_gml,
    ".json": _read_json,
}
