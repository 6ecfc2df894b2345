"""Ranking, spot-checks, assessments and next month's data, on the command line."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import engine
from benchmarks.inputs import write_collection
from tests.support import cli

run = cli.run
WORDS = {
    "cook": ["oven", "flour", "butter", "recipe", "bake", "onion"],
    "sky": ["planet", "telescope", "orbit", "comet", "galaxy", "star"],
    "law": ["court", "judge", "lawyer", "verdict", "trial", "appeal"],
}
DATA = "edges.csv --nodes nodes.csv"
KNOWN = f"{DATA} --labels labels.csv --training-free"
LABELS = {f"{topic}{number}": topic for topic in ("cook", "sky") for number in range(6)}


def write_month(prefix, numbers):
    """Texts on three topics, each linked to three of its own topic. The first is on law."""
    random = np.random.default_rng(numbers[0])
    nodes, edges = [], []
    for topic in reversed(WORDS):
        for number in numbers:
            words = " ".join(random.choice(WORDS[topic], 6))
            nodes.append((f"{topic}{number}", f"A note on {words}"))
            others = random.choice(numbers.stop, 3, replace=False)
            edges += [(f"{topic}{number}", f"{topic}{other}") for other in others]
    pd.DataFrame(nodes, columns=["id", "text"]).to_csv(f"{prefix}nodes.csv", index=False)
    pd.DataFrame(edges, columns=["source", "target"]).to_csv(f"{prefix}edges.csv", index=False)


def write_labels(labels, path="labels.csv"):
    pd.Series(labels, name="class").rename_axis("id").to_csv(path)


def topics(ids):
    return ids.str.rstrip("0123456789")


@pytest.fixture
def notes(run):
    write_month("", range(20))
    write_labels(LABELS)


@pytest.mark.parametrize(
    ("content", "flag"),
    [
        ("id,class\nsky0,sky\nsky1,sky\n", ""),
        ("id,class\nsky0,sky\nsky1,sky\ncook0,cook\n", "--class sky"),
        ("sky0\nsky1\n", ""),
        ("account\nsky0\nsky1\n", "--class unknown"),
    ],
)
def test_rank_finds_more_of_one_class_and_says_why(run, notes, write, content, flag):
    write("known.csv", content)
    run(f"rank {DATA} --labels known.csv {flag} --training-free --out ranked.csv")
    ranked = pd.read_csv("ranked.csv")
    assert list(ranked) == ["rank", "id", "score", "reasons", "most_like", "text"]
    assert ranked["rank"].tolist() == list(range(1, 59 - content.count("cook0")))
    assert set(ranked["id"][:18]) == {f"sky{number}" for number in range(2, 20)}
    best = ranked.iloc[0]
    assert best["text"] == pd.read_csv("nodes.csv", index_col="id")["text"][best["id"]]
    assert best["reasons"].split("; ")[0].split()[0] in WORDS["sky"]
    assert set(best["most_like"].split("; ")) == {"sky0", "sky1"}


def test_a_spot_check_is_filled_in_and_assessed(run, notes):
    line = f"spot-check {DATA} --labels labels.csv --count 30 --seed 3"
    printed = run(line)
    assert "Training" not in printed.err
    assert printed.out != run(line.replace("--seed 3", "--seed 4")).out
    run(f"{line} --out check.csv")
    form = pd.read_csv("check.csv")
    assert list(form) == ["id", "class", "text"]
    assert form["id"].tolist() == printed.out.split()
    assert form["class"].isna().all()
    assert not form["id"].isin(LABELS).any()
    assert "no class filled in" in run(f"assess {KNOWN} --checked check.csv", status=1).err

    form.assign(**{"class": topics(form["id"])}).to_csv("check.csv", index=False)
    assert "would overwrite" in run(f"{line} --out check.csv", status=1).err
    report = run(f"assess {KNOWN} --checked check.csv").out
    right = 100 * (topics(form["id"]) != "law").mean()
    assert report.startswith(f"{right:.0f}% right")
    assert "on 30 random checks" in report
    assert "Recall by class:\n  cook: 100%\n  law: 0%\n  sky: 100%" in report
    assert "Estimated class sizes" in report
    assert "nodes such as law" in report


def test_assess_lists_a_label_that_the_others_contradict(run, notes):
    write_labels(LABELS | {"sky9": "cook"})
    report = run(f"assess {KNOWN}").out
    assert "no random sample" in " ".join(report.split())
    assert "sky9: labelled 'cook', but looks like 'sky'" in report
    assert "class sizes" not in report


def test_label_gives_novelty_probabilities_and_a_verdict(run, notes):
    said = run(f"label {KNOWN} --out o.csv --probabilities p.csv").err
    assert said.splitlines()[-1] == "The labeler beats chance."
    table, probabilities = pd.read_csv("o.csv"), pd.read_csv("p.csv", index_col="id")
    assert (topics(table.nlargest(20, "novelty")["id"]) == "law").all()
    assert probabilities.idxmax(axis=1).tolist() == table["label"].tolist()
    assert probabilities.sum(axis=1).tolist() == pytest.approx([1] * 60, abs=1e-3)
    with pytest.raises(SystemExit):
        run(f"label {KNOWN} --out o.csv --novelty-above 80")


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "parquet", "graphml", "gexf"])
def test_an_export_with_unfamiliar_items_reads_back_as_the_labels_given(run, notes, ending):
    def read_back(name):
        is_graph = ending in ("graphml", "gexf")
        return name if is_graph else f"edges.csv --nodes {name}"

    said = run(f"label {KNOWN} --novelty-above 0.001 --out a.{ending}").err
    assert "Left without a class, as unlike every label: 48." in said
    run(f"label {read_back(f'a.{ending}')} --training-free --out b.{ending}")
    for name in (f"a.{ending}", f"b.{ending}"):
        graph = engine.load_graph(*read_back(name).split(" --nodes "))
        assert graph.labels == LABELS
        assert graph.attributes.columns("number", "date", "category", "text") == ["text"]
    if ending not in ("graphml", "gexf"):
        assert engine.load_graph("edges.csv", "nodes.csv", f"a.{ending}").labels == LABELS


def test_the_monthly_job(run, notes):
    run(f"train {DATA} --set steps=5 --set sentence_model=none --out model")
    run(f"predict model {DATA} --labels labels.csv --out may.csv")
    may = pd.read_csv("may.csv")
    may.loc[may["id"] == "sky10", "label"] = "cook"
    may.loc[may["id"] == "sky11", "label"] = None
    may.to_csv("may.csv", index=False)
    write_month("june-", range(20, 24))
    write_labels(LABELS | {"gone": "sky"})

    said = run(
        "predict model edges.csv june-edges.csv --nodes nodes.csv --nodes june-nodes.csv "
        "--labels labels.csv --out june.csv --previous may.csv --changes changes.csv"
    ).err
    assert "left out for ids not in the data: 1 ('gone')" in said
    assert len(pd.read_csv("june.csv")) == 72
    changes = pd.read_csv("changes.csv", keep_default_na=False)
    new = changes[changes["change"] == "new"]
    assert new["id"].tolist() == pd.read_csv("june-nodes.csv")["id"].tolist()
    assert new["label"].tolist()[4:] == ["sky"] * 4 + ["cook"] * 4
    changed = changes[(changes["change"] == "changed") & (topics(changes["id"]) != "law")]
    assert changed[["id", "previous_label", "label"]].to_numpy().tolist() == [
        ["sky10", "cook", "sky"],
        ["sky11", "", "sky"],
    ]


def test_the_new_tables_alone_may_not_lose_a_class(run, write):
    write("june.csv", "source,target\na,x\nb,y\n")
    labels = {"a": "left", "b": "right", "c": "right", "d": "rare"}
    write_labels(labels)
    said = run("label june.csv --labels labels.csv --out o.csv", status=1).err
    assert "1 of its 3 classes ('rare')" in said
    assert "old and the new tables together" in said
    assert not Path("o.csv").exists()
    with pytest.raises(engine.InputError, match="old and the new tables together"):
        engine.load_graph("june.csv", labels=labels)


def test_the_same_commands_serve_a_collection(run, tmp_path):
    write_collection(tmp_path / "tu", [10, 10], seed=0)
    truth = engine.load_graphs("tu").labels
    known = dict(list(truth.items())[::3])
    write_labels(known)
    data = "tu --labels labels.csv"
    run(f"rank {data} --class {truth['1']} --out ranked.xlsx")
    assert set(pd.read_excel("ranked.xlsx", dtype=str)["id"]) == set(truth) - set(known)
    asked = run(f"spot-check {data} --count 8").out.split()
    write_labels({graph: truth[graph] for graph in asked}, "checked.csv")
    assert "on 8 random checks" in run(f"assess {data} --checked checked.csv").out
    run(f"label {data} --novelty-above 0 --out o.csv --probabilities p.csv")
    assert pd.read_csv("o.csv")["label"].notna().sum() == len(known)
    assert engine.load_graphs("tu", labels="o.csv").labels == known


def test_class_names_alone_label_texts(run, notes):
    run(f"label {DATA} --classes cooking,astronomy,justice --set steps=5 --out o.csv")
    table = pd.read_csv("o.csv")
    meant = topics(table["id"]).map({"cook": "cooking", "sky": "astronomy", "law": "justice"})
    assert (table["label"] == meant).mean() > 0.9
