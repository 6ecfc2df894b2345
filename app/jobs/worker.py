"""A warm process that performs one job at a time. Stopping a job kills it, and a new one warms up."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from app import environment
from app.jobs.work import Call, Outcome, perform
from engine.core.errors import OUT_OF_MEMORY
from engine.training.progress import Progress


class Worker:
    """Only this server's own objects cross the pipes, never a user's bytes."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def start(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                # The server's own copy of the code, whatever the current folder holds.
                start = f"import sys; sys.path[0] = {str(Path(__file__).parents[2])!r}; import {__name__} as w; w.serve()"
                self._process = subprocess.Popen(
                    [sys.executable, "-c", start],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=environment.for_worker(),
                )
                with suppress(psutil.Error):  # clicks come before training
                    psutil.Process(self._process.pid).nice(
                        getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 4)
                    )
            return self._process

    def stop(self) -> None:
        with self._lock:
            if self._process:
                self._process.kill()
                self._process.wait()

    def run(self, call: Call, stopped: threading.Event) -> Iterator[Progress | Outcome]:
        process, finished = self.start(), False
        assert process.stdin and process.stdout
        try:
            if stopped.is_set():
                return
            pickle.dump(call, process.stdin)
            process.stdin.flush()
            while not finished:
                message = pickle.load(process.stdout)
                finished = isinstance(message, Outcome)
                yield message
        except (
            EOFError,
            OSError,
            pickle.UnpicklingError,
        ):  # it died: by Stop, or by the system for its memory
            yield Outcome(
                error=f"The training process ended early. {OUT_OF_MEMORY.replace('This ran', 'It may have run')}"
            )
        finally:
            if not finished:
                self.stop()
                self.start()


def serve() -> None:
    with suppress(OSError):  # on Linux, if memory runs out, this process is the one to go
        Path("/proc/self/oom_score_adj").write_text("1000")
    out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's print must not land among the pickles
    calls: queue.SimpleQueue[Call] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                calls.put(pickle.load(sys.stdin.buffer))
        finally:  # the server is gone, so end now, even in the middle of a job
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(KeyboardInterrupt, BrokenPipeError):
        while True:
            for message in perform(calls.get()):
                out.write(pickle.dumps(message))
                out.flush()
    os._exit(0)
