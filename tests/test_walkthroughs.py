"""Each walkthrough's code runs as printed, and gives what its text says."""

import shlex
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from app.cli.main import main
from tests.support.examples import examples


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(page):
    exec("\n".join(examples(f"docs/walkthroughs/{page}.md", "python")), names := {})
    return names


def share_right(predictions, graph):
    predicted = predictions.query("source == 'predicted'")
    return (predicted["label"] == predicted["id"].map(graph.labels)).mean()


def test_label_a_network(public_data):
    names = run("network")
    accuracy = share_right(pd.read_csv("topics.csv", dtype=str), names["graph"])
    assert accuracy == pytest.approx(0.8, abs=0.05)
    assert names["assessment"].low < 100 * accuracy < names["assessment"].high


def test_sort_a_table_of_texts(wide):
    shutil.copy(wide / "banking77.csv", ".")
    names = run("texts")
    by_names = share_right(names["by_names"], names["questions"])
    assert by_names == pytest.approx(2 / 3, abs=0.05)
    assert share_right(names["predictions"], names["questions"]) > by_names + 0.03
    assert Path("sorted.xlsx").exists()


def test_find_more_frauds(wide):
    pd.read_csv(wide / "transfers.csv.gz").to_csv("transactions.csv", index=False)
    preparation, command = examples("docs/walkthroughs/frauds.md", "sh")[0].split("\n\n")
    subprocess.run(preparation, shell=True, check=True)
    assert main(shlex.split(command)[1:]) == 0

    truth = pd.read_csv(wide / "transfers-truth.csv.gz", index_col="id")["class"]
    first = pd.read_csv("suspects.csv").head(100)
    assert (truth[pd.read_csv("known.csv")["id"]] == "fraud").all()
    assert (truth[first["id"]] == "fraud").sum() > 90
    assert first["reasons"].notna().all()


def test_classify_molecules(wide, tmp_path, monkeypatch):
    published = pd.read_csv(wide / "bbbp.csv").rename(columns={"label_1": "p_np"})
    (tmp_path / "BBBP/raw").mkdir(parents=True)
    published.to_csv(tmp_path / "BBBP/raw/BBBP.csv", index=False)
    monkeypatch.setenv("GRAPHSHOT_DATA", str(tmp_path))

    names = run("molecules")
    table = names["answers"].table().set_index("id")
    assert names["scores"].auc == pytest.approx(90, abs=4)
    assert table["label"][["diazepam", "amoxicillin"]].tolist() == ["crosses", "does not cross"]
    assert table.index[table["warning"] != ""].tolist() == ["table salt"]
