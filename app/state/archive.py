"""A workspace as one zip: writing it, and adding it to another workspace.

Opening a file only adds. What is there keeps its names, its labels and its choice of model, and
what is there already is not added twice. The whole file is checked before anything changes.
"""

import filecmp
import re
import shutil
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import engine
from app.jobs import reading
from app.state import labelling, shared
from app.state.dataset import Dataset
from app.state.records import Labels
from app.state.workspace import INDEX, Workspace, free_model_name, free_title
from engine import InputError
from engine.core import files, limits
from engine.data import catalog
from engine.store import checkpoint


@dataclass
class Additions:
    """What opening a file adds to a workspace.

    Attributes:
        datasets: The records to store, of new uploads and of datasets that get a model.
        uploads: The titles of the new uploads.
        models: The name here of each new model, by its name in the file.
        labels: The records to store, by dataset.
        new_labels: How many nodes get a label.
        conflicts: How many nodes have another class in the file. They keep the one here.
        moves: Where each new file or folder goes.
    """

    datasets: dict[str, Dataset] = field(default_factory=dict)
    uploads: list[str] = field(default_factory=list)
    models: dict[str, str] = field(default_factory=dict)
    labels: dict[str, Labels] = field(default_factory=dict)
    new_labels: int = 0
    conflicts: int = 0
    moves: dict[Path, Path] = field(default_factory=dict)


def write(workspace: Workspace, target: Path) -> None:
    """Zip `workspace` as the file `target`."""
    if not (workspace.folder / INDEX).exists():
        raise InputError("Your workspace is still empty. Label a node or upload a graph first.")
    with ExitStack() as held:
        with suppress(OSError):  # a read-only workspace cannot be locked, and need not be
            held.enter_context(workspace.changing())
        files.pack(workspace.folder, target)


def merge(path: Path, workspace: Workspace) -> Additions:
    """Add the workspace in the zip `path` to `workspace`, whole or not at all."""
    with tempfile.TemporaryDirectory() as scratch:
        other = _unpacked(path, Path(scratch))
        _check_contents(other)
        with workspace.changing():
            additions = _plan(other, workspace)
            _check_limits(additions, workspace)
            current = other.index.current if _is_unused(workspace) else workspace.index.current
            _apply(additions, workspace, current)
    return additions


def _unpacked(path: Path, scratch: Path) -> Workspace:
    files.unpack(path, scratch, limit_names=("files in a workspace", "bytes in a workspace"))
    found = sorted(scratch.rglob(INDEX), key=lambda index: len(index.parts))
    if not found:
        raise InputError(f"{path.name} is not a Graphshot workspace: it has no {INDEX}.")
    if not all(index.is_relative_to(found[0].parent) for index in found):
        raise InputError(f"{path.name} holds several workspaces. Zip one at a time.")
    return Workspace(found[0].parent, repair=False)


def _datasets(workspace: Workspace) -> list[Dataset]:
    return [*workspace.uploads(), *map(workspace.dataset, catalog.ENTRIES)]


def _is_unused(workspace: Workspace) -> bool:
    return not workspace.index.datasets and not any(workspace.folder.glob("labels/*.json"))


def _check_contents(other: Workspace) -> None:
    for folder in other.models().values():
        reading.read_apart(partial(engine.load_model, folder, "cpu"), folder.name)
    for dataset in _datasets(other):
        record = other.own_labels(dataset)
        if dataset.files:
            data = reading.read_upload(dataset)
            if record and not record.labels.keys() <= set(data.ids):
                raise InputError(f"The file has labels for nodes that {dataset.title} lacks.")


def _plan(other: Workspace, workspace: Workspace) -> Additions:
    additions = Additions()
    model_names = _plan_models(other, workspace, additions)
    own_titles = {each.title for each in workspace.uploads()}
    titles = own_titles | {each.title for each in other.uploads()}
    for theirs in _datasets(other):
        model = model_names.get(theirs.model or "", theirs.model)
        if workspace.has_dataset(theirs.key):
            mine = workspace.dataset(theirs.key)
            _check_same_files(mine, theirs)
            if _is_salvaged(mine) and theirs.mapping and mine.added == theirs.added:
                update = {"title": mine.title, "folder": mine.folder, "model": None}
                mine = additions.datasets[mine.key] = theirs.model_copy(update=update)
            if model and not mine.model and mine.roles == theirs.roles:
                additions.datasets[mine.key] = mine.model_copy(update={"model": model})
        else:
            title = free_title(theirs.title, titles) if theirs.title in own_titles else theirs.title
            titles.add(title)
            mine = theirs.model_copy(update={"title": title, "model": model})
            additions.datasets[mine.key] = mine
            additions.uploads.append(title)
            additions.moves[theirs.folder] = workspace.folder / "uploads" / mine.key
        record = other.own_labels(theirs)
        if record:
            _plan_labels(record, mine, workspace, additions)
        for result in other.folder.glob(f"results/{theirs.key}/*.json"):
            target = workspace.folder / result.relative_to(other.folder)
            if not target.exists():
                additions.moves[result] = target
    return additions


def _is_salvaged(dataset: Dataset) -> bool:
    """Whether `dataset` is an upload of which only the files are left, and not how to read them."""
    return bool(dataset.files) and not (dataset.mapping or dataset.roles or dataset.label_column)


def _check_same_files(mine: Dataset, theirs: Dataset) -> None:
    """The file may be from before data was added here, but it may hold nothing else."""
    own = set(mine.paths())
    same = mine.files == theirs.files and all(
        path in own and filecmp.cmp(mine.folder / path, theirs.folder / path, shallow=False)
        for path in theirs.paths()
    )
    if not same:
        raise InputError(
            f"The file holds another version of your {mine.title}. "
            "Remove that upload first, or open the file in another browser."
        )


def _plan_models(other: Workspace, workspace: Workspace, additions: Additions) -> dict[str, str]:
    """Return the name here of every model in the file, new or not."""
    own, incoming = workspace.models(), other.models()
    by_config = {(folder / checkpoint.CONFIG).read_bytes(): name for name, folder in own.items()}
    here = {path.name for path in workspace.folder.glob("models/*")}
    names: dict[str, str] = {}
    for name, folder in incoming.items():
        config = (folder / checkpoint.CONFIG).read_bytes()
        if name in own and (own[name] / checkpoint.CONFIG).read_bytes() == config:
            names[name] = name
        elif config in by_config:
            names[name] = by_config[config]
        else:
            names[name] = _model_name(name, here, {*incoming, *names.values()})
            additions.models[name] = names[name]
            additions.moves[folder] = workspace.folder / "models" / names[name]
    return names


def _model_name(name: str, here: set[str], incoming: set[str]) -> str:
    """A model keeps its name, unless that is taken here or is none that a workspace gives."""
    parts = re.fullmatch(r"([a-z][a-z0-9-]{0,60})-[0-9]{1,6}", name)
    if parts and name not in here:
        return name
    return free_model_name(parts[1] if parts else "model", here | incoming)


def _plan_labels(
    theirs: Labels, dataset: Dataset, workspace: Workspace, additions: Additions
) -> None:
    mine = workspace.own_labels(dataset)
    if mine is None:
        additions.labels[dataset.key] = theirs
        additions.new_labels += len(theirs.labels)
        return
    # An upload's ids may have been given another column since the file was written.
    ids = set(shared.data(dataset).ids) if dataset.files else None
    additions.conflicts += sum(
        mine.labels[node] != labelling.own_name(mine, name)
        for node, name in theirs.labels.items()
        if node in mine.labels
    )
    merged = labelling.absorb(mine, theirs, ids)
    if merged is not mine:
        additions.labels[dataset.key] = merged.model_copy(update={"revision": mine.revision + 1})
        additions.new_labels += len(merged.labels) - len(mine.labels)


def _check_limits(additions: Additions, workspace: Workspace) -> None:
    source = "With this file, the workspace"
    uploads = len(workspace.uploads()) + len(additions.uploads)
    limits.check_size("uploads in a workspace", uploads, source)
    models = len(workspace.models()) + len(additions.models)
    limits.check_size("models in a workspace", models, source)
    workspace.check_room([path for top in additions.moves for path in [top, *top.rglob("*")]])


def _apply(additions: Additions, workspace: Workspace, current: dict) -> None:
    """Write the index last. If anything fails before that, each step is taken back."""
    with ExitStack() as rollback:
        for source, target in additions.moves.items():
            _remove(target)  # only what an opening that was cut off has left
            with files.atomic(target) as draft:
                shutil.move(source, draft)
            rollback.callback(_remove, target)
        for key, record in additions.labels.items():
            path = workspace.folder / "labels" / f"{key}.json"
            before = path.read_text(encoding="utf-8") if path.exists() else None
            workspace.write(path, record)
            if before is None:
                rollback.callback(_remove, path)
            else:
                rollback.callback(files.write_text, path, before)
        datasets = workspace.index.datasets | additions.datasets
        workspace.update_index(datasets=datasets, current=current)
        rollback.pop_all()


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
