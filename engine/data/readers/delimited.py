"""CSV, TSV and their kin, as a grid of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import clevercsv
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from engine.core import files, limits
from engine.core.errors import InputError, unreadable
from engine.data.readers.contents import Contents, Dialect, Grid
from engine.data.readers.text import count_lines, read_rows, tidy

FIX = "Save it as CSV, with one row a line and a header row."
_MARKS = ",;\t|"
_ONE_COLUMN = "\x1f"  # a delimiter that no text holds
_COMMENT = re.compile(r"[#%](\s|[#%]|$)|sep=.$")
_HEAD_LINES, _HEAD_CHARACTERS = 200, 2_000_000
_SNIFFED_LINES, _SNIFFED_CHARACTERS = 40, 20_000
_WIDE = 100  # columns, from which pandas' reading in chunks takes quadratic time
_LARGE_BYTES = 1_000_000  # from which the quicker parser is worth trying
_FREE_CELLS = 10_000_000  # cheap enough, however few of them are filled
_CELLS_PER_BYTE = 4  # a file has a byte or more for each cell that it really holds


def read_delimited(path: Path, dialect: Dialect | None) -> Contents:
    """The cells of the text file at `path`, in `dialect` or else in the one that fits it."""
    text = read_rows(path)
    lines = head_lines(text)
    raw = text.encode()
    del text
    with unreadable(path.name, FIX):
        if dialect is None:
            dialect, cells = _sniff_and_parse(raw, lines, path)
        else:
            cells = _parse(raw, lines, dialect, path.name, is_known=True)
        rows = _split(lines[dialect.skipped :], dialect)
        widths = {number: len(row) for number, row in zip(cells.index, rows)}
    grid = Grid(
        path.name, _tidied(cells), None, dialect.delimiter, lines[: dialect.skipped], widths
    )
    return Contents(grids=[grid], dialect=dialect)


def head_lines(text: str) -> list[str]:
    """The first lines of `text`, from which its dialect is told."""
    return re.split("\r\n|\r|\n", text[:_HEAD_CHARACTERS], maxsplit=_HEAD_LINES)[:_HEAD_LINES]


def _tidied(cells: pd.DataFrame) -> pd.DataFrame:
    """A wide table's columns are tidied end to end, since each call has a fixed cost."""
    if cells.shape[1] < _WIDE:
        return pd.DataFrame({column: tidy(values) for column, values in cells.items()}, copy=False)
    end_to_end = tidy(pd.concat([values for _, values in cells.items()], ignore_index=True)).array
    size = len(cells)
    columns = {name: end_to_end[at * size : (at + 1) * size] for at, name in enumerate(cells)}
    return pd.DataFrame(columns, cells.index, copy=False)


def _sniff_and_parse(raw: bytes, lines: list[str], path: Path) -> tuple[Dialect, pd.DataFrame]:
    dialect = _sniff(lines, path)
    try:
        cells = _parse(raw, lines, dialect, path.name)
        stray_row = _row_with_stray_quote(cells, dialect) if dialect.quote.encode() in raw else None
    except pd.errors.ParserError as error:
        unclosed = re.search(r"EOF inside string starting at row (\d+)", str(error))
        if not unclosed:
            raise
        stray_row = int(unclosed[1]) + 1
    if stray_row is None:
        return dialect, cells
    if dialect.delimiter != "\t":
        raise InputError(
            f"{path.name}, row {stray_row}: a quotation mark opens a cell and is not closed, so it "
            "would swallow the rows below. Remove the quote, or save the file from a spreadsheet."
        )
    # Many programs write tab-separated text with no quoting at all.
    dialect = dialect.model_copy(update={"quote": ""})
    return dialect, _parse(raw, lines, dialect, path.name)


def _sniff(lines: list[str], path: Path) -> Dialect:
    filled = [line for line in lines if line.strip() and not _COMMENT.match(line)]
    if not filled:
        raise InputError(f"{path.name} is empty. {FIX}")
    unmarked = [line for line in filled if line[0] not in "#%"]
    body = unmarked or filled
    common = [mark for mark in _MARKS if 2 * sum(mark in line for line in body) > len(body)]
    # A mark that the header lacks is inside the cells, as the commas of "0,1,0" are.
    marks = [mark for mark in common if mark in body[0]] or common
    sample = "\n".join(line.strip(" ") for line in body[:_SNIFFED_LINES])[:_SNIFFED_CHARACTERS]
    found = clevercsv.Sniffer().sniff(sample, delimiters=marks or [*_MARKS, " "])
    delimiter = (found and found.delimiter) or (marks or [","])[0]
    has_single_quotes = found and found.quotechar == "'" and body[0].startswith("'")
    dialect = Dialect(delimiter=delimiter, quote="'" if has_single_quotes else '"')
    if not common and _is_one_column(body, path):
        dialect.delimiter = _ONE_COLUMN
    dialect.skipped = _count_comments(lines, body, dialect)
    return dialect


def _is_one_column(lines: list[str], path: Path) -> bool:
    """Whether the spaces in `lines` part the words of names or sentences, and not cells."""
    if any(mark in lines[0] for mark in _MARKS):
        return False
    rows = [line.split() for line in lines]
    words = [word for row in rows for word in row]
    first_words = {row[0].rstrip(":") for row in rows}
    like_ids = sum(word in first_words or bool(re.search(r"\d", word)) for word in words)
    if 2 * like_ids > len(words) or any(mark in lines[-1] for mark in ";\t|"):
        return False
    if len(rows[0]) == 1 and files.suffix(path) == ".csv":
        return not any(len(row) > 1 for row in csv.reader(lines[1:4]))
    usual, count = Counter(map(len, rows)).most_common(1)[0]
    return usual > 3 and 2 * count <= len(rows)


def _count_comments(lines: list[str], body: list[str], dialect: Dialect) -> int:
    """The number of lines above the cells. `#tag,ann` is as wide as a row, and may be one."""
    usual = Counter(map(len, _split(body, dialect))).most_common(1)[0][0]
    for number, line in enumerate(lines):
        if not line.strip() or _COMMENT.match(line):
            continue
        if line in body or len(next(_split([line], dialect))) == usual:
            return number
    return 0


def _split(lines: Iterable[str], dialect: Dialect) -> Iterator[list[str]]:
    longest = csv.field_size_limit() - 1
    if dialect.delimiter == " ":
        lines = (" ".join(line.split()) for line in lines)
    return csv.reader(
        (line[:longest] for line in lines),
        delimiter=dialect.delimiter,
        quotechar=dialect.quote or None,
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
        skipinitialspace=True,
    )


def _parse(
    raw: bytes, lines: list[str], dialect: Dialect, name: str, is_known: bool = False
) -> pd.DataFrame:
    """The cells of `raw`. A file that `is_known` from before is held only to the limits."""
    body = lines[dialect.skipped :]
    if not body:
        raise InputError(f"{name} is empty. {FIX}")
    width = max(body[0].count(dialect.delimiter) + 1, *map(len, _split(body, dialect)))
    _check_size(raw, width, name, is_known)
    try:
        return _parse_columns(raw, width, dialect)
    except pd.errors.ParserError as error:
        if "Expected" not in str(error):
            raise
    # A row far down is longer than any near the top.
    all_lines = io.TextIOWrapper(io.BytesIO(raw), "utf-8")
    width = max(map(len, _split(all_lines, dialect)))
    _check_size(raw, width, name, is_known)
    return _parse_columns(raw, width, dialect)


def _check_size(raw: bytes, width: int, name: str, is_known: bool) -> None:
    limits.check_size("columns", width, name)
    num_cells = width * count_lines(raw)
    limits.check_size("values in a dense matrix", num_cells, name)
    if not is_known and num_cells > max(_FREE_CELLS, _CELLS_PER_BYTE * len(raw)):
        raise InputError(
            f"{name} has a row of {width:,} columns, but most of its rows are far shorter. Give "
            "each row the same columns, or end the name in .adjlist if it is an adjacency list."
        )


def _parse_columns(raw: bytes, width: int, dialect: Dialect) -> pd.DataFrame:
    cells = _parse_plain(raw, width, dialect) if len(raw) > _LARGE_BYTES else None
    if cells is None:
        cells = _parse_any(raw, width, dialect)
    cells.index += dialect.skipped + 1
    return cells


def _parse_plain(raw: bytes, width: int, dialect: Dialect) -> pd.DataFrame | None:
    """The cells of a file with no quotes whose rows are all `width` wide, or None for another.

    Arrow reads these without making a Python string of each cell, which is most of pandas' time.
    """
    has_quotes = bool(dialect.quote) and dialect.quote.encode() in raw
    if has_quotes or dialect.delimiter == " " or width >= _WIDE:
        return None
    names = [str(column) for column in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(raw),
            pyarrow.csv.ReadOptions(
                use_threads=False, column_names=names, skip_rows=dialect.skipped
            ),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.delimiter, quote_char=False, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    return pd.DataFrame({column: pd.array(table[column], dtype="str") for column in range(width)})


def _parse_any(raw: bytes, width: int, dialect: Dialect) -> pd.DataFrame:
    return pd.read_csv(
        io.BytesIO(raw),
        sep=r"\s+" if dialect.delimiter == " " else dialect.delimiter,
        quotechar=dialect.quote or '"',
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
        names=range(width),
        index_col=False,
        skiprows=dialect.skipped,
        skip_blank_lines=False,
        skipinitialspace=dialect.delimiter != "\t",
        dtype="str",
        na_filter=False,
        low_memory=width < _WIDE,
    )


def _row_with_stray_quote(cells: pd.DataFrame, dialect: Dialect) -> int | None:
    """The first row with a cell that holds whole rows, and not just text of several lines."""
    if dialect.delimiter in (" ", _ONE_COLUMN):
        return None
    marks_per_row = max(1, int((cells.head(_HEAD_LINES) != "").any().sum()) - 1)
    mark = re.escape(dialect.delimiter)
    for _, column in cells.items():
        is_long = column.str.contains("\n", regex=False)
        if not is_long.any():
            continue
        long = column[is_long]
        holds_rows = long.str.count(mark) >= marks_per_row * long.str.count("\n")
        is_prose = long.str.contains(mark + r"\s") & (dialect.delimiter != "\t")
        swallowed = long[holds_rows & ~is_prose]
        if len(swallowed):
            return int(swallowed.index[0])
    return None
