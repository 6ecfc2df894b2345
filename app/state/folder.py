"""A folder of JSON records that several threads and servers may use at once."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock
from pydantic import BaseModel

from engine import InputError
from engine.core import files

R = TypeVar("R", bound=BaseModel)
DAMAGED = "damaged"
LOCK = ".lock"


class RecordFolder:
    """The disk is the truth: each read looks at the file, and each change holds a lock on it.

    Args:
        folder: It need not exist before the first change.
        repair: Whether a damaged file is set aside and salvaged. Otherwise it is refused.
    """

    def __init__(self, folder: Path, repair: bool = True) -> None:
        self.folder = folder
        self.repair = repair
        self.repairs: list[str] = []  # what the person has not been told yet
        self._thread_lock = threading.RLock()
        self._file_lock = FileLock(folder / LOCK, thread_local=False)
        self._parsed: dict[Path, tuple[bytes, Any]] = {}

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Hold this from reading a record until its new version is written. It may be nested."""
        with self._thread_lock:
            self.folder.mkdir(parents=True, exist_ok=True)
            with self._file_lock:
                yield

    def read(
        self, path: Path, title: str, parse: Callable[[bytes], R], salvage: Callable[[bytes], R]
    ) -> R | None:
        """The record in a file, or `None` if there is no such file.

        Args:
            path: The file.
            title: What to call it in a message.
            parse: Makes the record from the file's bytes.
            salvage: Makes one from bytes that `parse` failed on.
        """
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            return None
        known_content, record = self._parsed.get(path, (None, None))
        if content == known_content:
            return record
        try:
            record = parse(content)
        except InputError:  # such as a newer format, which is no damage
            raise
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            if not self.repair:
                raise InputError(f"{title} is damaged. Open another copy of it.") from error
            record = salvage(content)
            self._parsed[path] = (content, record)
            self._set_aside(path, title, content, record)
            return record
        self._parsed[path] = (content, record)
        return record

    def write(self, path: Path, record: BaseModel, indent: int | None = None) -> None:
        """Replace the file `path` with `record`, whole or not at all."""
        content = record.model_dump_json(indent=indent).encode()
        with self.changing(), files.atomic(path) as draft:
            draft.write_bytes(content)
        self._parsed[path] = (content, record)

    def _set_aside(self, path: Path, title: str, content: bytes, salvaged: BaseModel) -> None:
        name = f"{path.stem}-{hashlib.sha256(content).hexdigest()[:8]}.json"
        message = f"{title} was damaged. What could be read of it is back."
        with suppress(OSError), self.changing():  # a read-only folder stays as it is
            if path.read_bytes() == content:
                with files.atomic(self.folder / DAMAGED / name) as draft:
                    draft.write_bytes(content)
                self.write(path, salvaged)
            message += f" The damaged file is kept in the workspace as {DAMAGED}/{name}."
        self.repairs.append(message)
