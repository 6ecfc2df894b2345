import pytest

from app.tabs.models import hub as hub_actions
from app.templates import render
from benchmarks.serving import Refused
from tests.app.page.visitor import TABS, chosen


@pytest.fixture
def owner(analyst):
    for seed in "01":
        analyst.train("nodes", changes="steps: 2", seed=seed)
    analyst.send("models", "open")
    return analyst


def test_a_changed_recipe_is_listed_as_changed(owner):
    assert "default (steps=2)" in owner.text("models-list")


def test_delete_asks_and_the_choice_stays(owner):
    fields = {"model": "cola-staff-1"}
    owner.send("models", "choose", fields=fields)
    owner.send("models", "delete", fields=fields)
    assert "Delete cola-staff-1 for good?" in owner.notice
    assert chosen(owner.shown["models-list"], "model") == "cola-staff-1"
    owner.send("models", "delete", fields=fields, confirmed=True)
    assert list(owner.workspace.models()) == ["cola-staff-2"]


def test_any_model_can_be_put_aside_and_taken_up_again(owner):
    owner.send("models", "stop_using", fields={"model": "cola-staff-2"})
    assert "training-free" in owner.send("nodes", "show")["map-key"]
    owner.send("models", "use", fields={"model": "cola-staff-1", "target": owner.dataset()})
    assert "model cola-staff-1" in owner.send("nodes", "show")["map-key"]
    owner.choose("Digits")
    assert "training-free" in owner.send("nodes", "model", fields={"model": "none"})["map-key"]
    assert "model digits" in owner.send("nodes", "model", fields={"model": "digits"})["map-key"]


def test_a_featureless_model_is_refused_for_a_graph_with_features(analyst, staff):
    with_features = analyst.dataset()
    analyst.load(staff[0])
    analyst.train("nodes", changes="steps: 2")
    with pytest.raises(Refused, match=r"does not fit staff\.csv.*features"):
        analyst.send("models", "use", fields={"model": "cola-staff-1", "target": with_features})
    with pytest.raises(Refused, match="needs a RAHNet model"):
        analyst.send("models", "use", fields={"model": "cola-staff-1", "target": "Digit graphs"})


def test_a_damaged_model_leaves_the_tab_able_to_choose_another(owner, visit):
    folder = owner.workspace.model_folder("cola-staff-2")
    (folder / "config.json").write_text("{")
    later = visit(owner.key)
    with pytest.raises(Refused, match="damaged"):
        later.send("nodes", "open")
    assert later.send("nodes", "model", fields={"model": "none"})["hand"]


def test_an_error_replaces_the_last_success(owner):
    owner.send("models", "export", fields={"model": "cola-staff-1"})
    owner.send("models", "add_model", str(owner.file))
    assert owner.notice == "Added cola-staff-1.zip as cola-staff-3."
    with pytest.raises(Refused, match="owner/name"):
        owner.send("models", "pull", fields={"repository": "nonsense"})
    assert "Added" not in owner.notice + "".join(map(str, owner.shown.values()))


def test_a_push_that_would_replace_a_model_asks_first(owner, hub):
    fields = {"repository": "owner/staff", "private": "on"}
    owner.send("models", "push", fields=fields | {"model": "cola-staff-1"})
    first = dict(hub.repos["owner/staff"]["files"])
    owner.send("models", "push", fields=fields | {"model": "cola-staff-2"})
    assert "Replace it with cola-staff-2?" in owner.notice
    assert hub.repos["owner/staff"]["files"] == first
    owner.send("models", "push", fields=fields | {"model": "cola-staff-2"}, confirmed=True)
    assert hub.repos["owner/staff"]["files"] != first


@pytest.mark.parametrize(
    ("space", "login", "expected"),
    [("", None, None), ("a/b", None, False), ("a/b", "hf_visitor", "hf_visitor")],
)
def test_whose_token_is_used(monkeypatch, space, login, expected):
    monkeypatch.setenv("SPACE_ID", space)
    assert hub_actions.token(login) == expected


@pytest.mark.parametrize(("space", "advice"), [("a/b", "Sign in"), ("", "Download the model")])
def test_push_asks_for_a_sign_in_only_where_there_is_one(visit, monkeypatch, space, advice):
    monkeypatch.setenv("GRAPHSHOT_HOSTED", "1")
    monkeypatch.setenv("SPACE_ID", space)
    with pytest.raises(Refused, match=advice):
        visit().send("models", "push", fields={"model": "digits", "repository": "a/b"})
    form = render("models/hub", can_push=hub_actions.can_push(), hosted=True)
    assert ("Push the model" in form) == bool(space)


def test_the_hub_does_not_share_the_slots_for_opening_data():
    pools = {TABS["models"].actions[act].pool for act in ("push", "pull")}
    assert not pools & {None, TABS["nodes"].actions["choose"].pool}
