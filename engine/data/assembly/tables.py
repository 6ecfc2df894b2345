"""From sources and node tables to parts whose keys are known: ends, ids, graph ids and kinds."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from engine.core import limits
from engine.core.errors import InputError
from engine.data import headers
from engine.data.assembly.files import Part, keyed_table, source_tables
from engine.data.attributes import distinct_text, is_among
from engine.data.mapping.endpoints import find_endpoints
from engine.data.mapping.ids import find_id_column, own_id_column, respelled_ids
from engine.data.mapping.kinds import find_end_kinds, find_table_kind
from engine.data.mapping.options import Reading, told_column
from engine.data.mapping.questions import Preview, ask
from engine.data.mapping.record import SHAPES, FileMapping, TableMapping
from engine.data.mapping.shapes import as_edges, find_shape, smiles_column
from engine.data.readers.contents import Contents, Table

ENDS = ("source", "target")
_ROWS_ALONE = ("items", "molecules")
_KEY_COLUMNS = 4  # the first few of an edge table, which hold its ids


@dataclass
class Tables:
    """All the tables of one dataset.

    Attributes:
        edges: The parts of its edges. A table of items has none.
        nodes: The parts of its nodes.
        graphs: A row for each graph, where the source lists them.
        directed: False if every source says that its edges have no direction.
        is_drawn: Whether a source is in a format that drawing programs write.
    """

    edges: list[Part] = field(default_factory=list)
    nodes: list[Part] = field(default_factory=list)
    graphs: Table | None = None
    directed: bool = False
    is_drawn: bool = False

    @property
    def is_collection(self) -> bool:
        """Whether the rows belong to many graphs."""
        return any("graph" in part.mapping.keys for part in self.edges)


def read_tables(sources: list[Contents], node_sources: list[Any], reading: Reading) -> Tables:
    """The tables in `sources` and `node_sources`, with every key decided or looked up."""
    tables = Tables()
    for contents, record in zip(sources, reading.mapping.sources):
        _add_source(tables, contents, record, reading)
    known_ids = _first_columns(tables.edges) if reading.decides and node_sources else _no_ids()
    for source, record in zip(node_sources, reading.mapping.nodes):
        tables.nodes.append(keyed_table(source, "nodes", record, known_ids, reading))
    if reading.report.preview is None:
        reading.report.preview = Preview.of(tables.nodes[0].table).model_dump()
    if reading.decides:
        _name_headerless_parts(tables.edges)
        _decide_ends(tables, reading)
    tables.nodes[:0] = [part for part in tables.edges if part.mapping.shape in _ROWS_ALONE]
    tables.edges = [part for part in tables.edges if part.mapping.shape not in _ROWS_ALONE]
    for part in tables.edges:
        limits.check_size("edges", len(part.table.frame), part.table.name)
    if reading.decides and tables.edges:
        _decide_ids(tables, reading)
    elif reading.decides:
        _decide_items(tables, reading)
    return tables


def _no_ids() -> pd.Series:
    return pd.Series(dtype="str")


def _first_columns(parts: list[Part]) -> pd.Series:
    columns = [part.table.frame.iloc[:, :_KEY_COLUMNS].items() for part in parts]
    values = [distinct_text(values) for each in columns for _, values in each]
    return pd.concat([_no_ids(), *values], ignore_index=True)


def _add_source(tables: Tables, contents: Contents, record: FileMapping, reading: Reading) -> None:
    main, *own_nodes = source_tables(contents, record, reading)
    if reading.report.preview is None:
        reading.report.preview = Preview.of(main.table).model_dump()
    if reading.decides:
        main.mapping.shape = _shape(main.table, contents, reading)
    reshaped = as_edges(main.table, main.mapping.shape)
    assert reshaped.edges is not None
    tables.edges.append(Part(reshaped.edges, main.mapping))
    tables.nodes += own_nodes
    if reshaped.nodes:
        listed = TableMapping(keys={"id": "id"}, kinds=reshaped.nodes.kinds)
        tables.nodes.append(Part(reshaped.nodes, listed))
    tables.graphs = contents.graphs
    tables.directed |= contents.directed and reshaped.directed
    tables.is_drawn |= contents.is_drawn


def _shape(table: Table, contents: Contents, reading: Reading) -> str:
    told = reading.options.shape
    if contents.edges is not None:
        if told not in (None, "edges"):
            raise InputError(f"{table.name} holds a graph, so it cannot be read as '{told}'.")
        return "edges"
    if told or set(ENDS) & set(reading.options.edge_roles.values()):
        return told or "edges"
    shape = find_shape(table) or "edges"
    if shape in SHAPES and shape != "edges":
        reading.explain(f"The rows of {table.name} were read as: {SHAPES[shape].lower()}.")
    return shape


def _name_headerless_parts(parts: list[Part]) -> None:
    """A later part without a header has the columns of the first."""
    for part in parts[1:]:
        layout, first = part.mapping.layout, parts[0].table
        if layout and not layout.has_header and len(layout.columns) == len(first.columns):
            layout.columns = dict(zip(layout.columns, first.columns))
            layout.has_header = first.has_header
            part.table = replace(first, name=part.table.name, frame=part.table.frame)
            part.table.frame.columns = first.columns


def _without(table: Table, column: str | None) -> Table:
    return table if column is None else replace(table, frame=table.frame.drop(columns=column))


def _decide_ends(tables: Tables, reading: Reading) -> None:
    told = reading.options.edge_roles
    node_tables = [part.table for part in tables.nodes]
    for part in tables.edges:
        table, first = part.table, tables.edges[0]
        if part is not first and (table.columns == first.table.columns or not first.mapping.keys):
            part.mapping.shape, part.mapping.keys = first.mapping.shape, dict(first.mapping.keys)
            continue
        if part.mapping.shape in _ROWS_ALONE:
            if node_tables:
                raise InputError(f"{table.name} has no edges, so give it as a node table too.")
            continue
        owner = _graph_column(table, told)
        must_be_edges = bool(node_tables or owner or reading.options.shape) or part is not first
        ends = find_endpoints(_without(table, owner), told, node_tables, must_be_edges)
        if ends is None:
            part.mapping.shape = "items"
            reading.explain(f"{table.name} has no two columns that are the ends of an edge.")
        else:
            part.mapping.keys = dict(zip(ENDS, ends)) | ({"graph": owner} if owner else {})


def _graph_column(table: Table, told: dict[str, str]) -> str | None:
    others = {headers.match(table.columns, name) for name in told}
    guessed = headers.find([c for c in table.columns if c not in others], headers.GRAPH_ID)
    return told_column(told, "graph", table.columns) or guessed


def _decide_items(tables: Tables, reading: Reading) -> None:
    reading.options.refuse(
        ["edge_roles", "node_kinds"], f"{tables.nodes[0].table.name} has no edges"
    )
    for part in tables.nodes:
        told = told_column(reading.options.roles, "id", part.table.columns)
        key = own_id_column(part.table) if told is None else told
        part.mapping.keys = {} if key is None else {"id": key}
        if part.mapping.shape == "molecules":
            part.mapping.keys["molecule"] = str(smiles_column(part.table))


def _decide_ids(tables: Tables, reading: Reading) -> None:
    """Find each node table's id column, the kinds of node, and whether `1.0` is `1`."""
    ends = [[distinct_text(part.column(end)) for end in ENDS] for part in tables.edges]
    all_ends = [ids for pair in ends for ids in pair]
    for part in tables.nodes:
        _decide_node_keys(part, tables, all_ends, reading)
    listed = [
        distinct_text(part.column("id")) if "id" in part.mapping.keys else _no_ids()
        for part in tables.nodes
    ]
    every_id = pd.concat([*listed, *all_ends], ignore_index=True).drop_duplicates()
    respelled = respelled_ids(every_id, listed)
    reading.mapping.whole_ids = bool(respelled)
    reading.explain_count(respelled, "Ids read as the whole number that they spell")
    if tables.is_collection:
        reading.options.refuse(["node_kinds"], "This is a collection of graphs")
    else:
        _decide_kinds(tables, ends, listed, reading)


def _decide_node_keys(part: Part, tables: Tables, ends: list[pd.Series], reading: Reading) -> None:
    table, owner = part.table, None
    if tables.is_collection:
        names = [headers.plain(tables.edges[0].mapping.keys["graph"]), *headers.GRAPH_ID]
        owner = headers.find(table.columns, names)
        if owner is None:
            raise InputError(
                f"{table.name} needs a column 'graph_id' that says which graph each row is in."
            )
    key = told_column(reading.options.roles, "id", table.columns)
    if key is None:
        key = table.declared.get("id")
    if key is None:
        key = find_id_column(_without(table, owner), ends, repeats=tables.is_collection)
        _check_keyed_alike(part, key, tables.nodes[0])
    if key is None and tables.is_collection:
        text = f"Which column of {table.name} holds the ids that the edges use?"
        raise ask(text, "roles", table.columns, table)
    if key is None:
        reading.explain(f"{table.name} has no id column, so its rows are counted from 0.")
    keys = {"id": key, "graph": owner}
    part.mapping.keys = {role: column for role, column in keys.items() if column is not None}


def _check_keyed_alike(part: Part, key: str | None, first: Part) -> None:
    """Refuse a later `part` with the columns of the `first` but its ids, whatever `key` matches."""
    first_key = first.mapping.keys.get("id")
    if part is first or first_key in (None, *part.table.columns) or not part.table.has_header:
        return
    is_named = key is not None and headers.names_an_id(key)
    if set(part.table.columns) <= set(first.table.columns) and not is_named:
        raise InputError(
            f"{part.table.name} lacks the column '{first_key}', which holds the ids of "
            f"{first.table.name}. Give it the same columns."
        )


def _decide_kinds(
    tables: Tables, ends: list[list[pd.Series]], listed: list[pd.Series], reading: Reading
) -> None:
    by_kind: dict[str, pd.Series] = {}
    for part, ids in zip(tables.edges, ends):
        columns = [part.mapping.keys[end] for end in ENDS]
        first = tables.edges[0]
        if part is not first and part.mapping.keys == first.mapping.keys:
            part.mapping.kinds = first.mapping.kinds
        else:
            lists_both = len(listed) == 1 and all(is_among(end, listed[0]).all() for end in ids)
            told = reading.options.node_kinds
            part.mapping.kinds = find_end_kinds(part.table, columns, ids, told, lists_both)
        for kind, own in zip(part.mapping.kinds, ids):
            by_kind[kind] = pd.concat([by_kind.get(kind, _no_ids()), own]).drop_duplicates()
    if not by_kind:
        return
    in_edges = dict(by_kind)
    for part, ids in zip(tables.nodes, listed):
        part.mapping.kinds = find_table_kind(part.table, part.mapping.keys.get("id"), ids, in_edges)
        for kind in part.mapping.kinds:
            by_kind[kind] = pd.concat([by_kind.get(kind, _no_ids()), ids]).drop_duplicates()
    reading.mapping.prefixed_ids = not pd.concat(by_kind.values()).is_unique
    if reading.mapping.prefixed_ids:
        examples = " and ".join(
            f"'{kind}:{ids.iloc[0]}'" for kind, ids in by_kind.items() if len(ids)
        )
        reading.explain(
            f"The kinds of node share ids, so each id starts with its kind, as in {examples}."
        )
