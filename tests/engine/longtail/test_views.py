"""Whole graphs are labelled through views that read no label."""

import dataclasses

import networkx as nx
import pandas as pd
import pytest
import torch

import engine
from engine.labelling.labeler import ViewLabeler
from engine.labelling.support import Items
from engine.longtail.views import VIEWS, basis, graph_views
from engine.longtail.views.settings import GraphLabelerSettings
from engine.training.devices import CPU
from tests.support.needs import shots


def views_of(graphs, **changes):
    return graph_views(graphs, GraphLabelerSettings.checked(changes), CPU)


def accuracy(graphs, **changes):
    items = Items(pd.Index(graphs.ids), graphs.name, "graph")
    labeler = ViewLabeler(items, views_of(graphs, **changes), GraphLabelerSettings())
    table = labeler.predict(shots(graphs, 2)).query("source == 'predicted'")
    return (table["label"] == table["id"].map(graphs.labels)).mean()


@pytest.mark.parametrize("view", ["alignment", "neighbourhoods", "composition"])
def test_each_view_of_measurements_finds_planted_classes(parts, view):
    assert accuracy(parts[1], without_views=[name for name in VIEWS if name != view]) > 0.6


def test_structure_alone_will_do():
    shapes = [make(size) for size in range(5, 15) for make in (nx.cycle_graph, nx.star_graph)]
    for number, shape in enumerate(shapes):
        shape.graph["label"] = number % 2
    assert accuracy(engine.load_graphs(shapes)) == 1


def test_graphs_beyond_the_anchors_are_placed_among_them(parts, monkeypatch):
    monkeypatch.setattr(basis, "_ANCHORS", 28)
    others = [name for name in VIEWS if name != "alignment"]
    assert accuracy(parts[1], without_views=others, aligned_neighbours=4) > 0.8


def test_views_read_no_label_and_leave_the_random_stream_alone(parts):
    state = torch.get_rng_state()
    unlabelled = views_of(dataclasses.replace(parts[1], labels={}))
    assert torch.equal(state, torch.get_rng_state())
    torch.manual_seed(99)
    assert torch.equal(unlabelled.z, views_of(parts[1]).z)


@pytest.mark.parametrize("smiles", [["CCO", "?"], ["CCO", "?", "CCN", "c1ccccc1", "CC=O", "CCO"]])
def test_an_unreadable_molecule_is_unknown_in_every_view(smiles):
    views = views_of(engine.load_graphs(pd.DataFrame({"smiles": smiles})))
    assert views.z.isfinite().all()
    assert not views.z[1].any()
