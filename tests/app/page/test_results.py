"""The table under the map, the exports, and the figures."""

import re

import pandas as pd
import plotly.graph_objects as go
import pytest

from app.figures import scores


def listed(visitor):
    return [int(row) for row in re.findall(r'data-row="(\d+)"', visitor.shown["results"])]


def all_pages(visitor):
    rows = listed(visitor)
    while True:
        visitor.send("nodes", "turn", by=1)
        if listed(visitor)[-1] == rows[-1]:
            return rows
        rows += listed(visitor)


@pytest.fixture
def exported(labelled):
    labelled.send("nodes", "export_predictions", fields={"format": ".parquet"})
    return pd.read_parquet(labelled.file)


def test_search_covers_every_column_and_every_match(labelled):
    labelled.send("nodes", "filter", fields={"search": "lima"})
    assert "1–12 of 50 nodes" in labelled.text("results")
    assert all_pages(labelled) == list(range(1, 100, 2))
    labelled.send("nodes", "filter", fields={"search": "p9"})
    assert listed(labelled) == [9, *range(90, 100)]
    labelled.send("nodes", "filter", fields={"search": "(["})
    assert "No node matches" in labelled.text("results")


def test_search_does_not_give_away_the_hidden_answers(analyst):
    analyst.send("nodes", "filter", fields={"search": "sales"})
    assert listed(analyst) == []


def test_filters_and_counts_agree_with_the_export(labelled, exported):
    unsure = exported[exported["confidence"] < 0.8]
    name = unsure["label"].mode()[0]
    expected = unsure.index[unsure["label"] == name].tolist()
    labelled.send("nodes", "filter", fields={"table class": name, "table confidence": "under-80"})
    assert f"{name} ({len(expected)})" in labelled.text("results")
    assert all_pages(labelled) == expected


@pytest.mark.parametrize(("by", "column"), [("confidence", "confidence"), ("column:age", "age")])
def test_sorting_goes_both_ways_and_by_number(labelled, exported, by, column):
    values = exported[column].astype(float)
    labelled.send("nodes", "sort", by=by)
    assert values[all_pages(labelled)].tolist() == sorted(values)
    labelled.send("nodes", "sort", by=by)
    assert values[listed(labelled)].tolist() == sorted(values, reverse=True)[:12]


def test_a_row_opens_its_node_and_the_table_follows_a_label(labelled):
    labelled.send("nodes", "filter", fields={"search": "p99"})
    labelled.send("nodes", "pick", row=listed(labelled)[0])
    assert labelled.node == "p99"
    labelled.label("intern")
    assert labelled.reply["again"]
    labelled.send("nodes", "tick")
    assert "Person 99 intern given" in labelled.text("results")


def test_only_a_csv_shields_cells_and_it_says_so(labelled, exported):
    assert (exported["name"][:2].tolist(), labelled.notice) == (["@alice", "+4471234"], "")
    labelled.send("nodes", "export_predictions", fields={"format": ".xlsx"})
    assert pd.read_excel(labelled.file, dtype=str)["name"][:2].tolist() == ["@alice", "+4471234"]
    assert labelled.notice == ""
    labelled.send("nodes", "export_predictions", fields={"format": ".csv"})
    shielded = pd.read_csv(labelled.file, dtype=str)["name"].str.startswith("'").sum()
    assert f"In this CSV, {shielded} cell" in labelled.notice


def test_fifteen_long_names_are_all_there_and_whole():
    names = [f"Probabilistic methods and their <uses>, part {number}" for number in range(15)]
    bars = scores.class_bars({"accuracy": pd.Series(50.0, names)}, "", "%")
    confusion = scores.confusion(pd.DataFrame(1, names, names))
    for axis in (bars["layout"]["yaxis"], *(confusion["layout"][f"{xy}axis"] for xy in "xy")):
        ticks = [tick.replace("<br>", " ") for tick in axis["ticktext"]]
        assert ticks == [name.replace("<", "&lt;").replace(">", "&gt;") for name in names]


def test_figures_are_valid_plotly(labelled):
    labelled.send("graphs", "open")
    for plots in ("map", "accuracy", "rare-bars", "rare-evidence"):
        assert labelled.figures(plots)
        assert all(go.Figure(each["data"], each["layout"]).data for each in labelled.figures(plots))
