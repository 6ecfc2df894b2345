import dataclasses

import networkx as nx
import pytest
import torch
import torch.nn.functional as F

import engine
from benchmarks.planted import planted_graph
from engine import COLA, InputError
from engine.fewshot.training import Training
from engine.labelling.views import Views
from engine.training.devices import CPU
from engine.training.progress import finish
from engine.training.trainer import Trainer


def test_the_same_seed_gives_the_same_model_whatever_the_labels(graph, cola):
    scrambled = dataclasses.replace(
        graph, labels=dict(zip(graph.ids, reversed(graph.labels.values())))
    )
    watched = finish(COLA(steps=20, device="cpu").fit_steps(scrambled))
    assert torch.equal(watched.embed(graph), cola.embed(graph))
    assert not torch.equal(
        COLA(seed=1, steps=20, device="cpu").fit(graph).embed(graph), cola.embed(graph)
    )


def test_training_and_its_caller_keep_their_own_random_streams(graph, cola):
    model = COLA(steps=20, device="cpu")
    torch.manual_seed(5)
    drawn = [torch.rand(()) for _ in model.fit_steps(graph)]
    torch.manual_seed(5)
    assert drawn == [torch.rand(()) for _ in drawn]
    assert torch.equal(model.embed(graph), cola.embed(graph))


def test_the_paper_recipe_lowers_the_loss_and_raises_the_true_label_ratio(graph):
    records = [
        record.metrics
        for record in COLA("paper", epochs=6, widths=[32, 16], learning_rate=0.005).fit_steps(graph)
    ]
    first, last = (
        {name: sum(each[name] for each in part) for name in part[0]}
        for part in (records[:5], records[-5:])
    )
    assert last["loss"] < first["loss"]
    assert last["true-label ratio"] > first["true-label ratio"]


def test_a_stopped_run_leaves_the_model_untrained(graph):
    model = COLA()
    next(model.fit_steps(graph))
    with pytest.raises(InputError, match="not trained"):
        model.embed(graph)


@pytest.mark.parametrize("recipe", ["default", "paper"])
@pytest.mark.parametrize(
    "network",
    [nx.path_graph(2), nx.empty_graph(5), nx.complete_graph(4), nx.star_graph(30)],
    ids=str,
)
def test_tiny_and_degenerate_graphs(recipe, network):
    graph = engine.load_graph(network)
    chances = engine.Labeler(graph, COLA(recipe, steps=3).fit(graph)).predict_proba(
        {"0": "a", "1": "b"}
    )
    assert chances.sum(axis=1).tolist() == pytest.approx([1] * len(graph))


@pytest.mark.parametrize("widths", [[16], [16, 8]])
def test_a_graph_larger_than_the_pool(graph, widths):
    model = COLA(steps=10, pool=128, widths=widths).fit(graph)
    assert engine.evaluate_nodes(engine.Labeler(graph, model), 4, 5, n_tasks=20).mean > 90


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stepz": 1}, "Unknown setting 'stepz'"),
        ({"steps": 10**9}, "from 1 to 100,000"),
        ({"recipe": "best"}, "no recipe 'best'"),
        ({"widths": 5}, "list"),
        ({"seed": -1}, "seed"),
        ({"dropout": True}, "a number from 0 to 0.95"),
        ({"steps": 5, "epochs": 2}, "not both"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(InputError, match=message):
        COLA(**options)


def test_a_recipe_file_changes_the_recipe_that_it_extends(write):
    settings = COLA(write("mine.yaml", "extends: paper\nlearning_rate: 1e-3\n"), ways=3).settings
    assert (settings.learning_rate, settings.ways, settings.widths) == (0.001, 3, [256, 256, 128])


def test_the_default_recipe_on_cora(public_data):
    graph = engine.load_graph("Cora")
    labeler = engine.Labeler(graph, COLA().fit(graph))
    assert engine.evaluate_nodes(labeler, 2, 1).mean > 85
    assert engine.evaluate_nodes(labeler, 2, 5).mean > 92


def test_steps_are_honoured_beside_a_recipe_that_counts_epochs(graph):
    model = COLA("paper", steps=5)
    assert {record.total for record in model.fit_steps(graph)} == {5}
    assert model.recipe_name == "paper (steps=5)"


def test_a_whole_number_is_a_learning_rate_too(graph):
    whole, decimal = (COLA(steps=3, learning_rate=rate).fit(graph) for rate in (1, 1.0))
    assert torch.equal(whole.embed(graph), decimal.embed(graph))


def test_the_default_recipe_learns_far_more_than_its_random_start():
    graph = engine.load_graph(planted_graph(600, 4000, 200, classes=4, homophily=0.85, signal=2))

    def accuracy(model):
        embedding = F.normalize(model.fit(graph).embed(graph))
        labeler = engine.Labeler.from_views(graph, Views.of_embedding(embedding))
        return engine.evaluate_nodes(labeler, 4, 1, n_tasks=100).mean

    assert accuracy(COLA()) > accuracy(COLA(steps=1)) + 15


def test_the_momentum_encoder_keeps_its_share_and_takes_the_rest_from_the_encoder(graph):
    settings = COLA(steps=1, learning_rate=0.1).settings
    training = Training(graph.attributes.matrix, graph.adjacency, settings, CPU)
    start = training.encoder.weights[0].detach().clone()
    trained = finish(training.run()).weights[0].detach()
    assert (trained - start).abs().mean() > 0.05
    torch.testing.assert_close(training.momentum_encoder.weights[0], 0.9 * start + 0.1 * trained)


def test_training_that_diverges_is_an_error():
    weight = torch.nn.Parameter(torch.ones(1))
    trainer = Trainer([weight], lambda: {"loss": weight.log().sum()}, learning_rate=1)
    with pytest.raises(InputError, match="diverged"):
        finish(trainer.run("", 10))
