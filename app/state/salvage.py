"""Keeping what can be kept of a damaged `workspace.json` or labels file."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from app.jobs.reading import read_upload
from app.state import labelling
from app.state.dataset import Dataset, Kind
from app.state.migrations import FORMAT, upgraded
from app.state.records import Index, Labels
from engine import InputError

_KINDS: tuple[Kind, ...] = ("graphs", "nodes")  # the stricter reader first


def labels(content: bytes) -> Labels:
    """The classes and labels that can still be read in `content`. The history is given up."""
    stored = _readable_part(content)
    kept = {
        node: name
        for node, name in _mapping(stored.get("labels")).items()
        if isinstance(name, str) and name.strip()
    }
    return labelling.start([*_mapping(stored.get("classes")), *kept.values()], kept)


def index(content: bytes, folder: Path) -> Index:
    """The datasets that `content` still describes, and every other upload in `folder`."""
    stored = _readable_part(content)
    datasets: dict[str, Dataset] = {}
    for key, entry in _mapping(stored.get("datasets")).items():
        alone = {"format": stored.get("format", FORMAT), "datasets": {key: entry}}
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            datasets |= Index.model_validate(upgraded(alone, folder)).datasets
    for upload in sorted(folder.glob("uploads/[!.]*")):
        on_disk = {path.parent.name: path.name for path in upload.glob("*/[!.]*")}
        if upload.name in datasets and datasets[upload.name].files == on_disk:
            continue
        with suppress(ValidationError):
            datasets[upload.name] = _from_files(upload, on_disk, folder)
    return Index(datasets=datasets)


def _from_files(upload: Path, names: dict[str, str], folder: Path) -> Dataset:
    """An upload whose record is lost, of the kind that its files can be read as."""
    title = names.get("source") or names.get("nodes")
    record = {"key": upload.name, "title": title, "files": names, "folder": upload}
    collection, graph = (Dataset.model_validate(record | {"kind": kind}) for kind in _KINDS)
    if (folder / "labels" / f"{upload.name}.json").exists():
        return graph
    try:
        read_upload(collection)
    except InputError:
        return graph
    return collection


def _readable_part(content: bytes) -> dict[str, Any]:
    """A file that was cut short gives all that stands before the cut."""
    try:
        return _mapping(from_json(content.rstrip(b"\0"), allow_partial=True))
    except ValueError:
        return {}


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
