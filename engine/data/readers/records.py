"""Tables from formats that give each node and edge as a record of named values."""

from typing import Any

import pandas as pd

from engine.core import limits
from engine.data.readers.contents import ENDS, Contents, Table

Record = dict[str, Any]


def record(values: Record, **keys: Any) -> Record:
    """A row that starts with `keys`, as text, and goes on with `values`.

    A list of numbers becomes a column for each. A nested record, which is drawing data in every
    format that has one, is left out.
    """
    row: Record = {name: None if key is None else str(key) for name, key in keys.items()}
    for name, value in values.items():
        name = f"{name} (attribute)" if name in keys else str(name)
        if hasattr(value, "tolist"):
            value = value.tolist()
        if isinstance(value, dict):
            continue
        if not isinstance(value, list | tuple):
            row[name] = value
        elif all(isinstance(item, int | float) for item in value):
            row |= {f"{name}[{place}]": item for place, item in enumerate(value)}
        else:
            row[name] = ", ".join(map(str, value))
    return row


def table_of(name: str, records: list[Record], declared: dict[str, str]) -> Table:
    """`records` as a table called `name`, whose `declared` columns come first."""
    names = (column for row in records for column in row)
    columns = list(dict.fromkeys([*declared.values(), *names]))
    limits.check_size("columns", len(columns), name)
    limits.check_size("values in a dense matrix", len(columns) * len(records), name)
    rows = pd.RangeIndex(1, len(records) + 1)
    frame = pd.DataFrame(records, columns=columns, index=rows, dtype=object)
    return Table(name, frame.convert_dtypes(), declared=declared)


def graph_contents(
    name: str, edges: list[Record], nodes: list[Record], directed: bool = True
) -> Contents:
    """The file `name`, from `edges` with a "source" and "target" and `nodes` with an "id"."""
    return Contents(
        edges=table_of(name, edges, ENDS),
        nodes=table_of(name, nodes, {"id": "id"}),
        directed=directed,
        is_drawn=True,
    )
