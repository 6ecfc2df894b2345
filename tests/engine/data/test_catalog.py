import dataclasses
import io
import os
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import engine
from engine.data import catalog, download
from engine.training.progress import finish
from tests.support.loopback import HANG, Loopback

TAIL = Path(__file__).parent / "awkward" / "TAIL"


@pytest.mark.parametrize(
    ("name", "size", "classes", "one"),
    [
        ("Cora", 2708, 7, "Theory"),
        ("CiteSeer", 3327, 6, "HCI"),
        ("Computers", 13752, 10, "Laptops"),
        ("CS", 18333, 15, "NLP"),
        ("Facebook", 22470, 4, "tvshow"),
        ("Letter-high", 2250, 15, "N"),
        ("Letter-low", 2250, 15, "Y"),
        ("ENZYMES", 600, 6, "6"),
        ("Synthie", 400, 4, "1"),
        ("COIL-DEL", 3900, 100, "100"),
        ("MUTAG", 188, 2, "-1"),
        ("digits", 1797, 10, "0"),
        ("Digit graphs", 1797, 10, "9"),
    ],
)
def test_catalog_datasets(public_data, name, size, classes, one):
    data = engine.load(name)
    assert (len(data), len(set(data.labels.values()))) == (size, classes)
    assert one in data.labels.values()
    assert "Credit: " in str(data.report)


def test_citeseers_placeholders_have_no_label(public_data):
    assert len(engine.load_graph("CiteSeer").labels) == 3327 - 15


@pytest.fixture
def raw(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHSHOT_DATA", str(tmp_path))

    def folder(name):
        (tmp_path / name / "raw").mkdir(parents=True)
        return tmp_path / name / "raw"

    return folder


def test_small_files_in_the_layout_of_the_large_datasets(raw):
    folder = raw("ogbn-arxiv")
    for name, rows in (
        ("edge", [[0, 1]]),
        ("node-feat", [[0.5, 1], [1, 2], [0, 0]]),
        ("node-label", [[1], [0], [1]]),
    ):
        pd.DataFrame(rows).to_csv(folder / f"{name}.csv.gz", header=False, index=False)
    pd.DataFrame({"label idx": [0, 1], "arxiv category": ["cs na", "cs mm"]}).to_csv(
        folder / "labelidx2arxivcategeory.csv.gz", index=False
    )
    assert engine.load_graph("ogbn-arxiv").labels == {"0": "cs mm", "1": "cs na", "2": "cs mm"}

    csr = {"data": [1.0], "indices": [1], "indptr": [0, 1, 1], "shape": [2, 2]}
    np.savez(
        raw("CoraFull") / "cora.npz",
        labels=[4, 5],
        **{f"{name}_{part}": value for name in ("adj", "attr") for part, value in csr.items()},
    )
    assert engine.load_graph("CoraFull").labels == {"0": "4", "1": "5"}

    item = {
        "x": torch.ones(2, 1),
        "pos": torch.eye(2),
        "edge_index": torch.tensor([[0], [1]]),
        "y": torch.tensor([7]),
    }
    torch.save([[item], [item]], raw("MNISTSuperpixels") / "MNISTSuperpixels.pt")
    assert engine.load_graphs("MNIST").nodes.matrix.shape == (4, 3)


def test_pickles_that_are_not_the_published_ones_are_never_opened(raw):
    folder = raw("Cora")
    for name in catalog.ENTRIES["Cora"].files:
        (folder / name).write_text("something else")
    with pytest.raises(engine.InputError, match="not the published ones"):
        engine.load_graph("Cora")


def archive():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
        for path in TAIL.iterdir():
            packed.write(path, f"TAIL/{path.name}")
    return file.getvalue()


def entry(server):
    return dataclasses.replace(
        catalog.ENTRIES["MUTAG"],
        name="TAIL",
        base=f"{server.url}/",
        urls=["TAIL.zip"],
        files=["TAIL_A.txt"],
    )


def test_a_download_shows_progress_and_happens_once():
    records = []
    with Loopback(lambda request: (200, archive(), {})) as server:
        folder = finish(catalog.fetch(entry(server)), records.append)
    assert records[-1].step == records[-1].total
    assert finish(catalog.fetch(entry(server))) == folder
    assert len(catalog.read(entry(server), folder)) == 3


PAGE = b"<!DOCTYPE html><html><body>Sign in</body></html>"
FAILURES = {
    "dropped": None,
    "hangs": HANG,
    "refused": (403, b"", {}),
    "missing": (404, b"", {}),
    "fails": (503, b"", {}),
    "cut": (200, archive()[:100], {"Content-Length": 9999}),
    "web page": (200, PAGE, {}),
    "no zip": (200, b"Try later", {}),
}


@pytest.mark.parametrize("answer", FAILURES.values(), ids=FAILURES)
def test_a_failed_download_leaves_nothing_and_says_where_files_go(answer, monkeypatch):
    monkeypatch.setattr(download, "SILENT_SECONDS", 1 if answer is HANG else 30)
    with (
        Loopback(lambda request: answer) as server,
        pytest.raises(engine.InputError, match=r"by hand and put TAIL_A.txt in .*raw"),
    ):
        finish(catalog.fetch(entry(server)))
    assert [path for path in Path(os.environ["GRAPHSHOT_HOME"]).rglob("*") if path.is_file()] == []


def test_what_is_no_dataset_is_never_cached_and_a_cached_web_page_is_replaced(tmp_path):
    np.savez(tmp_path / "g.npz", edge_index=[[0], [1]])
    answers = [PAGE, b"Too many requests", (tmp_path / "g.npz").read_bytes()]
    with Loopback(lambda request: (200, answers.pop(0), {})) as server:
        entry = dataclasses.replace(catalog.ENTRIES["CS"], name="G", base=f"{server.url}/")
        for cause in ("a web page came", "cannot be read"):
            with pytest.raises(engine.InputError, match=cause):
                finish(catalog.fetch(entry))
        cached = Path(os.environ["GRAPHSHOT_HOME"], "datasets/G/raw", entry.files[0])
        cached.parent.mkdir(parents=True)
        cached.write_bytes(PAGE)
        assert catalog.read(entry, finish(catalog.fetch(entry))).num_edges == 1
