"""A workspace that a released version stored opens with everything where it was."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from app.jobs import reading
from app.state import archive, history, shared, store
from app.state.dataset import Dataset
from app.state.migrations import upgraded
from tests.support.needs import edge_set

RELEASED = Path(__file__).parents[1] / "released" / "format-1"
SHOWN = json.loads((RELEASED / "workspace.json").read_text())


@pytest.fixture
def workspace():
    key = store.new_id()
    shutil.copytree(RELEASED / "workspace", store.root() / key)
    return store.get(key)


@pytest.mark.parametrize("key", SHOWN, ids=[shown["title"] for shown in SHOWN.values()])
def test_each_dataset_keeps_its_graph_labels_history_and_model(workspace, key):
    shown, dataset = SHOWN[key], workspace.dataset(key)
    data = shared.data(dataset)
    assert (dataset.title, dataset.model) == (shown["title"], shown["model"])
    if dataset.files:
        assert (data.ids, data.labels) == (shown["ids"], shown["file_labels"])
    if "edges" in shown:
        assert sorted(map(list, edge_set(data))) == shown["edges"]
    if "labels" in shown:
        record = workspace.labels(dataset)
        assert record.labels == shown["labels"]
        assert history.undo(record).labels == shown["labels_after_undo"]
        assert history.redo(record).labels == shown["labels_after_redo"]
    if dataset.model:
        assert len(shared.model(workspace.model_for(dataset)).embed(data)) == len(data)


MISREAD = Path(__file__).parents[1] / "engine" / "data" / "misread"
CASES = yaml.safe_load((MISREAD / "cases.yaml").read_text())
AS_THEN = json.loads((MISREAD / "format-1.json").read_text())  # what commit d26701c gave


@pytest.mark.parametrize("name", AS_THEN)
def test_a_misread_upload_of_format_one_is_read_as_it_was(tmp_path, name):
    then, names = AS_THEN[name], {}
    for part in CASES[name].keys() & {"source", "nodes", "labels"}:
        path = MISREAD / name / CASES[name][part]
        (tmp_path / part).mkdir()
        if path.is_dir():
            path = Path(shutil.make_archive(tmp_path / path.name, "zip", path))
        names[part] = Path(shutil.copy(path, tmp_path / part)).name
    record = {"key": "old", "title": name, "kind": then["kind"], "files": names}
    stored = upgraded({"format": 1, "datasets": {"old": record}}, tmp_path)
    dataset = Dataset(**stored["datasets"]["old"], folder=tmp_path)
    first = dataset.read()
    kept = Dataset(**json.loads(dataset.with_mapping(first).model_dump_json()), folder=tmp_path)
    for data in (first, kept.read()):
        assert (data.ids, data.labels) == (then["ids"], then["labels"])
        if then["kind"] == "nodes":
            assert (
                sorted([*ends, weight] for ends, weight in edge_set(data).items()) == then["edges"]
            )


def test_opening_a_workspace_writes_nothing(workspace):
    def contents():
        return {path: path.read_bytes() for path in workspace.folder.rglob("*") if path.is_file()}

    before = contents()
    assert all(dataset.read().ids for dataset in workspace.uploads())
    assert contents() == before


def test_a_zip_of_format_one_keeps_its_ids_in_a_workspace_of_today(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "read_apart", lambda read, name: read())
    packed = shutil.make_archive(tmp_path / "old", "zip", RELEASED / "workspace")
    workspace = store.get(store.new_id())
    archive.merge(Path(packed), workspace)
    assert json.loads((workspace.folder / "workspace.json").read_text())["format"] == 2
    assert {dataset.key: dataset.read().ids for dataset in workspace.uploads()} == {
        key: shown["ids"] for key, shown in SHOWN.items() if key.startswith("upload")
    }
