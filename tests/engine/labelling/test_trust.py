"""Assessment, novelty, ranking and what changed."""

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

import engine
from benchmarks.planted import planted_graph
from engine import InputError, Labeler
from engine.api.replay import accuracy
from engine.labelling.predictions import full_table
from engine.numerics import metrics
from tests.support.needs import shots


@pytest.fixture(scope="module")
def labeler(graph):
    return Labeler(graph)


@pytest.fixture(scope="module")
def hard():
    return Labeler(planted_graph(900, 3000, features=40, classes=3, homophily=0.3, signal=1.3))


def answers(labeler, ids):
    return {node: labeler.graph.labels[node] for node in ids}


@given(count=st.integers(1, 200), share=st.floats(0, 1))
def test_the_interval_is_wilsons(count, share):
    right = round(share * count)
    expected = binomtest(right, count).proportion_ci(method="wilson")
    assert metrics.wilson_interval(right / count, count) == pytest.approx(expected, abs=1e-6)


def test_spot_checks_hold_the_truth_and_narrow(hard):
    labels = shots(hard.graph, 2)
    truth = accuracy(hard, labels)
    reports = [
        hard.assess(labels, answers(hard, hard.spot_check(labels, 40, seed))) for seed in range(40)
    ]
    assert np.mean([report.low <= truth <= report.high for report in reports]) >= 0.9
    assert np.mean([report.accuracy for report in reports]) == pytest.approx(truth, abs=3)
    assert max(report.high - report.low for report in reports) < 35
    longer = hard.assess(labels, answers(hard, hard.spot_check(labels, 400)))
    assert longer.high - longer.low < 11
    true = pd.Series(hard.graph.labels).value_counts()
    held = [each.class_sizes.assign(true=true).eval("low <= true <= high") for each in reports]
    assert np.mean(held) >= 0.9


def test_checks_are_unlabelled_stable_and_never_trained_on(hard):
    labels = shots(hard.graph, 2)
    ids = hard.spot_check(labels, 30)
    assert not set(ids) & set(labels)
    assert hard.spot_check(labels | answers(hard, ids[:1]), 9) == ids[1:10]
    checked = answers(hard, ids)
    assert hard.assess(labels | checked, checked).accuracy == hard.assess(labels, checked).accuracy


def test_always_answering_the_largest_class_is_not_skill():
    truth = np.array([0] * 36 + [1] * 4)
    assert metrics.chance_of_doing_as_well(truth, np.zeros(40, int)) == 1
    assert metrics.chance_of_doing_as_well(truth, truth) < 0.01


def test_random_labels_are_not_informative_and_true_ones_are(labeler, graph):
    called = 0
    for seed in range(10):
        ids = np.random.default_rng(seed).choice(graph.ids, 30, replace=False)
        report = labeler.assess(dict(zip(ids, ["rare"] * 6 + ["common"] * 24)))
        called += report.informative
    assert called <= 1
    assert "not shown to beat chance" in str(report)
    assert labeler.assess(shots(graph, 5)).informative
    assert not labeler.assess(shots(graph, 1)).informative


def test_a_lasso_does_not_pass_for_a_random_sample(hard):
    points = torch.cat(list(hard.views.blend().blocks()))
    lasso = [hard.graph.ids[row] for row in (points @ points[0]).topk(100).indices]
    labels = dict.fromkeys(lasso, hard.graph.labels["0"]) | shots(hard.graph, 5)
    report = hard.assess(labels)
    assert report.low < accuracy(hard, labels) < report.high
    assert "no random sample" in str(report)


def test_a_wrong_label_is_listed_first(labeler, graph):
    labels = shots(graph, 8)
    slip = labeler.suggest(labels, 1)[0]
    wrong = "1" if graph.labels[slip] == "0" else "0"
    first = labeler.contradicted(labels | {slip: wrong}).iloc[0]
    assert first[["id", "label", "suggested"]].tolist() == [slip, wrong, graph.labels[slip]]
    assert labeler.contradicted({}).empty


def test_a_class_that_nobody_named_is_novel_unsure_and_a_group(labeler, graph):
    labels = {node: name for node, name in shots(graph, 5).items() if name != "3"}
    table = full_table(labeler, labels)
    is_new = table["id"].map(graph.labels) == "3"
    assert roc_auc_score(is_new, table["novelty"]) > 0.95
    assert table["confidence"][is_new].mean() < table["confidence"][~is_new].mean() - 0.1
    group = labeler.unfamiliar_groups(labels)[0]
    assert np.mean([graph.labels[node] == "3" for node in group.ids]) > 0.9
    left = full_table(labeler, labels, novelty_above=table["novelty"].quantile(0.8))
    assert left["label"].isna().equals(left["source"] == "unfamiliar")
    assert is_new[left["label"].isna()].mean() > 0.9


def test_one_class_is_enough_to_rank_and_the_card_says_why():
    random = np.random.default_rng(0)
    payments = pd.DataFrame(random.integers(600, size=(5000, 2)), columns=["payer", "payee"])
    payments["amount"] = random.lognormal(np.where(payments["payer"] < 50, 2, 4), 1).round(2)
    labeler, labels = Labeler(payments), dict.fromkeys("01234", "fraud")
    ranked = labeler.rank(labels, "fraud")
    assert len(ranked) == 595
    assert ranked["score"].is_monotonic_decreasing
    assert (ranked["id"][:30].astype(int) < 50).mean() > 0.65  # chance gives 0.08
    row = labeler.graph.rows(ranked["id"][:1].tolist())[0]
    assert "amount out: low" in labeler.fit_ranker(labels, "fraud").reasons(row, "fraud")[0]
    with pytest.raises(InputError, match="Nothing is labelled 'honest'"):
        labeler.rank(labels, "honest")


def test_new_nodes_and_changed_classes_are_listed():
    before = pd.DataFrame({"id": [1, 2, 4], "label": ["a", "b", None]})
    after = pd.DataFrame({"id": ["1", "2", "3", "4"], "label": [*"aab", None], "confidence": 0.5})
    assert engine.compare_predictions(before, after).to_numpy().tolist() == [
        ["2", "changed", "b", "a", 0.5],
        ["3", "new", "", "b", 0.5],
    ]
