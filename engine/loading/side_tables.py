"""Tables about data that is already loaded: a bare list of its ids, or earlier predictions."""

import os

import pandas as pd

from engine.core.errors import InputError, listing
from engine.data import headers
from engine.data.assembly.files import existing, keyed_table
from engine.data.attributes import as_text, distinct_text, is_among, is_filled
from engine.data.mapping.options import Options, Reading
from engine.data.mapping.record import FileMapping, Mapping
from engine.data.readers.contents import Table
from engine.data.readers.formats import format_of, read_file

File = str | os.PathLike[str]


def is_id_list(source: File) -> bool:
    """Whether the file `source` is a table of a single column."""
    path = existing(source)
    contents = read_file(path, format_of(path))
    if contents.table is not None:
        return len(contents.table.columns) == 1
    if len(contents.grids) != 1:
        return False
    return sum(is_filled(cells).any() for _, cells in contents.grids[0].cells.items()) == 1


def read_id_list(source: File, ids: list[str]) -> list[str]:
    """The ids in the one column of `source`. It has no header if it starts with one of `ids`."""
    table = read_side_table(source, ids)
    return distinct_text(table.frame.iloc[:, 0]).tolist()


def read_predictions(source: File, ids: list[str]) -> pd.DataFrame:
    """`id` and `label` from an exported table about some of `ids`. No class is an empty label."""
    table = read_side_table(source, ids)
    columns = {name: headers.match(table.columns, name) for name in ("id", "label")}
    if None in columns.values():
        raise InputError(
            f"Predictions have the columns 'id' and 'label', and {table.name} has "
            f"{listing(table.columns)}. Give the table that an earlier run wrote."
        )
    earlier = pd.DataFrame({name: as_text(table.frame[own]) for name, own in columns.items()})
    if not is_among(earlier["id"], ids).any():
        raise InputError(
            f"No id in {table.name} ({listing(earlier['id'], 3)}) is in the data. "
            "Give the old and the new tables together."
        )
    return earlier


def read_side_table(source: File, ids: list[str]) -> Table:
    """The table in `source`, whose rows are about `ids`."""
    reading = Reading(Options(), Mapping())
    return keyed_table(source, "labels", FileMapping(), pd.Series(ids, dtype="str"), reading).table
