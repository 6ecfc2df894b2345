import os
import time
from functools import partial

import pytest

from app.jobs.queue import Queue
from app.jobs.worker import Worker
from engine import InputError
from engine.core import limits
from tests.support import jobs


@pytest.fixture(scope="module")
def queue():
    yield (made := Queue(Worker("training")))
    made.runner.stop()


def finished(queue, call):
    results = []
    job = queue.submit(object(), call, results.append)
    assert job.ended.wait(120)
    return job.error or results[0]


def test_jobs_share_one_warm_process_that_outlives_a_lack_of_memory(queue):
    first = finished(queue, partial(jobs.answer, 1))
    assert "ran out of memory. Use" in finished(queue, jobs.exhaust_memory)
    assert finished(queue, partial(jobs.answer, 2)) == (2, first[1])
    assert first[1] != os.getpid()


def test_the_queue_is_bounded_shows_places_and_stops_one_job_alone(queue, monkeypatch):
    monkeypatch.setitem(limits.SIZES, "waiting jobs", (2, 2))
    owner, results = object(), []
    running = queue.submit(owner, jobs.hang, results.append)
    with pytest.raises(InputError, match="already have"):
        queue.submit(owner, jobs.hang, results.append)
    second, third = (
        queue.submit(object(), partial(jobs.answer, name), results.append)
        for name in ("second", "third")
    )
    with pytest.raises(InputError, match="queue is full"):
        queue.submit(object(), jobs.hang, results.append)
    assert [queue.ahead_of(job) for job in (running, second, third)] == [0, 1, 2]
    queue.stop(second)
    assert second.ended.wait(30)
    assert queue.ahead_of(third) == 1
    while running.latest.phase != "Hanging":
        time.sleep(0.01)
    queue.stop(running)  # it would sleep for ten minutes without another record
    assert third.ended.wait(120)
    assert ([name for name, _ in results], running.error) == (["third"], None)


def test_a_worker_that_the_system_kills_fails_that_job_alone(queue):
    assert "out of memory" in finished(queue, jobs.be_killed)
    assert finished(queue, partial(jobs.answer, 3))[0] == 3


def test_a_hosted_job_cannot_hold_the_worker_for_ever(queue, monkeypatch):
    monkeypatch.setenv("GRAPHSHOT_HOSTED", "1")
    monkeypatch.setattr(limits, "HOSTED_JOB_MINUTES", 0.001)
    assert "may run for" in finished(queue, jobs.hang)


def test_a_result_that_cannot_cross_is_a_failure_and_not_a_wait(queue):
    assert "failed unexpectedly" in finished(queue, jobs.give_what_cannot_be_pickled)
