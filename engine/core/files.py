"""Where Graphshot keeps things, and how it writes and unpacks them safely."""

import gzip
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import platformdirs
import psutil

from engine.core import limits
from engine.core.errors import InputError, unreadable

_PARTIAL = ".partial-"
_CLOCK_SLACK_SECONDS = 1  # a process's start is known only this well


def home() -> Path:
    """The folder for the download cache and workspaces."""
    return Path(
        os.environ.get("GRAPHSHOT_HOME") or platformdirs.user_data_dir("graphshot")
    ).expanduser()


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or a new folder, which becomes `target` only once it is whole."""
    if (
        target.is_char_device() or target.is_fifo()
    ):  # such as /dev/stdout, which must not be replaced
        yield target
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        dir=target.parent, prefix=f"{_PARTIAL}{os.getpid()}-"
    ) as scratch:
        draft = Path(scratch) / target.name
        yield draft
        for path in [draft, *draft.rglob("*")]:
            if path.is_file():
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
        draft.replace(target)


def clear_partials(folder: Path) -> None:
    """Delete the drafts that `atomic` left anywhere under `folder` when its process was killed."""
    for scratch in list(folder.rglob(f"{_PARTIAL}*")):
        if not _has_live_writer(scratch):
            shutil.rmtree(scratch, ignore_errors=True)


def _has_live_writer(scratch: Path) -> bool:
    """Another process may share the folder. A draft's name says which process made it."""
    writer = scratch.name.removeprefix(_PARTIAL).partition("-")[0]
    try:
        started = psutil.Process(int(writer)).create_time()
        # A process that is younger than the draft only reuses its writer's number.
        return started <= scratch.stat().st_mtime + _CLOCK_SLACK_SECONDS
    except (ValueError, OSError, psutil.Error):
        return False


def write_text(target: Path, text: str) -> None:
    with atomic(target) as draft:
        draft.write_text(text, encoding="utf-8")


def read_bytes(path: Path) -> bytes:
    """A file's contents, unpacked if its name ends in `.gz`."""
    limit = limits.most("bytes after unpacking")
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    blocks, size = [], 0
    with (
        unreadable(path.name, "Check that the file is there and whole."),
        opener(path, "rb") as file,
    ):
        while size <= limit and (block := file.read(16 * limits.MB)):
            blocks.append(block)
            size += len(block)
    limits.check_size("bytes after unpacking", size, path.name)
    return b"".join(blocks)


def suffix(path: Path) -> str:
    """The lower-case ending that names a file's format: `.csv` for `EDGES.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_archive(path: Path) -> None:
    """Refuse a zip (or xlsx, or npz) that unpacks to too much. zipfile stops at the declared sizes."""
    with unreadable(path.name, "Save or download it again."), zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    limits.check_size("files in an archive", len(members), path.name)
    limits.check_size(
        "bytes after unpacking", sum(member.file_size for member in members), path.name
    )


def unpack(path: Path, folder: Path, flatten: bool = False) -> None:
    """Unpack a zip into `folder`; with `flatten`, without its inner folders."""
    check_archive(path)
    with unreadable(path.name, "Save or download it again."), zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            name = PurePosixPath(member.filename.replace("\\", "/"))
            if member.is_dir() or "__MACOSX" in name.parts:
                continue
            target = folder / (name.name if flatten else name)
            if ".." in name.parts or not target.resolve().is_relative_to(folder.resolve()):
                raise InputError(
                    f"{path.name} has a file outside its own folder. Zip the folder again."
                )
            if target.exists():
                raise InputError(
                    f"{path.name} has two files named {name.name}. Zip one dataset at a time."
                )
            target.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)


def pack(folder: Path, target: Path) -> None:
    """Zip a folder's contents, without hidden files."""
    with atomic(target) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            inner = path.relative_to(folder)
            if path.is_file() and not any(part.startswith(".") for part in inner.parts):
                archive.write(path, inner)
