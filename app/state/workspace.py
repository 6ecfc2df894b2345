"""One visitor's uploads, labels and models, in a folder. Every change is on disk before it is acknowledged.

workspace.json              the datasets, and which are open
uploads/<dataset>/<part>/   the files as they were uploaded
labels/<dataset>.json       classes, labels and undo history
models/<name>/              checkpoints
"""

import json
import re
import secrets
import shutil
import threading
import time
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from app.state import labelling, shared
from app.state.dataset import Dataset, Kind
from app.state.migrations import upgraded
from app.state.records import Index, Labels
from engine import COLA, InputError, RAHNet
from engine.api.saved_models import ready_folder
from engine.core import files, limits
from engine.core.errors import unreadable
from engine.data import catalog
from engine.store import checkpoint
from engine.training.progress import Progress

INDEX = "workspace.json"
_DAMAGED = "Open a workspace file that Graphshot wrote."


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder, self.lock, self.used = folder, threading.RLock(), time.monotonic()
        self.index = Index()
        self.transient: dict[Any, Any] = {}  # what may be forgotten, such as the selected node
        self._labels: dict[str, Labels] = {}
        if (folder / INDEX).exists():
            with unreadable("The workspace", _DAMAGED):
                stored = json.loads(files.read_bytes(folder / INDEX))
                self.index = Index.model_validate(upgraded(stored, folder))
                if any(
                    key != each.key or (not each.files and key not in catalog.ENTRIES)
                    for key, each in self.index.datasets.items()
                ):
                    raise ValueError("it lists a dataset that it lacks")

    def _write(self, **changes: Any) -> None:
        index = self.index.model_copy(update=changes)
        files.write_text(self.folder / INDEX, index.model_dump_json(indent=1))
        self.index = index

    # Datasets

    def choices(self, kind: Kind | None = None) -> list[tuple[str, str]]:
        """The title and key of each upload and catalog dataset."""
        uploads = [
            (each.title, each.key)
            for each in self.index.datasets.values()
            if each.files and kind in (each.kind, None)
        ]
        return uploads + [
            (name, name) for name, entry in catalog.ENTRIES.items() if kind in (entry.kind, None)
        ]

    def dataset(self, key: object) -> Dataset:
        if isinstance(key, str) and key in self.index.datasets:
            return self.index.datasets[key].model_copy(
                update={"folder": self.folder / "uploads" / key}
            )
        if isinstance(key, str) and key in catalog.ENTRIES:
            return Dataset(key=key, title=key, kind=catalog.ENTRIES[key].kind)  # type: ignore[arg-type]
        raise InputError("That dataset is not in this workspace. Choose one from the list.")

    def current(self, kind: Kind) -> Dataset:
        key = self.index.current.get(kind)
        return self.dataset(
            key if key in {key for _, key in self.choices(kind)} else Index().current[kind]
        )

    def open(self, dataset: Dataset, report: Callable[[Progress], object] | None = None) -> None:
        """Make a dataset the current one, with these options. If it cannot be read, nothing changes."""
        shared.data(dataset, report)
        self.make_current(dataset)

    def make_current(self, dataset: Dataset) -> None:
        with self.lock:
            self._write(
                current=self.index.current | {dataset.kind: dataset.key},
                datasets=self.index.datasets | {dataset.key: dataset},
            )

    def upload(self, kind: Kind, sources: Mapping[str, str | None], **options: Any) -> Dataset:
        """Copy in and open uploaded files. `sources` maps "source", "nodes" and "labels" to their paths."""
        limits.check_size(
            "uploads in a workspace",
            sum(bool(d.files) for d in self.index.datasets.values()) + 1,
            "This workspace",
        )
        key = f"upload-{secrets.token_hex(6)}"
        dataset = staged(kind, sources, self.folder / "uploads" / key, **options)
        titles = {title for title, _ in self.choices()}
        dataset.title = next(
            t for n in count(1) if (t := dataset.title + (f" ({n})" if n > 1 else "")) not in titles
        )
        try:
            self.open(dataset)
        except BaseException:
            shutil.rmtree(dataset.folder, ignore_errors=True)
            raise
        return dataset

    def remove(self, dataset: Dataset) -> None:
        with self.lock:
            self._write(
                datasets={
                    key: each for key, each in self.index.datasets.items() if key != dataset.key
                }
            )
            self._labels.pop(dataset.key, None)
            self._labels_path(dataset).unlink(missing_ok=True)
            shutil.rmtree(self.folder / "uploads" / dataset.key, ignore_errors=True)

    # Labels

    def _labels_path(self, dataset: Dataset) -> Path:
        return self.folder / "labels" / f"{dataset.key}.json"

    def labels(self, dataset: Dataset) -> Labels:
        """What the person has labelled. It starts from the data's labels, unless those are all the answers."""
        if dataset.key not in self._labels and self._labels_path(dataset).exists():
            with unreadable(f"The labels of {dataset.title}", _DAMAGED):
                record = Labels.model_validate_json(files.read_bytes(self._labels_path(dataset)))
                if not set(record.labels.values()) <= set(record.classes):
                    raise ValueError("a label has no class")
            self._labels.setdefault(dataset.key, record)
        if dataset.key in self._labels:
            return self._labels[dataset.key]
        key = ("first labels", dataset.signature())
        if key not in self.transient:
            graph: Any = shared.data(dataset)
            self.transient[key] = labelling.start(
                graph.labels.values(), {} if graph.fully_labelled else graph.labels
            )
        return self.transient[key]

    def has_own_labels(self, dataset: Dataset) -> bool:
        return self._labels_path(dataset).exists()

    def save_labels(self, dataset: Dataset, record: Labels) -> None:
        with self.lock:
            if not (self.folder / INDEX).exists():
                self._write()
            files.write_text(self._labels_path(dataset), record.model_dump_json())
            self._labels[dataset.key] = record

    # Models

    def models(self) -> dict[str, Path]:
        found = sorted(
            (self.folder / "models").glob(f"[!.]*/{checkpoint.CONFIG}"),
            key=lambda path: -path.stat().st_mtime,
        )
        return {path.parent.name: path.parent for path in found}

    def model_folder(self, name: object) -> Path:
        if not isinstance(name, str) or name not in self.models():
            raise InputError("That model is not in this workspace. Choose one from the list.")
        return self.folder / "models" / name

    def model_for(self, dataset: Dataset) -> Path | None:
        """The model chosen for a dataset, or the one that ships for it."""
        if dataset.model and (self.folder / "models" / dataset.model / checkpoint.CONFIG).exists():
            return self.folder / "models" / dataset.model
        return ready_folder(dataset.key)

    def check_room_for_model(self) -> None:
        if len(self.models()) >= limits.most("models in a workspace"):
            raise InputError(
                f"This workspace holds its limit of {len(self.models())} models. Delete one in the Models tab."
            )

    def add_model(self, model: COLA | RAHNet) -> str:
        with self.lock:
            self.check_room_for_model()
            stem = re.sub(
                r"[^a-z0-9]+",
                "-",
                f"{type(model).__name__} {model.trained_on.split(':')[0][:40]}".lower(),
            ).strip("-")
            name = next(
                name
                for n in count(1)
                if not (self.folder / "models" / (name := f"{stem}-{n}")).exists()
            )
            self._write()
            model.save(self.folder / "models" / name)
        return name

    def use_model(self, dataset: Dataset, name: str | None) -> None:
        with self.lock:
            self._write(
                datasets=self.index.datasets
                | {dataset.key: self.dataset(dataset.key).model_copy(update={"model": name})}
            )

    def delete_model(self, name: object) -> None:
        with self.lock:
            folder = self.model_folder(name)
            for dataset in list(self.index.datasets.values()):
                if dataset.model == name:
                    self.use_model(dataset, None)
            (
                folder / checkpoint.CONFIG
            ).unlink()  # first, so that a cut-off deletion leaves no broken model
            shutil.rmtree(folder)


def staged(kind: Kind, sources: Mapping[str, str | None], folder: Path, **options: Any) -> Dataset:
    """Copy uploaded files into a new `folder`, as a dataset."""
    paths = {part: Path(path) for part, path in sources.items() if path}
    if "source" not in paths:
        raise InputError("Choose a graph file or an edge table first.")
    names = {part: re.sub(r"^\.|[\\:]", "_", path.name[-120:]) for part, path in paths.items()}
    with files.atomic(folder) as draft:
        for part, path in paths.items():
            limits.check_size("bytes in an upload", path.stat().st_size, path.name)
            (draft / part).mkdir(parents=True)
            shutil.copyfile(path, draft / part / names[part])
    return Dataset(
        key=folder.name, title=names["source"], kind=kind, files=names, folder=folder, **options
    )  # type: ignore[arg-type]
