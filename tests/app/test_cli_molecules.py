"""A chemist's way through the command line."""

import pandas as pd
import pytest

import engine
from tests.support import cli

run = cli.run
RINGS = ["c1ccccc1", "c1ccncc1", "C1CCCCC1", "C1CCCC1", "c1ccsc1", "c1ccoc1", "C1CCOC1", "C1CCC1"]
TAILS = {"C": "no", "CC": "no", "ClCC": "no", "OC(=O)C": "yes", "OC(=O)CC": "yes"}


@pytest.fixture
def assay(write):
    rows = [
        f"{tail}{ring},{acid}\n"
        for ring in [*RINGS, "C1CC1", "C1CCNC1"]
        for tail, acid in TAILS.items()
    ]
    write("assay.csv", "smiles,acid\n" + "".join(rows))


def test_train_and_rank(run, assay, write):
    trained = run("train assay.csv --set steps=30 --set members=1 --out model")
    assert "AUC, %" in trained.out
    assert "by scaffold" in trained.err
    write("new.csv", "smiles,shelf\nCCCc1ccccc1,3\n[Na+].[Cl-],4\nC1CC,5\nOC(=O)CCc1ccccc1,6\n")
    said = run("predict model new.csv --rank yes --out ranked.csv --matches matches.csv").err
    assert "(rows 4)" in said
    assert "unlike every training graph" in said
    ranked = pd.read_csv("ranked.csv")
    assert ranked["shelf"].tolist() == [6, 4, 3, 5]
    assert ranked["rank"].tolist() == [1, 2, 3, 4]
    votes = pd.read_csv("matches.csv").groupby("id")["vote"].sum()
    assert votes.tolist() == pytest.approx([1, 1, 1], abs=1e-5)


def test_suggest_and_label_need_no_model(run, assay, write):
    smiles = pd.read_csv("assay.csv")
    smiles[["smiles"]].to_csv("bare.csv", index=False)
    asked = run("suggest bare.csv --count 12").out.split()
    answers = "".join(f"{row},{smiles['acid'][int(row)]}\n" for row in asked)
    write("labels.csv", "id,class\n" + answers)
    run("label bare.csv --labels labels.csv --out classes.csv")
    table = pd.read_csv("classes.csv")
    assert table["smiles"].equals(smiles["smiles"])
    assert (table["label"] == smiles["acid"]).mean() > 0.9


def test_an_export_of_molecules_reads_back_as_the_labels_given(run, assay, write):
    pd.read_csv("assay.csv").rename(columns={"acid": "class"}).to_csv("assay.csv", index=False)
    write("labels.csv", "id,class\n0,no\n3,yes\n")
    run("label assay.csv --labels labels.csv --out classes.csv")
    assert engine.load_graphs("classes.csv").labels == {"0": "no", "3": "yes"}
