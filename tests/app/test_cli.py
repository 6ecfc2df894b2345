import subprocess
import sys

import pandas as pd
import pytest

import engine
from benchmarks.scale import write_collection
from benchmarks.serving import ROOT
from tests.support import cli
from tests.support.needs import shots

run = cli.run


@pytest.fixture
def cliques(write):
    write(
        "edges.csv",
        "source,target\n"
        + "".join(f"{side}{i},{side}{j}\n" for side in "ab" for i in range(6) for j in range(i))
        + "a0,b0\n",
    )
    write("labels.csv", "id,class\na3,left\nb3,right\n")


def test_help_imports_no_engine():
    script = "import sys, app.cli.main as m; m.parser().format_help(); assert not {'engine', 'torch'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0


def test_label_is_train_then_predict(run, cliques):
    assert "Training COLA" in run("label edges.csv --labels labels.csv --out a.csv").err
    run("train edges.csv --out model")
    run("predict model edges.csv --labels labels.csv --out b.csv --embeddings z.csv")
    table = pd.read_csv("a.csv")
    assert table.equals(pd.read_csv("b.csv"))
    assert (table["label"] == table["id"].str[0].map({"a": "left", "b": "right"})).all()
    assert pd.read_csv("z.csv")["id"].equals(table["id"])


def test_suggest_prints_ids_alone(run, cliques):
    assert sorted(
        node[0] for node in run("suggest edges.csv --count 2 --training-free").out.split()
    ) == [
        "a",
        "b",
    ]


def test_a_collection_means_rahnet(run, tmp_path):
    write_collection(tmp_path / "tu", [6, 5], seed=0)
    assert (
        "balanced test accuracy"
        in run("train tu --imbalance 2 --set steps=5 --set members=1 --out model").out
    )
    run("predict model tu --out classes.csv --matches matches.csv")
    assert (len(pd.read_csv("classes.csv")), len(pd.read_csv("matches.csv")["id"].unique())) == (
        11,
        11,
    )


def test_benchmark(run):
    assert (
        "| training-free |"
        in run(
            "benchmark Digits --methods training-free,label-propagation --runs 2 --n-way 3 --k-shot 1 --out r.csv"
        ).out
    )
    assert pd.read_csv("r.csv")["accuracy"].between(70, 100).all()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("label nowhere.csv --out o.csv", "not a file or a catalog dataset"),
        ("label edges.csv --out o.csv", "at least two classes"),
        ("label edges.csv --labels labels.csv --out labels.csv", "would overwrite"),
        ("label edges.csv --labels labels.csv --out o.docx", "ends in .csv"),
        ("train edges.csv --imbalance 5 --out m", "collection"),
        ("train edges.csv --set steps=many --out m", "whole number"),
        ("predict nowhere edges.csv --out o.csv", "no model"),
        ("deploy nonsense", "owner/name"),
    ],
)
def test_mistakes_get_a_message_and_no_traceback(run, cliques, line, message):
    assert message in run(line, status=1).err.splitlines()[-1]


def test_five_labels_a_class_on_the_cora_text_tables(run, samples):
    tables = samples / "cora-text-edges.csv", samples / "cora-text-nodes.csv"
    graph = engine.load_graph(*tables)
    pd.Series(shots(graph, 5), name="label").rename_axis("id").to_csv("five.csv")
    run("label --labels five.csv --out out.csv", tables[0], "--nodes", tables[1])
    table = pd.read_csv("out.csv", dtype=str).query("source == 'predicted'")
    assert (len(table), list(table.columns[4:])) == (2708 - 35, ["title", "abstract", "topic"])
    assert (table["label"] == table["topic"]).mean() > 0.72
    assert engine.evaluate_nodes(engine.Labeler(graph), 7, 5, n_tasks=100).mean > 75
