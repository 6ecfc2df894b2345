"""The one default recipe, on data whose classes lie in other places than communities."""

import dataclasses

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import engine
from benchmarks.planted import planted_graph, planted_graphs
from engine import InputError, Labeler
from engine.api.replay import accuracy
from tests.support.needs import shots


def random_edges(random, nodes, count):
    return pd.DataFrame(random.integers(nodes, size=(count, 2)), columns=["source", "target"])


def labels_of(values):
    return {str(node): str(value) for node, value in enumerate(values)}


def test_a_class_that_is_a_role():
    network = nx.barabasi_albert_graph(500, 3, seed=0)
    graph = engine.load_graph(network, labels=labels_of(d > 4 for _, d in network.degree))
    labels = shots(graph, 5)
    assert accuracy(Labeler(graph), labels) > 85
    assert accuracy(Labeler(graph, without_views=["roles"]), labels) < 70


def test_a_class_that_is_a_direction():
    random = np.random.default_rng(0)
    edges = random_edges(random, 400, 3000)
    backwards = (edges["source"] % 2 == 1) & (edges["target"] % 2 == 0)
    edges.loc[backwards] = edges.loc[backwards, ["target", "source"]].to_numpy()
    graph = engine.load_graph(edges, labels=labels_of(np.arange(400) % 2))
    assert accuracy(Labeler(graph), shots(graph, 5)) > 85


@pytest.mark.parametrize("column", ["amount", "rating", "kind"])
def test_a_class_that_is_in_an_edge_column(column):
    random = np.random.default_rng(0)
    edges = random_edges(random, 400, 3000)
    odd = edges["source"] % 2 == 1
    edges[column] = {
        "amount": random.lognormal(3 + 2 * odd, 1),
        "rating": np.where(odd, -1, 1) * random.integers(1, 10, len(edges)),
        "kind": np.where(odd ^ (random.random(len(edges)) < 0.1), "cash", "card"),
    }[column]
    graph = engine.load_graph(edges, labels=labels_of(np.arange(400) % 2))
    assert accuracy(Labeler(graph), shots(graph, 5)) > 80


def test_a_table_with_heavy_tails_and_a_curved_boundary_gains_from_labels():
    x = np.random.default_rng(0).normal(size=(900, 5))
    table = pd.DataFrame(np.exp(3 * x)).add_prefix("amount ")
    table["class"] = np.where(np.abs(x[:, 0]) < 0.67, "usual", "extreme")
    labeler = Labeler(engine.load_graph(nodes=table))
    few, many = (accuracy(labeler, shots(labeler.graph, count)) for count in (5, 60))
    assert many > max(93, few)
    assert accuracy(Labeler(labeler.graph, trees=0), shots(labeler.graph, 60)) < many


def test_columns_that_say_nothing_do_not_hide_communities():
    planted = planted_graph(600, 4000, features=0, classes=3, homophily=0.8)
    random = np.random.default_rng(0)
    nodes = pd.DataFrame({"id": range(600), "age": random.uniform(18, 70, 600), "class": planted.y})
    edges = pd.DataFrame(planted.edge_index.T, columns=["source", "target"])
    graph = engine.load_graph(edges, nodes)
    assert accuracy(Labeler(graph), shots(graph, 4)) > 90


@pytest.mark.parametrize("unit", [0.01, 1e6])
def test_the_unit_of_edge_weights_does_not_matter(graph, unit):
    def chances(scale):
        weighted = dataclasses.replace(graph, adjacency=graph.adjacency * np.float32(scale))
        labeler = Labeler(weighted, engine.COLA(steps=5).fit(weighted))
        return labeler.predict_proba(shots(graph, 2)).to_numpy()

    assert chances(unit) == pytest.approx(chances(1), abs=1e-3)


@pytest.mark.parametrize("count", [1, 3])
def test_confidence_follows_accuracy_with_hundreds_of_classes(count):
    planted = planted_graph(4500, 14000, features=96, classes=300, homophily=0.3, signal=6)
    graph = engine.load_graph(planted)
    table = Labeler(graph).predict(shots(graph, count)).query("source == 'predicted'")
    right = (table["label"] == table["id"].map(graph.labels)).mean()
    assert 0.4 < right < 0.97
    assert table["confidence"].mean() == pytest.approx(right, abs=0.1)


def test_training_changes_the_answers_and_not_the_suggestions(graph, cola):
    trained, untrained, labels = Labeler(graph, cola), Labeler(graph), shots(graph, 3)
    assert trained.suggest(labels) == untrained.suggest(labels)
    assert not trained.predict(labels).equals(untrained.predict(labels))


def test_a_view_is_left_out_or_trusted_by_name(graph):
    assert "structure" not in Labeler(graph, without_views=["structure"]).views.widths
    assert Labeler(graph, view_trust={"roles": 1000}).views.most_trusted == "roles"
    with pytest.raises(InputError, match="no view 'colours'"):
        Labeler(graph, without_views=["colours"])


def test_whole_graphs_are_labelled_by_the_same_labeler(cola):
    graphs = engine.load_graphs(planted_graphs([20] * 3, 10, 2, 0.12))
    assert accuracy(Labeler(graphs), shots(graphs, 3)) > 85
    with pytest.raises(InputError, match="takes no model"):
        Labeler(graphs, cola)


def test_a_molecule_that_does_not_parse_keeps_its_place_and_gets_no_class():
    smiles = ["CCO", "c1ccccc1", "CCCO", "C(C", "Cc1ccccc1", "CCCCO", "Oc1ccccc1", "CC(C)O"]
    labeler = Labeler(engine.load_graphs(pd.DataFrame({"smiles": smiles})))
    ids = labeler.graph.ids
    labels = {ids[0]: "chain", ids[1]: "ring"}
    table = labeler.predict(labels)
    assert table["source"][3] == "unreadable"
    assert table["label"].isna().tolist() == [row == 3 for row in range(8)]
    assert ids[3] not in labeler.suggest(labels) + labeler.spot_check(labels)
