"""Answers add up, name every voter, and doubt what is unlike the training graphs."""

import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import engine
from benchmarks.planted import planted_graphs
from engine import InputError, RAHNet
from engine.longtail import rahnet as rahnet_module
from engine.longtail.explain import explain_answer
from engine.longtail.retrieval.retriever import Retriever
from tests.support.needs import QUICK_RAHNET


def moved(graphs, by):
    nodes = dataclasses.replace(graphs.nodes, matrix=graphs.nodes.matrix + by)
    return dataclasses.replace(graphs, nodes=nodes)


@pytest.mark.parametrize("by", [0, 4], ids=["familiar", "far"])
def test_an_explanation_adds_up_to_the_answer(rahnet, parts, by):
    graphs = moved(parts[1], by)
    explanation = explain_answer(rahnet, graphs, 12)
    table = explanation.breakdown
    points = table[["networks", "vote", "composition", "subtrees", "novelty"]]
    assert points.sum(axis=1).to_numpy() == pytest.approx(table["total"].to_numpy())
    answer = rahnet.predict_proba(graphs).iloc[12][table.index]
    assert softmax(table["total"].to_numpy()) == pytest.approx(answer.to_numpy(), abs=1e-3)
    assert explanation.is_unfamiliar == table["novelty"].any() == bool(by)

    shares = explanation.vote.reindex(table.index, fill_value=0)
    assert shares.sum() == pytest.approx(sum(match.vote for match in explanation.matches)) == 1
    log_shares = np.log(shares + rahnet.settings.vote_floor)
    weight = float(rahnet.network.fusion_weights[1])
    assert table["vote"].tolist() == pytest.approx(
        weight * (log_shares - log_shares.mean()), abs=1e-4
    )


def test_the_matches_hold_every_voter(rahnet, parts):
    voters = rahnet.retrieve(parts[1])
    assert voters.groupby("id")["vote"].sum().to_numpy() == pytest.approx(1, abs=1e-5)
    assert voters["likeness"].between(0, 100).all()
    assert voters.sort_values("distance")["likeness"].is_monotonic_decreasing
    more = rahnet.retrieve(parts[1], 20)
    assert more.groupby("id")["vote"].sum().to_numpy() == pytest.approx(1, abs=1e-5)
    assert (more["vote"] > 0).sum() == (voters["vote"] > 0).sum() < len(more) == 20 * len(parts[1])


def test_likeness_is_a_percentile_among_the_training_graphs(rahnet, parts):
    likeness = rahnet.retrieve(parts[0])["likeness"]
    assert likeness.quantile([0.1, 0.5, 0.9]).tolist() == pytest.approx([10, 50, 90], abs=2)


def test_predict_and_retrieve_search_once(rahnet, parts, monkeypatch):
    searches, search = [], Retriever.search
    monkeypatch.setattr(Retriever, "search", lambda *given: searches.append(1) or search(*given))
    graphs = moved(parts[1], 0.01)
    rahnet.predict(graphs)
    rahnet.retrieve(graphs)
    assert len(searches) == 1
    rahnet.predict(moved(graphs, 0.01))
    assert len(searches) == 2


def test_confidence_falls_with_novelty(rahnet, parts):
    near, far = (rahnet.answer(moved(parts[1], by)).table() for by in (0, 4))
    assert near["novelty"].max() < far["novelty"].min()
    assert (near["warning"] == "").mean() > 0.7
    assert (far["warning"] == "unlike every training graph").all()
    assert far["confidence"].max() < 0.45 < 0.7 < near["confidence"].mean()
    assert rahnet.novelty(parts[1]).index.tolist() == parts[1].ids


def test_probabilities_at_the_training_rates_match_those_rates():
    train, test = (planted_graphs([180, 20], 5, 2, 1.0, seed) for seed in range(2))
    model = RAHNet(**QUICK_RAHNET).fit(train)
    equal, at_rates = (model.predict_proba(test, rates=rates) for rates in ("equal", "training"))
    assert at_rates["1"].mean() == pytest.approx(0.1, abs=0.04)
    assert equal["1"].mean() > 0.2
    with pytest.raises(InputError, match="rates must be"):
        model.predict_proba(test, rates="true")


def test_pieces_change_no_answer(rahnet, parts, monkeypatch):
    whole = rahnet.answer(parts[1])
    monkeypatch.setattr(rahnet_module, "_GRAPHS_A_PIECE", 15)
    pieces = rahnet.answer(parts[1])
    pd.testing.assert_frame_equal(pieces.table(), whole.table(), atol=1e-3)
    pd.testing.assert_frame_equal(pieces.voters(), whole.voters(), atol=1.01, check_exact=False)


def test_a_model_of_format_1_measures_novelty_and_answers_as_before():
    released = Path(__file__).parents[2] / "released/format-1"
    model = engine.load_model(f"{released}/checkpoints/rahnet", "cpu")
    graphs = engine.load_graphs(f"{released}/data/Shapes.zip")
    assert (model.novelty(graphs) > 1).mean() < 0.25
    assert (model.answer(graphs).trust == 1).all()
