"""One visitor's work, in a folder. Every change is on disk before it is acknowledged.

workspace.json              the datasets, and which were opened last
uploads/<dataset>/<part>/   the files as they were uploaded
uploads/<dataset>/added-*/  the same for each addition of data
labels/<dataset>.json       classes, labels, checks and undo history
models/<name>/              checkpoints
results/<dataset>/          the latest comparison for each question, and what added data changed
damaged/                    files that could not be read, as they were
"""

import json
import re
import secrets
import shutil
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from app.state import labelling, salvage, shared
from app.state.cache import remember
from app.state.dataset import Dataset, Kind
from app.state.folder import RecordFolder
from app.state.migrations import upgraded
from app.state.records import EXAMPLES, Index, Labels
from app.state.uploads import staged
from engine import COLA, InputError, RAHNet
from engine.api.saved_models import ready_folder
from engine.core import limits
from engine.data import catalog
from engine.store import checkpoint

INDEX = "workspace.json"
NO_MODEL = "none"  # as a dataset's model: not even the one that ships for it
_BYTES_A_LABEL = 100


def ready_models() -> dict[str, Path]:
    """The folder of each model that ships with Graphshot, by name."""
    folders = map(ready_folder, EXAMPLES.values())
    return {folder.name: folder for folder in folders if folder}


def free_title(title: str, taken: Container[str]) -> str:
    """`title`, with a number after it if it is `taken`."""
    if title not in taken:
        return title
    numbered = (f"{title} ({number})" for number in count(2))
    return next(candidate for candidate in numbered if candidate not in taken)


def free_model_name(stem: str, taken: Container[str]) -> str:
    """`stem`, with the first number after it that is not `taken`."""
    numbered = (f"{stem}-{number}" for number in count(1))
    return next(name for name in numbered if name not in taken)


class Workspace(RecordFolder):
    """A person's datasets, labels and models. It knows nothing of what a browser tab shows."""

    def __init__(self, folder: Path, repair: bool = True) -> None:
        super().__init__(folder, repair)
        self.jobs: dict[tuple[str, str], Any] = {}  # the latest of each tab and dataset

    @property
    def index(self) -> Index:
        """What `workspace.json` holds now."""
        found = self.read(
            self.folder / INDEX,
            "The workspace's list of datasets",
            lambda content: Index.model_validate(upgraded(json.loads(content), self.folder)),
            lambda content: salvage.index(content, self.folder),
        )
        return found or Index()

    def update_index(self, **changes: Any) -> None:
        """Write `workspace.json`, with `changes` to its fields."""
        with self.changing():
            self.write(self.folder / INDEX, self.index.model_copy(update=changes), indent=1)

    def check_room(self, added: list[Path]) -> None:
        """Refuse the files `added` if the workspace would grow past what can be opened again."""
        held = [path for path in [*self.folder.rglob("*"), *added] if path.is_file()]
        size = sum(path.stat().st_size for path in held)
        limits.check_size("files in a workspace", len(held), "With this, the workspace")
        limits.check_size("bytes in a workspace", size, "With this, the workspace")

    # Datasets

    def uploads(self, kind: Kind | None = None) -> list[Dataset]:
        """The uploaded datasets, of one `kind` or of both."""
        stored = self.index.datasets.values()
        return [self._located(each) for each in stored if each.files and kind in (each.kind, None)]

    def dataset(self, key: object) -> Dataset:
        """The upload or catalog dataset that has this `key`."""
        stored = self.index.datasets
        if isinstance(key, str) and key in stored:
            return self._located(stored[key])
        if isinstance(key, str) and key in catalog.ENTRIES:
            kind = catalog.ENTRIES[key].kind
            return Dataset.model_validate({"key": key, "title": key, "kind": kind})
        raise InputError("That dataset is not in this workspace. Choose one from the list.")

    def has_dataset(self, key: object) -> bool:
        """Whether `dataset(key)` would find one."""
        return key in catalog.ENTRIES or key in self.index.datasets

    def last_opened(self, kind: Kind) -> Dataset:
        """The dataset of this `kind` that a new browser tab starts on."""
        key = self.index.current.get(kind)
        if self.has_dataset(key) and self.dataset(key).kind == kind:
            return self.dataset(key)
        return self.dataset(EXAMPLES[kind])

    def note_opened(self, dataset: Dataset) -> None:
        """Let new browser tabs start on `dataset`. A read-only workspace just does not recall."""
        with suppress(OSError), self.changing():
            self.update_index(current=self.index.current | {dataset.kind: dataset.key})
            stored = self.dataset(dataset.key)
            if stored.files and stored.mapping is None:  # it is from format 1, or was salvaged
                self.save_dataset(stored.with_mapping(shared.data(stored)))

    def save_dataset(self, dataset: Dataset) -> None:
        """Store the record of `dataset`, in place of any with its key."""
        with self.changing():
            self.update_index(datasets=self.index.datasets | {dataset.key: dataset})

    def upload(
        self, kind: Kind | None, sources: Mapping[str, str | None], **options: Any
    ) -> Dataset:
        """Add uploaded files, given as for `staged`. If they cannot be read, nothing changes.

        Without a `kind`, the dataset is of whichever the files hold.
        """
        limits.check_size("uploads in a workspace", len(self.uploads()) + 1, "This workspace")
        self.check_room([Path(path) for path in sources.values() if path])
        folder = self.folder / "uploads" / f"upload-{secrets.token_hex(6)}"
        dataset = staged(kind or "nodes", sources, folder, **options)
        try:
            if kind is None:
                dataset = shared.with_own_kind(dataset)
            dataset = dataset.with_mapping(shared.data(dataset))
            with self.changing():
                titles = {each.title for each in self.uploads()} | catalog.ENTRIES.keys()
                dataset.title = free_title(dataset.title, titles)
                self.save_dataset(dataset)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return dataset

    def remove(self, dataset: Dataset) -> None:
        """Delete `dataset` with its files, labels and results. Models trained on it stay."""
        with self.changing():
            datasets = dict(self.index.datasets)
            datasets.pop(dataset.key, None)
            self.update_index(datasets=datasets)
            self.labels_path(dataset).unlink(missing_ok=True)
            for part in ("uploads", "results"):
                shutil.rmtree(self.folder / part / dataset.key, ignore_errors=True)

    def _located(self, dataset: Dataset) -> Dataset:
        return dataset.model_copy(update={"folder": self.folder / "uploads" / dataset.key})

    # Labels

    def labels_path(self, dataset: Dataset) -> Path:
        """Where the labels of `dataset` are stored."""
        return self.folder / "labels" / f"{dataset.key}.json"

    def own_labels(self, dataset: Dataset) -> Labels | None:
        """The stored labels of `dataset`, or `None` if the person has not changed any."""
        title = f"The labels file of {dataset.title}"
        path = self.labels_path(dataset)
        return self.read(path, title, Labels.model_validate_json, salvage.labels)

    def labels(self, dataset: Dataset) -> Labels:
        """The labels of `dataset`. They start as the data's, unless those are all the answers."""

        def first_labels() -> Labels:
            data = shared.data(dataset)
            given = {} if data.fully_labelled else data.labels
            return labelling.start(data.labels.values(), given)

        return self.own_labels(dataset) or remember(
            ("first labels", dataset.signature()),
            first_labels,
            lambda record: _BYTES_A_LABEL * len(record.labels),
        )

    def edit_labels(self, dataset: Dataset, edit: Callable[[Labels], Labels]) -> Labels:
        """Apply `edit` to the labels of `dataset` as they are on disk, and store the result."""
        with self.changing():
            before = self.labels(dataset)
            after = edit(before)
            if after is before:
                return before
            if not (self.folder / INDEX).exists():
                self.update_index()
            after = after.model_copy(update={"revision": before.revision + 1})
            self.write(self.labels_path(dataset), after)
            return after

    # Models

    def models(self) -> dict[str, Path]:
        """The folder of each of the person's models, by name, newest first."""
        configs = self.folder.glob(f"models/[!.]*/{checkpoint.CONFIG}")
        newest_first = sorted(configs, key=lambda path: path.stat().st_mtime, reverse=True)
        return {path.parent.name: path.parent for path in newest_first}

    def model_folder(self, name: str) -> Path:
        """The folder of the person's own or the built-in model called `name`."""
        folders = ready_models() | self.models()
        if name not in folders:
            raise InputError("That model is not in this workspace. Choose one from the list.")
        return folders[name]

    def model_for(self, dataset: Dataset) -> Path | None:
        """The folder of the model that was chosen for `dataset`, or of one that ships for it."""
        if dataset.model == NO_MODEL:
            return None
        if dataset.model:
            own = self.folder / "models" / dataset.model
            if (own / checkpoint.CONFIG).exists():
                return own
        return ready_models().get(dataset.model or "") or ready_folder(dataset.key)

    def check_room_for_model(self) -> None:
        """Refuse if the workspace can take no further model."""
        most = limits.most("models in a workspace")
        if len(self.models()) >= most:
            raise InputError(
                f"This workspace holds its limit of {most} models. Delete one in the Models tab."
            )
        self.check_room([])

    def add_model(self, model: COLA | RAHNet) -> str:
        """Save `model`, and return the name that it got."""
        data_name = model.trained_on.split(":")[0][:40]
        stem = "-".join(re.findall("[a-z0-9]+", f"{type(model).__name__} {data_name}".lower()))
        with self.changing():
            self.check_room_for_model()
            name = free_model_name(stem, {path.name for path in self.folder.glob("models/*")})
            self.update_index()
            model.save(self.folder / "models" / name)
            try:
                self.check_room([])
            except InputError:
                self.delete_model(name)
                raise
        return name

    def use_model(self, dataset: Dataset, name: str | None) -> None:
        """Give `dataset` the model `name`, `NO_MODEL`, or with `None` any that ships for it."""
        with self.changing():
            self.save_dataset(self.dataset(dataset.key).model_copy(update={"model": name}))

    def delete_model(self, name: str) -> None:
        """Delete the model `name`. The datasets that used it go on without."""
        with self.changing():
            if name not in self.models():
                raise InputError("That model is not in this workspace. Choose one from the list.")
            for dataset in self.index.datasets.values():
                if dataset.model == name:
                    self.use_model(dataset, None)
            folder = self.folder / "models" / name
            (folder / checkpoint.CONFIG).unlink()  # first, so that no half of a model is listed
            shutil.rmtree(folder)
