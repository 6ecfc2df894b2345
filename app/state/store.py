"""Finding a visitor's workspace by its id, and tidying up after those who have left."""

import re
import secrets
import shutil
import threading
import time
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from cachetools import TTLCache

from app.state import cache
from app.state.workspace import Workspace
from engine import InputError
from engine.core import files, limits

LAST_USED = ".last-used"  # a file, because a mounted bucket does not keep the times of folders
_DAY = 86_400
_STAMP_EVERY = 3_600

_guard = threading.Lock()
_recent: TTLCache = TTLCache(limits.WORKSPACES_IN_MEMORY, 60 * limits.IDLE_MINUTES)
# A job may hold a workspace after it has left `_recent`. It must not be loaded a second time.
_in_use: WeakValueDictionary[Path, Workspace] = WeakValueDictionary()


def root() -> Path:
    """The folder of all workspaces."""
    return files.home() / "workspaces"


def new_id() -> str:
    """An id that nobody can guess."""
    return secrets.token_hex(16)


def is_id(value: object) -> bool:
    """Whether `value` has the form of a workspace's id."""
    return isinstance(value, str) and bool(re.fullmatch("[0-9a-f]{32}", value))


def get(key: object) -> Workspace:
    """The workspace whose id is `key`. A new one reaches the disk with its first change."""
    if not is_id(key):
        raise InputError("This page has lost its workspace. Reload it.")
    folder = root() / str(key)
    with _guard:
        workspace = _in_use.get(folder) or Workspace(folder)
        _in_use[folder] = _recent[folder] = workspace
    stamp = folder / LAST_USED
    with suppress(OSError):  # the folder is new, or read-only
        if not stamp.exists() or _age(stamp) > _STAMP_EVERY:
            stamp.write_text(time.ctime(), encoding="utf-8")
    return workspace


def sweep() -> None:
    """Let idle workspaces and data leave memory. On a shared host, delete expired workspaces."""
    cache.drop_idle()
    with _guard:
        _recent.expire()
    if not limits.hosted():
        return
    for folder in root().glob("*"):
        with _guard, suppress(OSError):
            unused_for = min(map(_age, _files_at_top(folder)), default=0)
            if folder not in _in_use and unused_for > _DAY * limits.HOSTED_WORKSPACE_DAYS:
                shutil.rmtree(folder)


def _files_at_top(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if path.is_file()]


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime
