"""Class names, the spot-check, new classes and the ranking, through the handlers."""

import re

import numpy as np
import pandas as pd
import pytest

from app.state import archive, labelling, salvage, shared
from app.state.records import Labels
from app.tabs.nodes.naming import as_typed, parse_classes
from benchmarks.serving import Refused
from engine.labelling import predictor, ranking

WORDS = {
    "billing": "billing invoice refund charge payment receipt",
    "delivery": "delivery parcel courier late tracking address",
    "login": "login password locked account reset username",
}
TRUTH = {f"t{row}": list(WORDS)[row % 3] for row in range(150)}


@pytest.fixture(scope="module")
def tickets(tmp_path_factory):
    """A table with no edges and no classes."""
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(WORDS[name].split(), 7)) for name in TRUTH.values()]
    path = tmp_path_factory.mktemp("tickets") / "tickets.csv"
    pd.DataFrame({"id": list(TRUTH), "text": texts}).to_csv(path, index=False)
    return path


@pytest.fixture
def agent(visit, tickets):
    visitor = visit()
    visitor.load(tickets)
    return visitor


def record(visitor):
    return visitor.workspace.labels(visitor.workspace.dataset(visitor.dataset()))


def give(visitor, rows, name=None):
    for row in rows:
        visitor.send("nodes", "label", row=row, name=name or TRUTH[f"t{row}"])


def check(visitor, count):
    visitor.send("nodes", "mode", to="check")
    for _ in range(count):
        visitor.label(TRUTH[visitor.node])


def exported(visitor, act, **fields):
    visitor.send("nodes", act, fields={"format": ".csv", **fields})
    return pd.read_csv(visitor.file)


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("a, b c,", {"a": "", "b c": ""}),
        ("a: x, y: z\n\n b\tw \nc, d\n9:30", {"a": "x, y: z", "b": "w", "c, d": "", "9:30": ""}),
    ],
)
def test_classes_are_read_as_typed_or_pasted(text, classes):
    assert parse_classes(text) == classes


def test_listed_classes_read_back_whatever_their_names_hold():
    classes = {"Re: mail": "a: b", "Re": "", "x, y": ""}
    listed = labelling.describe(Labels(), classes, True)
    assert parse_classes(as_typed(listed), listed.classes) == classes


def test_class_names_colour_the_map_before_any_label_until_undone(agent):
    assert agent.shown["map"]["paint"]["words"]
    fields = {"classes": "billing\ndelivery: parcel\nlogin\nweather", "names count": "on"}
    agent.send("nodes", "name_classes", fields=fields)
    assert "“weather”" in agent.notice
    assert "class names alone" in agent.text("headline")
    assert agent.shown["map"]["paint"]["names"] == [*WORDS, "unreadable"]
    assert exported(agent, "export_predictions")["label"].tolist() == list(TRUTH.values())
    probabilities = exported(agent, "export_probabilities").set_index("id")
    assert list(probabilities) == ["p_billing", "p_delivery", "p_login", "p_weather"]

    agent.send("nodes", "rename", fields={"old class": "delivery", "new name": "post"})
    assert record(agent).descriptions == {"post": "parcel"}
    for _ in range(2):
        agent.send("nodes", "undo")
    assert "Start here" in agent.text("headline")


def test_a_click_is_one_fit_in_any_queue(agent, monkeypatch):
    give(agent, range(3))
    fits, fit = [], predictor.fit_scorer
    for module in (predictor, ranking):
        monkeypatch.setattr(module, "fit_scorer", lambda *given: fits.append(1) or fit(*given))
    for mode, expected in (("check", 0), ("label", 1), ("rank", 1)):
        agent.send("nodes", "mode", to=mode)
        fits.clear()
        agent.label(TRUTH[agent.node])
        assert len(fits) == expected, mode


def test_a_spot_check_hides_the_prediction_and_is_never_trained_on(agent):
    give(agent, range(6))
    assert "%" not in agent.text("headline")
    before = exported(agent, "export_predictions")
    agent.send("nodes", "mode", to="check")
    paint = agent.shown["map"]["paint"]
    assert (len(paint["palette"]), paint["rings"]["x"], paint.get("predicted")) == (1, [], None)
    assert not re.search("predicted|%", agent.text("hand") + agent.text("headline"))
    assert "hidden" in agent.text("results")
    with pytest.raises(Refused, match="that was drawn"):
        agent.send("nodes", "label", row=0, name="login")

    check(agent, 10)
    assert "100% right (72 to 100%) on 10 random checks" in agent.text("headline")
    found = list(record(agent).checks.values()).count("login")
    assert f"login {found} of {found} {round(2 + 144 * found / 10)} (" in agent.text("map-key")
    assert len(agent.labels) == 6
    pd.testing.assert_frame_equal(exported(agent, "export_predictions"), before)


def test_checks_follow_edits_and_travel_with_the_workspace(agent, visit, tmp_path):
    give(agent, range(3))
    check(agent, 6)
    last = list(record(agent).checks)[-1]
    agent.send("nodes", "undo")
    assert agent.node == last
    first = next(iter(record(agent).checks))
    agent.send("nodes", "pick", row=first[1:])
    agent.label("other")  # it corrects the check, and does not take it out of the sample
    agent.send("nodes", "merge", fields={"old class": "other", "into class": "login"})
    checks = record(agent).checks
    assert (checks[first], len(checks), len(agent.labels)) == ("login", 5, 3)

    archive.write(agent.workspace, tmp_path / "all.zip")
    other = visit()
    archive.merge(tmp_path / "all.zip", other.workspace)
    other.choose(agent.dataset())
    assert "on 5 random checks" in other.text("headline")
    agent.send("nodes", "clear_checks")
    archive.merge(tmp_path / "all.zip", agent.workspace)
    assert record(agent).checks == checks
    assert salvage.labels(record(agent).model_dump_json()[:-30].encode()).checks == checks


def test_suggestions_pass_over_checked_nodes(agent):
    give(agent, range(3))
    suggested, dataset = agent.node, agent.workspace.dataset(agent.dataset())
    agent.workspace.edit_labels(dataset, lambda old: labelling.check(old, {suggested: "login"}))
    agent.send("nodes", "show")
    assert agent.node != suggested


def test_a_contradicted_label_is_a_click_away(agent):
    give(agent, range(12))
    give(agent, [12], "login")
    agent.send("nodes", "mode", to="check")
    assert "login, or billing?" in agent.text("map-key")
    agent.send("nodes", "pick", row=re.search(r'data-row="(\d+)"', agent.shown["map-key"])[1])
    assert agent.node == "t12"


def test_a_class_that_nobody_named_is_novel_and_can_be_named_in_one_step(agent):
    give(agent, [0, 1, 3, 4])
    agent.send("nodes", "colour", by="novelty")
    assert "unlike any" in agent.text("map-key")
    table = exported(agent, "export_predictions", novel="25")
    assert set(table["id"][table["label"].isna()].map(TRUTH)) == {"login"}

    agent.send("nodes", "mode", to="groups")
    rows = re.search(r'data-rows="([\d ]+)"', agent.shown["hand"])[1]
    field = f"group {rows.split()[0]}"
    with pytest.raises(Refused, match="Type a name"):
        agent.send("nodes", "name_group", rows=rows, fields={field: " "})
    agent.send("nodes", "name_group", rows=rows, fields={field: "access"})
    named = labelling.members(record(agent), "access")
    assert {TRUTH[node] for node in named} == {"login"}
    assert f"{len(named)} most typical" in agent.notice


def test_one_label_ranks_the_rest_and_a_no_makes_no_class(agent):
    give(agent, [1])
    agent.send("nodes", "mode", to="rank")
    first = agent.node
    assert TRUTH[first] == "delivery"
    assert "In common with “delivery”" in agent.text("reasons")
    agent.send("nodes", "rule_out", row=first[1:], name="delivery")
    assert agent.node != first
    assert list(record(agent).classes) == ["delivery"]

    table = exported(agent, "export_ranking")
    labeler = shared.scene(agent.workspace.dataset(agent.dataset()), None).labeler
    expected = labeler.rank({"t1": "delivery", first: "not delivery"}, "delivery")
    assert table["id"].tolist() == expected["id"].tolist()
    assert list(table) == ["id", "rank", "score", "text"]
    agent.send("nodes", "undo")
    assert agent.node == first


def test_an_unreadable_molecule_gets_no_class_on_the_map_or_in_the_export(visit, tmp_path):
    smiles = ["C" * size + end for end in ("O", "c1ccccc1") for size in range(1, 13)]
    pd.DataFrame({"smiles": [*smiles, "C1CC("]}).to_csv(tmp_path / "made.csv", index=False)
    chemist = visit()
    chemist.load(tmp_path / "made.csv")
    chemist.send("nodes", "label", row=2, name="alcohol")
    chemist.send("nodes", "label", row=19, name="aromatic")
    paint = chemist.shown["map"]["paint"]
    shown = [paint["names"][ord(place) - 35] for place in paint["predicted"]]
    assert shown.count("unreadable") == 1
    assert exported(chemist, "export_predictions")["source"].iloc[-1] == "unreadable"


def test_a_collection_is_labelled_and_trains_rahnet_on_those_labels(visit, tmp_path):
    chains = {"C" * size + "O": "alcohol" for size in range(1, 13)}
    rings = {"C" * size + "c1ccccc1": "aromatic" for size in range(1, 13)}
    kinds = list((chains | rings).values())
    pd.DataFrame({"smiles": list(chains | rings)}).to_csv(tmp_path / "made.csv", index=False)
    chemist = visit()
    chemist.load(tmp_path / "made.csv")
    assert "What is the graph below" in chemist.text("headline")
    assert "<svg" in chemist.shown["hand"]
    with pytest.raises(Refused, match="two classes"):
        chemist.start("nodes")
    for row in (2, 7, 14, 19):
        chemist.send("nodes", "label", row=row, name=kinds[row])
    assert exported(chemist, "export_predictions")["label"].tolist() == kinds
    for mode in ("check", "rank", "groups", "label"):
        chemist.send("nodes", "mode", to=mode)

    chemist.train("nodes", changes="steps: 2, retriever_steps: 2, classifier_steps: 2, members: 1")
    folder = chemist.workspace.model_for(chemist.workspace.dataset(chemist.dataset()))
    assert shared.model(folder).experiment["own labels"] == chemist.labels
    assert folder.name in chemist.text("nodes-toolbar")
    chemist.send("graphs", "open")
    assert chemist.dataset("graphs") == chemist.dataset()
