"""An option is honoured or refused, and so is data."""

import dataclasses

import networkx as nx
import pytest

import engine
from benchmarks.planted import planted_graphs
from engine import InputError, RAHNet
from engine.longtail.encoders import ENCODERS
from engine.longtail.experiment import held_out, train_and_score
from engine.longtail.explain import draw_graph, explain
from engine.training.progress import finish
from tests.support.needs import QUICK_RAHNET


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"retrieved": 0, "vote": True}, "vote needs the training graphs"),
        ({"retrieved": 0, "retrieval_weight": 0.7}, "no effect with retrieved: 0"),
        ({"retrieved": 20, "shortlist": 5}, "cannot hold"),
        ({"contrast": "plain", "alpha": 0.5}, "no effect with contrast: plain"),
        ({"classifier_steps": 0, "max_norm": 7}, "no effect with classifier_steps: 0"),
        ({"encoder": "gat"}, ", ".join(map(repr, ENCODERS))),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        RAHNet(**changes)


def test_a_models_own_settings_are_accepted_again():
    settings = RAHNet("graphsage").settings
    assert RAHNet("graphsage", **settings.model_dump()).settings == settings


def test_members_are_cut_for_a_large_set_only_if_they_were_not_asked_for(parts, write):
    recipe = write("small.yaml", "ensemble_room: 10\nsteps: 1\nclassifier_steps: 0")
    assert len(RAHNet(recipe).fit(parts[0]).network.networks) == 1
    assert len(RAHNet(recipe, members=2).fit(parts[0]).network.networks) == 2


def test_steps_are_taken_as_given(parts):
    records = RAHNet(steps=3, members=1, batch_size=4).fit_steps(parts[0])
    assert {record.total for record in records if "Stage one" in record.phase} == {3}


def test_a_model_refuses_data_that_it_does_not_suit(rahnet, parts, graph):
    test = parts[1]
    rahnet.check_fits(test)
    rahnet.check_fits(dataclasses.replace(test, labels={}))
    rahnet.check_fits(dataclasses.replace(test, labels=test.labels | {"0": "new"}))
    with pytest.raises(InputError, match="is one graph"):
        rahnet.check_fits(graph)
    with pytest.raises(InputError, match="3 features a row, and this data has 0"):
        rahnet.check_fits(engine.load_graphs([nx.path_graph(3)]))
    others = {name: str(row) for row, name in enumerate(test.ids)}
    with pytest.raises(InputError, match="classes that the model does not know: '4', '5'"):
        rahnet.check_fits(dataclasses.replace(test, labels=others))


def test_a_featureless_model_refuses_features(parts):
    shapes = [nx.path_graph(3), nx.cycle_graph(4)]
    for label, shape in enumerate(shapes):
        shape.graph["label"] = label
    model = RAHNet(**QUICK_RAHNET | {"steps": 1}).fit(shapes)
    model.check_fits(engine.load_graphs(shapes))
    with pytest.raises(InputError, match="0 features a row, and this data has 3"):
        model.check_fits(parts[1])


@pytest.mark.parametrize("recorded", [True, False], ids=["format 2", "format 1"])
def test_other_features_are_not_the_models_own_split(recorded):
    graphs = engine.load_graphs(planted_graphs([10, 10], 6, 2))
    model = finish(train_and_score(RAHNet(**QUICK_RAHNET | {"steps": 1}), graphs, None))
    if not recorded:
        del model.experiment["feature sums"]
    assert held_out(model, graphs).ids == engine.split(graphs)[2].ids
    reversed_nodes = dataclasses.replace(graphs.nodes, matrix=graphs.nodes.matrix[::-1].copy())
    assert held_out(model, dataclasses.replace(graphs, nodes=reversed_nodes)) is None


def test_answers_and_calibration_take_no_gradient(parts, monkeypatch):
    model = RAHNet(**QUICK_RAHNET | {"steps": 1}).fit(parts[0])
    for name in ("torch.autograd.backward", "torch.autograd.grad"):
        monkeypatch.setattr(name, lambda *_, **__: pytest.fail("a gradient was taken"))
    model.calibrate(parts[1]).predict(parts[1])
    query, _ = explain(model, parts[1], 0)
    assert (draw_graph(model, parts[1], 0).positions == query.positions).all()
