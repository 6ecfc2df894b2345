"""A table with a column of SMILES, in which each row is a graph."""

from dataclasses import replace
from typing import Any

import pandas as pd

from engine.core.errors import listing
from engine.data import headers
from engine.data.assembly.nodes import describe_nodes
from engine.data.attributes import FEATURE_ROLES, as_text
from engine.data.cells import is_gap
from engine.data.classes import are_measurements
from engine.data.collection import Graphs
from engine.data.mapping.class_column import exported_class, is_export
from engine.data.mapping.options import Reading
from engine.data.mapping.questions import ask
from engine.data.molecules import molecule_graphs
from engine.data.readers.contents import Network, Table

_MOST_CLASSES = 10  # a column of more values is taken for the class only by its name or by choice


def finish_molecules(network: Network, labels: Any, reading: Reading) -> Graphs:
    """The molecules in the rows of `network`. `labels` is a table of labels, or None.

    A column is a feature only where the user says so. The others tend to be further assays, or the
    measurement that the class was cut from, and a new molecule has none of those.
    """
    table = network.table("nodes")
    if reading.decides:
        settled = _settled_roles(table, network.nodes.roles, labels is not None, reading)
        network = replace(network, nodes=replace(network.nodes, roles=settled))
    attributes, known = describe_nodes(network, labels, False, True, reading)
    smiles = table.frame[attributes.columns("molecule")[0]]
    ids = network.ids.tolist()
    return molecule_graphs(smiles, ids, known, attributes, network.name, reading.report)


def _settled_roles(
    table: Table, fixed: dict[str, str], has_labels: bool, reading: Reading
) -> dict[str, str]:
    """A role for each column that neither the format (`fixed`) nor the user has given one."""
    options = reading.options
    if "molecule" in options.roles.values():  # in place of the column that was guessed
        fixed = {column: role for column, role in fixed.items() if role != "molecule"}
    told = {headers.match(table.columns, name) for name in options.roles}
    if options.label_column:
        told.add(headers.match(table.columns, options.label_column))
    free = [column for column in table.columns if column not in fixed and column not in told]
    roles = dict.fromkeys(free, "ignore")
    if not (has_labels or options.label_column or "class" in options.roles.values()):
        roles |= dict.fromkeys(_class_columns(table, free), "class")
    name = headers.find([column for column in free if roles[column] == "ignore"], headers.NAME)
    if name:
        roles[name] = "name"
    carried = [column for column, role in roles.items() if role == "ignore"]
    if carried:
        reading.explain(
            f"Kept for the export, and not used as features: {listing(carried)}. To use a column, "
            f"give it one of the roles {listing(FEATURE_ROLES)}."
        )
    return fixed | roles


def _class_columns(table: Table, free: list[str]) -> list[str]:
    """The class column among the `free` ones, if any. Among several, the person must choose."""
    if is_export(table):
        return [exported_class(table)]
    values = {column: _filled(table, column) for column in free}
    categorical = [column for column in free if not are_measurements(table.frame[column])]
    named = headers.find(categorical, [*headers.PLAINLY_CLASS, "y", "target"])
    if named and (values[named].nunique() <= _MOST_CLASSES or values[named].duplicated().any()):
        return [named]
    candidates = [
        column
        for column in categorical
        if headers.plain(column) not in headers.NAME
        and _has_groups(values[column], len(table.frame))
    ]
    if len(candidates) > 1:
        text = f"Which column of {table.name} is the class: {listing(candidates, 20)}?"
        raise ask(text, "label_column", candidates, table)
    return candidates


def _filled(table: Table, column: str) -> pd.Series:
    cells = as_text(table.frame[column])
    return cells[~is_gap(cells)]


def _has_groups(values: pd.Series, rows: int) -> bool:
    """Whether a column's `values` sort some of `rows` into a few groups, as counters do not.

    One group will do beside gaps, as where only the known actives are marked.
    """
    fewest = 1 if len(values) < rows else 2
    is_begun = len(values) < rows / 2
    return fewest <= values.nunique() <= _MOST_CLASSES and (is_begun or values.duplicated().any())
