"""Tables whose rows are not edges: matrices, lists of neighbours, an edge index, molecules."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from engine.core import limits
from engine.core.errors import InputError
from engine.data import headers
from engine.data.attributes import as_text, distinct_text
from engine.data.cells import CellError, parse_numbers, plain_numbers
from engine.data.mapping.ids import whole_numbers
from engine.data.readers.contents import ENDS, Contents, Table, numbered_ids
from engine.data.readers.neighbour_lists import from_neighbours

_HEAD_ROWS = 200
_WIDEST_EDGE = 4  # columns of a headerless edge table: two ends, a weight and a time
_ATOM = r"(?:Cl|Br|[BCNOPSFIbcnops*]|\[[^\]\s]+\])"
_SMILES = re.compile(rf"{_ATOM}(?:{_ATOM}|[-=#:/\\().%\d])*")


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
        texts = distinct_text(values)
        are_molecules = texts.map(_SMILES.fullmatch).notna().mean() > 0.9
        if (
            len(texts) > 2
            and are_molecules
            and texts.str.contains(r"[(=]|1.+1.*[A-Za-z]|[A-Za-z]1[A-Za-z]+1").mean() > 0.3
        ):
            return str(column)
    return None


def _is_unnamed(table: Table) -> bool:
    return not table.has_header or headers.are_made_up(table.columns)


def _split_row_names(table: Table, is_square: bool) -> tuple[pd.Series | None, pd.DataFrame]:
    """The first column if it holds the rows' names, and the cells of the matrix."""
    frame = table.frame
    if is_square:
        has_names = frame.shape[1] == len(frame) + 1
    else:
        is_text = plain_numbers(frame.iloc[:, 0]) is None
        has_names = is_text or headers.names_row_numbers(table.columns[0])
    return (as_text(frame.iloc[:, 0]), frame.iloc[:, 1:]) if has_names else (None, frame)


def _matrix(cells: pd.DataFrame, name: str) -> sp.coo_array:
    """`cells` as numbers, in which an empty one is 0."""
    rows, values, total = [], [], 0
    for column, cell_values in cells.items():
        try:
            numbers = np.nan_to_num(parse_numbers(cell_values))
        except CellError as error:
            place = f"{name}, row {cells.index[error.position]}, column '{column}'"
            raise InputError(f"{place}: {error}, and a matrix holds only numbers.") from None
        rows.append(np.flatnonzero(numbers))
        values.append(numbers[rows[-1]])
        total += len(rows[-1])
        limits.check_size("edges", total, name)
    if not rows:
        raise InputError(f"{name} has one column, which is too few for a matrix.")
    columns = np.repeat(np.arange(len(rows)), [len(each) for each in rows])
    return sp.coo_array((np.concatenate(values), (np.concatenate(rows), columns)), cells.shape)


def _is_adjacency_matrix(table: Table) -> bool:
    size, width = table.frame.shape
    if width - size not in (0, 1) or size < 2:
        return False
    names, cells = _split_row_names(table, is_square=True)
    if names is not None and table.has_header and set(names) == set(cells.columns):
        return True
    if size < 3 or (names is not None and not names.is_unique):
        return False
    columns = [plain_numbers(values) for _, values in cells.items()]
    if any(column is None for column in columns):
        return False
    matrix = np.nan_to_num(np.array(columns))
    is_binary = np.isin(matrix, (0, 1)).all()
    is_symmetric, has_no_loops = (matrix == matrix.T).all(), not matrix.diagonal().any()
    if size <= _WIDEST_EDGE:  # a few weighted edges are a small square too
        return bool((is_binary and _is_unnamed(table)) or (is_symmetric and has_no_loops))
    return bool(is_symmetric or has_no_loops or (is_binary and _is_unnamed(table)))


def _adjacency_edges(table: Table) -> Contents:
    names, cells = _split_row_names(table, is_square=True)
    if cells.shape[0] != cells.shape[1]:
        raise InputError(
            f"{table.name} has {cells.shape[0]:,} rows and {cells.shape[1]:,} columns, and an "
            "adjacency matrix is square."
        )
    heads = pd.Series(cells.columns, dtype="str")
    if names is None:
        names = heads if table.has_header else numbered_ids(len(cells)).to_series()
    # The columns may be in another order than the rows, or renamed, as R turns 1 into X1.
    column_names = heads if set(heads) == set(names) else names
    edges = _edges_of(_matrix(cells, table.name), names, column_names, table.name)
    return Contents(edges=edges, nodes=_nodes(names, table.name))


def _is_incidence_matrix(table: Table) -> bool:
    if table.frame.shape[1] < 3 or headers.find(table.columns[1:], headers.CLASS):
        return False
    names, cells = _split_row_names(table, is_square=False)
    two_in_each, has_no_minus = True, True
    for _, values in cells.items():
        numbers = plain_numbers(values)
        if numbers is None or not np.isin(np.nan_to_num(numbers), (-1, 0, 1)).all():
            return False
        two_in_each &= np.count_nonzero(np.nan_to_num(numbers)) == 2
        has_no_minus &= not (numbers < 0).any()
    if two_in_each and len(cells) > 2:
        return True
    # Names down the side and along the top of a blank corner: people and the events they attend.
    is_cross_table = table.has_header and not table.columns[0] and names is not None
    return is_cross_table and has_no_minus and plain_numbers(table.frame.iloc[:, 0]) is None


def _incidence_edges(table: Table) -> Contents:
    """A column with two entries is an edge, from -1 to 1. Otherwise each column is a node."""
    names, cells = _split_row_names(table, is_square=False)
    if names is None:
        names = numbered_ids(len(cells)).to_series()
    matrix = _matrix(cells, table.name)
    if (np.bincount(matrix.col, minlength=cells.shape[1]) == 2).all():
        order = np.lexsort((matrix.data, matrix.col))
        sources, targets = names.to_numpy()[matrix.row[order]].reshape(-1, 2).T
        edges = Table.of(table.name, {"source": sources, "target": targets}, ENDS)
        directed = bool((matrix.data < 0).any())
        return Contents(edges=edges, nodes=_nodes(names, table.name), directed=directed)
    edges = _edges_of(matrix, names, pd.Series(cells.columns, dtype="str"), table.name)
    nodes = replace(_nodes(names, table.name), kinds=["row"])
    return Contents(edges=replace(edges, kinds=["row", "column"]), nodes=nodes)


def _edges_of(matrix: sp.coo_array, rows: pd.Series, columns: pd.Series, name: str) -> Table:
    edges = {"source": rows.array.take(matrix.row), "target": columns.array.take(matrix.col)}
    if (matrix.data != 1).any():
        edges["weight"] = matrix.data
    return Table.of(name, edges, ENDS)


def _nodes(ids: pd.Series, name: str) -> Table:
    return Table.of(name, {"id": ids.array}, {"id": "id"})


def _is_edge_index(table: Table) -> bool:
    size, width = table.frame.shape
    if size != 2 or width <= _WIDEST_EDGE or not _is_unnamed(table):
        return False
    return all(whole_numbers(as_text(row)).str.isdigit().all() for _, row in table.frame.iterrows())


def _edge_index_edges(table: Table) -> Contents:
    if len(table.frame) != 2:
        raise InputError(f"{table.name} has {len(table.frame):,} rows, and an edge index has two.")
    has_row_names = table.has_header and headers.names_row_numbers(table.columns[0])
    cells = table.frame.iloc[:, 1:] if has_row_names else table.frame
    sources, targets = (as_text(row).array for _, row in cells.iterrows())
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
    "adjacency-matrix": _is_adjacency_matrix,
    "edge-index": _is_edge_index,
    "incidence-matrix": _is_incidence_matrix,
    "adjacency-list": _is_adjacency_list,
}
_CONVERSIONS: dict[str, Callable[[Table], Contents]] = {
    "adjacency-matrix": _adjacency_edges,
    "edge-index": _edge_index_edges,
    "incidence-matrix": _incidence_edges,
    "adjacency-list": lambda table: from_neighbours(table.name, _rows(table.frame)),
}
