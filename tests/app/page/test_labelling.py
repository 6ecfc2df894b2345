import errno
import os
import re
import tempfile
import time

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.figures.theme import WRONG, colour
from app.state import history, labelling
from app.state.records import Labels
from app.tabs.events import Action
from app.tabs.messages import without_folders
from app.tabs.nodes.panel import class_keys
from benchmarks.serving import Refused
from engine.core import files, limits
from tests.app.page.visitor import TABS


def rule_out(record, name, node):
    return labelling.rule_out(record, node, name)


NAMES, NODES = st.sampled_from("abc"), st.sampled_from("1234")
EDITS = st.one_of(
    st.tuples(st.just(labelling.label), st.dictionaries(NODES, st.none() | NAMES)),
    st.tuples(st.just(labelling.replace), st.dictionaries(NODES, NAMES)),
    st.tuples(st.just(labelling.rename), NAMES, NAMES),
    st.tuples(st.just(labelling.remove_class), NAMES),
    st.tuples(st.just(labelling.skip), NODES),
    st.tuples(st.just(labelling.check), st.dictionaries(NODES, st.none() | NAMES)),
    st.tuples(st.just(labelling.describe), st.dictionaries(NAMES, NODES), st.booleans()),
    st.tuples(st.just(rule_out), NAMES, NODES),
)


@given(edits=st.lists(EDITS, max_size=10))
def test_undo_and_redo_retrace_any_edits(edits):
    def contents(record):
        return record.model_dump(exclude={"undo", "redo"})

    states = [Labels()]
    for edit, *arguments in edits:
        needs_class = edit in (labelling.rename, labelling.remove_class, rule_out)
        if not needs_class or arguments[0] in states[-1].classes:
            record = edit(states[-1], *arguments)
            states += [] if record is states[-1] else [record]
    record = states[-1]
    for step, path in ((history.undo, states[-2::-1]), (history.redo, states[1:])):
        for expected in path:
            record = step(record)
            assert contents(record) == contents(expected)
            named = [record.labels.values(), record.checks.values(), *record.ruled_out.values()]
            assert set(record.descriptions).union(*named) <= set(record.classes)


def test_a_class_keeps_its_colour_through_a_rename_and_a_merge():
    record = labelling.rename(labelling.label(Labels(), {"1": "a", "2": "b", "3": "c"}), "b", "z")
    record = labelling.rename(record, "a", "c")
    assert (record.classes, record.labels) == ({"z": 1, "c": 2}, {"1": "c", "2": "z", "3": "c"})
    assert len({colour(slot) for slot in range(100)}) == 100


def test_undo_after_skip_brings_back_the_node_and_keeps_the_label_before(analyst):
    first = analyst.node
    analyst.label("sales")
    second = analyst.node
    analyst.send("nodes", "skip", row=int(second[1:]))
    assert analyst.node != second
    analyst.send("nodes", "undo")
    assert (analyst.labels, analyst.node) == ({first: "sales"}, second)


def test_renaming_onto_a_class_asks_before_it_merges(labelled):
    fields = {"old class": "sales", "new name": "legal"}
    labelled.send("nodes", "rename", fields=fields)
    assert "Merge “sales” (2 labels) into it?" in labelled.notice
    assert "sales" in labelled.labels.values()
    labelled.send("nodes", "rename", fields=fields, confirmed=True)
    assert set(labelled.labels.values()) == {"legal", "admin"}


@pytest.mark.parametrize("act", ["merge", "remove"])
def test_merge_and_remove_sent_twice_act_once(labelled, act):
    fields = {"old class": "sales", "into class": "legal"}
    labelled.send("nodes", act, fields=fields)
    with pytest.raises(Refused, match="not there any more"):
        labelled.send("nodes", act, fields=fields)
    assert set(labelled.labels.values()) == {"legal", "admin"}


@given(names=st.lists(st.integers(-2, 14).map(str) | st.sampled_from("aAbn"), unique=True))
def test_a_digit_never_stands_for_another_number(names):
    keys = class_keys([*names, "other"])
    assert len(set(keys.values()) - {"n", "s"}) == len(keys)
    if any(name[-1].isdigit() for name in names):
        digits = {name: key for name, key in keys.items() if key.isdigit()}
        assert digits == {name: name for name in names if re.fullmatch("[0-9]", name)}


def test_named_classes_take_the_digits_in_turn():
    assert class_keys(["sales", "legal"]) == {"sales": "1", "legal": "2"}


def test_a_files_labels_can_be_used_for_the_nodes_that_have_none(analyst):
    assert "all but 4 nodes" in analyst.text("headline")
    analyst.send("nodes", "use_file_labels")
    assert (len(analyst.labels), analyst.node in ("p96", "p97", "p98", "p99")) == (96, True)
    analyst.send("nodes", "export_predictions", fields={"format": ".csv"})
    assert pd.read_csv(analyst.file)["source"].tolist() == ["given"] * 96 + ["predicted"] * 4


def test_the_errors_colouring_the_headline_and_the_confusion_count_the_same_nodes(analyst):
    for row, name in ((0, "sales"), (1, "legal")):  # the third class has no label
        analyst.send("nodes", "label", row=row, name=name)
    paint = analyst.send("nodes", "colour", by="errors")["map"]["paint"]
    wrong = [paint["palette"][ord(shade) - 35] for shade in paint["shades"]].count(WRONG)
    percent, scored = re.search(r"([\d.]+)% right on (\d+)", analyst.text("headline")).groups()
    assert int(scored) < 90
    assert 0 < wrong == round(int(scored) * (1 - float(percent) / 100))
    assert f"{wrong} wrong" in analyst.text("map-key")
    assert f"on {scored} other nodes" in analyst.figures("accuracy")[1]["notes"][0]


def test_scoring_outlives_a_rename_a_new_class_and_a_merge(labelled):
    before = labelled.text("headline")
    labelled.send("nodes", "rename", fields={"old class": "sales", "new name": "Vertrieb"})
    assert labelled.text("headline") == before
    labelled.send("nodes", "add", row=99, fields={"new class": "intern"})
    assert "% right on 90 other nodes" in labelled.text("headline")
    labelled.send("nodes", "merge", fields={"old class": "Vertrieb", "into class": "legal"})
    assert "% right on 90 other nodes" in labelled.text("headline")


def test_a_failed_save_is_shown_and_acknowledges_nothing(labelled, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = labelled.labels, labelled.node
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Refused):
        labelled.label("sales")
    assert "No space left" in labelled.notice
    assert (labelled.labels, labelled.node) == before


@pytest.mark.parametrize(
    ("act", "fields", "expected"),
    [
        ("add", {"new class": " "}, "Type a name"),
        ("draw_task", {"ways": "", "shots": "1"}, "whole number for the ways"),
        ("draw_task", {"ways": "1", "shots": "1"}, "number of ways"),
        ("draw_task", {"ways": "9", "shots": "1"}, "fewer ways"),
        ("score_tasks", {"ways": "2", "shots": "0", "protocol": "all-classes"}, "number of shots"),
        ("train", {"recipe": "default", "seed": "1.5"}, "whole number for the seed"),
        ("export_predictions", {"format": ".csv"}, "two classes"),
    ],
)
def test_mistakes_are_told_in_the_pages_own_words(analyst, act, fields, expected):
    with pytest.raises(Refused, match=expected):
        analyst.send("nodes", act, fields=fields)
    assert not re.search(r"n_way|k_shot|None", analyst.notice)


def test_no_message_names_a_folder_of_the_server():
    for folder in (files.home() / "workspaces" / "a1" / "uploads", f"{tempfile.gettempdir()}/x_1"):
        assert without_folders(f"No model in '{folder}/m.zip'.") == "No model in 'm.zip'."


def test_the_text_to_label_is_whole_and_stays_text(visit, write):
    title, abstract = "<b>A long title</b> " * 12, "So many words, {{ x }} and more. " * 90
    rows = "".join(f'{node},"{node} {title}","{node} {abstract}"\n' for node in "abc")
    visitor = visit()
    visitor.load(
        write("e.csv", "source,target\na,b\nb,c\n"), write("n.csv", f"id,title,abstract\n{rows}")
    )
    assert title.strip() in visitor.text("hand")
    assert abstract.strip() in visitor.text("hand")
    assert not any("<b>A long" in str(shown) for shown in visitor.shown.values())


def test_playing_the_queue_changes_no_label(labelled):
    before, paint = labelled.labels, labelled.shown["map"]["paint"]
    labelled.send("nodes", "play")
    assert len(labelled.figures("trial")[0]["data"][0]["x"]) == 6
    assert (labelled.labels, labelled.shown["map"]["paint"]) == (before, paint)


def test_a_handler_that_reports_often_is_drawn_at_most_four_times_a_second(analyst, monkeypatch):
    def chatty(event):
        for step in range(100):
            time.sleep(0.005)
            yield {"verdict": str(step)}

    tab = TABS["nodes"]
    monkeypatch.setitem(tab.own_actions, "chatty", Action(chatty, on_dataset=False))
    began = time.monotonic()
    *interim, _ = tab.respond(analyst.key, {"act": "chatty", "state": analyst.states["nodes"]})
    assert 1 < len(interim) <= 1 + 4 * (time.monotonic() - began)


def test_a_sampled_map_shows_every_labelled_and_suggested_node(visit, staff, monkeypatch):
    monkeypatch.setitem(limits.SIZES, "nodes drawn on a map", (20, 20))
    visitor = visit()
    visitor.load(*staff)
    for row in range(6):
        paint = visitor.send("nodes", "label", row=row, name=str(row % 2))["map"]["paint"]
    assert (len(paint["shades"]), paint["given"]["customdata"]) == (20, list(range(6)))
    assert int(visitor.node[1:]) in paint["rings"]["customdata"]
    assert "A sample of 20 of the 100" in visitor.text("map-key")


def test_the_report_folds_and_unchanged_roles_keep_the_model(analyst):
    assert "Looks right" in analyst.text("nodes-report")
    analyst.train("nodes", changes="steps: 2")
    assert "Looks right" not in analyst.text("nodes-report")
    analyst.send("nodes", "roles", fields={"Node:age": "number"})
    assert "model cola-staff-1" in analyst.text("map-key")
    analyst.send("nodes", "roles", fields={"Node:age": "ignore"})
    assert "training-free" in analyst.text("map-key")
    assert "no longer in use" in analyst.notice


def test_among_many_classes_the_card_offers_the_likeliest(labelled):
    assert "gs-likeliest" not in labelled.shown["hand"]
    for row in range(10):
        hand = labelled.act(labelled.dataset(), "label", row=row, name=f"team {row}")["hand"]
    offered = re.findall(r'data-name="(.*?)"', hand.split("gs-likeliest")[1].split("</div>")[0])
    assert len(set(offered)) == 3
    assert f"<b>{offered[0]}</b>, predicted" in hand
