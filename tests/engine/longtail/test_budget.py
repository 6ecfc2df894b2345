"""Training's work follows the data."""

import networkx as nx
import numpy as np
import pytest
import torch

import engine
from engine import RAHNet
from engine.longtail import budget, inputs, minibatches
from engine.longtail.settings import RahnetSettings
from engine.training.devices import CPU
from tests.support.needs import QUICK_RAHNET


@pytest.fixture(scope="module")
def with_a_giant():
    networks = [nx.cycle_graph(5 + number % 4) for number in range(99)]
    networks.insert(7, nx.path_graph(3_000))
    return inputs.fit_features(engine.load_graphs(networks))[1]


def steps_of(graphs, device=CPU):
    settings = RahnetSettings().changed({"batch_size": 10})
    batches = minibatches.Minibatches(graphs, torch.arange(len(graphs)), settings, device)
    for step in range(batches.per_epoch):
        batches.advance(step)
        yield batches


def test_no_batch_is_padded_to_a_giant(with_a_giant):
    assert sum(len(each.current.x) for each in steps_of(with_a_giant)) == len(with_a_giant.x)


def test_a_gpu_gets_one_shape_in_the_same_tensors_unless_that_is_wasteful(
    with_a_giant, monkeypatch
):
    monkeypatch.setattr(minibatches, "replays_steps", lambda device: True)
    assert not next(steps_of(with_a_giant)).have_one_shape
    alike = with_a_giant.take(np.arange(10, 100))
    seen = [
        (each.current.x.shape, id(each.current.x), each.current.rows.tolist())
        for each in steps_of(alike)
    ]
    shapes, tensors, rows = zip(*seen)
    assert len(set(shapes)) == len(set(tensors)) == 1
    assert sorted(np.ravel(rows)) == list(range(90))


def test_padded_batches_train_as_well(parts, monkeypatch):
    monkeypatch.setattr(minibatches, "replays_steps", lambda device: True)
    model = RAHNet(**QUICK_RAHNET, batch_size=15, retrieved=0).fit(parts[0])
    assert engine.evaluate_graphs(model, parts[1]).balanced_accuracy > 75


def test_networks_learn_from_a_connected_patch_of_a_giant(with_a_giant):
    patches = budget.without_giants(with_a_giant)
    x, edges = patches.one(7)
    assert len(x) == pytest.approx(1_000, abs=2)
    assert nx.is_connected(nx.Graph(edges.T.tolist()))
    assert edges.max() == len(x) - 1
    for row in (0, 6, 8, 99):
        assert np.array_equal(patches.one(row)[1], with_a_giant.one(row)[1])
