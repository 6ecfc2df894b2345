"""A table as a file, in which users' text stays text."""

import os
import re
from pathlib import Path
from typing import Any

import pandas as pd

from engine.core import files
from engine.core.errors import InputError
from engine.data.attributes import as_text
from engine.data.cells import shield

TABLE_FORMATS = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", "")
WORKBOOK_CREATOR = "Graphshot"
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767  # Excel's limits


def check_format(path: Path, formats: tuple[str, ...]) -> None:
    """Refuse a `path` that is a folder, or whose ending is none of `formats`."""
    if files.suffix(path) not in formats or path.is_dir():
        endings = ", ".join(filter(None, formats))
        raise InputError(f"Cannot write {path}. Give a file name that ends in {endings}.")


def write_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> int:
    """Write a table so that no spreadsheet runs any of its text as a formula.

    Args:
        table: The rows to write, without their index.
        path: A file that ends in `.csv`, `.tsv`, `.xlsx` or `.parquet`.

    Returns:
        How many cells of a CSV or TSV got an apostrophe before them, as `=1+1` and `@alice` do.
        Graphshot removes it on reading. xlsx and Parquet keep text as typed, and give 0.

    Example:
        >>> engine.write_table(labeler.predict(labels), "predictions.xlsx")
        0
    """
    path = Path(path)
    check_format(path, TABLE_FORMATS)
    ending = files.suffix(path)
    with files.atomic(path) as draft:
        if ending == ".parquet":
            table.to_parquet(draft, index=False)
            return 0
        if ending == ".xlsx":
            _write_workbook(table, draft)
            return 0
        return _write_text(table, draft, "\t" if ending == ".tsv" else ",")


def _write_text(table: pd.DataFrame, path: Path, delimiter: str) -> int:
    header = pd.Series(table.columns, dtype="str")
    texts = {name: as_text(table[name]) for name in table.select_dtypes(exclude="number")}
    safe, safe_header = table.copy(), shield(header)
    num_shielded = int((safe_header != header).sum())
    for name, text in texts.items():
        safe[name] = shield(text)
        num_shielded += int((safe[name] != text).sum())
    # Excel needs the byte-order mark to read anything beyond ASCII.
    is_ascii = all(text.str.isascii().all() for text in [header, *texts.values()])
    encoding = "utf-8" if is_ascii else "utf-8-sig"
    safe.to_csv(path, sep=delimiter, header=safe_header.tolist(), index=False, encoding=encoding)
    return num_shielded


def _write_workbook(table: pd.DataFrame, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    numbers = set(table.select_dtypes("number"))
    columns = [
        values.astype(object).where(values.notna(), None) if name in numbers else as_text(values)
        for name, values in table.items()
    ]
    _check_fits_sheet(table, [values for values in columns if values.name not in numbers], path)
    book = Workbook(write_only=True)
    book.properties.creator = WORKBOOK_CREATOR
    sheet = book.create_sheet("Table")

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if not value:
            return None
        text = WriteOnlyCell(sheet, NOT_XML.sub(" ", value))
        text.data_type = "s"  # openpyxl takes `=1+1` for a formula, and `#N/A` for an error
        if value[0] in "=+-@":
            text.quotePrefix = True  # so that it is still text after someone edits it
        return text

    sheet.append([cell(str(name)) for name in table.columns])
    for row in zip(*columns):
        sheet.append([cell(value) for value in row])
    book.save(path)


def _check_fits_sheet(table: pd.DataFrame, texts: list[pd.Series], path: Path) -> None:
    longest = max((text.str.len().max() for text in texts if len(text)), default=0)
    if len(table) >= _SHEET_ROWS or table.shape[1] > _SHEET_COLUMNS or longest > _CELL_CHARACTERS:
        raise InputError(
            f"{path.name} would not open: a sheet holds {_SHEET_ROWS:,} rows, {_SHEET_COLUMNS:,} "
            f"columns and {_CELL_CHARACTERS:,} characters in a cell. Write CSV or Parquet instead."
        )
