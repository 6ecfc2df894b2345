"""Uploads are read in other processes, under limits on memory and time, so each fails alone."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import LifoQueue
from typing import TypeVar

import engine
from app.jobs.work import Outcome
from app.jobs.worker import Worker
from app.state.dataset import Dataset
from engine import COLA, Graph, Graphs, InputError, RAHNet
from engine.core import files, limits
from engine.training.progress import Progress, Steps

T = TypeVar("T")

_READERS = 3
_MOST_IDLE_BYTES = 1024 * limits.MB  # a reader that holds more after a file is replaced

# The last one used is the next, so the others are started only when uploads coincide.
_idle: LifoQueue[Worker] = LifoQueue()
for _ in range(_READERS):
    _idle.put(Worker("reading", {"CUDA_VISIBLE_DEVICES": ""}))


def warm_up() -> None:
    """Start a reader, so that the first upload does not wait for its imports."""
    reader = _idle.get()
    try:
        reader.start()
    finally:
        _idle.put(reader)


def read_upload(dataset: Dataset) -> Graph | Graphs:
    """The data in the files of `dataset`."""
    return read_apart(dataset.read, dataset.title)


def read_model(path: Path) -> COLA | RAHNet:
    """The model in the uploaded zip at `path`, set to work on the CPU."""
    if not path.is_file() or files.suffix(path) != ".zip":
        raise InputError(f"{path.name} is not a model's zip, as the Models tab downloads it.")
    return read_apart(partial(engine.load_model, path, "cpu"), path.name)


def read_apart(read: Callable[[], T], name: str) -> T:
    """Call `read` in a reader process.

    Args:
        read: What reads the upload. It and its result must be picklable.
        name: The upload's name, for messages.

    Raises:
        InputError: The one that `read` raised, whole, or one that names the limit it passed.
    """
    reader = _idle.get()
    try:
        watch = _Watch(reader, name)
        for message in reader.run(partial(_as_steps, read), threading.Event(), watch.check):
            watch.start_clock()
            outcome = message
        if reader.memory() > _MOST_IDLE_BYTES:
            reader.restart()
    finally:
        _idle.put(reader)
    assert isinstance(outcome, Outcome)
    if outcome.error is not None:
        raise outcome.error
    return outcome.result


def _as_steps(read: Callable[[], T]) -> Steps[T]:
    yield Progress("Reading")  # it starts the clock
    return read()


@dataclass
class _Watch:
    """Holds a reader to the limits while it reads the upload called `name`."""

    reader: Worker
    name: str
    began: float = math.inf  # a new reader's imports are not the upload's time

    def start_clock(self) -> None:
        self.began = time.monotonic()

    def check(self) -> None:
        most_bytes = limits.most("bytes of memory to read an upload")
        most_seconds = limits.most("seconds to read an upload")
        if self.reader.memory() > most_bytes:
            limit = f"{most_bytes // limits.MB:,} MB of memory"
        elif time.monotonic() - self.began > most_seconds:
            limit = f"{most_seconds:,} seconds"
        else:
            return
        other = "run Graphshot on your own machine" if limits.hosted() else "use the command line"
        raise InputError(
            f"Reading {self.name} takes more than the limit of {limit}. "
            f"Use a smaller file, or {other}."
        )
