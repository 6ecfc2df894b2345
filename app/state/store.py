"""All workspaces. A browser holds one unguessable id, which is its only way to reach one."""

import os
import re
import secrets
import shutil
import tempfile
import threading
import time
from pathlib import Path
from weakref import WeakValueDictionary

from app.state import labelling, shared
from app.state.dataset import OPTIONS
from app.state.workspace import INDEX, Workspace
from engine import Graph, InputError, load_model
from engine.core import files, limits

_lock = threading.Lock()
_recent: dict[str, Workspace] = {}
_alive: WeakValueDictionary[str, Workspace] = (
    WeakValueDictionary()
)  # so that one still in use is never loaded twice


def root() -> Path:
    return files.home() / "workspaces"


def new_id() -> str:
    return secrets.token_hex(16)


def is_id(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch("[0-9a-f]{32}", value))


def get(key: object) -> Workspace:
    """The workspace of that id. A new one reaches the disk with its first change."""
    if not (isinstance(key, str) and is_id(key)):
        raise InputError("This page has lost its workspace. Reload it.")
    with _lock:
        workspace = _alive.get(key)
        if workspace is None or workspace.folder.parent != root():
            workspace = _alive[key] = Workspace(root() / key)
        _recent.pop(key, None)
        _recent[key], workspace.used = workspace, time.monotonic()
        while len(_recent) > limits.WORKSPACES_IN_MEMORY:
            del _recent[next(iter(_recent))]
        if workspace.folder.exists():
            os.utime(
                workspace.folder
            )  # the time of last use, from which a hosted workspace expires
    return workspace


def merge_archive(path: Path, workspace: Workspace) -> int:
    """Add a downloaded workspace's datasets, labels and models to `workspace`, and count the datasets.

    Nothing that is there is lost: where both have labelled a dataset, Undo brings back the earlier labels.
    """
    with tempfile.TemporaryDirectory() as scratch, workspace.lock:
        files.unpack(path, Path(scratch))
        if not Path(scratch, INDEX).is_file():
            raise InputError(f"{path.name} is not a Graphshot workspace: it has no {INDEX}.")
        other = Workspace(Path(scratch))
        datasets = [other.dataset(key) for _, key in other.choices()]
        datasets = [
            each
            for each in datasets
            if each.key in other.index.datasets or other.has_own_labels(each)
        ]
        # Everything is read before anything is changed.
        models = {name: load_model(folder, "cpu") for name, folder in other.models().items()}
        records = {each.key: other.labels(each) for each in datasets if other.has_own_labels(each)}
        limits.check_size(
            "models in a workspace",
            len(models) + len(workspace.models()),
            "With this file, the workspace",
        )
        for dataset in datasets:
            if (
                dataset.files
                and isinstance(data := dataset.read(), Graph)
                and dataset.key in records
            ):
                data.rows([*records[dataset.key].labels, *records[dataset.key].skipped])
        names = {name: workspace.add_model(model) for name, model in models.items()}
        for dataset in sorted(datasets, key=lambda each: each.key in other.index.current.values()):
            mine = (
                workspace.dataset(dataset.key)
                if not dataset.files
                else workspace.upload(
                    dataset.kind,
                    {
                        part: str(dataset.folder / part / name)
                        for part, name in dataset.files.items()
                    },
                    **dataset.model_dump(include=OPTIONS),
                )
            )
            if record := records.get(dataset.key):
                if workspace.has_own_labels(mine):
                    record = labelling.replace(
                        workspace.labels(mine), record.labels, record.classes
                    )
                workspace.save_labels(mine, record)
            workspace.use_model(mine, names.get(dataset.model or "", mine.model))
            if dataset.key in other.index.current.values():
                workspace.make_current(workspace.dataset(mine.key))
    return len(datasets)


def sweep() -> None:
    """Let idle workspaces and data leave memory. On a shared host, delete workspaces that have expired."""
    shared.CACHE.trim()
    with _lock:
        for key in [
            key
            for key, each in _recent.items()
            if time.monotonic() - each.used > 60 * limits.IDLE_MINUTES
        ]:
            del _recent[key]
        for folder in root().glob("*") if limits.hosted() else ():
            if (
                folder.name not in _alive
                and time.time() - folder.stat().st_mtime > 86_400 * limits.HOSTED_WORKSPACE_DAYS
            ):
                shutil.rmtree(folder, ignore_errors=True)
