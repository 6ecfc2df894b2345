"""Models that a released version saved give the answers that they gave then."""

import json
from pathlib import Path

import numpy as np
import pytest

import engine

RELEASED = Path(__file__).parents[1] / "released" / "format-1"
ANSWERS = json.loads((RELEASED / "checkpoints.json").read_text())


@pytest.fixture(params=["as released", "saved again"])
def opened(request, tmp_path):
    def open_model(name):
        model = engine.load_model(RELEASED / "checkpoints" / name, "cpu")
        if request.param == "as released":
            return model
        model.save(tmp_path / name)
        return engine.load_model(tmp_path / name, "cpu")

    return open_model


@pytest.mark.parametrize("name", ["cola", "cola-paper", "cola-featureless"])
def test_cola_embeds_as_it_did_and_still_labels(opened, name):
    nodes = None if name == "cola-featureless" else RELEASED / "data/staff-nodes.csv"
    graph = engine.load_graph(RELEASED / "data/staff-edges.csv", nodes)
    model = opened(name)
    expected = np.array(ANSWERS[name]["embeddings"])
    assert model.embed(graph)[:6].numpy() == pytest.approx(expected, abs=2e-3)
    table = engine.Labeler(graph, model).predict({f"p{row}": row % 3 for row in range(12)})
    assert (table["label"].astype(int) == table["id"].str[1:].astype(int) % 3).mean() > 0.6


@pytest.mark.parametrize("name", ["rahnet", "rahnet-paper", "rahnet-oversampling"])
def test_rahnet_classifies_and_retrieves_as_it_did(opened, name):
    graphs, model = engine.load_graphs(RELEASED / "data/Shapes.zip"), opened(name)
    expected = np.array(ANSWERS[name]["probabilities"])
    assert model.predict_proba(graphs).to_numpy()[::3] == pytest.approx(expected, abs=2e-3)
    if "nearest" in ANSWERS[name]:
        nearest = model.retrieve(graphs, 1)["match_id"]
        assert nearest.map(graphs.renumbered(0).ids.index).tolist() == ANSWERS[name]["nearest"]
