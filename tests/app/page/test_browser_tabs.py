"""Each browser tab acts on what it shows, whatever another does."""

import pandas as pd
import pytest

from benchmarks.serving import Refused
from tests.app.page.visitor import chosen

TASK = {"ways": "2", "shots": "1"}


@pytest.fixture
def other(visit, labelled):
    """A second tab of the same person, which starts on their upload."""
    second = visit(labelled.key)
    second.send("nodes", "open")
    assert second.dataset() == labelled.dataset()
    return second


def test_export_train_and_tasks_stay_with_the_dataset_of_their_tab(labelled, other):
    other.choose("Digits")
    other.label("7")
    labelled.send("nodes", "export_predictions", fields={"format": ".csv"})
    assert labelled.file.name == "staff-csv-training-free-predictions.csv"
    assert len(pd.read_csv(labelled.file)) == 100
    labelled.train("nodes", changes="steps: 2")
    labelled.send("nodes", "draw_task", fields=TASK)
    assert "model cola-staff-1" in labelled.text("map-key")
    other.send("nodes", "show")
    assert "Digits, model digits" in other.text("map-key")
    assert (list(other.labels.values()), len(labelled.labels)) == (["7"], 2)


def test_a_lasso_belongs_to_its_tab(labelled, other):
    labelled.send("nodes", "lasso", values=[96, 97])
    other.send("nodes", "lasso", values=[98, 99])
    labelled.label("new")
    assert [node for node, name in labelled.labels.items() if name == "new"] == ["p96", "p97"]


def test_an_action_for_another_dataset_does_nothing(labelled):
    before = labelled.labels
    with pytest.raises(Refused, match="meant for Digits"):
        labelled.act("Digits", "label", row=99, name="7")
    with pytest.raises(Refused, match="meant for Digits"):
        labelled.act("Digits", "train")
    assert labelled.labels == before
    assert labelled.workspace.own_labels(labelled.workspace.dataset("Digits")) is None


@pytest.mark.parametrize("act", ["undo", "clear", "draw_task", "export_predictions"])
def test_labels_that_the_tab_has_not_shown_are_not_acted_on(labelled, other, act):
    other.send("nodes", "label", row=99, name="legal")
    fields = TASK | {"format": ".csv"}
    with pytest.raises(Refused, match="changed in another tab"):
        labelled.send("nodes", act, fields=fields)
    assert "7 labels" in labelled.text("headline")
    labelled.send("nodes", act, fields=fields)


def test_an_upload_that_was_removed_elsewhere_takes_no_label_to_another_dataset(labelled, other):
    other.send("nodes", "remove_upload")
    assert "for good?" in other.notice
    other.send("nodes", "remove_upload", confirmed=True)
    with pytest.raises(Refused, match="not in this workspace any more"):
        labelled.label("sales")
    assert (labelled.dataset(), labelled.labels) == ("Digits", {})


def test_a_refused_choice_leaves_the_list_on_what_is_shown(analyst):
    with pytest.raises(Refused, match="not in this workspace"):
        analyst.choose("upload-gone")
    assert chosen(analyst.shown["nodes-toolbar"], "dataset") == analyst.dataset() != "upload-gone"


def test_the_node_in_hand_stays_when_training_ends(labelled):
    before = labelled.node
    labelled.train("nodes", changes="steps: 2")
    assert "cola-staff-1" in labelled.text("map-key")
    assert labelled.node == before


def test_the_outcome_and_curves_of_a_job_are_shown_only_with_its_dataset_and_model(analyst):
    key = analyst.dataset()
    analyst.train("nodes", changes="steps: 12")
    assert "Training COLA on staff.csv. Finished." in analyst.text("nodes-status")
    assert analyst.figures("nodes-curves") == []
    analyst.send("nodes", "toggle", section="curves")
    assert analyst.figures("nodes-curves")
    analyst.choose("Digits")
    analyst.send("nodes", "toggle", section="curves")
    assert (analyst.shown["nodes-status"], analyst.figures("nodes-curves")) == ("", [])
    assert "Finished." in analyst.choose(key)["nodes-status"]
    assert analyst.send("nodes", "model", fields={"model": "none"})["nodes-status"] == ""


def test_a_running_job_names_its_dataset_everywhere_and_is_asked_twice_a_second(analyst):
    analyst.start("nodes", changes="steps: 100000")
    analyst.choose("Digits")
    assert "Training COLA on staff.csv" in analyst.text("nodes-status")
    assert 500 <= analyst.reply["again"] <= 1_500
    analyst.send("nodes", "stop")
    assert (analyst.shown["nodes-status"], analyst.reply["again"]) == ("", 0)


def test_scores_of_tasks_name_their_source_and_leave_with_it(analyst):
    analyst.send("nodes", "score_tasks", fields=TASK | {"protocol": "all-classes"})
    assert "staff.csv, training-free, protocol all-classes, seed 0" in analyst.text("verdict")
    analyst.choose("Digits")
    assert (analyst.shown["verdict"], analyst.figures("trial")) == ("", [])
