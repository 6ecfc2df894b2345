"""Downloading a workspace, and opening the file."""

import json
import shutil
import zipfile

import pytest

from app.state import history
from app.state.workspace import Workspace
from benchmarks.serving import Refused
from engine.core import files, limits


def download(visitor):
    visitor.send("models", "export_workspace")
    return visitor.file


def open_file(visitor, path):
    visitor.send("models", "open_workspace", str(path))
    return visitor.notice


def on_disk(visitor):
    folder = visitor.workspace.folder
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("[!.]*")
        if path.is_file()
    }


def contents(visitor):
    workspace = visitor.workspace
    labels = {each.title: workspace.labels(each) for each in workspace.uploads()}
    return (
        {each.title: (each.files, each.model) for each in workspace.uploads()},
        {title: (each.labels, history.undo(each).labels) for title, each in labels.items()},
        {name: (path / "config.json").read_text() for name, path in workspace.models().items()},
    )


@pytest.fixture
def author(labelled, staff):
    """Two uploads of one name and two models of one name, each numbered."""
    labelled.train("nodes", changes="steps: 2")
    labelled.load(staff[0])
    labelled.label("other")
    labelled.train("nodes", changes="steps: 2")
    return labelled


def test_everything_keeps_its_name_and_a_second_opening_adds_nothing(author, visit):
    file, reader = download(author), visit()
    assert open_file(reader, file) == "Added 2 uploads, 2 models, 7 labels."
    assert contents(reader) == contents(author)
    assert "staff.csv (2), model cola-staff-2" in reader.send("nodes", "open")["map-key"]
    before = on_disk(reader)
    assert "no new" in open_file(reader, file)
    assert on_disk(reader) == before


def test_what_is_there_keeps_its_names(author, visit, staff):
    reader = visit()
    reader.load(*staff)
    reader.train("nodes", changes="steps: 3")
    file = download(author)
    assert "cola-staff-1 is called cola-staff-3 here" in open_file(reader, file)
    assert {title: model for title, (_, model) in contents(reader)[0].items()} == {
        "staff.csv": "cola-staff-1",
        "staff.csv (2)": "cola-staff-2",
        "staff.csv (3)": "cola-staff-3",
    }
    assert "no new" in open_file(reader, file)


def test_newer_labels_are_kept_and_lost_ones_come_back(labelled):
    old, file = labelled.labels, download(labelled)
    changed, lost, *_ = old
    labelled.send("nodes", "label", row=changed[1:], name="newer")
    labelled.send("nodes", "unlabel", row=lost[1:])
    notice = open_file(labelled, file)
    assert notice == "Added 1 label. For 1 node the file has another class, and yours was kept."
    assert labelled.labels == old | {changed: "newer"}


def test_a_backup_restores_a_damaged_workspace(labelled):
    labelled.send("nodes", "roles", fields={"Node:age": "ignore"})
    before, file = labelled.labels, download(labelled)
    for path in labelled.workspace.folder.rglob("*.json"):
        path.write_text("nonsense")
    assert "Added 6 labels" in open_file(labelled, file)
    assert labelled.labels == before
    assert labelled.workspace.dataset(labelled.dataset()).roles["age"] == "ignore"


def test_a_file_that_passes_a_limit_adds_nothing(author, visit, monkeypatch):
    file, reader = download(author), visit()
    monkeypatch.setitem(limits.SIZES, "uploads in a workspace", (1, 1))
    with pytest.raises(Refused, match="2 uploads"):
        open_file(reader, file)
    assert on_disk(reader) == {}


def test_a_failure_in_the_last_step_takes_back_the_others(author, visit, monkeypatch):
    author.choose("Digits")
    author.send("nodes", "label", row=1, name="1")
    file, reader = download(author), visit()
    reader.send("nodes", "label", row=2, name="2")
    before = on_disk(reader)

    def full(*arguments, **changes):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Workspace, "update_index", full)
    with pytest.raises(Refused, match="No space"):
        open_file(reader, file)
    assert on_disk(reader) == before


def test_a_file_opens_past_the_limits_of_an_upload_and_zipped_again(
    labelled, visit, tmp_path, monkeypatch
):
    shutil.unpack_archive(download(labelled), tmp_path / "again" / "graphshot-workspace")
    files.pack(tmp_path / "again", tmp_path / "again.zip")
    for limit in ("bytes in an upload", "files in an archive"):
        monkeypatch.setitem(limits.SIZES, limit, (2, 2))
    assert open_file(visit(), tmp_path / "again.zip") == "Added 1 upload, 6 labels."


def test_a_workspace_cannot_grow_past_what_opens(analyst, staff, monkeypatch):
    size = sum(map(len, on_disk(analyst).values()))
    monkeypatch.setitem(limits.SIZES, "bytes in a workspace", (size + 100, size + 100))
    with pytest.raises(Refused, match="bytes in a workspace"):
        analyst.load(*staff)


@pytest.mark.parametrize(
    "datasets",
    [
        {"../x": {}},
        {"u": {"key": "u", "title": "", "kind": "nodes", "files": {"source": "../../../e.csv"}}},
    ],
)
def test_a_file_with_paths_is_refused(labelled, tmp_path, datasets):
    before = on_disk(labelled)
    with zipfile.ZipFile(tmp_path / "w.zip", "w") as archive:
        archive.writestr("workspace.json", json.dumps({"format": 1, "datasets": datasets}))
    with pytest.raises(Refused, match="damaged"):
        open_file(labelled, tmp_path / "w.zip")
    assert on_disk(labelled) == before
