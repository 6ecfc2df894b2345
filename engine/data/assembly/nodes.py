"""The nodes' columns with their roles, and the known classes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.data import headers
from engine.data.assembly.label_table import LabelTable
from engine.data.assembly.own_classes import column_classes, decide_column, format_classes
from engine.data.assembly.parts import unused_name
from engine.data.attributes import Attributes
from engine.data.mapping.answers import find_answers
from engine.data.mapping.node_roles import find_node_roles, settled_roles
from engine.data.mapping.options import Reading
from engine.data.readers.contents import Network, Table


def describe_nodes(
    network: Network, labels: Any, is_drawn: bool, is_items: bool, reading: Reading
) -> tuple[Attributes, dict[str, str]]:
    """The columns of one graph's nodes with their roles, and the known classes by id."""
    table, mapping = network.table("nodes"), reading.mapping
    given = None
    if labels is not None:
        kinds = network.kinds if mapping.prefixed_ids else None
        given = LabelTable(labels, network.ids, table.frame, kinds, reading)
    kind_column = unused_name("kind", table.columns)
    if reading.decides:
        settled = _settled(network, given, kind_column, reading)
        mapping.roles = find_node_roles(table, settled, is_drawn, is_items, reading)
        for column in (column for column, role in mapping.roles.items() if role == "class"):
            mapping.classes = decide_column(table, column, reading)
    if mapping.classes and mapping.classes.column is not None:
        classes = column_classes(table, mapping.classes, reading).reset_index(drop=True)
    else:
        classes = format_classes(network, reading)
    own_classes = classes
    if given:
        what = f"The data's own classes set aside for those in {given.table.name}"
        reading.report.count((classes != "").sum(), what)
        classes = given.classes()
    if reading.decides:
        for each in [own_classes, classes] if given else [classes]:
            guessed = {c: role for c, role in mapping.roles.items() if c not in settled}
            answers = find_answers(table.frame, guessed, each[: len(table.frame)], reading)
            mapping.roles |= dict.fromkeys(answers, "answer")
    attributes = padded(network, len(network.ids), roles_of(table, mapping.roles))
    if network.kinds is not None:
        if reading.decides:
            mapping.roles[kind_column] = reading.options.roles.get(kind_column, "category")
        attributes.table[kind_column] = network.kinds
        attributes.roles[kind_column] = mapping.roles.get(kind_column, "category")
    reading.report.roles = dict(attributes.roles)
    return attributes, by_id(classes, network.ids, given)


def _settled(
    network: Network, given: LabelTable | None, kind_column: str, reading: Reading
) -> dict[str, str]:
    """The roles that the user's options or the table of labels settle."""
    table, options = network.table("nodes"), reading.options
    roles = dict(options.roles)
    if network.kinds is not None:
        roles.pop(kind_column, None)
    wanted = options.label_column
    is_elsewhere = (given and wanted and headers.match([given.column], wanted)) or (
        wanted == "y" and network.classes is not None
    )
    if wanted and (not is_elsewhere or headers.match(table.columns, wanted)):
        if not table.columns:
            raise InputError(f"There is no node table to hold the column '{wanted}'. Add one.")
        roles[wanted] = "class"
    elif given and "class" not in roles.values():
        # A column that the table of labels has too holds classes as well.
        shared = headers.find(table.columns, [headers.plain(given.column)])
        is_free = shared not in network.nodes.roles and shared not in roles
        if (
            shared
            and is_free
            and given.table.has_header
            and headers.plain(shared) not in headers.NAME
        ):
            roles[shared] = "class"
    told = replace(reading, options=replace(options, roles=roles))
    return settled_roles(table, network.nodes.roles, told)


def by_id(classes: pd.Series, ids: pd.Index, given: LabelTable | None) -> dict[str, str]:
    """The known `classes` by their `ids`, in the order of the table of labels if one is `given`."""
    rows = np.flatnonzero((classes != "").to_numpy(bool)) if given is None else given.rows
    return dict(zip(ids[rows].tolist(), classes.iloc[rows].tolist()))


def check_ends(network: Network, num_nodes: int) -> None:
    """Refuse a `network` with an edge to a node outside its `num_nodes`."""
    ends = network.edge_index
    if ends.size and not 0 <= ends.min() <= ends.max() < num_nodes:
        raise InputError(
            f"{network.name} has an edge to a node that is not among its {num_nodes:,}. "
            "Check the node numbers."
        )


def roles_of(table: Table, roles: dict[str, str]) -> dict[str, str]:
    """The role in `roles` of each column of `table`. One that has none there is ignored."""
    return {column: roles.get(column, "ignore") for column in table.columns}


def padded(network: Network, size: int, roles: dict[str, str]) -> Attributes:
    """The node columns, with an empty row for each node that only an edge names."""
    table = network.nodes.table.reset_index(drop=True)
    if size > len(table):
        table = table.convert_dtypes().reindex(pd.RangeIndex(size))
    return replace(network.nodes, table=table, roles=roles)
