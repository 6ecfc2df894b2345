"""A workspace on disk: shared between servers, damaged, read-only, and left idle."""

import errno
import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import filelock
import pytest

from app.state import cache, labelling, shared, store
from app.state.workspace import Workspace
from benchmarks.serving import Refused
from engine.core import files, limits


def test_two_servers_on_one_workspace_keep_each_others_work(analyst, staff):
    folder, key = analyst.workspace.folder, analyst.dataset()

    def work(server):
        own = Workspace(folder)
        for row in range(server, 40, 2):
            edit = partial(labelling.label, labels={f"p{row}": "sales"})
            own.edit_labels(own.dataset(key), edit)
        own.upload("nodes", {"source": str(staff[0])})

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, range(2)))
    assert len(analyst.labels) == 40
    assert len({each.title for each in analyst.workspace.uploads()}) == 3


def test_a_bad_upload_leaves_what_was_loaded(labelled, write):
    before = labelled.dataset(), labelled.labels
    with pytest.raises(Refused, match=r"bad\.graphml"):
        labelled.load(write("bad.graphml", "<graphml"))
    assert (labelled.dataset(), labelled.labels) == before
    assert len(list((labelled.workspace.folder / "uploads").iterdir())) == 1


@pytest.mark.parametrize(
    "damage", [lambda text: text[: len(text) // 2], lambda text: "\0" * 9, str.upper]
)
def test_a_damaged_index_is_set_aside_and_the_uploads_come_back(labelled, visit, damage):
    index, key, before = (
        labelled.workspace.folder / "workspace.json",
        labelled.dataset(),
        labelled.labels,
    )
    damaged = damage(index.read_text())
    index.write_text(damaged)
    later = visit(labelled.key)
    later.send("nodes", "open")
    assert "was damaged" in later.notice
    assert [path.read_text() for path in index.parent.glob("damaged/*")] == [damaged]
    later.choose(key)
    assert (later.labels, later.notice) == (before, "")


def test_a_labels_file_that_was_cut_short_keeps_those_before_the_cut(labelled, visit):
    path = labelled.workspace.folder / "labels" / f"{labelled.dataset()}.json"
    text, before = path.read_text(), list(labelled.labels.items())
    path.write_text(text[: text.index(f'"{before[4][0]}"') + 9])
    later = visit(labelled.key)
    later.send("nodes", "open")
    assert "labels file of staff.csv was damaged" in later.notice
    assert later.labels == dict(before[:4])
    later.label("sales")
    assert len(later.labels) == 5


def test_uploads_of_the_first_format_keep_their_labels_when_the_index_is_lost(tmp_path):
    released = Path(__file__).parents[2] / "released" / "format-1"
    shutil.copytree(released / "workspace", tmp_path / "old")
    (tmp_path / "old" / "workspace.json").write_text('{"format": 1, "curr')
    workspace = Workspace(tmp_path / "old")
    for key, shown in json.loads((released / "workspace.json").read_text()).items():
        dataset = workspace.dataset(key)
        if dataset.files:
            assert shared.data(dataset).ids == shown["ids"]


def test_a_newer_format_is_not_taken_for_damage(analyst, visit):
    index = analyst.workspace.folder / "workspace.json"
    newer = json.dumps(json.loads(index.read_text()) | {"format": 99})
    index.write_text(newer)
    with pytest.raises(Refused, match="Upgrade"):
        visit(analyst.key).send("nodes", "open")
    assert index.read_text() == newer


def test_a_read_only_workspace_can_be_viewed_and_downloaded(labelled, visit, monkeypatch):
    folder, atomic = labelled.workspace.folder, files.atomic

    def refuse(*arguments, **options):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    # Permissions would not stop the root user, as whom tests may run.
    monkeypatch.setattr(
        files, "atomic", lambda path: refuse() if folder in path.parents else atomic(path)
    )
    monkeypatch.setattr(filelock.FileLock, "acquire", refuse)
    later = visit(labelled.key)
    later.choose("Digits")
    assert "6 labels" in later.choose(labelled.dataset())["headline"]
    later.send("models", "export_workspace")
    assert later.file.stat().st_size
    with pytest.raises(Refused, match="Read-only"):
        later.label("sales")


@pytest.mark.parametrize("hosted", [True, False])
def test_only_hosted_workspaces_expire_and_by_their_files_times(monkeypatch, hosted):
    monkeypatch.setenv("GRAPHSHOT_HOSTED", "1" if hosted else "")
    long_ago = (0, time.time() - 86_400 * (limits.HOSTED_WORKSPACE_DAYS + 1))
    idle, viewed = (Workspace(store.root() / store.new_id()) for _ in range(2))
    for each in (idle, viewed):
        each.update_index()
        for path in each.folder.iterdir():
            os.utime(path, long_ago)
    store.get(viewed.folder.name)
    store._recent.clear()
    os.utime(viewed.folder, long_ago)  # and the idle one's folder looks new, as on a bucket
    store.sweep()
    assert (idle.folder.exists(), viewed.folder.exists()) == (not hosted, True)


def test_the_cache_makes_a_value_once_and_is_bounded(tmp_path):
    made = []

    def ask(key):
        def make():
            time.sleep(0.01)
            made.append(key)

        cache.remember((tmp_path, key), make, lambda value: 10**15)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(ask, [0] * 4))
    for key in (1, 2, 3, 0, 4, 0, 1):  # there is room for four of the largest
        ask(key)
    assert made == [0, 1, 2, 3, 4, 1]
