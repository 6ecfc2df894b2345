"""A cache that threads share, bounded in bytes and in idle time."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from engine.core import limits

T = TypeVar("T")


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    value: Any = None
    size: int = 0
    used: float = 0.0


class Cache:
    def __init__(self, room: int) -> None:
        self.room = room
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], T], size: Callable[[T], int]) -> T:
        """The value for `key`. If several threads want a new one, one makes it and the others wait."""
        with self._lock:
            entry = self._entries.setdefault(key, _Entry())
            entry.used = time.monotonic()
            self._entries.move_to_end(key)
        with entry.lock:
            if entry.value is None:
                entry.value = make()
                entry.size = size(entry.value)
                self.trim()
            return entry.value

    def trim(self) -> None:
        """Drop what is idle, and the least recently used beyond the room. The newest three serve one visitor."""
        with self._lock:
            total = sum(entry.size for entry in self._entries.values())
            for place, (key, entry) in enumerate(
                list(self._entries.items()), 1 - len(self._entries)
            ):
                if time.monotonic() - entry.used > 60 * limits.IDLE_MINUTES or (
                    total > self.room and place < -2
                ):
                    total -= self._entries.pop(key).size
