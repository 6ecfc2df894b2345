"""From numbered nodes and edges to `Graphs`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.data import headers
from engine.data.assembly.graph import read_weights
from engine.data.assembly.label_table import LabelTable
from engine.data.assembly.nodes import by_id, check_ends, padded, roles_of
from engine.data.assembly.own_classes import format_classes
from engine.data.collection import Graphs, build_graphs
from engine.data.mapping.answers import find_answers
from engine.data.mapping.edge_roles import find_edge_roles
from engine.data.mapping.node_roles import settled_roles
from engine.data.mapping.options import Reading
from engine.data.mapping.roles import guess_roles
from engine.data.readers.contents import Network, Table


def finish_graphs(network: Network, labels: Any, reading: Reading) -> Graphs:
    """The collection in `network`. `labels` is a table of labels, or None."""
    assert network.graph_of_node is not None
    check_ends(network, len(network.graph_of_node))
    nodes, edges, mapping = network.table("nodes"), network.table("edges"), reading.mapping
    classes = format_classes(network, reading)
    given = (
        None if labels is None else LabelTable(labels, network.ids, pd.DataFrame(), None, reading)
    )
    if given:
        classes = given.classes()
    if reading.decides:
        _check_label_column(network, given, reading)
        settled = settled_roles(nodes, network.nodes.roles, reading)
        mapping.roles = guess_roles(nodes, settled, reading)
        mapping.edge_roles = find_edge_roles(edges, network.edges.roles, False, True, reading)
        graph_of_edge = network.graph_of_node[network.edge_index[0]]
        told_edges = {**network.edges.roles, **reading.options.edge_roles}
        for table, roles, fixed, owners in (
            (nodes, mapping.roles, settled, network.graph_of_node),
            (edges, mapping.edge_roles, told_edges, graph_of_edge),
        ):
            guessed = {column: role for column, role in roles.items() if column not in fixed}
            roles |= dict.fromkeys(
                _graph_answers(table, guessed, owners, classes, reading), "answer"
            )
    reading.report.roles = roles_of(nodes, mapping.roles)
    edge_roles = roles_of(edges, mapping.edge_roles)
    reading.report.edge_roles |= edge_roles
    as_features = {c: "number" if role == "weight" else role for c, role in edge_roles.items()}
    for column in (column for column, role in edge_roles.items() if role == "weight"):
        read_weights(edges, column)
    return build_graphs(
        network.name,
        network.ids.tolist(),
        by_id(classes, network.ids, given),
        network.graph_of_node,
        network.edge_index.astype(np.int64, copy=False),
        padded(network, len(network.graph_of_node), dict(reading.report.roles)),
        replace(network.edges, table=edges.frame.reset_index(drop=True), roles=as_features),
        reading.report,
    )


def _check_label_column(network: Network, given: LabelTable | None, reading: Reading) -> None:
    wanted = reading.options.label_column
    used = [] if network.classes is None else [str(network.classes.name)]
    used += [given.column] if given else []
    if wanted and headers.match(used, wanted) is None:
        raise InputError(
            f"{network.name} has no column '{wanted}' with one class for each graph. "
            "Leave the class column out, or give a table of labels that has it."
        )


def _graph_answers(
    table: Table, roles: dict[str, str], owners: np.ndarray, classes: pd.Series, reading: Reading
) -> list[str]:
    """The columns of nodes or edges that repeat their graph's class under another spelling."""
    if not roles:
        return []
    graphs, first_rows, place = np.unique(owners[: len(table.frame)], True, True)
    constant = {}
    for column, role in roles.items():
        codes = pd.factorize(table.frame[column])[0]
        if (codes == codes[first_rows][place]).all():
            constant[column] = role
    return find_answers(table.frame.iloc[first_rows], constant, classes.iloc[graphs], reading)
