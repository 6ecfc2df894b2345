"""The bounded queue in which jobs wait for the one worker."""

import contextvars
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from app import environment
from app.jobs.work import Call, Outcome
from app.jobs.worker import Worker
from app.jobs.zero_gpu import ZeroGPU
from engine import InputError
from engine.core import limits
from engine.core.errors import explain_failure
from engine.training.progress import Progress

_MOST_CURVE_POINTS = 400  # past this, every other one is dropped, to keep each update small


@dataclass(eq=False)
class Job:
    """A job as those who watch it see it.

    Attributes:
        owner: Who asked. An owner has one job at a time.
        latest: The last progress record.
        curves: The records that carry measurements.
        partial: The finished part of the result, if the job gives one.
        error: Why it failed, in words to show.
        stopped: Set if it was stopped, and so its result is not kept.
        ended: Set once it is over, in whatever way.
    """

    owner: object
    latest: Progress = field(default_factory=lambda: Progress("Starting"))
    curves: list[Progress] = field(default_factory=list)
    partial: Any = None
    error: str | None = None
    stopped: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    stoppable: bool = True  # false from when its result is being kept

    def note(self, record: Progress) -> None:
        """Take in the next progress `record`."""
        if record.partial is not None:
            self.partial = record.partial
            return
        self.latest = record
        if record.metrics:
            too_many = len(self.curves) > _MOST_CURVE_POINTS
            earlier = self.curves[::2] if too_many else self.curves
            self.curves = [*earlier, record]


class Queue:
    """Runs jobs one at a time, in the order of their arrival.

    Args:
        runner: Where they run.
    """

    def __init__(self, runner: Worker | ZeroGPU) -> None:
        self.runner = runner
        self._jobs: list[Job] = []  # the first is running
        self._turn = threading.Condition()

    def submit(self, owner: object, call: Call, then: Callable[[Any], object]) -> Job:
        """Add a job, or refuse it if the queue is full or its owner already has one.

        Args:
            owner: Who asks.
            call: The work.
            then: Keeps the result. It is called in the server, unless the job fails or is stopped.
        """
        job = Job(owner)
        with self._turn:
            if any(other.owner is owner and not other.stopped.is_set() for other in self._jobs):
                raise InputError(
                    "You already have a job waiting or running. Let it finish, or stop it."
                )
            waiting = len(self._jobs) - 1
            if waiting >= limits.most("waiting jobs"):
                raise InputError(
                    f"The queue is full, with {waiting} jobs waiting. Try again in a minute."
                )
            self._jobs.append(job)
        context = contextvars.copy_context()  # it holds the request, which ZeroGPU charges
        threading.Thread(target=context.run, args=(self._run, job, call, then), daemon=True).start()
        return job

    def ahead_of(self, job: Job) -> int:
        """How many jobs must end before `job` begins."""
        with self._turn:
            return self._jobs.index(job) if job in self._jobs else 0

    def stop(self, job: Job, error: str | None = None) -> None:
        """End `job` and keep nothing of it, unless it is too late. `error` says why, if need be."""
        with self._turn:
            if not job.stoppable or job.stopped.is_set():
                return
            job.error = error
            job.stopped.set()
            if self._jobs[0] is job:
                self.runner.stop()
            self._turn.notify_all()

    def _run(self, job: Job, call: Call, then: Callable[[Any], object]) -> None:
        minutes = limits.HOSTED_JOB_MINUTES
        too_long = f"A job may run for {minutes} minutes here. Ask for fewer steps or runs."
        time_limit = threading.Timer(60 * minutes, self.stop, [job, too_long])
        time_limit.daemon = True
        try:
            with self._turn:
                self._turn.wait_for(lambda: self._jobs[0] is job or job.stopped.is_set())
            if limits.hosted():  # so that one visitor cannot hold the worker for ever
                time_limit.start()
            outcome = self._perform(job, call)
            with self._turn:
                job.stoppable = False
            if job.stopped.is_set():
                return
            if outcome.error is not None:
                raise outcome.error
            then(outcome.result)
        except Exception as error:
            if not isinstance(error, InputError | OSError):
                traceback.print_exc()
            job.error = explain_failure(error)
        finally:
            time_limit.cancel()
            with self._turn:
                job.stoppable = False
                self._jobs.remove(job)
                job.ended.set()
                self._turn.notify_all()

    def _perform(self, job: Job, call: Call) -> Outcome:
        outcome = Outcome()
        if job.stopped.is_set():
            return outcome
        for message in self.runner.run(call, job.stopped):
            if job.stopped.is_set():
                break
            if isinstance(message, Outcome):
                outcome = message
            else:
                job.note(message)
        return outcome


@cache
def queue() -> Queue:
    """The server's one queue."""
    if environment.on_zero_gpu():
        return Queue(ZeroGPU())
    return Queue(Worker("training", environment.threads_for_training(), low_priority=True))
