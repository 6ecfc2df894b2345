"""The classes that `--classes` names: a list with commas between, or a file."""

from pathlib import Path

from engine.core import files
from engine.core.errors import InputError, unreadable
from engine.data.readers.formats import format_of, read_file

_LIST_ENDINGS = (".txt",)
_TABLE_ENDINGS = (".csv", ".tsv", ".xlsx")
_HEADERS = {"class", "classes", "label", "labels", "name", "names", "category", "categories"}


def read_classes(value: str) -> dict[str, str]:
    """Each class's name with its description, which may be empty.

    Args:
        value: Names with commas between; a text file with a name a line; or a table whose
            columns are the name and, if it has a second, the description.
    """
    path = Path(value).expanduser()
    if files.suffix(path) in _TABLE_ENDINGS:
        rows = _table_rows(path)
    elif files.suffix(path) in _LIST_ENDINGS:
        with unreadable(path.name, "Save it as UTF-8."):
            rows = [[line] for line in files.read_bytes(path).decode("utf-8-sig").splitlines()]
    else:
        rows = [[name] for name in value.split(",")]
    classes = {name.strip(): "".join(rest).strip() for name, *rest in rows if name.strip()}
    if len(classes) < 2:
        raise InputError(
            "--classes needs at least two names with commas between, or a file of them that ends "
            f"in {', '.join(_LIST_ENDINGS + _TABLE_ENDINGS)}."
        )
    return classes


def _table_rows(path: Path) -> list[list[str]]:
    grids = read_file(path, format_of(path)).grids
    if len(grids) != 1:
        raise InputError(f"{path.name} should hold one table of classes.")
    rows = [row for row in grids[0].cells.fillna("").to_numpy().tolist() if any(row)]
    if grids[0].delimiter == " ":  # one column, of names that have several words
        rows = [[" ".join(row)] for row in rows]
    if any(any(row[2:]) for row in rows):
        raise InputError(f"{path.name} should have only a column of names and one of descriptions.")
    has_header = bool(rows) and rows[0][0].strip().lower() in _HEADERS
    return rows[1:] if has_header else rows
