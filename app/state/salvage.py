"""Keeping what can be kept of a damaged `workspace.json` or labels file."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from app.jobs.reading import read_upload
from app.state import labelling
from app.state.dataset import ADDED, Dataset, Kind
from app.state.migrations import FORMAT, upgraded
from app.state.records import Index, Labels

_KINDS: tuple[Kind, ...] = ("graphs", "nodes")  # the stricter reader first


def labels(content: bytes) -> Labels:
    """The classes, labels and checks that can still be read in `content`, with no history."""
    stored = _readable_part(content)
    kept, checks = _texts(stored.get("labels")), _texts(stored.get("checks"))
    classes = [*_mapping(stored.get("classes")), *kept.values(), *checks.values()]
    rest = {"checks": checks, "descriptions": _texts(stored.get("descriptions"))}
    return labelling.start(classes, kept).model_copy(update=rest)


def index(content: bytes, folder: Path) -> Index:
    """The datasets that `content` still describes, and every other upload in `folder`."""
    stored = _readable_part(content)
    datasets: dict[str, Dataset] = {}
    for key, entry in _mapping(stored.get("datasets")).items():
        alone = {"format": stored.get("format", FORMAT), "datasets": {key: entry}}
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            datasets |= Index.model_validate(upgraded(alone, folder)).datasets
    for upload in sorted(folder.glob("uploads/[!.]*")):
        with suppress(ValidationError):  # a folder that holds no dataset
            candidates = _readings(upload, datasets.get(upload.name), stored.get("format"))
            labelled = _labelled_ids(folder / "labels" / f"{upload.name}.json")
            fitting = (each for each in candidates if _has_ids(each, labelled))
            datasets[upload.name] = next(fitting, candidates[0])
    return Index(datasets=datasets)


def _readings(upload: Path, salvaged: Dataset | None, stored_format: object) -> list[Dataset]:
    """The ways in which the files in `upload` may have been read, likeliest first."""
    names = _file_names(upload)
    added = {folder.name: _file_names(folder) for folder in sorted(upload.glob(f"{ADDED}*"))}
    title = salvaged.title if salvaged else names.get("source") or names.get("nodes")
    record = {"key": upload.name, "title": title, "files": names, "added": added, "folder": upload}
    kinds = [salvaged.kind] if salvaged else _KINDS
    formats = (1, 2) if stored_format == 1 else (2, 1)
    afresh = [
        Dataset.model_validate(record | {"kind": kind, "guessed_by": guessed_by})
        for guessed_by in formats
        for kind in kinds
    ]
    if salvaged is None or salvaged.files != names:
        return afresh
    located = salvaged.model_copy(update={"folder": upload})
    return [located, located.model_copy(update={"mapping": None}), *afresh]


def _file_names(folder: Path) -> dict[str, str]:
    return {path.parent.name: path.name for path in folder.glob("*/[!.]*") if path.is_file()}


def _labelled_ids(path: Path) -> set[str]:
    return set(labels(path.read_bytes()).labels) if path.exists() else set()


def _has_ids(dataset: Dataset, labelled: set[str]) -> bool:
    """Whether `dataset` can be read, and then has a node for each of the ids `labelled`."""
    try:
        return labelled <= set(read_upload(dataset).ids)
    except ValueError:
        return False


def _readable_part(content: bytes) -> dict[str, Any]:
    """A file that was cut short gives all that stands before the cut."""
    try:
        return _mapping(from_json(content.rstrip(b"\0"), allow_partial=True))
    except ValueError:
        return {}


def _texts(value: object) -> dict[str, str]:
    entries = _mapping(value).items()
    return {key: text for key, text in entries if isinstance(text, str) and text.strip()}


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
