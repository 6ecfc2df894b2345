"""From numbered nodes and edges to a `Graph`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.data.assembly.nodes import check_ends, describe_nodes, roles_of
from engine.data.attributes import as_text
from engine.data.cells import CellError, parse_numbers
from engine.data.edges import LARGEST_WEIGHT, Edges, link_strengths
from engine.data.graph import Graph, build_graph
from engine.data.mapping.edge_roles import find_edge_roles
from engine.data.mapping.options import Reading
from engine.data.readers.contents import Network, Table

_WEIGHT_FIX = (
    "Correct it, or go on without weights: weights=False in Python, --no-weights on the command "
    "line, or untick 'Use edge weights' in the app."
)


def finish_graph(network: Network, labels: Any, is_drawn: bool, reading: Reading) -> Graph:
    """One graph.

    Args:
        network: Its nodes and edges.
        labels: A table of labels, or None.
        is_drawn: Whether it came in a format that drawing programs write.
        reading: The state of this reading.
    """
    check_ends(network, len(network.ids))
    attributes, known = describe_nodes(network, labels, is_drawn, False, reading)
    table = network.table("edges")
    if reading.decides:
        roles = find_edge_roles(table, network.edges.roles, is_drawn, False, reading)
        reading.mapping.edge_roles = roles
    roles = roles_of(table, reading.mapping.edge_roles)
    reading.report.edge_roles |= roles
    weights = None
    for column in (column for column, role in roles.items() if role == "weight"):
        weights = link_strengths(read_weights(table, column), column, reading.report)
    own = replace(network.edges, **_lean_columns(table, roles))
    edges = Edges.of(network.edge_index, own, network.directed)
    ids = network.ids.tolist()
    return build_graph(network.name, ids, edges, weights, attributes, known, reading.report)


def read_weights(table: Table, column: str) -> np.ndarray:
    """The weights in `column` of `table`, with NaN for gaps."""
    try:
        weights = parse_numbers(table.frame[column])
    except CellError as error:
        raise InputError(
            f"{table.place(error.position)}: the weight {error}. {_WEIGHT_FIX}"
        ) from None
    too_large = np.flatnonzero(np.abs(weights) >= LARGEST_WEIGHT)
    if len(too_large):
        place, weight = table.place(too_large[0]), weights[too_large[0]]
        raise InputError(f"{place}: the weight {weight:g} is too large. {_WEIGHT_FIX}")
    return weights


def _lean_columns(table: Table, roles: dict[str, str]) -> dict[str, Any]:
    """The `table` and `roles` of the edge columns that are features, in their smallest form."""
    columns, kept = {}, {}
    for column, role in roles.items():
        values = table.frame[column].reset_index(drop=True)
        if role in ("weight", "number"):
            columns[column], kept[column] = parse_numbers(values), "number"
        elif role == "category":
            columns[column], kept[column] = as_text(values).astype("category"), role
        elif role == "date":
            columns[column], kept[column] = values, role
    return {"table": pd.DataFrame(columns, pd.RangeIndex(len(table.frame))), "roles": kept}
