"""Tables that are adjacency or incidence matrices."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from engine.core import limits
from engine.core.errors import InputError
from engine.data import headers
from engine.data.attributes import as_text, distinct_text
from engine.data.cells import CellError, parse_numbers, plain_numbers
from engine.data.readers.contents import ENDS, Contents, Table, numbered_ids

WIDEST_EDGE = 4  # columns of a headerless edge table: two ends, a weight and a time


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


def _column_of_names(table: Table) -> str | None:
    """The column whose values head other columns, as the names beside an adjacency matrix do."""
    size, width = table.frame.shape
    if not table.has_header or not 2 <= size < width:
        return None
    heads = set(table.columns)
    for column in table.columns:
        if as_text(table.frame[column].head(1)).iloc[0] not in heads:
            continue
        names = set(distinct_text(table.frame[column]))
        others = heads - names - {column}
        if len(names) == size and names <= heads - {column} and not any(map(str.isdigit, others)):
            return column
    return None


def is_adjacency_matrix(table: Table) -> bool:
    """Whether `table` has the same names along both sides, or is a square that looks like links."""
    if _column_of_names(table) is not None:
        return True
    size, width = table.frame.shape
    if width - size not in (0, 1) or size < 3:
        return False
    names, cells = _split_row_names(table, is_square=True)
    if names is not None and not names.is_unique:
        return False
    columns = [plain_numbers(values) for _, values in cells.items()]
    if any(column is None for column in columns):
        return False
    matrix = np.nan_to_num(np.array(columns))
    is_binary = np.isin(matrix, (0, 1)).all()
    is_symmetric, has_no_loops = (matrix == matrix.T).all(), not matrix.diagonal().any()
    if size <= WIDEST_EDGE:  # a few weighted edges are a small square too
        return bool((is_binary and table.is_unnamed) or (is_symmetric and has_no_loops))
    return bool(is_symmetric or has_no_loops or (is_binary and table.is_unnamed))


def adjacency_edges(table: Table) -> Contents:
    """An edge for each cell of `table` that is not 0."""
    key = _column_of_names(table)
    if key is not None:  # the columns may be in any order, and others may describe the nodes
        ids = as_text(table.frame[key])
        edges = _edges_of(_matrix(table.frame[ids.tolist()], table.name), ids, ids, table.name)
        described = table.frame.drop(columns=[key, *ids]).rename(columns={"id": "id (2)"})
        columns = {"id": ids.array} | {name: values.array for name, values in described.items()}
        return Contents(edges=edges, nodes=Table.of(table.name, columns, {"id": "id"}))
    names, cells = _split_row_names(table, is_square=True)
    if cells.shape[0] != cells.shape[1]:
        raise InputError(
            f"{table.name} has {cells.shape[0]:,} rows and {cells.shape[1]:,} columns, and an "
            "adjacency matrix is square."
        )
    heads = pd.Series(cells.columns, dtype="str")
    if names is None:
        names = heads if table.has_header else numbered_ids(len(cells)).to_series()
    edges = _edges_of(_matrix(cells, table.name), names, names, table.name)
    return Contents(edges=edges, nodes=_nodes(names, table.name))


def is_incidence_matrix(table: Table) -> bool:
    """Whether `table` marks which nodes each edge joins, or who belongs to what."""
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


def incidence_edges(table: Table) -> Contents:
    """If each column of `table` has two entries it is an edge, from -1 to 1, and else a node."""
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
