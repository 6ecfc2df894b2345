"""The mapping under which today's engine reads an upload as format 1 did."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from app.state.format_one import columns, names
from app.state.format_one.layout import IsData, find_dialect, find_layout, starts_with_edge
from engine.core import files
from engine.data import headers
from engine.data.assembly.files import Part
from engine.data.assembly.parts import complete_rows, distinct_rows
from engine.data.attributes import as_text, distinct_text
from engine.data.mapping.class_column import class_of_each_graph
from engine.data.mapping.layout import cut_table
from engine.data.mapping.options import Options
from engine.data.mapping.record import (
    ClassMapping,
    FileMapping,
    LabelMapping,
    Mapping,
    TableMapping,
)
from engine.data.mapping.report import Report
from engine.data.readers.contents import Contents, Dialect, Network, Table
from engine.data.readers.formats import TEXT_TABLE, read_file

_TABLES = {".xlsx": "xlsx", ".parquet": "Parquet", ".pq": "Parquet"}
_GRAPHS = {
    **dict.fromkeys((".graphml", ".gexf", ".xml"), ("XML", None)),
    ".gml": ("GML", Dialect(form="strict")),
    ".json": ("JSON", Dialect(form="node-link", tidied=False)),
    ".npz": ("npz", None),
    ".zip": ("TU", Dialect(form="first label", first_id=0)),
}
_NOTE = (
    "An earlier Graphshot stored this upload, and it is read as it was then, so that your labels "
    "stay in place. Upload it again to have it read by today's rules."
)


def format_one_mapping(
    source: Path, nodes: Path | None, labels: Path | None, options: Options
) -> Mapping:
    """How the files `source`, `nodes` and `labels` were read, with their stored `options`."""
    record = _source_file(source)
    contents = read_file(source, record.format, record.dialect)
    mapping = Mapping(sources=[record], weights=options.weights, notes=[_NOTE])
    if contents.network:
        ids = pd.Series(contents.network.ids)
        label_part = _keyed(labels, ids) if labels else None
        is_collection = contents.network.graph_of_node is not None
        _map_arrays(mapping, contents.network)
    else:
        edges, node_part = _source_parts(source, contents, record)
        cells = pd.concat([as_text(edges.table.frame[c]) for c in edges.table.columns[:3]])
        if nodes:
            node_file, node_part = _keyed(nodes, cells)
            mapping.nodes = [node_file]
        label_part = _keyed(labels, cells) if labels else None
        is_collection = headers.find(edges.table.columns, names.GRAPH_ID) is not None
        label_table = label_part[1].table if label_part else None
        map_tables = _map_collection if is_collection else _map_graph
        ids = map_tables(mapping, edges, node_part, label_table, options)
    if label_part:
        id_names = names.GRAPH_ID + names.NODE_ID if is_collection else names.NODE_ID
        mapping.labels = _map_labels(*label_part, ids, id_names, options.label_column)
    return mapping


def _source_file(path: Path) -> FileMapping:
    ending = ".zip" if path.is_dir() else files.suffix(path)
    if ending not in _GRAPHS:
        return _table_file(path)
    name, dialect = _GRAPHS[ending]
    return FileMapping(format=name, dialect=dialect)


def _table_file(path: Path) -> FileMapping:
    name = _TABLES.get(files.suffix(path), TEXT_TABLE)
    return FileMapping(format=name, dialect=find_dialect(path) if name == TEXT_TABLE else None)


def _table(path: Path, contents: Contents, is_data: IsData, sheet: str | None = None) -> Part:
    if contents.table:
        index = pd.read_parquet(path, columns=[]).index
        is_unnamed_index = index.inferred_type == "string" and not any(index.names)
        frame = contents.table.frame.iloc[:, 1:] if is_unnamed_index else contents.table.frame
        return Part(replace(contents.table, frame=frame), TableMapping())
    grids = [grid for grid in contents.grids if sheet in (None, grid.sheet) and grid.cells.size]
    grid = max(grids, key=lambda grid: grid.cells.index[-1] * (grid.cells.columns[-1] + 1))
    layout = find_layout(grid, is_data)
    return Part(cut_table(grid, layout), TableMapping(layout=layout))


def _source_parts(path: Path, contents: Contents, record: FileMapping) -> tuple[Part, Part | None]:
    nodes: Part | None
    if contents.edges and contents.nodes:
        edges, nodes = Part(contents.edges, TableMapping()), Part(contents.nodes, TableMapping())
    else:
        sheets = [grid.sheet for grid in contents.grids if grid.sheet]
        edge_sheet = headers.find(sheets, ["edges", "links", "relationships", "connections"])
        node_sheet = edge_sheet and headers.find(sheets, ["nodes", "vertices", "elements"])
        edges = _table(path, contents, starts_with_edge, edge_sheet)
        nodes = _table(path, contents, lambda cells: False, node_sheet) if node_sheet else None
    record.edges, record.nodes = edges.mapping, nodes.mapping if nodes else None
    return edges, nodes


def _keyed(path: Path, ids: pd.Series) -> tuple[FileMapping, Part]:
    record = _table_file(path)
    contents = read_file(path, record.format, record.dialect)
    part = _table(path, contents, lambda cells: bool((ids == cells.iat[0, 0]).any()))
    record.nodes = part.mapping
    return record, part


def _map_arrays(mapping: Mapping, network: Network) -> None:
    mapping.roles, mapping.edge_roles = network.nodes.roles, dict(network.edges.roles)
    if "weight" in network.edges.table and mapping.weights:
        mapping.edge_roles["weight"] = "weight"
    mapping.classes, y = ClassMapping(), network.classes
    if y is not None and y.dtype.kind in "if" and set(y.unique()) != {-1, 1}:
        mapping.classes.spellings = dict.fromkeys(distinct_text(y[y < 0]), "")


def _usable_nodes(nodes: Part, keys: list[str]) -> pd.DataFrame:
    return distinct_rows(complete_rows(nodes.table, keys, Report()), keys, Report()).frame


def _told(frame: pd.DataFrame, roles: dict[str, str]) -> dict[str, str]:
    return {headers.named(frame.columns, name, "The upload"): role for name, role in roles.items()}


def _map_graph(
    mapping: Mapping, edges: Part, nodes: Part | None, labels: Table | None, options: Options
) -> pd.Series:
    """Fill in the `mapping` of one graph, and return its ids."""
    ends, weight = columns.edge_columns(edges.table, options.edge_roles)
    edges.mapping.keys = dict(zip(("source", "target"), ends))
    mapping.edge_roles = {weight: "weight"} if weight and options.weights else {}
    complete = complete_rows(edges.table, ends, Report()).frame
    sources, targets = (as_text(complete[end]) for end in ends)
    if nodes is None:
        by_row = pd.concat([sources, targets]).sort_index(kind="stable")
        return by_row.drop_duplicates()
    key = columns.id_column(nodes.table.frame, options.roles, sources, names.NODE_ID)
    nodes.mapping.keys = {"id": key}
    last = "".join(as_text(nodes.table.frame[key].tail(1)))
    is_total = last.lower().rstrip(":") in ("total", "totals", "grand total")
    if is_total and not (sources == last).any() and not (targets == last).any():
        nodes.mapping.left_out = [int(nodes.table.frame.index[-1])]
        nodes.table = replace(nodes.table, frame=nodes.table.frame.iloc[:-1])
    frame = _usable_nodes(nodes, [key])
    fixed = _fixed_roles(frame, key, labels, options)
    mapping.roles = columns.guess_roles(frame, fixed)
    told = [column for column, role in mapping.roles.items() if role == "class"]
    column = told[0] if told else columns.guess_class(frame, mapping.roles, fixed, not labels)
    if column:
        mapping.roles[column] = "class"
        spellings = columns.class_spellings(frame[column])
        mapping.classes = ClassMapping(table="nodes", column=column, spellings=spellings)
    return pd.concat([as_text(frame[key]), sources, targets]).drop_duplicates()


def _fixed_roles(
    frame: pd.DataFrame, key: str, labels: Table | None, options: Options
) -> dict[str, str]:
    fixed, wanted = _told(frame, options.roles), options.label_column
    if wanted and (not labels or headers.find(frame.columns, [headers.plain(wanted)])):
        fixed |= _told(frame, {wanted: "class"})
    elif labels and "class" not in fixed.values():
        shared = headers.find(frame.columns, map(headers.plain, labels.columns[1:]))
        if shared and shared != key and headers.plain(shared) not in names.NAME:
            fixed = {shared: "class"} | fixed
    return fixed | {key: "id"}


def _map_collection(
    mapping: Mapping, edges: Part, nodes: Part | None, labels: Table | None, options: Options
) -> pd.Series:
    """Fill in the `mapping` of a collection, and return its graphs' ids."""
    parts = {"nodes": nodes, "edges": edges} if nodes else {"edges": edges}
    for part in parts.values():
        part.mapping.keys = {"graph": str(headers.find(part.table.columns, names.GRAPH_ID))}
    mapping.classes = _repeated_classes(parts, options.label_column)
    class_roles: dict[str | None, dict[str, str]] = {place: {} for place in parts}
    if mapping.classes:
        class_roles[mapping.classes.table] = {str(mapping.classes.column): "class"}
    owner = edges.mapping.keys["graph"]
    own = replace(edges.table, frame=edges.table.frame.drop(columns=owner))
    ends, weight = columns.edge_columns(own, options.edge_roles)
    edges.mapping.keys |= dict(zip(("source", "target"), ends))
    complete = complete_rows(edges.table, [owner, *ends], Report()).frame
    fixed = dict.fromkeys([owner, *ends], "ignore") | class_roles["edges"]
    if weight and options.weights:
        fixed[weight] = "number"
    elif not options.weights:
        fixed[headers.find(complete.columns, names.WEIGHT) or owner] = "ignore"
    mapping.edge_roles = columns.guess_roles(complete, fixed)
    if nodes:
        owner = nodes.mapping.keys["graph"]
        rest, sources = nodes.table.frame.drop(columns=owner), as_text(complete[ends[0]])
        key = nodes.mapping.keys["id"] = columns.id_column(
            rest, options.roles, sources, names.NODE_ID
        )
        frame = _usable_nodes(nodes, [owner, key])
        fixed = _told(frame, options.roles) | {owner: "ignore"} | class_roles["nodes"]
        no_options = Options(roles=fixed)
        mapping.roles = columns.guess_roles(frame, _fixed_roles(frame, key, labels, no_options))
    return pd.concat(
        distinct_text(part.column("graph")) for part in parts.values()
    ).drop_duplicates()


def _repeated_classes(parts: dict, wanted: str | None) -> ClassMapping | None:
    for place, part in parts.items():
        table, owner = part.table, part.mapping.keys["graph"]
        class_names = [headers.plain(wanted)] if wanted else list(names.CLASS)
        if headers.find(table.columns, ["source"]) and not wanted:
            class_names = [name for name in class_names if name not in ("target", "value")]
        for column in filter(None, (headers.find(table.columns, [name]) for name in class_names)):
            classes = class_of_each_graph(table, owner, column)
            if column != owner and classes.index.is_unique:
                spellings = columns.class_spellings(classes)
                return ClassMapping(table=place, column=column, spellings=spellings)
    return None


def _map_labels(
    record: FileMapping, part: Part, ids: pd.Series, id_names: tuple[str, ...], wanted: str | None
) -> LabelMapping:
    key = columns.id_column(part.table.frame, {}, ids, id_names)
    part.mapping.keys = {"id": key}
    rest = [column for column in part.table.columns if column != key]
    preferred = [headers.plain(wanted)] if wanted else []
    column = headers.find(rest, [*preferred, *names.CLASS]) or rest[0]
    spellings = columns.class_spellings(part.table.frame[column])
    return LabelMapping(file=record, classes=ClassMapping(column=column, spellings=spellings))
