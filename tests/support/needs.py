import os

import pytest

QUICK_RAHNET = {"steps": 40, "members": 1, "classifier_steps": 10, "device": "cpu"}


def need(present, reason):
    """Skip without something optional. CI supplies all of it, so there a skip is a failure."""
    if not present:
        (pytest.fail if os.environ.get("GRAPHSHOT_NO_SKIPS") else pytest.skip)(reason)


def shots(graph, count):
    """The first few nodes of each class."""
    seen, labels = {}, {}
    for node, name in graph.labels.items():
        seen[name] = seen.get(name, 0) + 1
        if seen[name] <= count:
            labels[node] = name
    return labels


def edge_set(graph):
    edges = graph.adjacency.tocoo()
    return {
        (graph.ids[u], graph.ids[v]): float(w)
        for u, v, w in zip(edges.row, edges.col, edges.data)
        if graph.ids[u] < graph.ids[v]
    }
