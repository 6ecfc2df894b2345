"""How format 1 told a text file's dialect, and where it took a table to start."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import clevercsv
import numpy as np
import pandas as pd

from app.state.format_one import names
from engine.data import headers
from engine.data.mapping.layout import count_filled
from engine.data.mapping.record import Layout
from engine.data.readers.contents import Dialect, Grid, unique_names
from engine.data.readers.text import read_rows

_HEAD = 200
_COMMENT = re.compile(r"[#%](\s|[#%]|$)|sep=.$")
_NUMBER = r"[+-]?\d[\d.,]*(?:[eE][+-]?\d+)?"
# Whether the first row of some cells is data, asked when none of it is a known column name.
IsData = Callable[[pd.DataFrame], bool]


def find_dialect(path: Path) -> Dialect:
    """The dialect of the text file at `path`."""
    lines = read_rows(path)[:2_000_000].splitlines()[:_HEAD]
    skipped = next(i for i, line in enumerate(lines) if line.strip() and not _COMMENT.match(line))
    body = lines[skipped:]
    sample = "\n".join(line.strip(" ") for line in body[:40] if line.strip())[:20_000]
    common = [mark for mark in ",;\t|" if 2 * sum(mark in line for line in body) > len(body)]
    marks = common or list(",;\t| ")
    found = clevercsv.Sniffer().sniff(sample, delimiters=marks)
    quote = "'" if found and found.quotechar == "'" and body[0].startswith("'") else '"'
    return Dialect(delimiter=(found and found.delimiter) or marks[0], quote=quote, skipped=skipped)


def find_layout(grid: Grid, is_data: IsData) -> Layout:
    """Where the table lies in `grid`. `is_data` judges an unfamiliar first row."""
    cells, counts = grid.cells, count_filled(grid.cells)
    is_remark = np.zeros(len(cells), bool)
    if 0 in cells.columns:
        is_remark = (counts == 1) & cells[0].str.match(r"[#%] |```").to_numpy()
    left_out = cells.index[is_remark].tolist()
    kept = (counts > 0) & ~is_remark
    cells, counts = cells[kept], counts[kept]
    head = cells.head(20).loc[:, cells.columns < 50].to_numpy()
    known = [sum(headers.plain(cell) in names.KNOWN for cell in row if cell) for row in head]
    start = _start(head, known, counts)
    cells = cells.iloc[start:]
    cells = cells.loc[:, (cells != "").any()]
    first, first_row = cells.iloc[0].tolist(), int(cells.index[0])
    comment = _comment(grid)
    is_commented = len(comment) == len(first) and any(
        headers.plain(cell) in names.KNOWN for cell in comment[:2]
    )
    is_named = any(len(cell) > 1 and headers.plain(cell) in names.KNOWN for cell in first[:50])
    is_numbers = all(re.fullmatch(_NUMBER, cell, re.ASCII) for cell in first[:2])
    has_header = True
    if is_commented and not (start < len(known) and known[start]):
        columns = [cell.strip() for cell in comment]
    elif (is_numbers and not is_named) or (_could_be_data(cells, is_named) and is_data(cells)):
        columns, has_header = [f"column {number + 1}" for number in range(len(first))], False
    else:
        columns, first_row = first, first_row + 1
        if is_named and len(first) > 1:
            alike = cells[cells.iloc[:, 0] == first[0]]
            left_out += alike.index[(alike == first).all(axis=1)].tolist()
    return Layout(
        sheet=grid.sheet,
        first_row=first_row,
        columns=dict(zip(cells.columns, unique_names(columns))),
        has_header=has_header,
        left_out=left_out,
        num_rows=len(grid.cells),
    )


def _comment(grid: Grid) -> list[str]:
    last = grid.comments[-1].lstrip("#% ") if grid.comments else ""
    if grid.delimiter is None:
        return []
    return last.split(None if grid.delimiter in " \t" else grid.delimiter)


def _start(head: np.ndarray, known: list[int], counts: np.ndarray) -> int:
    usual = Counter(counts[:_HEAD]).most_common(1)[0][0]
    start = int((counts >= max(usual, min(2, counts.max()))).argmax())
    for row in range(min(start, len(known))):
        if known[row] and counts[row] >= max(2, usual - 1):
            return row
    if start < len(known) and not known[start]:
        later = [row for row in range(start, min(start + 6, len(known))) if known[row] >= 2]
        if later and headers.find(head[later[0]], ["id", "source"]):
            return later[0]
    return start


def _could_be_data(cells: pd.DataFrame, is_named: bool) -> bool:
    first, body = cells.iloc[0, :50], cells.iloc[1:_HEAD, :50]
    for column, values in body.items():
        filled = values[values != ""]
        are_numbers = len(filled) > 1 and filled.str.fullmatch(_NUMBER).all()
        if are_numbers and not re.fullmatch(_NUMBER, first[column] or "0"):
            return False
    has_pair = any(all(headers.find(first, [end]) for end in ends) for ends in names.ENDPOINTS)
    return not has_pair and not (is_named and headers.find(first, names.NODE_ID + names.GRAPH_ID))


def starts_with_edge(cells: pd.DataFrame) -> bool:
    """Whether an unfamiliar first row of `cells` was taken for an edge."""
    if cells.shape[1] < 2:
        return False
    below = pd.concat([cells.iloc[1:, 0], cells.iloc[1:, 1]])
    if below.isin(cells.iloc[0, :2]).any():
        return True
    if cells.shape[1] > 2 and headers.find(cells.iloc[0], names.WEIGHT):
        return False
    patterns = below.head(1000).str.replace(r"\d+", "0", regex=True)
    first = cells.iloc[0, :2].str.replace(r"\d+", "0", regex=True)
    return bool(first.isin(patterns).all() or not below.duplicated().any())
