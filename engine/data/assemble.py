"""From an edge table, a node table and a table of labels to a graph, or to a collection of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.data import headers
from engine.data.attributes import Attributes, as_text
from engine.data.collection import Graphs, build_graphs
from engine.data.edge_columns import edge_columns, read_weights
from engine.data.edges import Edges
from engine.data.graph import Graph, build_graph
from engine.data.readers.tables import Table
from engine.data.report import Report
from engine.data.roles import assign_roles, read_classes

_JOIN = "\x1f"  # between a graph's id and a node's, since node ids may repeat from graph to graph


@dataclass(frozen=True)
class Options:
    """What the user said about the columns. Everything else is guessed."""

    label_column: str | None = None
    weights: bool = True
    roles: Mapping[str, str] = field(default_factory=dict)
    edge_roles: Mapping[str, str] = field(default_factory=dict)


def assemble_graph(
    name: str, edges: Table, nodes: Table | None, labels: Table | None, options: Options
) -> Graph:
    report = Report()
    ends, weight = edge_columns(edges, options.edge_roles, options.weights, report)
    edges = _complete_rows(edges, ends, report)
    keys = [as_text(edges.frame[end]) for end in ends]
    listed, key = None, None
    if nodes:
        key = _id_column(nodes, options, keys[0])
        nodes = _distinct_rows(
            _complete_rows(_without_total(nodes, key, keys, report), [key], report), [key], report
        )
        listed = as_text(nodes.frame[key])
    ids, index = _number_nodes(keys, listed, edges, nodes, report)
    attributes = _node_attributes(nodes, key, len(ids), labels, options, report)
    known = pd.Series(dtype="str")
    if nodes and (column := attributes.columns("class")):
        known = read_classes(nodes.frame[column[0]], nodes.name, report).set_axis(listed)
    if labels:
        report.count(
            (known != "").sum(), f"Classes in the node table set aside for those in {labels.name}"
        )
        known = _label_table(labels, ids, headers.NODE_ID, options, report)
    weights = read_weights(edges, weight, report) if weight else None
    own = edges.frame.drop(columns=ends)
    fixed = {c: r for c, r in options.edge_roles.items() if r != "weight"}
    roles = assign_roles(own, fixed, edges.name, Report(), False)
    roles = {c: r for c, r in roles.items() if r in ("number", "date", "category")}
    given = Edges.of(index, Attributes(own[list(roles)].reset_index(drop=True), roles))
    return build_graph(
        name, ids.tolist(), given, weights, attributes, known[known != ""].to_dict(), report
    )


def assemble_graphs(
    name: str, edges: Table, nodes: Table | None, labels: Table | None, options: Options
) -> Graphs:
    """Tables with a graph-id column. The class is in a table of labels, or repeated on nodes or edges."""
    report = Report()
    tables = [table for table in (nodes, edges) if table]
    owners = [headers.find(table.frame.columns, headers.GRAPH_ID) for table in tables]
    for table, owner in zip(tables, owners):
        if owner is None:
            raise InputError(
                f"{table.name} needs a column 'graph_id' that says which graph each row is in."
            )
    edge_owner, node_owner = str(owners[-1]), str(owners[0])
    known, class_table, class_column = _repeated_classes(
        tables, [str(o) for o in owners], labels, options, report
    )
    ends, weight = edge_columns(
        Table(edges.name, edges.frame.drop(columns=edge_owner)),
        options.edge_roles,
        options.weights,
        report,
    )
    graph_ids = pd.Index(
        pd.concat([as_text(t.frame[owner]) for t, owner in zip(tables, owners)]).unique()
    )
    graph_ids = graph_ids[graph_ids != ""]
    edges = _complete_rows(edges, [edge_owner, *ends], report)
    keys = [as_text(edges.frame[edge_owner]) + _JOIN + as_text(edges.frame[end]) for end in ends]
    listed, key = None, None
    if nodes:
        key = _id_column(
            Table(nodes.name, nodes.frame.drop(columns=node_owner)),
            options,
            as_text(edges.frame[ends[0]]),
        )
        nodes = _distinct_rows(
            _complete_rows(nodes, [node_owner, key], report), [node_owner, key], report
        )
        listed = as_text(nodes.frame[node_owner]) + _JOIN + as_text(nodes.frame[key])
    ids, index = _number_nodes(keys, listed, edges, nodes, report)
    hidden = {node_owner: "ignore"} | (
        {str(class_column): "class"} if class_table is tables[0] else {}
    )
    node_options = Options(roles={**options.roles, **hidden} if nodes else {})
    node_attributes = _node_attributes(
        nodes, key, len(ids), labels, node_options, report, guess_class=False
    )
    fixed = dict.fromkeys([edge_owner, *ends], "ignore")
    if class_table is tables[-1]:
        fixed[str(class_column)] = "class"
    if not options.weights and (unwanted := headers.find(edges.frame.columns, headers.WEIGHT)):
        fixed[unwanted] = "ignore"
    edge_roles = assign_roles(
        edges.frame, fixed | ({weight: "number"} if weight else {}), edges.name, report, False
    )
    report.edge_roles = edge_roles | {edge_owner: "graph", ends[0]: "source", ends[1]: "target"}
    if labels:
        known = _label_table(labels, graph_ids, headers.GRAPH_ID + headers.NODE_ID, options, report)
    owner_of_node = graph_ids.get_indexer(ids.str.replace(f"(?s){_JOIN}.*", "", regex=True))
    edge_attributes = Attributes(edges.frame.reset_index(drop=True), edge_roles)
    given = known[known != ""].to_dict()
    return build_graphs(
        name,
        graph_ids.tolist(),
        given,
        owner_of_node,
        index,
        node_attributes,
        edge_attributes,
        report,
    )


def _repeated_classes(
    tables: list[Table], owners: list[str], labels: Table | None, options: Options, report: Report
) -> tuple[pd.Series, Table | None, str | None]:
    """Each graph's class, from a column that has one value a graph, with that table and column."""
    wanted = options.label_column
    for table, owner in zip(tables, owners):
        names = [headers.plain(wanted)] if wanted else headers.CLASS
        columns = [
            c for name in names if (c := headers.find(table.frame.columns, [name])) and c != owner
        ]
        if headers.find(table.frame.columns, ["source"]) and not wanted:
            columns = [
                column for column in columns if headers.plain(column) not in ("target", "value")
            ]
        for column in columns:
            pairs = pd.DataFrame(
                {"graph": as_text(table.frame[owner]), "class": as_text(table.frame[column])}
            )
            pairs = pairs[pairs["class"] != ""].drop_duplicates()
            mixed = pairs["graph"].duplicated()
            if not mixed.any():
                return (
                    read_classes(pairs["class"], table.name, report).set_axis(pairs["graph"]),
                    table,
                    column,
                )
            if not labels and (wanted or headers.plain(column) in ("class", "graphlabel")):
                graph = pairs["graph"][mixed].iloc[0]
                raise InputError(
                    f"{table.name}: graph '{graph}' has several classes in '{column}'. Give it one."
                )
    if wanted and not labels:
        headers.named([], wanted, tables[0].name)
    return pd.Series(dtype="str"), None, None


def _complete_rows(table: Table, keys: list[str], report: Report) -> Table:
    """Without the rows that lack an id, such as a total or a footnote."""
    blank = np.logical_or.reduce([(as_text(table.frame[key]) == "").to_numpy(bool) for key in keys])
    what = f"Rows of {table.name} left out because {listing(keys)} is not filled in"
    report.count(int(blank.sum()), what, (f"row {row}" for row in table.frame.index[blank]))
    return Table(table.name, table.frame[~blank], table.has_header) if blank.any() else table


def _without_total(nodes: Table, key: str, ends: list[pd.Series], report: Report) -> Table:
    last = "".join(as_text(nodes.frame[key].tail(1)))
    if last.lower().rstrip(":") not in ("total", "totals", "grand total") or any(
        (end == last).any() for end in ends
    ):
        return nodes
    report.notes.append(f"{nodes.place(-1)} was left out as a row of totals.")
    return Table(nodes.name, nodes.frame.iloc[:-1], nodes.has_header)


def _distinct_rows(table: Table, keys: list[str], report: Report) -> Table:
    if not table.frame.duplicated(keys).any():
        return table
    distinct = Table(
        table.name, table.frame[~table.frame.astype("str").duplicated()], table.has_header
    )
    if (clash := distinct.frame.duplicated(keys).to_numpy()).any():
        node = distinct.frame[keys[-1]].iloc[clash.argmax()]
        raise InputError(
            f"{distinct.place(clash.argmax())}: '{node}' is listed again with other values. Keep one row."
        )
    report.count(len(table.frame) - len(distinct.frame), f"Repeated rows of {table.name} merged")
    return distinct


def _id_column(
    table: Table,
    options: Options,
    ids: pd.Series | pd.Index,
    names: tuple[str, ...] = headers.NODE_ID,
) -> str:
    """The column that the user named; or of the likely ones, the one that holds most of `ids`."""
    columns = list(table.frame.columns)
    if told := [
        column for column, role in options.roles.items() if role == "id" and column in columns
    ]:
        return told[0]
    sample = pd.Series(ids[:: len(ids) // 500 + 1], dtype="str")
    likely = [column for name in names if (column := headers.find(columns, [name]))]
    # A blank header is over pandas' row numbers, which can look like ids.
    others = sorted(columns[:10], key=lambda column: not headers.plain(column))

    def found(column: str) -> float:
        return float(sample.isin(as_text(table.frame[column])).mean()) if len(sample) else 0.0

    if likely and found(best := max(likely, key=found)):
        return best
    return max([*likely, *others], key=found)


def _number_nodes(
    keys: list[pd.Series],
    listed: pd.Series | None,
    edges: Table,
    nodes: Table | None,
    report: Report,
) -> tuple[pd.Index, np.ndarray]:
    """Ids in order of first appearance, the node table's first, and the edges as rows of them."""
    count, start = len(keys[0]), 0 if listed is None else len(listed)
    codes, ids = pd.factorize(
        pd.concat([*([] if listed is None else [listed]), *keys], ignore_index=True)
    )
    if (
        listed is None
    ):  # factorize met all sources before any target; a reader meets them row by row
        order = pd.unique(codes.reshape(2, count).T.ravel())
        codes, ids = np.argsort(order)[codes], ids[order]
    elif nodes and count and start and codes[start:].min() >= start:
        raise InputError(
            f"No id in {edges.name} ({listing(keys[0], 3)}) is in {nodes.name} ({listing(listed, 3)}). "
            "Both must spell their ids alike, and the node table needs a column 'id'."
        )
    elif start:
        added = (node.replace(_JOIN, ": ") for node in ids[start:])
        report.count(len(ids) - start, "Nodes added that appear only in an edge", added)
    twins = ids[ids.str.lower().duplicated(keep=False)]
    report.count(len(twins), "Ids that differ only in letter case, kept apart", twins)
    return ids, codes[start:].reshape(2, count)


def _node_attributes(
    nodes: Table | None,
    key: str | None,
    size: int,
    labels: Table | None,
    options: Options,
    report: Report,
    guess_class: bool = True,
) -> Attributes:
    if nodes is None:
        if options.label_column and not labels:
            raise InputError(
                f"There is no node table to hold the column '{options.label_column}'. Add one."
            )
        return Attributes.of(size)
    columns = nodes.frame.columns
    fixed = {
        headers.named(columns, column, nodes.name): role for column, role in options.roles.items()
    }
    if options.label_column and (
        not labels or headers.find(columns, [headers.plain(options.label_column)])
    ):
        fixed[headers.named(columns, options.label_column, nodes.name)] = "class"
    elif labels:  # a column that the table of labels also has holds classes too
        shared = [headers.plain(column) for column in labels.frame.columns[1:]]
        if (
            (column := headers.find(columns, shared))
            and column != key
            and headers.plain(column) not in headers.NAME
        ):
            fixed = {column: "class"} | fixed if "class" not in fixed.values() else fixed
    if fixed.get(str(key), "id") != "id":
        raise InputError(
            f"Column '{key}' of {nodes.name} holds the ids, so it cannot be '{fixed[str(key)]}' too."
        )
    fixed[str(key)] = "id"
    report.roles = assign_roles(
        nodes.frame, fixed, nodes.name, report, guess_class, only_column=not labels
    )
    table = nodes.frame.reset_index(drop=True)
    if size > len(table):
        table = table.convert_dtypes().reindex(pd.RangeIndex(size))
    return Attributes(table, dict(report.roles))


def _label_table(
    labels: Table, ids: pd.Index, names: tuple[str, ...], options: Options, report: Report
) -> pd.Series:
    key = _id_column(labels, Options(), ids, names)
    rest = [column for column in labels.frame.columns if column != key]
    if not rest:
        raise InputError(
            f"{labels.name} needs two columns, an id and a class, but has only '{key}'."
        )
    wanted = [headers.plain(options.label_column)] if options.label_column else []
    column = headers.find(rest, [*wanted, *headers.CLASS])
    if column is None and len(rest) > 1:
        raise InputError(
            f"Which column of {labels.name} is the class: {listing(rest)}? Name it as the label column."
        )
    column = column or rest[0]
    frame = pd.DataFrame(
        {
            key: as_text(labels.frame[key]),
            column: read_classes(labels.frame[column], labels.name, report),
        }
    )
    table = _distinct_rows(
        _complete_rows(Table(labels.name, frame[frame[column] != ""]), [key], report), [key], report
    )
    unknown = ids.get_indexer(table.frame[key]) < 0
    if len(unknown) and unknown.all():
        raise InputError(
            f"No id in {labels.name} ({listing(table.frame[key], 3)}) is in the data ({listing(ids, 3)}). "
            "Both must spell their ids alike."
        )
    report.count(
        int(unknown.sum()),
        f"Labels in {labels.name} left out for ids not in the data",
        table.frame[key][unknown],
    )
    return table.frame[~unknown].set_index(key)[column]


def with_labels(data: Graph | Graphs, labels: Table, options: Options) -> None:
    """Replace the labels of data that did not come from tables."""
    names = headers.NODE_ID if isinstance(data, Graph) else headers.GRAPH_ID + headers.NODE_ID
    data.labels = _label_table(labels, pd.Index(data.ids), names, options, data.report).to_dict()
    data.report.summary = f"{data!r} by {labels.name}."
