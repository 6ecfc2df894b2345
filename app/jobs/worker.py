"""A warm process that performs one call at a time. Stopping it kills it, and a new one warms up."""

import pickle
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection

import psutil
from loky.backend.process import LokyProcess

from app.jobs import child
from app.jobs.work import Call, Outcome
from engine import InputError
from engine.training.progress import Progress

_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 4)
_WATCH_SECONDS = 0.05


class Worker:
    """One process, started when first needed.

    Unlike multiprocessing's, loky's process is no fork of the server and does not run its main
    script again. Only the app's own objects are pickled for it, never a user's bytes.

    Args:
        purpose: What it does, for messages, such as "training".
        variables: Environment variables that it has in place of the server's.
        low_priority: Whether the server's own work comes first.
    """

    def __init__(
        self, purpose: str, variables: Mapping[str, str] | None = None, low_priority: bool = False
    ) -> None:
        self._purpose = purpose
        self._variables = dict(variables or {})
        self._low_priority = low_priority
        self._process: LokyProcess | None = None
        self._connection: Connection
        self._lock = threading.Lock()

    def start(self) -> None:
        """Begin to warm up, unless the process is already there."""
        with self._lock:
            if self._is_alive():
                return
            self._connection, childs_end = Pipe()
            self._process = LokyProcess(
                target=child.serve, args=(childs_end,), env=self._variables, daemon=True
            )
            with childs_end:
                self._process.start()
            if self._low_priority:
                with suppress(psutil.Error):
                    psutil.Process(self._process.pid).nice(_LOW_PRIORITY)

    def stop(self) -> None:
        """Kill the process, whatever it is doing."""
        with self._lock:
            if self._process is not None:
                if self._process.is_alive():
                    with suppress(psutil.NoSuchProcess):
                        psutil.Process(self._process.pid).kill()
                self._process.join()
                self._process = None

    def restart(self) -> None:
        """Replace the process with a fresh one."""
        self.stop()
        self.start()

    def memory(self) -> int:
        """The bytes of memory that the process holds."""
        with self._lock, suppress(psutil.Error):
            if self._process is not None:
                return int(psutil.Process(self._process.pid).memory_info().rss)
        return 0

    def run(
        self, call: Call, stopped: threading.Event, watch: Callable[[], None] | None = None
    ) -> Iterator[Progress | Outcome]:
        """Perform a call. Left early in any way, this replaces the process.

        Args:
            call: The work.
            stopped: Set before `stop` is called, so that a call which has not begun never does.
            watch: Called many times a second while the process is silent. It may raise.

        Yields:
            The call's progress records, and then its outcome.
        """
        self.start()
        finished = False
        try:
            if stopped.is_set():
                return
            self._connection.send_bytes(pickle.dumps(call))
            while not finished:
                message = self._receive(watch)
                finished = isinstance(message, Outcome)
                yield message
        except (EOFError, OSError):  # it was killed: by Stop, or by the system for its memory
            died = (
                f"The {self._purpose} process ended early. It may have run out of memory. "
                "Use less data, or a larger machine."
            )
            yield Outcome(error=InputError(died))
        finally:
            if not finished:
                self.restart()

    def _receive(self, watch: Callable[[], None] | None) -> Progress | Outcome:
        while not self._connection.poll(_WATCH_SECONDS):
            with self._lock:
                if not self._is_alive():  # a fork of the server may be holding its pipe open
                    raise EOFError
            if watch:
                watch()
        return pickle.loads(self._connection.recv_bytes())

    def _is_alive(self) -> bool:
        return self._process is not None and self._process.is_alive()
