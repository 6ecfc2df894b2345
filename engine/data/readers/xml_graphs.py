"""GraphML and GEXF. networkx does not read them here: it rejects GEXF 1.3, and expands entities."""

import io
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from engine.core import files
from engine.core.errors import InputError, unreadable
from engine.data.readers.contents import Contents, Dialect
from engine.data.readers.records import Record, graph_contents, record

_KEYS = {"node": ("id",), "edge": ("source", "target")}


def read_xml(path: Path, dialect: Dialect | None) -> Contents:
    """The nodes and edges of the GraphML or GEXF file at `path`."""
    raw = files.read_bytes(path)
    document = _Document()
    with unreadable(path.name, "Export it again from the program that made it."):
        try:
            for element in _elements(raw):
                document.take(element)
        except DefusedXmlException:
            raise InputError(
                f"{path.name} defines XML entities. Export it without a DOCTYPE."
            ) from None
    if not any(document.seen[tag] for tag in ("graph", "node", "edge")):
        raise InputError(
            f"{path.name} is XML, but neither GraphML nor GEXF. Export the data as one of those."
        )
    edges, nodes = document.records["edge"], document.records["node"]
    contents = graph_contents(path.name, edges, nodes, document.directed)
    if document.seen["hyperedge"]:
        contents.notes.append(
            f"Hyperedges left out: {document.seen['hyperedge']:,}. To keep one, make it a node "
            "with an edge to each of its members."
        )
    if document.seen["graph"] > 1:
        contents.notes.append(f"The {document.seen['graph']:,} graphs in it were read as one.")
    return contents


def _elements(raw: bytes) -> Iterator[Element]:
    """Each finished element, without its namespace."""
    for _, element in ElementTree.iterparse(io.BytesIO(raw.lstrip(b" \t\r\n"))):
        element.tag = element.tag.rpartition("}")[2]
        yield element


class _Document:
    """GraphML's keys and data, and GEXF's attributes and attvalues, are the same idea."""

    def __init__(self) -> None:
        self.titles: dict[tuple[str, str], str] = {}
        self.defaults: dict[str, Record] = {"node": {}, "edge": {}}
        self.records: dict[str, list[Record]] = {"node": [], "edge": []}
        self.seen: Counter[str] = Counter()
        self.directed = False

    def take(self, element: Element) -> None:
        self.seen[element.tag] += 1
        if element.tag == "key":
            untitled = None if element.get("yfiles.type") else element.get("id")  # yEd's drawing
            self._declare(element.get("for", "all"), element, element.get("attr.name", untitled))
        elif element.tag == "attributes":
            for key in element.iter("attribute"):
                self._declare(element.get("class", "node"), key, key.get("title", key.get("id")))
        elif element.tag == "graph":
            default = element.get("edgedefault") or element.get("defaultedgetype", "undirected")
            self.directed |= default == "directed"
        elif element.tag in self.records:
            self.directed |= element.get("type") == "directed" or element.get("directed") == "true"
            self.records[element.tag].append(self._record(element))
            element.clear()

    def _declare(self, owner: str, key: Element, title: str | None) -> None:
        if not title:
            return
        default = key.findtext("default")
        for tag in self.defaults:
            if owner in (tag, "all"):
                self.titles[tag, key.attrib["id"]] = title
                if default is not None:
                    self.defaults[tag][title] = default.strip()

    def _record(self, element: Element) -> Record:
        tag = element.tag
        own: Record = {
            key: element.attrib[key] for key in ("label", "weight") if key in element.attrib
        }
        if own.get("label") == element.get("id"):  # networkx repeats the id as the label
            own.pop("label", None)
        drawn_name = element.findtext("data//NodeLabel")  # yEd keeps the name in its drawing
        if drawn_name:
            own["name"] = drawn_name.strip()
        given = [(cell.get("key", ""), cell.text or "") for cell in element.findall("data")]
        for cell in element.findall("attvalues/*"):
            given.append((cell.get("for", cell.get("id", "")), cell.get("value", "")))
        cells = self.defaults[tag] | {
            self.titles[tag, key]: value.strip()
            for key, value in given
            if (tag, key) in self.titles
        }
        if tag == "node" and "label" in own and "label" in cells:
            own["display name"] = own.pop("label")
        return record(own | cells, **{key: element.get(key) for key in _KEYS[tag]})
