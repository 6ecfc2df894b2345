"""Small files as some tool really writes them, each with its right result."""

import json
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
import yaml

import engine
from engine.data.attributes import FEATURE_ROLES
from tests.support.needs import edge_set

FOLDER = Path(__file__).parent / "misread"
CASES = yaml.safe_load((FOLDER / "cases.yaml").read_text())
REFUSED = {"dot", "long-features"}
MEASURES = {
    "nodes": len,
    "edges": lambda data: data.num_edges,
    "ids": lambda data: data.ids,
    "labelled": lambda data: len(data.labels),
    "classes": lambda data: len(set(data.labels.values())),
    "first_class": lambda data: data.labels[data.ids[0]],
}


def load(name, **options):
    parts = {part: FOLDER / name / CASES[name][part] for part in CASES[name].keys() & PARTS}
    return engine.load(**parts, **options)


PARTS = {"source", "nodes", "labels"}


@pytest.mark.parametrize("name", sorted(CASES.keys() - REFUSED))
def test_the_file_is_read_rightly_and_again_from_its_mapping(name):
    data = load(name)
    for what, right in CASES[name]["right"].items():
        if what == "largest_weight_at_most":
            assert data.adjacency.max() <= right
        elif what == "largest_weight_at_least":
            assert data.adjacency.max() >= right
        elif what == "not_features":
            assert not set(right) & set(data.attributes.columns(*FEATURE_ROLES))
        else:
            assert MEASURES[what](data) == right, what
    again = load(name, mapping=json.loads(json.dumps(data.report.mapping)))
    assert (again.ids, again.labels, str(again.report)) == (data.ids, data.labels, str(data.report))
    if isinstance(data, engine.Graph):
        assert edge_set(again) == edge_set(data)


@pytest.mark.parametrize("name", sorted(REFUSED))
def test_the_file_is_refused_by_its_cause(name):
    with pytest.raises(engine.InputError, match=CASES[name]["or_refusal_naming"]):
        load(name)


@pytest.mark.parametrize("first", [0, 1])
def test_row_numbers_under_any_name_are_no_feature(first):
    edges = pd.DataFrame({"source": ["u0"], "target": ["u1"]})
    rows = range(30)
    nodes = pd.DataFrame({"id": [f"u{row}" for row in rows], "age": [row % 7 for row in rows]})
    nodes["line"] = [row + first for row in rows]
    graph = engine.load_graph(edges, nodes)
    assert graph.attributes.columns("number") == ["age"]
    assert "row numbers" in str(graph.report)
    told = engine.load_graph(edges, nodes, roles={"line": "number"})
    assert told.attributes.columns("number") == ["age", "line"]


def test_a_multiline_adjacency_list_is_refused_by_name(tmp_path):
    nx.write_multiline_adjlist(nx.path_graph(4), tmp_path / "graph.txt")
    with pytest.raises(engine.InputError, match="multiline adjacency list"):
        engine.load_graph(tmp_path / "graph.txt")
