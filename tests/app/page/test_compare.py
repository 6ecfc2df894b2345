import json
import zipfile

import pytest

from app.state import store
from app.state.workspace import Workspace
from benchmarks.serving import Refused

FORM = {"question": "methods", "runs": "1", "ways": "2", "shots": "1", "protocol": "all-classes"}
QUICK = FORM | {"nodes:label-propagation": "on"}


@pytest.fixture
def compared(analyst):
    analyst.train("compare", **QUICK)
    assert "label-propagation" in analyst.text("compare-table")
    return analyst


def test_only_the_ticked_methods_run_and_the_results_name_their_setup(compared):
    table = compared.text("compare-table")
    assert "on staff.csv" in table
    assert "2-way 1-shot tasks, protocol all-classes. Seed 0" in table
    compared.send("compare", "export")
    with zipfile.ZipFile(compared.file) as archive:
        assert list(json.loads(archive.read("results.json"))["settings"]) == ["label-propagation"]


def test_stopping_or_a_refused_input_leaves_the_finished_table(compared):
    before = compared.shown["compare-table"], compared.figures("compare-plots")
    with pytest.raises(Refused, match="number of runs"):
        compared.start("compare", **QUICK | {"runs": "0"})
    compared.start("compare", **FORM | {"runs": "50", "nodes:cola": "on"})
    assert "Stopped" in compared.send("compare", "stop")["compare-status"]
    assert (compared.shown["compare-table"], compared.figures("compare-plots")) == before


def test_a_run_that_fails_leaves_the_finished_table(compared):
    before = compared.shown["compare-table"]
    assert "fewer ways" in compared.train("compare", **QUICK | {"ways": "9"})["compare-status"]
    assert compared.shown["compare-table"] == before


def test_results_outlive_the_server_and_stay_with_their_dataset(compared, visit, monkeypatch):
    folder = compared.workspace.folder
    monkeypatch.setattr(store, "get", lambda key: Workspace(folder))
    later = visit(compared.key)
    assert later.send("compare", "open")["compare-table"] == compared.shown["compare-table"]
    later.choose("Digits", "compare")
    assert "Digits has no results" in later.text("compare-table")
    assert later.figures("compare-plots") == []


def test_results_from_other_roles_say_so(compared):
    compared.send("nodes", "roles", fields={"Node:age": "ignore"})
    assert "before the columns' roles" in compared.send("compare", "show")["compare-table"]


def test_a_study_with_its_own_protocol_does_not_offer_another(analyst):
    form = analyst.send("compare", "question", fields={"question": "cola-nodes"})["compare-form"]
    assert "always uses the protocol class-split" in form
    assert "hidden> <span>Protocol" in " ".join(form.split())


def test_balanced_accuracy_is_headed_as_such(visit, write):
    rows = [f"{graph},a,b,pair\n" for graph in range(5)]
    rows += [f"{graph},a,b,path\n{graph},b,c,path\n" for graph in range(5, 10)]
    visitor = visit()
    key = visitor.load(
        write("g.csv", "graph_id,source,target,class\n" + "".join(rows)), tab="graphs"
    )
    visitor.choose(key, "compare")
    visitor.train("compare", **FORM | {"graphs:forest": "on"})
    assert "balanced accuracy, %" in visitor.text("compare-table")
    assert visitor.figures("compare-plots")[0]["title"].startswith("Balanced accuracy")
