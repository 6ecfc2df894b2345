"""A table of items, as a graph."""

from dataclasses import replace
from typing import Any

from engine.core.errors import InputError, listing
from engine.data.assembly.nodes import describe_nodes
from engine.data.attributes import FEATURE_ROLES
from engine.data.edges import Edges
from engine.data.graph import Graph, build_graph
from engine.data.mapping.options import Reading
from engine.data.readers.contents import Network
from engine.features.linking import link_alike


def finish_items(network: Network, labels: Any, reading: Reading) -> Graph:
    """The rows of `network`, each linked to those most like it. `labels` is a table, or None."""
    attributes, known = describe_nodes(network, labels, False, True, reading)
    if not attributes.columns(*FEATURE_ROLES) or len(attributes) < 2:
        table = network.table("nodes")
        raise InputError(
            f"{table.name} has {len(attributes):,} rows with {listing(table.columns)}. A table of "
            "edges needs two columns of ids, and a table of items needs rows with numbers, dates, "
            "categories or text to compare."
        )
    reading.report.notes.append("There are no edges, so each row is linked to those most like it.")
    edges = Edges.of(link_alike(attributes), directed=False)
    # What merging these edges counts says nothing about the user's file.
    scratch = replace(reading.report, notes=[])
    graph = build_graph(network.name, network.ids.tolist(), edges, None, attributes, known, scratch)
    reading.report.summary = scratch.summary
    return replace(graph, report=reading.report, linked_by_likeness=True)
