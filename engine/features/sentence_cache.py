"""Sentence vectors on disk, by a hash of the model and the text. The text itself is not kept."""

import hashlib
import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np

from engine.core import files, limits

_MOST_VECTORS = 2_000_000  # about 2 GB; beyond them the oldest go
_KEYS_A_QUERY = 500  # within SQLite's limit on variables
_WAIT_SECONDS = 30  # for another process's write
_DAY = 86_400


class SentenceCache:
    """Shared by all processes. Where it cannot be read or written, texts are simply embedded.

    Args:
        model: Tells this model's vectors from any other's.
    """

    def __init__(self, model: str) -> None:
        self.model = model
        self.path = files.home() / "sentences.sqlite"

    def get(self, texts: list[str]) -> dict[str, np.ndarray]:
        """The float16 vector of each of `texts` that has one."""
        text_of = {self._key(text): text for text in texts}
        keys = list(text_of)
        found = {}
        with self._database() as database:
            for start in range(0, len(keys), _KEYS_A_QUERY):
                some = keys[start : start + _KEYS_A_QUERY]
                marks = ", ".join("?" * len(some))
                query = f"SELECT key, vector FROM vectors WHERE key IN ({marks})"
                for key, vector in database.execute(query, some):
                    found[text_of[key]] = np.frombuffer(vector, np.float16)
        return found

    def put(self, vectors: dict[str, np.ndarray]) -> None:
        """Keep the float16 `vectors` of their texts."""
        now = time.time()
        rows = [(self._key(text), vector.tobytes(), now) for text, vector in vectors.items()]
        with self._database() as database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def trim(self) -> None:
        """Drop the oldest beyond the room; on a shared host, also those as old as a workspace."""
        with self._database() as database:
            newest = "(SELECT max(rowid) FROM vectors)"
            database.execute(f"DELETE FROM vectors WHERE rowid <= {newest} - ?", [_MOST_VECTORS])
            if limits.hosted():
                expired = time.time() - _DAY * limits.HOSTED_WORKSPACE_DAYS
                database.execute("DELETE FROM vectors WHERE made < ?", [expired])

    def _key(self, text: str) -> bytes:
        content = f"{self.model}\n{text}".encode(errors="replace")
        return hashlib.blake2b(content, digest_size=16).digest()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            database = _connect(str(self.path))
        except (OSError, sqlite3.Error):
            database = _connect(":memory:")
        try:
            with closing(database), database:
                yield database
        except sqlite3.Error as error:  # such as a full disk
            logging.getLogger(__name__).warning("The cache of sentence vectors failed: %s", error)


def _connect(path: str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=_WAIT_SECONDS)
    database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB, made REAL)")
    return database
