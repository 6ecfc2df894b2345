"""Adjacency lists and Cytoscape's SIF: on each line, a node and then its neighbours."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from engine.core import limits
from engine.core.errors import InputError
from engine.data.readers.contents import ENDS, Contents, Dialect, Table
from engine.data.readers.text import read_rows, tidy_tables


def read_adjacency_list(path: Path, dialect: Dialect | None) -> Contents:
    """Lines such as `ann bob cy` or `ann: bob, cy`, from the file at `path`."""
    text = read_rows(path)
    if re.search(r"^\S+ \{.*\}\s*$", text, re.MULTILINE):
        raise InputError(
            f"{path.name} is a multiline adjacency list, which Graphshot does not read. "
            "Export the graph as GraphML."
        )
    lines = (line for line in text.splitlines() if not line.startswith("#"))
    return from_neighbours(path.name, (re.findall(r"[^\s,]+", line) for line in lines))


def from_neighbours(name: str, rows: Iterable[list[str]]) -> Contents:
    """The graph called `name`, from `rows` that each hold a node and then its neighbours."""
    nodes: list[str] = []
    sources: list[str] = []
    targets: list[str] = []
    for row in filter(None, rows):
        nodes.append(row[0].removesuffix(":"))
        neighbours = [cell for cell in row[1:] if cell not in (":", "->")]
        sources += [nodes[-1]] * len(neighbours)
        targets += neighbours
        limits.check_size("edges", len(targets), name)
    return _contents(name, nodes, {"source": sources, "target": targets})


def read_sif(path: Path, dialect: Dialect | None) -> Contents:
    """Lines such as `GA1 pp GB2 GC3`. If the file at `path` has a tab, only tabs part the names."""
    text = read_rows(path)
    separator = "\t" if "\t" in text else None
    nodes: list[str] = []
    edges: dict[str, list[str]] = {"source": [], "target": [], "interaction": []}
    for number, line in enumerate(text.splitlines(), start=1):
        row = [cell.strip() for cell in line.split(separator) if cell.strip()]
        if len(row) == 2:
            raise InputError(
                f"{path.name}, row {number}: a SIF line needs a node, an interaction and a node."
            )
        nodes += row[:1]
        for target in row[2:]:
            edges["source"].append(row[0])
            edges["interaction"].append(row[1])
            edges["target"].append(target)
        limits.check_size("edges", len(edges["target"]), path.name)
    return _contents(path.name, nodes, edges)


def _contents(name: str, nodes: list[str], edges: dict[str, list[str]]) -> Contents:
    ids = pd.Series(list(dict.fromkeys([*nodes, *edges["target"]])), dtype="str")
    columns = {column: pd.Series(values, dtype="str") for column, values in edges.items()}
    listed = Table.of(name, {"id": ids}, {"id": "id"})
    return tidy_tables(Contents(edges=Table.of(name, columns, ENDS), nodes=listed))
