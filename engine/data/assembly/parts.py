"""Tables in parts as one table, without the rows that cannot be used."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.data import headers
from engine.data.attributes import as_text, is_filled
from engine.data.mapping.report import Report
from engine.data.readers.contents import Table


def complete_rows(table: Table, keys: list[str], report: Report) -> Table:
    """`table` without the rows that lack one of the columns `keys`, such as a footnote."""
    is_complete = np.ones(len(table.frame), bool)
    for key in keys:
        is_complete &= is_filled(table.frame[key])
    what = f"Rows of {table.name} left out because {listing(keys)} is not filled in"
    rows = table.frame.index[~is_complete]
    report.count(len(rows), what, (f"row {row}" for row in rows))
    return table.where(is_complete)


def distinct_rows(table: Table, keys: list[str], report: Report) -> Table:
    """`table` with each of its `keys` once. Rows that share them must be alike."""
    is_suspect = table.frame.duplicated(keys, keep=False).to_numpy()
    if not is_suspect.any():
        return table
    is_repeat = np.zeros(len(is_suspect), bool)
    is_repeat[is_suspect] = table.frame[is_suspect].astype("str").duplicated()
    table = table.where(~is_repeat)
    clashes = table.frame.duplicated(keys).to_numpy()
    if clashes.any():
        position = int(clashes.argmax())
        raise InputError(
            f"{table.place(position)}: '{table.frame[keys[-1]].iloc[position]}' is listed again "
            "with other values. Keep one row for each id, with a column for each feature."
        )
    report.count(is_repeat.sum(), f"Repeated rows of {table.name} merged")
    return table


def stacked(tables: list[Table]) -> Table:
    """`tables` one below the other. Columns go by name, in any letter case."""
    if len(tables) == 1:
        return tables[0]
    spelling: dict[str, str] = {}
    frames = []
    for table in tables:
        names = [spelling.setdefault(column.lower(), column) for column in table.columns]
        is_distinct = len(set(names)) == len(names)
        frames.append(table.frame.set_axis(names, axis=1) if is_distinct else table.frame)
    # A number in one part and text in another would make a column of both.
    types: dict[str, set] = {}
    for frame in frames:
        for column, dtype in frame.dtypes.items():
            types.setdefault(str(column), set()).add(dtype)
    mixed = {column for column, found in types.items() if len(found) > 1}
    frames = [
        frame.assign(**{c: as_text(frame[c]) for c in mixed & set(frame)}) for frame in frames
    ]
    name = " and ".join(dict.fromkeys(table.name for table in tables))
    return Table(name, pd.concat(frames), has_header=any(table.has_header for table in tables))


def with_later_values(table: Table, keys: pd.Series, report: Report) -> Table:
    """One row of `table` for each of its `keys`, in which a later part's filled cells win."""
    is_again = keys.duplicated().to_numpy()
    if not is_again.any():
        return table
    again = keys[is_again].unique()
    report.count(len(again), "Nodes listed again in a later table, whose values they take", again)
    filled = {column: values.where(is_filled(values)) for column, values in table.frame.items()}
    latest = pd.DataFrame(filled).groupby(pd.factorize(keys)[0]).last()
    return replace(table, frame=latest.set_axis(table.frame.index[~is_again]))


def unused_name(wanted: str, columns: list[str]) -> str:
    """`wanted`, with "node" before it for as long as one of `columns` has that name."""
    while headers.find(columns, [headers.plain(wanted)]) is not None:
        wanted = f"node {wanted}"
    return wanted
