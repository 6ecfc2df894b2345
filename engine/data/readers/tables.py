"""Delimited text, xlsx and Parquet files as tables of text, indexed by the row numbers that a person sees."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer
import clevercsv
import pandas as pd
import pyarrow.parquet as pq

from engine.core import files, limits
from engine.core.errors import InputError, unreadable
from engine.data import headers
from engine.data.attributes import as_text
from engine.data.cells import unshield

_HEAD = 200  # rows looked at to find where a table starts
_COMMENT = re.compile(r"[#%](\s|[#%]|$)|sep=.$")
_NUMBER = r"[+-]?\d[\d.,]*(?:[eE][+-]?\d+)?"
_FIX = "Save it as CSV, with one row a line and a header row."


@dataclass
class Table:
    name: str
    frame: pd.DataFrame
    has_header: bool = True

    def place(self, position: int) -> str:
        return f"{self.name}, row {self.frame.index[position]}"


# Whether the first row of a grid is data, asked when no cell of it is a known column name.
IsData = Callable[[pd.DataFrame], bool]


def decode(raw: bytes, name: str) -> str:
    """Unicode, or the Windows code page that Excel saves in."""
    found = charset_normalizer.from_bytes(
        raw,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        threshold=100,
        preemptive_behaviour=False,
    )
    readings = {match.encoding: match for match in found}
    wide = [match for match in found if match.bom]
    best = next(iter(wide), None) or next(
        (m for m in found if "utf_8" in m.could_be_from_charset), None
    )
    if (best := best or readings.get("cp1252")) is None or "\0" in str(best)[:10_000]:
        raise InputError(f"{name} is not text that Graphshot can read. Save it as UTF-8.")
    return str(best)


def read_table(source: Path | pd.DataFrame, is_data: IsData, sheet: str | None = None) -> Table:
    if isinstance(source, pd.DataFrame):
        return _typed_table("the table", source)
    if files.suffix(source) in (".parquet", ".pq"):
        with unreadable(source.name, "Save it again as Parquet."):
            about = pq.read_metadata(source)
            unpacked = sum(
                about.row_group(group).total_byte_size for group in range(about.num_row_groups)
            )
            unpacked = max(unpacked, 4 * about.num_rows * about.num_columns)
            limits.check_size("bytes after unpacking", unpacked, source.name)
            return _typed_table(
                source.name, pd.read_parquet(source, dtype_backend="numpy_nullable")
            )
    comment: list[str] = []
    if files.suffix(source) == ".xlsx":
        files.check_archive(source)
        with unreadable(source.name, "Save it again from the spreadsheet."):
            book = pd.read_excel(
                source,
                sheet and [sheet],
                header=None,
                dtype=str,
                na_filter=False,
                engine="openpyxl",
            )
        grid = max(book.values(), key=lambda each: each.size)  # the others are covers and notes
        grid.index += 1
    else:
        grid, comment = _read_text(source)
    return _find_table(source.name, grid, comment, is_data)


def sheets(path: Path) -> list[str]:
    files.check_archive(path)
    with (
        unreadable(path.name, "Save it again from the spreadsheet."),
        pd.ExcelFile(path, "openpyxl") as book,
    ):
        return [str(name) for name in book.sheet_names]


def _typed_table(name: str, frame: pd.DataFrame) -> Table:
    limits.check_size("columns", frame.shape[1], name)
    if any(frame.index.names):
        frame = frame.reset_index()
    frame = frame.set_axis(_unique([str(column) for column in frame.columns]), axis=1)
    return Table(name, frame.set_axis(pd.RangeIndex(1, len(frame) + 1)))


def _read_text(path: Path) -> tuple[pd.DataFrame, list[str]]:
    """The cells of a text file, and those of the last comment above them, where SNAP puts its header."""
    text = decode(files.read_bytes(path), path.name)
    lines = text[:2_000_000].splitlines()[:_HEAD]
    skipped = next(
        (i for i, line in enumerate(lines) if line.strip() and not _COMMENT.match(line)), len(lines)
    )
    if skipped == len(lines):
        raise InputError(f"{path.name} is empty. {_FIX}")
    body = lines[skipped:]
    with unreadable(path.name, _FIX):
        sample = "\n".join(line.strip(" ") for line in body[:40] if line.strip())[:20_000]
        marks = [
            mark for mark in ",;\t|" if 2 * sum(mark in line for line in body) > len(body)
        ] or list(",;\t| ")
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=marks)
        mark = (dialect and dialect.delimiter) or marks[0]
        quote = "'" if dialect and dialect.quotechar == "'" and body[0].startswith("'") else '"'
        rows = csv.reader(
            (line[:100_000] for line in body),
            delimiter=mark,
            quotechar=quote,
            skipinitialspace=True,
        )
        width = max(max(len(row) for row in islice(rows, _HEAD)), body[0].count(mark) + 1)
        limits.check_size("columns", width, path.name)
        grid = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if mark == " " else mark,
            quotechar=quote,
            names=range(width),
            index_col=False,
            skiprows=skipped,
            skip_blank_lines=False,
            skipinitialspace=mark != "\t",
            dtype="str",
            na_filter=False,
        )
    grid.index += skipped + 1
    comment = lines[skipped - 1].lstrip("#% ") if skipped else ""
    return grid, comment.split(None if mark in " \t" else mark)


def _find_table(name: str, grid: pd.DataFrame, comment: list[str], is_data: IsData) -> Table:
    """Drop empty rows and columns and any title, then take or invent the header."""
    limits.check_size("columns", grid.shape[1], name)
    grid = pd.DataFrame({column: _tidy(as_text(cells)) for column, cells in grid.items()})
    filled = (grid != "").to_numpy()
    if not filled.any():
        raise InputError(f"{name} is empty. {_FIX}")
    counts = filled.sum(1)
    remark = (counts == 1) & grid.iloc[:, 0].str.match(r"[#%] |```").to_numpy()
    grid, counts = grid[(counts > 0) & ~remark], counts[(counts > 0) & ~remark]
    head = grid.head(20).to_numpy()
    known = [sum(headers.plain(cell) in headers.KNOWN for cell in row[:50] if cell) for row in head]
    usual = Counter(counts[:_HEAD]).most_common(1)[0][0]
    start = int((counts >= max(usual, min(2, counts.max()))).argmax())
    # pandas and R leave the header of their row numbers blank.
    start = next(
        (
            row
            for row in range(min(start, len(known)))
            if known[row] and counts[row] >= max(2, usual - 1)
        ),
        start,
    )
    # A title of several cells ("Exported:", "today") is told from the header by the names below it.
    if start < len(known) and not known[start]:
        later = [row for row in range(start, min(start + 6, len(known))) if known[row] >= 2]
        start = (
            later[0]
            if later and any(headers.find(head[later[0]], [n]) for n in ("id", "source"))
            else start
        )
    grid = grid.iloc[start:]
    grid = grid.loc[:, (grid != "").any()]
    first = grid.iloc[0].tolist()
    commented = len(comment) == len(first) and any(
        headers.plain(cell) in headers.KNOWN for cell in comment[:2]
    )
    if commented and not (start < len(known) and known[start]):
        return Table(name, grid.set_axis(_unique([cell.strip() for cell in comment]), axis=1))
    numbers = pd.Series(first, dtype="str").str.fullmatch(_NUMBER)
    named = any(len(cell) > 1 and headers.plain(cell) in headers.KNOWN for cell in first[:50])
    if (numbers.iloc[:2].all() and not named) or (_could_be_data(grid, named) and is_data(grid)):
        columns = [f"column {number + 1}" for number in range(len(first))]
        return Table(name, grid.set_axis(columns, axis=1), has_header=False)
    body = grid.iloc[1:]
    repeats = body.iloc[:, 0] == first[0]  # files that were joined end to end repeat their header
    if named and len(first) > 1 and repeats.any():
        body = body.drop(body.index[repeats][(body[repeats] == first).all(axis=1)])
    return Table(name, body.set_axis(_unique(first), axis=1))


def _tidy(cells: pd.Series) -> pd.Series:
    """Without padding or our own shield, and with each accented letter in its one-character form."""
    return unshield(
        (cells if cells.str.isascii().all() else cells.str.normalize("NFC")).str.strip()
    )


def _could_be_data(grid: pd.DataFrame, named: bool) -> bool:
    """False where a word stands above a column of numbers, or the row has the usual column names."""
    first, body = grid.iloc[0, :50], grid.iloc[1:_HEAD, :50]
    for column, cells in body.items():
        cells = cells[cells != ""]
        if (
            len(cells) > 1
            and cells.str.fullmatch(_NUMBER).all()
            and not re.fullmatch(_NUMBER, first[column] or "0")
        ):
            return False
    pair = any(all(headers.find(first, [end]) for end in ends) for ends in headers.ENDPOINTS)
    return not pair and not (named and headers.find(first, headers.NODE_ID + headers.GRAPH_ID))


def _unique(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return unique
