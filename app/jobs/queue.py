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


@dataclass(eq=False)
class Job:
    owner: object
    call: Call | None
    then: Callable[[Any], object]  # keeps the result, in the server
    latest: Progress = field(default_factory=lambda: Progress("Starting"))
    curves: list[Progress] = field(default_factory=list)
    partial: Any = None
    error: str | None = None
    stopped: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)


class Queue:
    def __init__(self, runner: Worker | ZeroGPU) -> None:
        self.runner = runner
        self._jobs: list[Job] = []  # the first is running
        self._turn = threading.Condition()

    def submit(self, owner: object, call: Call, then: Callable[[Any], object]) -> Job:
        job = Job(owner, call, then)
        with self._turn:
            if any(other.owner is owner and not other.stopped.is_set() for other in self._jobs):
                raise InputError(
                    "You already have a job waiting or running. Let it finish, or stop it."
                )
            if len(self._jobs) > limits.most("waiting jobs"):
                raise InputError(
                    f"The queue is full, with {len(self._jobs) - 1} jobs waiting. Try again in a minute."
                )
            self._jobs.append(job)
        # The context carries the visitor's request, which ZeroGPU charges.
        threading.Thread(
            target=contextvars.copy_context().run, args=(self._run, job), daemon=True
        ).start()
        return job

    def ahead_of(self, job: Job) -> int:
        with self._turn:
            return self._jobs.index(job) if job in self._jobs else 0

    def stop(self, job: Job) -> None:
        with self._turn:
            if job in self._jobs and job.call:
                job.stopped.set()
                if self._jobs[0] is job:
                    self.runner.stop()
                self._turn.notify_all()

    def _expire(self, job: Job) -> None:
        if job.call:
            job.error = f"A job may run for {limits.HOSTED_JOB_MINUTES} minutes here. Ask for fewer steps or runs."
            self.stop(job)

    def _run(self, job: Job) -> None:
        timer = threading.Timer(60 * limits.HOSTED_JOB_MINUTES, self._expire, [job])
        timer.daemon = True
        try:
            with self._turn:
                self._turn.wait_for(lambda: self._jobs[0] is job or job.stopped.is_set())
            if limits.hosted():  # so that one visitor cannot hold the worker for ever
                timer.start()
            outcome = self._outcome(job)
            with self._turn:
                job.call = None  # from here it is too late to stop
            if not job.stopped.is_set():
                job.error = outcome.error
                if outcome.error is None:
                    job.then(outcome.result)
        except Exception as error:
            if not isinstance(error, InputError | OSError):
                traceback.print_exc()
            job.error = explain_failure(error)
        finally:
            timer.cancel()
            with self._turn:
                job.call, job.then = None, id  # let go of the data
                self._jobs.remove(job)
                job.ended.set()
                self._turn.notify_all()

    def _outcome(self, job: Job) -> Outcome:
        outcome = Outcome()
        if job.call and not job.stopped.is_set():
            for message in self.runner.run(job.call, job.stopped):
                if job.stopped.is_set():
                    break
                if isinstance(message, Outcome):
                    outcome = message
                elif message.partial is not None:
                    job.partial = message.partial
                else:
                    job.latest = message
                    if (
                        message.metrics
                    ):  # a long run's curves are thinned, to keep each update small
                        job.curves = [*job.curves[:: 1 + (len(job.curves) > 400)], message]
        return outcome


@cache
def queue() -> Queue:
    return Queue(ZeroGPU() if environment.on_zero_gpu() else Worker())
