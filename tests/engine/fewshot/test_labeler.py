import dataclasses

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import engine
from benchmarks.planted import planted_graph
from engine import InputError, Labeler
from engine.api.node_map import lay_out_nodes
from engine.api.replay import accuracy, play_queue
from engine.labelling.episodes import draw_episodes, split_classes
from engine.numerics import metrics
from engine.numerics.neighbours import nearest
from tests.support.needs import shots


@pytest.fixture(scope="module")
def labeler(graph, cola):
    return Labeler(graph, cola)


@given(
    labels=st.dictionaries(
        st.integers(0, 399).map(str), st.sampled_from(["a", "b", "10", "2"]), min_size=2
    ).filter(lambda d: len(set(d.values())) > 1)
)
def test_any_labels_give_a_whole_table_that_keeps_them(labeler, labels):
    table, chances = labeler.predict(labels), labeler.predict_proba(labels)
    assert list(table.columns) == ["id", "label", "confidence", "source"]
    assert table["id"].tolist() == labeler.graph.ids
    assert dict(table[table["source"] == "given"][["id", "label"]].to_numpy()) == labels
    assert chances.idxmax(axis=1).tolist() == table["label"].tolist()
    assert np.allclose(chances.sum(axis=1), 1, atol=1e-5)
    assert table.equals(labeler.predict(dict(reversed(labels.items()))))


def test_the_graphs_own_labels_are_never_used(graph):
    blind, labels = Labeler(dataclasses.replace(graph, labels={})), shots(graph, 2)
    assert blind.predict(labels).equals(Labeler(graph).predict(labels))
    assert blind.suggest(labels) == Labeler(graph).suggest(labels)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({}, "two classes"),
        ({"0": "a", "1": "a"}, "only 'a'"),
        ({"0": "a", "nobody": "b"}, "no node 'nobody'"),
    ],
)
def test_bad_labels(labeler, labels, message):
    with pytest.raises(InputError, match=message):
        labeler.predict(labels)


def test_a_class_with_one_label_is_not_drowned(labeler, graph):
    typical = next(node for node in labeler.suggest({}, 4) if graph.labels[node] == "0")
    labels = {node: name for node, name in shots(graph, 60).items() if name != "0"} | {typical: "0"}
    table = labeler.predict(labels)
    assert (table["label"][table["id"].map(graph.labels) == "0"] == "0").mean() > 0.8


@pytest.mark.parametrize(
    "kind",
    [
        {"homophily": 0, "signal": 4},
        {"homophily": 0.85, "signal": 0},
        {"homophily": 0.85, "features": 0},
        {"homophily": 0.95, "shift": 2, "signal": 1.5},
        {"homophily": 0, "features": 2, "signal": 8},
    ],
    ids=["random edges", "noise features", "no features", "neighbours differ", "two features"],
)
def test_the_views_are_weighed_for_the_graph_at_hand(kind):
    graph = engine.load_graph(planted_graph(800, 5000, **{"features": 24, "classes": 4} | kind))
    assert engine.evaluate_nodes(Labeler(graph), 4, 5, n_tasks=30).mean > 80


def test_confidence_is_low_far_from_every_label():
    network = nx.disjoint_union_all([nx.complete_graph(12)] * 4 + [nx.empty_graph(1)])
    table = Labeler(network).predict({"0": "a", "1": "a", "12": "b", "13": "b"})
    assert table["label"][:24].tolist() == ["a"] * 12 + ["b"] * 12
    assert table["confidence"][24:].max() < 0.7 < 0.85 < table["confidence"][:24].min()


def test_confidence_is_calibrated_on_cora(public_data):
    labeler = Labeler("Cora")
    table = np.vstack(
        [
            labeler.predict(engine.draw_task(labeler.graph, 7, 5, seed)).query(
                "source == 'predicted'"
            )
            for seed in range(10)
        ]
    )
    right = table[:, 1] == [labeler.graph.labels[node] for node in table[:, 0]]
    assert metrics.calibration_error(table[:, 2].astype(float), right) < 0.1


def test_suggestions_find_every_class_and_repeat_nothing(labeler, graph):
    first = labeler.suggest({}, 4)
    labels = {node: graph.labels[node] for node in first}
    assert len(set(labels.values())) == 4
    assert accuracy(labeler, labels) > 90
    skipped = labeler.suggest(labels, 3)
    rest = labeler.suggest(labels, 1000, skipped)
    assert sorted(first + skipped + rest) == sorted(graph.ids)


def test_playing_the_queue_beats_random_picks_at_first(labeler):
    first = next(play_queue(labeler))
    assert first.suggested > first.random


def test_the_estimate_tells_good_labels_from_random_ones(labeler, graph):
    labels = shots(graph, 8)
    noise = dict(zip(labels, np.random.default_rng(0).permutation(list(labels.values()))))
    assert labeler.estimate_accuracy(noise) < 55 < 85 < labeler.estimate_accuracy(labels)
    assert labeler.estimate_accuracy(shots(graph, 1)) is None


def test_solving_many_tasks_is_predict_on_each(labeler, graph):
    episodes, ids = draw_episodes(graph, 3, 2, n_tasks=8), np.array(graph.ids)
    for support, query, ways in zip(episodes.support, episodes.query, labeler.solve(episodes)):
        assert not set(support.flat) & set(query.flat)
        table = labeler.predict(
            {node: str(way) for way, rows in enumerate(support) for node in ids[rows]}
        )
        assert table["label"].to_numpy()[query].tolist() == ways.astype(str).tolist()


@pytest.mark.parametrize("protocol", ["all-classes", "class-split"])
def test_both_protocols_report_an_interval_and_each_class(labeler, protocol):
    scores = engine.evaluate_nodes(labeler, 2, 1, n_tasks=100, protocol=protocol)
    assert 80 < scores.mean <= 100
    assert 0 < scores.interval < 5
    assert list(scores.per_class.index) == ["0", "1", "2", "3"]


def test_class_splits_are_the_papers():
    network = nx.empty_graph(7)
    nx.set_node_attributes(network, {node: f"c{node}" for node in network}, "class")
    parts = dataclasses.astuple(split_classes(engine.load_graph(network), 2, seed=0))
    assert ([len(part) for part in parts], sorted(np.concatenate(parts))) == (
        [3, 2, 2],
        list(range(7)),
    )


@pytest.mark.parametrize(
    ("n_way", "k_shot", "message"),
    [(5, 1, "5 ways need 5 classes, and graph has 4"), (2, 500, "at least 501 labelled")],
)
def test_too_many_ways_or_shots_names_the_shortfall(labeler, n_way, k_shot, message):
    with pytest.raises(InputError, match=message):
        engine.evaluate_nodes(labeler, n_way, k_shot)


def test_classes_separate_on_the_map():
    labeler = Labeler("Digits")
    positions, y = torch.from_numpy(lay_out_nodes(labeler)), labeler.graph.targets()[0]
    assert (y[nearest(positions, positions, 11)[1][:, 1:]] == y[:, None]).mean() > 0.9


def test_a_column_that_says_nothing_does_not_mislead_the_first_suggestions(samples):
    labeler = Labeler(samples / "divided-they-blog.gexf")
    labels = {node: labeler.graph.labels[node] for node in labeler.suggest({}, 6)}
    assert accuracy(labeler, labels) > 80
