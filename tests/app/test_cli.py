import signal
import subprocess
import sys

import pandas as pd
import pytest

import engine
from app.cli.arguments import parse
from app.cli.class_names import read_classes
from benchmarks.inputs import write_collection
from benchmarks.serving import ROOT
from engine.data.attributes import ROLES
from engine.data.edges import EDGE_ROLES
from engine.data.mapping import SHAPES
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
    script = """
import sys, app.cli.arguments, app.cli.main
app.cli.arguments.parser().format_help()
assert not {"engine", "torch"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0


def test_help_names_every_role_and_shape(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "500")
    with pytest.raises(SystemExit):
        parse(["label", "--help"])
    page = capsys.readouterr().out
    assert [word for word in (*ROLES, *EDGE_ROLES, *SHAPES) if word not in page] == []


@pytest.mark.parametrize(
    ("flags", "nodes"),
    [("--header", 3), ("--no-header", 5), ("--header --node-kinds 2", 6), ("e.csv --header", 3)],
)
def test_the_options_for_reading_reach_the_reader(run, write, flags, nodes):
    write("e.csv", "p,q\na,b\nb,c\nc,a\n")
    line = f"suggest e.csv {flags} --shape edges --training-free"
    assert len(run(line).out.splitlines()) == nodes


def test_no_class_names_the_values_that_mean_unknown(run, cliques, write):
    write("labels.csv", "id,class\na3,left\nb3,right\nb4,todo\n")
    run("label edges.csv --labels labels.csv --no-class todo --training-free --out o.csv")
    assert set(pd.read_csv("o.csv")["label"]) == {"left", "right"}


@pytest.mark.parametrize(
    ("name", "content", "description"),
    [
        ("classes.txt", "\ufefflost card\r\n\r\nlate pay\r\n", ""),
        ("classes.csv", "lost card\nlate pay\n", ""),
        ("classes.csv", "Class\nlost card\nlate pay\n", ""),
        ("CLASSES.CSV", "name;description\nlost card;gone, stolen\nlate pay;\n", "gone, stolen"),
    ],
)
def test_classes_come_from_a_list_or_a_file(write, name, content, description):
    assert read_classes("lost card, late pay") == {"lost card": "", "late pay": ""}
    assert read_classes(str(write(name, content))) == {"lost card": description, "late pay": ""}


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
    line = "benchmark Digits --methods training-free,label-propagation --out r.csv"
    assert "| training-free |" in run(f"{line} --runs 2 --n-way 3 --k-shot 1").out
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
        ("label edges.csv --labels labels.csv --out o.csv --embeddings o.csv", "would overwrite"),
        ("label edges.csv --labels labels.csv --out ./labels.csv", "would overwrite"),
        ("label . --out edges.csv", "would overwrite"),
        ("train edges.csv --all --out m", "--all is for a collection"),
        ("train edges.csv --set steps=1 --set steps=2 --out m", "two different values"),
        ("train edges.csv --set seed=1 --out m", "on its own"),
        ("suggest edges.csv --training-free --recipe paper", "--recipe is for training"),
        ("suggest edges.csv --training-free --seed 0", "--seed is for training"),
        ("suggest edges.csv --training-free --set steps=5", "cannot change 'steps'"),
        ("deploy owner/space --dry-run --hardware big", "no hardware"),
        ("rank edges.csv --out o.csv", "has no labels"),
        ("rank edges.csv --labels labels.csv --out o.csv", "--class takes 'left', 'right'"),
        ("rank edges.csv --labels labels.csv --class up --out o.csv", "--class takes"),
        ("rank edges.csv --labels labels.csv --class left --out o.gexf", "ends in .csv"),
        ("rank Digits --class 1 --out o.csv", "nothing is left to rank"),
        ("assess edges.csv", "at least two classes"),
        ("spot-check edges.csv --out edges.csv", "would overwrite"),
        ("label edges.csv --labels labels.csv --out o.csv --changes c.csv", "go together"),
        ("label edges.csv --out o.csv --previous o.csv --changes c.csv", "would overwrite"),
        ("label edges.csv --out o.csv --probabilities edges.csv", "would overwrite"),
        ("label edges.csv --classes a,b --novelty-above 0.5 --out o.csv", "needs labels"),
        ("deploy nonsense", "owner/name"),
    ],
)
def test_mistakes_get_a_message_and_no_traceback(run, cliques, line, message):
    assert message in run(line, status=1).err.splitlines()[-1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("label edges.csv --model cola --recipe paper", "--recipe is for training"),
        ("label edges.csv --model cola --set steps=5", "cannot change 'steps'"),
        ("predict cola edges.csv --set steps=5", "cannot change 'steps'"),
        ("predict cola edges.csv --matches m.csv", "--matches is for a RAHNet model"),
        ("predict rahnet edges.csv", "--labels is for a COLA model"),
    ],
)
def test_what_a_saved_model_cannot_honour_is_refused(run, cliques, cola, rahnet, line, message):
    cola.save("cola")
    rahnet.save("rahnet")
    assert message in run(f"{line} --labels labels.csv --out o.csv", status=1).err


def test_a_setting_of_the_labeler_reaches_it_and_is_not_saved_with_a_model(run):
    change = "--set view_width=4"
    assert "not be saved" in run(f"train Digits {change} --out m", status=1).err
    usual = run("suggest Digits --training-free").out
    assert run(f"suggest Digits --training-free {change}").out != usual


def test_data_may_follow_options_or_be_a_table_of_items(run, write):
    rows = [f"{row},{row % 2 * 9 + row / 50},{row % 2 * 7 - row / 70}" for row in range(20)]
    write("items.csv", "\n".join(["id,width,height", *rows]))
    write("labels.csv", "id,class\n0,even\n1,odd\n")
    run("train --nodes items.csv --set steps=2 --out model")
    run("predict model --nodes items.csv --labels labels.csv --out o.csv")
    assert pd.read_csv("o.csv")["label"].tolist() == ["even", "odd"] * 10
    assert "nowhere.csv" in run("predict model --out o.csv nowhere.csv", status=1).err
    with pytest.raises(SystemExit):
        run("label --out o.csv")


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("benchmark net.json --out net.csv", "net.json"),
        ("benchmark e.csv --labels r.per-class.csv --out r.csv", "r.per-class.csv"),
        ("benchmark Digits --study mine.json --out mine.csv", "mine.json"),
        ("benchmark Digits --out notes.csv", "notes.md"),
    ],
)
def test_no_file_beside_a_benchmarks_table_replaces_a_users(run, write, line, kept):
    path = write(kept, "mine")
    assert "overwrite" in run(line, status=1).err
    assert path.read_text() == "mine"


def test_an_input_under_another_name_is_not_overwritten(run, cliques, tmp_path):
    (tmp_path / "link.csv").symlink_to("labels.csv")
    line = "label edges.csv --labels link.csv --out labels.csv"
    assert "would overwrite" in run(line, status=1).err


@pytest.mark.parametrize("command", [["-m", "app", "suggest", "Digits"], ["-m", "app"], ["app.py"]])
def test_ctrl_c_during_imports_is_silent(command):
    process = subprocess.Popen(
        [sys.executable, "-X", "importtime", *command], cwd=ROOT, stderr=subprocess.PIPE, text=True
    )
    with process:
        next(line for line in process.stderr if "numpy" in line)
        process.send_signal(signal.SIGINT)
        rest = process.stderr.read()
    assert (process.returncode, "Traceback" in rest) == (130, False)


def test_five_labels_a_class_on_the_cora_text_tables(run, samples):
    tables = samples / "cora-text-edges.csv", samples / "cora-text-nodes.csv"
    graph = engine.load_graph(*tables)
    pd.Series(shots(graph, 5), name="label").rename_axis("id").to_csv("five.csv")
    line = "label --labels five.csv --set sentence_model=none --out out.csv"
    run(line, tables[0], "--nodes", tables[1])
    table = pd.read_csv("out.csv", dtype=str).query("source == 'predicted'")
    assert (len(table), list(table.columns[5:])) == (2708 - 35, ["title", "abstract", "topic"])
    assert (table["label"] == table["topic"]).mean() > 0.72
    assert engine.evaluate_nodes(engine.Labeler(graph), 7, 5, n_tasks=100).mean > 75
