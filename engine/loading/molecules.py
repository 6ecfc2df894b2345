"""A table with a column of SMILES, in which each row is a graph."""

from dataclasses import replace
from typing import Any

from engine.core.errors import listing
from engine.data import headers
from engine.data.assembly.nodes import describe_nodes
from engine.data.attributes import FEATURE_ROLES, as_text
from engine.data.cells import is_gap
from engine.data.classes import are_measurements
from engine.data.collection import Graphs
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
    categorical = [column for column in free if not are_measurements(table.frame[column])]
    named = headers.find(categorical, headers.PLAINLY_CLASS)
    if named and _repeats(table, named, len(table.frame)):
        return [named]
    candidates = [column for column in categorical if _repeats(table, column, _MOST_CLASSES)]
    if len(candidates) > 1:
        text = f"Which column of {table.name} is the class: {listing(candidates, 20)}?"
        raise ask(text, "label_column", candidates, table)
    return candidates


def _repeats(table: Table, column: str, most: int) -> bool:
    """Whether `column` sorts the rows into two to `most` groups, as names and counters do not."""
    cells = as_text(table.frame[column])
    values = cells[~is_gap(cells)]
    is_begun = len(values) < len(cells) / 2
    return 2 <= values.nunique() <= most and (is_begun or values.duplicated().any())
