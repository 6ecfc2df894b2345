"""Tables whose rows are not edges: matrices, lists of neighbours, an edge index, molecules."""

from collections.abc import Callable

import pandas as pd

from engine.core.errors import InputError
from engine.data import headers
from engine.data.attributes import as_text, distinct_text
from engine.data.cells import are_smiles, plain_numbers
from engine.data.mapping.ids import whole_numbers
from engine.data.mapping.matrices import (
    WIDEST_EDGE,
    adjacency_edges,
    incidence_edges,
    is_adjacency_matrix,
    is_incidence_matrix,
)
from engine.data.readers.contents import ENDS, Contents, Table
from engine.data.readers.neighbour_lists import from_neighbours

_HEAD_ROWS = 200


def find_shape(table: Table) -> str | None:
    """The shape of `table` where its cells show one that is neither edges nor plain items."""
    if headers.find_pair(table.columns, headers.ENDPOINTS) or table.frame.empty:
        return None
    for shape, fits in _TESTS.items():
        if fits(table):
            return shape
    return None


def as_edges(table: Table, shape: str) -> Contents:
    """The tables of edges and nodes that `table` stands for, if it has that `shape`."""
    return _CONVERSIONS[shape](table) if shape in _CONVERSIONS else Contents(edges=table)


def smiles_column(table: Table) -> str | None:
    """The column of `table` that holds molecules as SMILES, if any."""
    for column, values in table.frame.iloc[:_HEAD_ROWS, :50].items():
        if "smiles" in headers.plain(str(column)):
            return str(column)
        if are_smiles(distinct_text(values)):
            return str(column)
    return None


def _is_edge_index(table: Table) -> bool:
    size, width = table.frame.shape
    if size != 2 or width <= WIDEST_EDGE or not table.is_unnamed:
        return False
    rows = _without_row_names(table).iterrows()
    return all(whole_numbers(as_text(row)).str.isdigit().all() for _, row in rows)


def _without_row_names(table: Table) -> pd.DataFrame:
    is_text = plain_numbers(table.frame.iloc[:, 0]) is None
    has_row_names = is_text or (table.has_header and headers.names_row_numbers(table.columns[0]))
    return table.frame.iloc[:, 1:] if has_row_names else table.frame


def _edge_index_edges(table: Table) -> Contents:
    if len(table.frame) != 2:
        raise InputError(f"{table.name} has {len(table.frame):,} rows, and an edge index has two.")
    sources, targets = (as_text(row).array for _, row in _without_row_names(table).iterrows())
    return Contents(edges=Table.of(table.name, {"source": sources, "target": targets}, ENDS))


def _rows(frame: pd.DataFrame) -> list[list[str]]:
    cells = frame.apply(as_text).to_numpy().tolist()
    return [[cell for cell in row if cell] for row in cells]


def _is_adjacency_list(table: Table) -> bool:
    """Rows of many lengths, each of another node, in which ids go on past the second cell."""
    if table.has_header or not table.frame.iloc[:, 0].is_unique:
        return False
    head = table.frame.head(_HEAD_ROWS)
    rows = _rows(head)
    lengths = {len(row) for row in rows}
    if all(row[0].endswith(":") for row in rows):
        return True
    is_packed = all(all(cells[: len(row)]) for cells, row in zip(head.to_numpy().tolist(), rows))
    later = pd.Series([cell for row in rows for cell in row[2:]], dtype="str")
    if len(lengths) < 2 or not is_packed or later.empty:
        return False
    ids = pd.concat([as_text(table.frame.iloc[:, at]) for at in range(2)])
    are_ids = later.isin(ids).mean() >= 0.5
    # Edges of which only some have a weight have two or three cells, and end in a number.
    may_be_weights = lengths == {2, 3} and plain_numbers(later) is not None
    return bool(are_ids and not may_be_weights)


_TESTS: dict[str, Callable[[Table], bool]] = {
    "molecules": lambda table: smiles_column(table) is not None,
    "adjacency-matrix": is_adjacency_matrix,
    "edge-index": _is_edge_index,
    "incidence-matrix": is_incidence_matrix,
    "adjacency-list": _is_adjacency_list,
}
_CONVERSIONS: dict[str, Callable[[Table], Contents]] = {
    "adjacency-matrix": adjacency_edges,
    "edge-index": _edge_index_edges,
    "incidence-matrix": incidence_edges,
    "adjacency-list": lambda table: from_neighbours(table.name, _rows(table.frame)),
}
