"""GML, as networkx, igraph, Gephi and yEd write it."""

import re
from dataclasses import replace
from pathlib import Path

import networkx as nx

from engine.core.errors import unreadable
from engine.data.readers.contents import Contents, Dialect
from engine.data.readers.networkx_graphs import from_networkx
from engine.data.readers.text import read_text

# A string, a comment, or a key with a value that has no quotes.
_PAIR = re.compile(r'"[^"]*"|#.*|\b(?P<key>[A-Za-z]\w*)[ \t]+(?P<value>[^\s\[\]"#]+)')
_NUMBER = re.compile(r"[+-]?(?:\d+|(?:\d*\.\d+|\d+\.\d*)(?:[eE][+-]?\d+)?|INF|NAN)")


def read_gml(path: Path, dialect: Dialect | None) -> Contents:
    """The nodes and edges of the GML file at `path`. The form "strict" is read as it stands."""
    dialect = dialect or Dialect(form="lenient")
    text = read_text(path)
    standard = text if dialect.form == "strict" else _PAIR.sub(_standard_pair, text)
    with unreadable(path.name, "Export it again from the program that made it."):
        graph = nx.parse_gml(_allowing_repeats(standard), label=None)
    names = nx.get_node_attributes(graph, "label")
    # networkx's writer numbers the nodes, and keeps each node's own id in `label`.
    if text.startswith("graph [") and list(graph) == list(range(len(set(names.values())))):
        for values in graph.nodes.values():
            del values["label"]
        graph = nx.relabel_nodes(graph, names)
    return replace(from_networkx(graph, path.name), is_drawn=True, dialect=dialect)


def _standard_pair(match: re.Match[str]) -> str:
    """networkx refuses Gephi's `Creator Gephi`, and reads igraph's `2e+06` as 2."""
    key, value = match["key"], match["value"]
    if key is None or _NUMBER.fullmatch(value):
        return match[0]
    if re.fullmatch(r"[+-]?\d+[eE][+-]?\d+", value):
        return f"{key} {value.lower().replace('e', '.0e')}"
    return f'{key} "{value}"'


def _allowing_repeats(text: str) -> str:
    """networkx refuses a repeated edge unless the file says that it may have some."""
    text = re.sub(r"\bmultigraph\s+\d", "", text, count=1)
    return re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
