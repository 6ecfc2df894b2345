"""A workspace that a released version stored opens with everything where it was."""

import json
import shutil
from pathlib import Path

import pytest

from app.state import labelling, shared, store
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
        assert labelling.undo(record).labels == shown["labels_after_undo"]
        assert labelling.redo(record).labels == shown["labels_after_redo"]
    if dataset.model:
        assert len(shared.model(workspace.model_for(dataset)).embed(data)) == len(data)
