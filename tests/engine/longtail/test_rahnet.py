import dataclasses

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Data

import engine
from engine import InputError, RAHNet
from engine.compare.baselines.forest import Forest
from engine.longtail.explain import explain
from engine.longtail.splits import zipf_sizes
from tests.support.needs import QUICK_RAHNET


def bare(sizes):
    return engine.load_graphs(
        [Data(num_nodes=1, y=label) for label, size in enumerate(sizes) for _ in range(size)]
    )


@given(sizes=st.lists(st.integers(1, 12), min_size=2, max_size=4), seed=st.integers(0, 99))
def test_a_split_keeps_every_graph_and_trains_on_every_class(sizes, seed):
    graphs = bare(sizes)
    train, val, test = engine.split(graphs, seed)
    assert sorted(train.ids + val.ids + test.ids) == sorted(graphs.ids)
    assert len(train.class_sizes()) == len(sizes)


def test_the_long_tail_split_is_the_papers():
    train, val, test = engine.long_tail_split(bare([50, 60, 50]), imbalance=10)
    assert list(train.class_sizes().values()) == [30, 7, 3]
    assert set(val.class_sizes().values()) == set(test.class_sizes().values()) == {10}
    assert len(set(train.ids + val.ids + test.ids)) == 100
    assert (
        sum(size < 3 for size in zipf_sizes(23, 100, 20)) > 60
    )  # as the paper remarks of COIL-DEL
    with pytest.raises(InputError, match="Class '1' has 2"):
        engine.long_tail_split(bare([9, 2]), 5)


def test_a_class_of_one_graph_is_learned_without_validation(rahnet, parts):
    scores = engine.evaluate_graphs(rahnet, parts[1])
    assert scores.balanced_accuracy > 85
    assert scores.per_class["3"] >= 70
    assert list(scores.by_shots) == ["many", "medium", "few"]
    assert scores.confusion.to_numpy().sum() == 40


def test_test_labels_and_company_change_no_answer(rahnet, parts):
    test = parts[1]
    table = rahnet.predict(test)
    assert list(table.columns) == ["id", "label", "confidence"]
    assert rahnet.predict(dataclasses.replace(test, labels={})).equals(table)
    assert rahnet.predict_proba(test.take([7])).to_numpy() == pytest.approx(
        rahnet.predict_proba(test).to_numpy()[[7]], abs=1e-3
    )


def test_the_same_seed_gives_the_same_model(rahnet, parts):
    assert RAHNet(**QUICK_RAHNET).fit(parts[0]).predict(parts[1]).equals(rahnet.predict(parts[1]))


@pytest.fixture(scope="module")
def paper(parts):
    model = RAHNet("paper", **QUICK_RAHNET, retriever_steps=5)
    model.phases = list(dict.fromkeys(record.phase for record in model.fit_steps(*parts)))
    return model


@pytest.mark.parametrize("which", ["rahnet", "paper"])
def test_only_other_training_graphs_are_retrieved(request, parts, which):
    model, train = request.getfixturevalue(which), parts[0]
    found = model.retrieve(train, 100)
    assert list(found.columns[:5]) == ["id", "rank", "match_id", "match_label", "distance"]
    assert len(found) == len(train) * (len(train) - 1)
    assert (found["id"] != found["match_id"]).all()
    assert (found["match_label"] == found["match_id"].map(train.labels)).all()
    assert (
        found.groupby("id")["distance"]
        .apply(lambda distances: distances.is_monotonic_increasing)
        .all()
    )


def test_a_copy_under_another_id_finds_its_original_first(rahnet, parts):
    assert rahnet.retrieve(dataclasses.replace(parts[0].take([31]), ids=["copy"]), 1)[
        "match_id"
    ].tolist() == ["31"]


def test_the_paper_recipe_has_three_phases_and_caps_its_weights(paper, parts):
    assert [
        phase.split(":")[0] for phase in paper.phases if "Stage" in phase or "Pre-" in phase
    ] == [
        "Pre-training the retriever",
        "Stage one",
        "Stage two",
    ]
    before, after = paper.weight_norms()
    assert after.max() <= 0.3 + 1e-6 < before.max()
    assert paper.predict(parts[1]).equals(paper.predict(parts[1], retrieval=False))


def test_the_graphs_shown_are_the_ones_that_vote(rahnet, parts):
    query, matches = explain(rahnet, parts[1], 12)
    votes = np.array(
        [sum(match.vote for match in matches if match.label == name) for name in rahnet.classes]
    )
    one = parts[1].take([12])
    shift = np.log(
        rahnet.predict_proba(one) / rahnet.predict_proba(one, retrieval=False)
    ).to_numpy()[0]
    assert np.corrcoef(shift, np.log(votes + 0.01))[0, 1] > 0.999
    assert all(
        0 <= match.drawing.partners.min() <= match.drawing.partners.max() < len(query.edges)
        for match in matches
    )


@pytest.mark.parametrize("where", ["node", "edge"])
def test_types_alone_can_carry_the_class(where):
    def typed(name):
        network = nx.cycle_graph(5)
        items = network.nodes if where == "node" else network.edges
        for number, item in enumerate(items):
            items[item]["kind"] = name if number else "c"
        network.graph["label"] = name
        return network

    model = RAHNet(**QUICK_RAHNET).fit([typed(name) for name in "aaaab"])
    assert model.predict([typed("b"), typed("a")])["label"].tolist() == ["b", "a"]


@pytest.mark.parametrize("recipe", ["default", "paper"])
@pytest.mark.parametrize(
    "shapes",
    [[nx.empty_graph(0), nx.empty_graph(3)], [nx.empty_graph(0), nx.path_graph(4)]],
    ids=["no edges", "one empty"],
)
def test_two_graphs_without_features_are_enough(recipe, shapes):
    for label, network in enumerate(shapes):
        network.graph["label"] = label
    graphs = engine.load_graphs(shapes)
    model = RAHNet(recipe, **QUICK_RAHNET, retriever_steps=3).fit(graphs)
    assert np.isfinite(model.predict_proba(graphs).to_numpy()).all()
    assert [len(explain(model, graphs, row)[1]) for row in range(2)] == [1, 1]


def test_minibatches_learn_too(parts):
    assert (
        engine.evaluate_graphs(
            RAHNet(**QUICK_RAHNET, batch_size=10).fit(parts[0]), parts[1]
        ).balanced_accuracy
        > 80
    )


def test_one_class_is_refused():
    with pytest.raises(InputError, match="at least two"):
        RAHNet().fit(bare([4]))


def test_the_default_recipe_on_letters_beats_the_baselines(public_data):
    train, val, test = engine.long_tail_split(engine.load_graphs("Letter-high"), 50)
    models = RAHNet().fit(train, val), RAHNet("graphsage").fit(train), Forest().fit(train)
    ours, *others = (engine.evaluate_graphs(model, test).balanced_accuracy for model in models)
    assert ours > 70 > max(others) + 15
