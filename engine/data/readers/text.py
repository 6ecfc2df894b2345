"""A file's bytes as text, and its cells without padding."""

from pathlib import Path

import charset_normalizer
import pandas as pd

from engine.core import files, limits
from engine.core.errors import InputError
from engine.data.cells import unshield
from engine.data.readers.contents import Contents

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def decode(raw: bytes, name: str) -> str:
    """`raw` as Unicode, or as the Windows code page that Excel saves in. `name` is the file's."""
    matches = charset_normalizer.from_bytes(
        raw, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False
    )
    best_first = [
        *(match for match in matches if match.bom),
        *(match for match in matches if "utf_8" in match.could_be_from_charset),
        *(match for match in matches if match.encoding == "cp1252"),
    ]
    if not best_first or "\0" in str(best_first[0])[:10_000]:
        raise InputError(f"{name} is not text that Graphshot can read. Save it as UTF-8.")
    return str(best_first[0])


def read_text(path: Path) -> str:
    """The text of a file, gzipped or not, in any format."""
    return decode(files.read_bytes(path), path.name)


def read_rows(path: Path) -> str:
    """The text of a file that has a row on each line. Too many are refused before any is parsed."""
    raw = files.read_bytes(path)
    num_lines = count_lines(raw)
    room_for_titles = 1_000
    if num_lines > max(limits.most("edges"), limits.most("nodes")) + room_for_titles:
        limits.check_size("edges", num_lines, path.name)
    return decode(raw, path.name)


def count_lines(raw: bytes) -> int:
    """The number of line ends in `raw`, whichever system wrote it."""
    return max(raw.count(b"\n"), raw.count(b"\r"))


def tidy(cells: pd.Series, shielded: bool = True) -> pd.Series:
    """`cells` without padding, and with each accented letter in its one-character form.

    Args:
        cells: Text, with NaN or nothing for a gap.
        shielded: Whether an apostrophe before a formula is the one that an export put there.
    """
    cells = cells.fillna("")
    if not cells.str.isascii().all():
        cells = cells.str.normalize("NFC")
    cells = cells.str.strip()
    return unshield(cells) if shielded else cells


def tidy_tables(contents: Contents) -> Contents:
    """`contents`, once the text in each of its tables is as `tidy` leaves it."""
    for table in filter(None, (contents.table, contents.edges, contents.nodes)):
        for column, values in table.frame.select_dtypes("string").items():
            table.frame[column] = tidy(values.astype("str"), shielded=False)
    return contents
