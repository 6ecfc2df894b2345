"""Taking in uploaded files."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from app.state.dataset import Dataset, Kind
from engine import InputError
from engine.core import files, limits

_LONGEST_NAME = 120


def staged(kind: Kind, sources: Mapping[str, str | None], folder: Path, **options: Any) -> Dataset:
    """Copy uploaded files into a new folder, as a dataset.

    Args:
        kind: Whether its nodes or its graphs are to be classified.
        sources: The paths of "source", "nodes" and "labels", where there are such files.
        folder: Where the files go. Its name is the dataset's key.
        options: The fields of `Dataset` that say how to read them.
    """
    paths = {part: Path(path) for part, path in sources.items() if path}
    if not paths.keys() & {"source", "nodes"}:
        raise InputError("Choose a graph file or a table first.")
    names = {part: _safe_name(path) for part, path in paths.items()}
    with files.atomic(folder) as draft:
        for part, path in paths.items():
            limits.check_size("bytes in an upload", path.stat().st_size, path.name)
            (draft / part).mkdir(parents=True)
            shutil.copyfile(path, draft / part / names[part])
    title = names.get("source") or names["nodes"]
    record = {"key": folder.name, "title": title, "kind": kind, "files": names, "folder": folder}
    return Dataset.model_validate(record | options)


def _safe_name(path: Path) -> str:
    """A name that is not hidden, and that no system takes for a path."""
    return re.sub(r"^\.|[\\:]", "_", path.name[-_LONGEST_NAME:])
