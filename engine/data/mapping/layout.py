"""Where a table lies among a file's cells: below titles, without comments, above totals."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.data import headers
from engine.data.attributes import is_filled
from engine.data.mapping.header import Row
from engine.data.mapping.names import are_paired, names_a_node
from engine.data.mapping.options import Reading
from engine.data.mapping.record import Layout
from engine.data.readers.contents import Grid, Table, unique_names
from engine.data.readers.delimited import FIX

_HEAD_ROWS = 200  # from which a row's usual length is told
_TITLE_ROWS = 20  # at most, above a table
_TOTAL = re.compile(r"(?:grand )?totals?:?", re.IGNORECASE)


def cut_table(grid: Grid, layout: Layout) -> Table:
    """The table that `layout` describes in `grid`."""
    cells = grid.cells
    if len(cells) != layout.num_rows or not set(layout.columns) <= set(cells.columns):
        raise InputError(f"{grid.name} is not the file that this mapping was made for.")
    cells = cells.iloc[cells.index.searchsorted(layout.first_row) :][list(layout.columns)]
    table = Table(grid.name, cells.set_axis(list(layout.columns.values()), axis=1))
    table.has_header = layout.has_header
    return table.where((count_filled(cells) > 0) & ~cells.index.isin(layout.left_out))


def count_filled(cells: pd.DataFrame) -> np.ndarray:
    """How many cells of each row hold something."""
    counts = np.zeros(len(cells), np.int32)
    for _, column in cells.items():
        counts += is_filled(column)
    return counts


def find_layout(grid: Grid, header: bool | None, ids: pd.Series | None, reading: Reading) -> Layout:
    """Decide where the table lies in `grid`.

    Args:
        grid: The cells.
        header: Whether the user says that it has a header.
        ids: For a table of nodes or labels, ids that are known from elsewhere.
        reading: Is told of each row that is left out.
    """
    counts = count_filled(grid.cells)
    remarks = _remarks(grid, counts)
    kept = (counts > 0) & ~grid.cells.index.isin(remarks)
    if not kept.any():
        raise InputError(f"{grid.name} is empty. {FIX}")
    cells, counts = (grid.cells, counts) if kept.all() else (grid.cells[kept], counts[kept])
    start = _first_row(cells, counts, grid.delimiter)
    titles = cells.index[:start].tolist()
    cells, counts = cells.iloc[start:], counts[start:]
    cells = cells[[position for position, column in cells.items() if is_filled(column).any()]]

    names = _names_in_comment(grid, cells) if header is not False else None
    has_header_row = names is None and _has_header(grid, cells, header, ids, reading)
    body = cells.iloc[1:] if has_header_row else cells
    repeats = _repeats_of_header(cells) if has_header_row else []
    has_units = has_header_row and len(body) > 2 and Row(body).is_units
    units = [int(body.index[0])] if has_units and body.index[0] not in repeats else []
    footer = _footer(body, counts[len(cells) - len(body) :], ids)
    if has_header_row:
        names = _names_in_header(grid, cells, footer)

    comments = [number for number, line in enumerate(grid.comments, start=1) if line.strip()]
    for rows, what in (
        (sorted(comments + remarks + titles), "as titles or comments"),
        (repeats, "as repeats of its header"),
        (units, "as the units of its columns"),
    ):
        reading.explain_count(
            [f"row {row}" for row in rows], f"Rows of {grid.name} left out {what}"
        )
    for row in footer:
        reading.explain(f"{grid.name}, row {row} was left out as a row of totals or a footnote.")
    made_up = [f"column {number}" for number in range(1, cells.shape[1] + 1)]
    return Layout(
        sheet=grid.sheet,
        first_row=int(cells.index[0]) + 1 if has_header_row else int(cells.index[0]),
        columns=dict(zip(cells.columns, unique_names(names or made_up))),
        has_header=names is not None,
        left_out=remarks + repeats + units + footer,
        num_rows=len(grid.cells),
    )


def _usual(counts: np.ndarray) -> int:
    return int(Counter(counts[counts > 0][:_HEAD_ROWS]).most_common(1)[0][0])


def _remarks(grid: Grid, counts: np.ndarray) -> list[int]:
    """The rows that are comments. One that starts with a hashtag is data."""
    if not counts.any():
        return []
    first = grid.cells.iloc[:, 0]
    is_marked = first.str.match("[#%]|```").to_numpy(bool)
    if not is_marked.any():
        return []
    marked, is_short = first[is_marked], counts[is_marked] < _usual(counts)
    if grid.delimiter == " ":
        is_remark = marked.str.fullmatch("[#%]+|```")
    else:
        is_remark = marked.str.match("[#%]+ |```") & (is_short | (counts[is_marked] == 1))
    others = grid.cells.iloc[:, 1:3][~is_marked]
    has_hashtags = any(column.str.match(r"#\w*[g-zG-Z]").any() for _, column in others.items())
    if not has_hashtags and (first[~is_marked] != "").any():
        is_leading = marked.index < first.index[~is_marked & (counts > 0)][0]
        is_name = marked.map(headers.plain).isin([*headers.KNOWN, ""])
        if grid.delimiter == " ":
            is_remark |= ~marked.duplicated(keep=False) & ~(is_leading & is_name)
        else:
            is_remark |= marked.str.contains(" ") & (is_leading | is_short) & ~is_name
    return marked.index[is_remark].tolist()


def _first_row(cells: pd.DataFrame, counts: np.ndarray, delimiter: str | None) -> int:
    """The place of the header or, without one, of the first row of data."""
    usual = _usual(counts)
    # R leaves its row names without a header, and an edge may lack its weight.
    shortest = max(2, usual - 1) if usual > 1 else 1
    last = min(_TITLE_ROWS, len(cells) - 1)
    start = 0
    while start < last:
        # Where spaces part the cells, the words of a title make the longest row.
        is_long = delimiter == " " and counts[start] > counts[start + 1 : _HEAD_ROWS].max()
        if counts[start] >= shortest and not is_long:
            break
        row = Row(cells.iloc[start:])
        if row.recurs or (row.is_numbers and counts[start] > 1) or row.num_known >= 2:
            break
        start += 1
    # A title of several cells, or a row of group titles, has a better header below it.
    best = Row(cells.iloc[start:])
    for place in range(start + 1, min(start + 6, last + 1)):
        if best.is_numbers or best.words_above_numbers:
            break
        row = Row(cells.iloc[place:])
        has_better_names = row.num_known >= 2 and row.num_known > best.num_known
        is_fuller = counts[place] > counts[start] and row.words_above_numbers
        if (has_better_names or is_fuller) and not row.recurs:
            start, best = place, row
    return start


def _names_in_comment(grid: Grid, cells: pd.DataFrame) -> list[str] | None:
    """SNAP and NumPy put the header in the last comment line."""
    if not grid.comments or Row(cells).num_known:
        return None
    separator = None if grid.delimiter in (" ", "\t") else grid.delimiter
    names = [name.strip() for name in grid.comments[-1].lstrip("#% ").split(separator)]
    if len(names) != cells.shape[1] or len(names) < 2:
        return None
    is_named = headers.plain(names[0]) in headers.KNOWN or are_paired(*names[:2])
    return names if is_named or all(map(names_a_node, names[:2])) else None


def _has_header(
    grid: Grid, cells: pd.DataFrame, told: bool | None, ids: pd.Series | None, reading: Reading
) -> bool:
    if told is not None:
        return told
    row = Row(cells)
    is_header = row.is_header(ids)
    if is_header is None:
        # Among nodes or labels, a row of data would have started with a known id.
        is_header = ids is not None or cells.shape[1] != 2 or row.ids_recur_below
        if is_header:
            reading.explain(
                f"Rows of {grid.name} read as its header, which might be data: "
                f"1 ({listing(row.filled, 4)})."
            )
    if not is_header:
        reading.explain(f"{grid.name} has no header, so its first row was read as data.")
    return is_header


def _names_in_header(grid: Grid, cells: pd.DataFrame, footer: list[int]) -> list[str]:
    names: list[str] = cells.iloc[0].tolist()
    body = cells.iloc[1:]
    width = grid.widths.get(cells.index[0])
    if width is None or cells.columns[-1] < width or body.empty:
        return names
    is_longer = (body.iloc[:, -1] != "") & ~body.index.isin(footer)
    usually_longer = 2 * is_longer.sum() > len(body)
    if is_longer.any() and not usually_longer and grid.delimiter != " ":
        raise InputError(
            f"{grid.name}, row {body.index[is_longer][0]} has more cells than the header has "
            f"names. Put quotes around text that holds {grid.delimiter!r}, or name the column."
        )
    # R's write.table gives its row names no header cell at all.
    row_names = body.iloc[:, 0]
    count_rows = (
        row_names.tolist()[:_HEAD_ROWS] == [str(n + 1) for n in range(len(body))][:_HEAD_ROWS]
    )
    first_is_key = headers.plain(names[0]) in headers.KNOWN - set(headers.CLASS + headers.NAME)
    is_one_short = usually_longer and cells.columns[-1] == width
    if is_one_short and row_names.is_unique and (count_rows or not first_is_key):
        return ["", *names[:-1]]
    return names


def _repeats_of_header(cells: pd.DataFrame) -> list[int]:
    """Files that were joined end to end repeat their header."""
    header, body = cells.iloc[0], cells.iloc[1:]
    starts_alike = body[body.iloc[:, 0] == header.iloc[0]]
    if starts_alike.empty:
        return []
    return starts_alike.index[(starts_alike == header).all(axis=1)].tolist()


def _footer(body: pd.DataFrame, counts: np.ndarray, ids: pd.Series | None) -> list[int]:
    """The last rows, where they are a total, or a note that an empty row sets apart."""
    rows: list[int] = []
    for place in range(len(body) - 1, max(0, len(body) - _TITLE_ROWS), -1):
        values = body.iloc[place]
        first = next((value for value in values if value), "")
        is_id = ids is not None and (ids == first).any()
        is_total = _TOTAL.fullmatch(first) and not (body.iloc[:place, :2] == first).any(axis=None)
        is_apart = body.index[place] > body.index[place - 1] + 1
        is_note = counts[place] == 1 and is_apart and counts[: min(place, _HEAD_ROWS)].min() > 1
        if is_id or not (is_total or is_note):
            break
        rows.insert(0, int(body.index[place]))
    return rows
