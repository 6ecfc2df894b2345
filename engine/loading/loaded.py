"""Options for data that is already loaded, or that comes from the catalog."""

from dataclasses import replace
from typing import Any

import pandas as pd

from engine.core.errors import InputError
from engine.data import headers
from engine.data.assembly.label_table import LabelTable
from engine.data.assembly.nodes import by_id
from engine.data.attributes import FEATURE_ROLES
from engine.data.collection import Graphs
from engine.data.graph import Graph
from engine.data.mapping.answers import find_answers
from engine.data.mapping.options import Reading


def with_options(
    data: Graph | Graphs, node_tables: list[Any], labels: Any, reading: Reading
) -> Graph | Graphs:
    """`data` itself, or a copy with other `labels` or without weights. All else is refused."""
    options = reading.options
    if node_tables:
        raise InputError(
            f"A node table goes with an edge table, and {data.name} has its own nodes. "
            "Leave it out."
        )
    reason = f"{data.name} is already read"
    options.refuse(["roles", "edge_roles", "shape", "node_kinds"], reason)
    if not reading.decides:
        raise InputError(f"{reason}, so a mapping does not apply. Leave it out.")
    if labels is None or set(options.header) - {"labels"}:
        options.refuse(["header"], reason)
    if labels is None:
        options.refuse(["no_class"], reason)
        own_class = [column for column, role in data.report.roles.items() if role == "class"]
        if options.label_column not in (own_class or ["y"]):
            options.refuse(["label_column"], reason)
    if not options.weights:
        data = _without_weights(data)
    return data if labels is None else _with_labels(data, labels, reading)


def _without_weights(data: Graph | Graphs) -> Graph | Graphs:
    weighted = [column for column, role in data.report.edge_roles.items() if role == "weight"]
    role = "number" if isinstance(data, Graph) else "ignore"
    edge_roles = data.report.edge_roles | dict.fromkeys(weighted, role)
    report = replace(data.report, edge_roles=edge_roles, mapping=None)
    if isinstance(data, Graphs):
        roles = data.edge_attributes.roles | dict.fromkeys(weighted, role)
        return replace(
            data, edge_attributes=replace(data.edge_attributes, roles=roles), report=report
        )
    return replace(data, adjacency=data.adjacency.sign(), report=report)


def _with_labels(data: Graph | Graphs, labels: Any, reading: Reading) -> Graph | Graphs:
    ids, attributes = pd.Index(data.ids, dtype="str"), data.attributes
    given = LabelTable(labels, ids, attributes.table, None, reading)
    wanted = reading.options.label_column
    if wanted:
        headers.named([given.column], wanted, given.table.name)
    classes = given.classes()
    features = {column: attributes.roles[column] for column in attributes.columns(*FEATURE_ROLES)}
    answers = dict.fromkeys(find_answers(attributes.table, features, classes, reading), "answer")
    notes = [*data.report.notes, *reading.mapping.notes, *reading.report.notes]
    report = replace(data.report, roles=data.report.roles | answers, notes=notes, mapping=None)
    attributes = replace(attributes, roles=attributes.roles | answers)
    data = replace(data, labels=by_id(classes, ids, given), attributes=attributes, report=report)
    report.summarise(repr(data), data.labels)
    return data
