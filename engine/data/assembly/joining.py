"""From tables whose keys are known to numbered nodes and edges."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.core.errors import listing
from engine.data.assembly.files import Part
from engine.data.assembly.parts import complete_rows, distinct_rows, stacked, with_later_values
from engine.data.assembly.tables import ENDS, Tables
from engine.data.attributes import Attributes, as_text, distinct_text, factorize_text
from engine.data.mapping.edge_roles import direction_column
from engine.data.mapping.ids import id_candidates, whole_numbers
from engine.data.mapping.options import Reading
from engine.data.mapping.questions import ask
from engine.data.readers.contents import Network, Table, numbered_ids

_JOIN = "\x1f"  # between a graph's id and a node's, since node ids may repeat from graph to graph


def join_tables(name: str, tables: Tables, reading: Reading) -> Network:
    """Number the nodes of `tables`, which are called `name`, as the mapping of `reading` says."""
    graph_ids = _graph_ids(tables) if tables.is_collection else None
    edges = [_usable(part, reading) for part in tables.edges]
    nodes = [_usable(part, reading) for part in tables.nodes]
    listed_by_part = _listed_ids(nodes, reading)
    node_table, listed, fixed_roles = _node_table(name, nodes, listed_by_part, reading)
    ends = [_Ids(part, end, reading) for part in edges for end in ENDS]
    ids, edge_index = _number(listed, ends, bool(nodes))
    _check_match(ids, len(listed), edge_index, edges, nodes, reading)

    own_columns = [replace(p.table, frame=p.table.frame.drop(columns=_keys(p))) for p in edges]
    edge_table = stacked(own_columns) if edges else Table(name, pd.DataFrame())
    network = Network(
        name,
        ids,
        edge_index,
        Attributes(node_table.frame, fixed_roles),
        Attributes(edge_table.frame),
        directed=tables.directed and not _says_undirected(edge_table),
        kinds=_kinds(ids, nodes, listed_by_part, ends),
        files={"nodes": node_table.name, "edges": edge_table.name},
    )
    if not node_table.has_header:
        network.headerless.add("nodes")
    if all(part.table.is_unnamed for part in edges):
        network.headerless.add("edges")
    for part in edges:
        reading.report.edge_roles |= {column: key for key, column in part.mapping.keys.items()}
    if graph_ids is not None:
        owners = ids.str.replace(f"(?s){_JOIN}.*", "", regex=True)
        network.ids, network.graph_of_node = graph_ids, graph_ids.get_indexer(owners)
    return network


def _keys(part: Part) -> list[str]:
    return [part.mapping.keys[key] for key in ("graph", *ENDS, "id") if key in part.mapping.keys]


def _usable(part: Part, reading: Reading) -> Part:
    for key in part.mapping.keys:
        part.column(key)
    table = complete_rows(part.table, _keys(part), reading.report)
    if "id" not in part.mapping.keys:
        return Part(table, part.mapping)
    return Part(distinct_rows(table, _keys(part), reading.report), part.mapping)


def _graph_ids(tables: Tables) -> pd.Index:
    """Every graph that a row names, also one whose row has no node or edge."""
    owners = [part.column("graph") for part in tables.nodes + tables.edges]
    if tables.graphs:
        owners.insert(0, tables.graphs.frame[tables.graphs.declared["graph"]])
    return pd.Index(pd.concat(map(distinct_text, owners)).unique(), dtype="str")


class _Ids:
    """The ids in the column `key` of `part`: `names[codes]`. Each is spelled out only once."""

    def __init__(self, part: Part, key: str, reading: Reading) -> None:
        kinds = part.mapping.kinds
        self.kind = kinds[-1 if key == "target" else 0] if kinds else None
        codes, self.names = factorize_text(part.column(key))
        self.codes = codes.astype(np.int32)
        if reading.mapping.whole_ids:
            self.names = whole_numbers(self.names)
        if reading.mapping.prefixed_ids and self.kind:
            self.names = f"{self.kind}:" + self.names
        if "graph" in part.mapping.keys:
            owners = as_text(part.column("graph")).reset_index(drop=True)
            self.codes, joined = pd.factorize(owners + _JOIN + self.by_row())
            self.names = pd.Series(joined, dtype="str")

    def by_row(self) -> pd.Series:
        return self.names.take(self.codes).reset_index(drop=True)


def _listed_ids(nodes: list[Part], reading: Reading) -> list[pd.Series]:
    """The ids of each node table. Without an id column, they count the rows of all so far."""
    listed: list[pd.Series] = []
    for part in nodes:
        if "id" in part.mapping.keys:
            listed.append(_Ids(part, "id", reading).by_row())
        else:
            first = sum(map(len, listed))
            listed.append(pd.Series(numbered_ids(len(part.table.frame), first)))
    return listed


def _node_table(
    name: str, nodes: list[Part], listed_by_part: list[pd.Series], reading: Reading
) -> tuple[Table, pd.Series, dict[str, str]]:
    """All node tables as one, the id of each of its rows, and the roles of its keys."""
    listed = pd.concat([pd.Series(dtype="str"), *listed_by_part], ignore_index=True)
    # A format that lists its nodes and says nothing about them adds no column.
    described = [part for part in nodes if part.table.columns != _keys(part)] or nodes
    if not described:
        return Table(name, pd.DataFrame()), listed, {}
    keys = described[0].mapping.keys
    renamed = []
    for part in nodes:
        names = {column: keys.get(key, column) for key, column in part.mapping.keys.items()}
        taken = {new: f"{new} (2)" for new in names.values() if new not in names}
        renamed.append(replace(part.table, frame=part.table.frame.rename(columns=taken | names)))
    table = with_later_values(stacked(renamed), listed, reading.report)
    table.has_header = described[0].table.has_header
    roles = {"id": "id", "graph": "ignore", "molecule": "molecule"}
    fixed = {column: roles[key] for key, column in keys.items()}
    return table, listed.drop_duplicates(), fixed


def _number(
    listed: pd.Series, ends: list[_Ids], has_node_table: bool
) -> tuple[pd.Index, np.ndarray]:
    """Ids in order of first appearance, the node table's first, and the edges as rows of them."""
    rows, ids = pd.factorize(pd.concat([listed, *(end.names for end in ends)], ignore_index=True))
    starts = np.cumsum([len(listed), *(len(end.names) for end in ends)])
    by_end = [rows[start:].astype(np.int32)[end.codes] for start, end in zip(starts, ends)]
    nothing = np.zeros(0, np.int32)
    edge_index = np.stack([np.concatenate([nothing, *by_end[side::2]]) for side in range(2)])
    if has_node_table:
        return ids, edge_index
    order = pd.unique(edge_index.T.ravel())  # a person meets the ids row by row
    return ids[order], np.argsort(order).astype(np.int32)[edge_index]


def _check_match(
    ids: pd.Index,
    num_listed: int,
    edge_index: np.ndarray,
    edges: list[Part],
    nodes: list[Part],
    reading: Reading,
) -> None:
    if num_listed and edge_index.size and edge_index.min() >= num_listed:
        table = nodes[0].table
        text = (
            f"No id in {edges[0].table.name} ({listing(edges[0].column('source'), 3)}) is in "
            f"{table.name} ({listing(_shown(ids[:num_listed]), 3)}). Both must spell their ids "
            "alike. Which column holds them?"
        )
        raise ask(text, "roles", id_candidates(table), table)
    if num_listed:
        added = ids[num_listed:]
        reading.report.count(len(added), "Nodes added that appear only in an edge", _shown(added))
    bare = ids.str.lower().str.rstrip(".")
    if not ids.str.isascii().all():
        bare = bare.str.normalize("NFKC")
    twins = ids[bare.duplicated(keep=False)]
    what = "Ids that differ only in letter case or in how they are typed, kept apart"
    reading.report.count(len(twins), what, _shown(twins))


def _shown(ids: pd.Index) -> pd.Index:
    return ids[:10].str.replace(_JOIN, ": ")


def _says_undirected(edges: Table) -> bool:
    column = direction_column(edges)
    if column is None:
        return False
    return bool((distinct_text(edges.frame[column]).str.lower() == "undirected").all())


def _kinds(
    ids: pd.Index, nodes: list[Part], listed_by_part: list[pd.Series], ends: list[_Ids]
) -> pd.Series | None:
    """The kind of each node, where there are several kinds."""
    members = [(end.kind, end.names) for end in ends if end.kind]
    for part, listed in zip(nodes, listed_by_part):
        members += [(kind, listed) for kind in part.mapping.kinds]
    if len({kind for kind, _ in members}) < 2:
        return None
    kinds = np.full(len(ids), "", dtype=object)
    for kind, names in members:
        kinds[ids.get_indexer(names)] = kind
    return pd.Series(kinds, dtype="str")
