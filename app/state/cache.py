"""The one cache that all visitors share, bounded in bytes and in idle time."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from cachetools import TTLCache, cached

from engine.core import limits

T = TypeVar("T")
_ROOM = limits.most("bytes of data kept in memory")
# However large a dataset is, it must stay together with its model and its map.
_LARGEST = _ROOM // 4


class _Entry(NamedTuple):
    value: Any
    size: int


_entries: TTLCache = TTLCache(_ROOM, 60 * limits.IDLE_MINUTES, getsizeof=lambda entry: entry.size)
_guard = threading.Condition()


@cached(_entries, key=lambda key, make, size: key, condition=_guard)
def _entry(key: Hashable, make: Callable[[], Any], size: Callable[[Any], int]) -> _Entry:
    value = make()
    return _Entry(value, min(size(value), _LARGEST))


def remember(key: Hashable, make: Callable[[], T], size: Callable[[T], int]) -> T:
    """The value for `key`. If several threads want a new one, one makes it and the others wait.

    Args:
        key: Equal for equal values.
        make: Makes the value.
        size: Gives a value's bytes, roughly.
    """
    entry = _entry(key, make, size)
    with _guard:
        _entries[key] = entry  # its idle time starts again
    return entry.value


def drop_idle() -> None:
    """Free what nobody has asked for in a while."""
    with _guard:
        _entries.expire()
