"""The role of every node column, with the class among them."""

import re

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.data import headers
from engine.data.cells import plain_numbers
from engine.data.classes import are_measurements
from engine.data.mapping.class_column import (
    check_not_measurements,
    exported_class,
    find_class_column,
    is_export,
    model_columns,
)
from engine.data.mapping.drawing import find_drawing
from engine.data.mapping.options import Reading
from engine.data.mapping.roles import guess_roles, told_roles
from engine.data.readers.contents import Table

_FEWEST_COUNTED = 20  # rows. Fewer may run 1, 2, 3 and still be quantities


def settled_roles(table: Table, fixed: dict[str, str], reading: Reading) -> dict[str, str]:
    """The roles of `table` that are not guessed: the user's, and the `fixed` ones of the format."""
    told = told_roles(table, reading.options.roles)
    for column, role in told.items():
        if fixed.get(column) == "id" and role != "id":
            raise InputError(
                f"Column '{column}' of {table.name} holds the ids, so it cannot be '{role}' too."
            )
        if role == "id" and fixed.get(column) != "id":
            raise InputError(f"The ids of {table.name} are fixed, so '{column}' cannot be the id.")
    return fixed | told


def find_node_roles(
    table: Table, settled: dict[str, str], is_drawn: bool, is_items: bool, reading: Reading
) -> dict[str, str]:
    """A role for every column of one graph's nodes. At most one is the class.

    Args:
        table: The node table.
        settled: The roles that are not up for guessing.
        is_drawn: Whether the file is in a format that drawing programs write.
        is_items: Whether the nodes came without edges.
        reading: Has the user's options, and is told the reasons.
    """
    classes = [column for column, role in settled.items() if role == "class"]
    if len(classes) > 1:
        raise InputError(
            f"Only one column can be the class, not {listing(classes)}. Change the others."
        )
    if classes:
        check_not_measurements(table, classes[0])
    if is_export(table):
        settled = _export_roles(table, has_class=bool(classes)) | settled
    if not is_items:
        settled = dict.fromkeys(find_drawing(table, is_drawn, settled, reading), "ignore") | settled
    roles = guess_roles(table, settled, reading)
    numbers = [column for column, role in roles.items() if role == "number"]
    counters = [c for c in numbers if c not in settled and _counts_rows(table.frame[c])]
    what = f"Columns of {table.name} left out as row numbers, unless given another role"
    reading.explain_count(counters, what)
    roles |= dict.fromkeys(counters, "ignore")
    if "class" not in roles.values():
        free = [column for column in roles if column not in settled]
        by_custom = is_items or not table.has_header
        column = find_class_column(table, roles, free, by_custom, reading)
        if column is not None:
            roles[column] = "class"
    return roles


def _counts_rows(values: pd.Series) -> bool:
    """Whether `values` count from 0 or 1. In a file sorted by class, they would give it away."""
    if len(values) < _FEWEST_COUNTED or str(values.iloc[2]) not in ("2", "3"):
        return False  # the fast way through a wide table
    numbers = plain_numbers(values)
    return numbers is not None and bool((np.diff(numbers) == 1).all())


def _export_roles(table: Table, has_class: bool) -> dict[str, str]:
    """In an export, neither the model's columns nor the earlier classes are features."""
    own = exported_class(table)
    roles = dict.fromkeys(model_columns(table), "ignore")
    for column in table.columns:
        name = headers.plain(re.sub("^(original_)+", "", column))
        is_display_name = column == "label" and own != "label"
        if is_display_name:
            roles[column] = "name"
        elif name in headers.PLAINLY_CLASS and not are_measurements(table.frame[column]):
            roles[column] = "answer"
    return roles if has_class else roles | {own: "class"}
