"""The inside of a worker process. Importing this imports nothing heavy."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from app import environment

_FIRST_TO_GO = "1000"  # Linux's highest score for the process to kill when memory runs out


def serve(server: Connection) -> None:
    """Perform each call that `server` sends, until it is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, whose end ends this
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text(_FIRST_TO_GO)
    environment.prepare()
    from app.jobs.work import perform_pickled

    def answer(call: bytes) -> None:
        try:
            for message in perform_pickled(call):
                server.send_bytes(message)
        except BaseException:
            os._exit(1)  # the server notices this, and would wait for ever on silence

    # Jobs run in a thread, so that this one sees the server go even in the middle of a job.
    jobs = ThreadPoolExecutor(max_workers=1)
    with suppress(EOFError, OSError):
        while True:
            jobs.submit(answer, server.recv_bytes())
    os._exit(0)
