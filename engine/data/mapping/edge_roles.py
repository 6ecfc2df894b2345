"""The role of each of the edges' own columns, with the weight among them."""

import numpy as np

from engine.data import headers
from engine.data.attributes import distinct_text
from engine.data.cells import CellError, are_times, parse_numbers
from engine.data.mapping.drawing import find_drawing
from engine.data.mapping.ids import counts_rows
from engine.data.mapping.options import Reading, told_column
from engine.data.mapping.roles import guess_roles, told_roles
from engine.data.readers.contents import Table

_KEY_ROLES = ("source", "target", "graph")
_TICKS = 20  # rows, from which numbers that never fall are a clock and no coincidence


def direction_column(table: Table) -> str | None:
    """Gephi's column `Type`, which says of each edge of `table` whether it is directed."""
    column = headers.find(table.columns, ["type"])
    if column is None:
        return None
    values = set(distinct_text(table.frame[column]).str.lower())
    return column if values and values <= {"directed", "undirected", "mixed"} else None


def find_edge_roles(
    table: Table, fixed: dict[str, str], is_drawn: bool, is_collection: bool, reading: Reading
) -> dict[str, str]:
    """A role for each of the edges' own columns. At most one is the weight.

    Args:
        table: Those columns, without the two ends.
        fixed: The roles that the format settles.
        is_drawn: Whether the file is in a format that drawing programs write.
        is_collection: Whether the edges are those of many graphs, whose text is a feature too.
        reading: Has the user's options, and is told the reasons.
    """
    own = {
        name: role for name, role in reading.options.edge_roles.items() if role not in _KEY_ROLES
    }
    settled = fixed | told_roles(table, own)
    weight = told_column(own, "weight", table.columns)
    if weight is None:
        weight = _find_weight(table, [c for c in table.columns if c not in settled], reading)
    if weight is not None and reading.options.weights:
        settled[weight] = "weight"
    elif weight is not None and is_collection:
        settled[weight] = "ignore"
    else:
        settled.pop(weight or "", None)
    bookkeeping = find_drawing(table, is_drawn, settled, reading)
    bookkeeping += [column for column in table.columns if _is_bookkeeping(table, column)]
    roles = guess_roles(table, dict.fromkeys(bookkeeping, "ignore") | settled, reading)
    if is_collection:
        return roles
    return {
        column: "ignore" if role in ("name", "text") else role for column, role in roles.items()
    }


def _is_bookkeeping(table: Table, column: str) -> bool:
    """An edge's own id or row number, networkx's key among parallel edges, or Gephi's direction."""
    is_own_id = headers.plain(column) in ("id", "key", "edgeid") or headers.names_row_numbers(
        column
    )
    is_counter = column == "column 1" and counts_rows(table.frame[column])
    return is_own_id or is_counter or column == direction_column(table)


def _find_weight(table: Table, free: list[str], reading: Reading) -> str | None:
    column = headers.find(free, headers.WEIGHT)
    if column is not None and headers.plain(column).startswith(("weight", "edgeweight")):
        return column
    if column is None and not table.has_header:
        column = next((name for name in free if name not in ("column 1", "V1", "0", "")), None)
    if column is None:
        return None
    try:
        numbers = parse_numbers(table.frame[column])
    except CellError:
        return None
    is_clock = len(numbers) >= _TICKS and (np.diff(numbers) >= 0).all() and numbers[-1] > numbers[0]
    if not table.has_header and (are_times(numbers) or is_clock):
        reading.explain(f"'{column}' of {table.name} holds times, so it is not the weight.")
        return None
    return column
