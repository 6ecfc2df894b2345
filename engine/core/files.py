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

ARCHIVE_LIMITS = ("files in an archive", "bytes after unpacking")
_GET_IT_AGAIN = "Save or download it again."
_BLOCK_BYTES = 16 * limits.MB
_PARTIAL = ".partial-"
_CLOCK_SLACK_SECONDS = 1  # a process's start is known only this well


def home() -> Path:
    """The folder for the download cache and workspaces."""
    return Path(
        os.environ.get("GRAPHSHOT_HOME") or platformdirs.user_data_dir("graphshot")
    ).expanduser()


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or a new folder, which becomes `target` once it is whole."""
    if target.is_char_device() or target.is_fifo():  # /dev/stdout, say, must not be replaced
        yield target
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    prefix = f"{_PARTIAL}{os.getpid()}-"
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=prefix) as scratch:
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
    """Replace the file `target` with `text`, in UTF-8, whole or not at all."""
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
        while size <= limit:
            block = file.read(_BLOCK_BYTES)
            if not block:
                break
            blocks.append(block)
            size += len(block)
    limits.check_size("bytes after unpacking", size, path.name)
    return b"".join(blocks)


def suffix(path: Path) -> str:
    """The lower-case ending that names a file's format: `.csv` for `EDGES.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_archive(path: Path, limit_names: tuple[str, str] = ARCHIVE_LIMITS) -> None:
    """Refuse a zip (or xlsx, or npz) that unpacks to too much. zipfile stops at the declared sizes.

    Args:
        path: The archive.
        limit_names: The limits on its number of files and on their bytes.
    """
    with unreadable(path.name, _GET_IT_AGAIN), zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    limit_on_files, limit_on_bytes = limit_names
    limits.check_size(limit_on_files, len(members), path.name)
    limits.check_size(limit_on_bytes, sum(member.file_size for member in members), path.name)


def unpack(
    path: Path, folder: Path, flatten: bool = False, limit_names: tuple[str, str] = ARCHIVE_LIMITS
) -> None:
    """Unpack a zip.

    Args:
        path: The zip.
        folder: Where its files go. None may land outside it, or on another.
        flatten: Whether to leave out the zip's inner folders.
        limit_names: The limits on its number of files and on their bytes.
    """
    check_archive(path, limit_names)
    with unreadable(path.name, _GET_IT_AGAIN), zipfile.ZipFile(path) as archive:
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
    """Zip the contents of `folder` into the file `target`, without hidden files."""
    with atomic(target) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            inner = path.relative_to(folder)
            if path.is_file() and not any(part.startswith(".") for part in inner.parts):
                archive.write(path, inner)
