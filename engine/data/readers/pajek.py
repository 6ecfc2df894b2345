"""Pajek's `.net`. networkx does not read it here: it takes a list of neighbours for a weight."""

import re
from collections.abc import Iterator
from pathlib import Path

from engine.core import limits
from engine.core.errors import InputError, unreadable
from engine.data.readers.contents import Contents, Dialect
from engine.data.readers.records import Record, graph_contents
from engine.data.readers.text import read_rows, tidy_tables

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_NUMBER = re.compile(r"[+-]?[\d.]+(?:[eE][+-]?\d+)?")
_DRAWING = {"ic", "bc", "bw", "lc", "la", "lr", "lphi", "fos", "font", "x_fact", "y_fact", "s_size"}
_EDGE_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
Section = tuple[list[str], list[list[str]]]  # the words of its heading, and of each line


def read_pajek(path: Path, dialect: Dialect | None) -> Contents:
    """The first network in the Pajek file at `path`. Nodes go by their names, if those differ."""
    with unreadable(path.name, "Export it again as Pajek .net, or as GraphML."):
        sections = [each for each in _sections(read_rows(path)) if each[0][0] != "*network"]
        if not sections or sections[0][0][0] != "*vertices":
            raise InputError(f"{path.name} is not a Pajek network: it has no line '*Vertices'.")
        heading, lines = sections.pop(0)
        limits.check_size("nodes", int(heading[1]), path.name)
        nodes = _vertices(int(heading[1]), lines)
        edges: list[Record] = []
        directed = False
        while sections and sections[0][0][0] in _EDGE_SECTIONS:
            heading, lines = sections.pop(0)
            edges += _edges(heading[0], lines, nodes)
            directed |= bool(lines) and not heading[0].startswith("*edges")
    contents = graph_contents(path.name, edges, list(nodes.values()), directed)
    if sections:
        contents.notes.append(f"All from '{sections[0][0][0]}' on was left out.")
    return tidy_tables(contents)


def _sections(text: str) -> list[Section]:
    sections: list[Section] = []
    for line in text.splitlines():
        words = [quoted or bare for quoted, bare in _WORD.findall(line)]
        if line.lstrip().startswith("*"):
            sections.append(([words[0].lower(), *words[1:]], []))
        elif words and sections and not line.startswith("%"):
            sections[-1][1].append(words)
    return sections


def _vertices(count: int, lines: list[list[str]]) -> dict[int, Record]:
    """Each node by its number. A line is `number name x y shape`, then pairs of key and value."""
    nodes: dict[int, Record] = {number: {"id": str(number)} for number in range(1, count + 1)}
    for number, *words in lines:
        node = nodes.setdefault(int(number), {"id": number})
        if words:
            node["name"] = words.pop(0)
        while words and _NUMBER.fullmatch(words[0]):
            words.pop(0)
        pairs = words[len(words) % 2 :]  # an odd word out is the shape
        node |= {key: value for key, value in zip(pairs[::2], pairs[1::2]) if key not in _DRAWING}
    names = {node.get("name") for node in nodes.values()}
    if len(names) == len(nodes) and all(names):
        for node in nodes.values():
            node["id"] = node.pop("name")
    return nodes


def _edges(section: str, lines: list[list[str]], nodes: dict[int, Record]) -> Iterator[Record]:
    def edge(source: int | str, target: int | str) -> Record:
        return {"source": nodes[abs(int(source))]["id"], "target": nodes[abs(int(target))]["id"]}

    for row, words in enumerate(lines, start=1):
        if section == "*matrix":
            filled = [(column, cell) for column, cell in enumerate(words, start=1) if float(cell)]
            yield from (edge(row, column) | {"weight": cell} for column, cell in filled)
        elif section.endswith("list"):
            yield from (edge(words[0], target) for target in words[1:])
        elif len(words) > 2 and _NUMBER.fullmatch(words[2]):
            yield edge(words[0], words[1]) | {"weight": words[2]}
        else:
            yield edge(words[0], words[1])
