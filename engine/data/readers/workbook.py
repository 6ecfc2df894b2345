"""The sheets of an xlsx workbook, as grids of text."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd

from engine.core import files, limits
from engine.core.errors import unreadable
from engine.data.readers.contents import Contents, Dialect, Grid
from engine.data.readers.text import tidy
from engine.data.writers import WORKBOOK_CREATOR


def read_workbook(path: Path, dialect: Dialect | None) -> Contents:
    """Each sheet of the workbook at `path`, with only the rows and columns that hold something."""
    from openpyxl import load_workbook

    files.check_archive(path)
    with (
        unreadable(path.name, "Save it again from the spreadsheet."),
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book,
    ):
        shielded = book.properties.creator != WORKBOOK_CREATOR
        tally = _Tally(path.name)
        return Contents(grids=[_grid(sheet, tally, shielded) for sheet in book.worksheets])


class _Tally:
    """Holds a workbook to the limits as it is read: a few bytes of it can stand for many cells."""

    def __init__(self, name: str) -> None:
        self.name, self.cells, self.characters = name, 0, 0

    def add(self, cells: int, characters: int = 0) -> None:
        self.cells += cells
        self.characters += characters
        limits.check_size("values in a dense matrix", self.cells, self.name)
        limits.check_size("bytes after unpacking", self.characters, self.name)


def _grid(sheet: Any, tally: _Tally, shielded: bool) -> Grid:
    sheet.reset_dimensions()  # or one stray cell would pad every row out to it
    columns: dict[int, dict[int, str]] = defaultdict(dict)
    filled_rows, num_seen = [], 0
    for number, row in enumerate(sheet.iter_rows(), start=1):
        if not row:
            tally.add(1)
            continue
        texts = {at: _text(cell) for at, cell in enumerate(row) if cell.value is not None}
        tally.add(len(row), sum(map(len, texts.values())))
        num_seen += len(row)
        if texts:
            filled_rows.append(number)
        for position, text in texts.items():
            columns[position][number] = text
    limits.check_size("columns", len(columns), tally.name)
    tally.add(max(0, len(filled_rows) * len(columns) - num_seen))
    cells = {
        position: tidy(pd.Series(columns[position], filled_rows, dtype="str"), shielded)
        for position in sorted(columns)
    }
    return Grid(tally.name, pd.DataFrame(cells, index=filled_rows), str(sheet.title))


def _text(cell: Any) -> str:
    if cell.data_type == "e":  # a failed formula
        return ""
    if isinstance(cell.value, float) and cell.value.is_integer():
        return str(int(cell.value))
    return str(cell.value)
