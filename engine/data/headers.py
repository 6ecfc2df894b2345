"""The column names that Gephi, Cytoscape, Neo4j, Gremlin, SNAP and people use, best first."""

import re
from collections.abc import Iterable

from engine.core.errors import InputError, listing

ENDPOINTS = [
    ("source", "target"),
    ("startid", "endid"),
    ("from", "to"),
    ("fromnodeid", "tonodeid"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("src", "trg"),
    ("source", "destination"),
    ("origin", "destination"),
    ("sourceid", "targetid"),
    ("sourcenode", "targetnode"),
    ("sourcenodeid", "targetnodeid"),
    ("fromid", "toid"),
    ("fromnode", "tonode"),
    ("start", "end"),
    ("outv", "inv"),
    ("node1", "node2"),
    ("nodea", "nodeb"),
    ("id1", "id2"),
    ("vertex1", "vertex2"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("u", "v"),
]
WEIGHT = ("weight", "weights", "edgeweight", "value", "strength", "count")
EDGE_ID = ("id", "edgeid", "suid", "index", "")
NODE_ID = ("id", "nodeid", "node", "vertexid", "vertex", "key", "sharedname", "name")
GRAPH_ID = ("graphid", "graph", "graphindex", "graphindicator")
CLASS = (
    *(
        "class",
        "label",
        "classlabel",
        "graphlabel",
        "nodelabel",
        "labels",
        "category",
        "topic",
        "target",
        "y",
    ),
    *("group", "community", "cluster", "club", "gt", "type", "labelv", "value", "modularityclass"),
)
NAME = ("name", "label", "displayname", "sharedname", "title", "fullname", "username")
# What drawing programs and databases add. None of it describes the node.
BOOKKEEPING = ("", "index", "suid", "selected", "timeset", "interval")
KNOWN = {
    *(name for pair in ENDPOINTS for name in pair),
    *WEIGHT,
    *NODE_ID,
    *GRAPH_ID,
    *CLASS,
    *NAME,
}


def plain(header: str) -> str:
    """A header without case, marks or type: `age:int` is `age`, and `personId:ID(Person)` is `id`."""
    name, _, kind = header.lower().partition(":")
    kind = re.sub(r"\(.*\)|[\W_]", "", kind)
    return (
        kind if kind in ("id", "startid", "endid", "label", "type") else re.sub(r"[\W_]", "", name)
    )


def find(columns: Iterable[str], names: Iterable[str]) -> str | None:
    """The column that goes by the earliest of `names`."""
    by_name = {plain(column): column for column in reversed(list(columns))}
    return next((by_name[name] for name in names if name in by_name), None)


def named(columns: Iterable[str], wanted: str, source: str) -> str:
    """The column that a user asked for: exactly as written, or else without case and type."""
    columns = list(columns)
    if wanted in columns:
        return wanted
    by_stem = {column.partition(":")[0].strip().lower(): column for column in columns}
    if found := by_stem.get(wanted.strip().lower()) or find(columns, [plain(wanted) or wanted]):
        return found
    raise InputError(
        f"{source} has no column '{wanted}'. Its columns are {listing(columns, 20) or 'none'}."
    )
