"""What a job asks of ZeroGPU, and what its visitor is told, against the stand-in for `spaces`."""

import os
import subprocess
import sys
from functools import partial

import pytest

import engine
from app.jobs import work
from app.jobs.durations import seconds_for
from app.jobs.queue import Queue
from app.jobs.zero_gpu import ZeroGPU
from benchmarks.serving import ROOT
from engine import COLA, RAHNet
from engine.compare.run import benchmark_steps
from tests.support import jobs
from tests.support.zero_gpu import spaces


@pytest.fixture
def failure(monkeypatch):
    monkeypatch.setitem(sys.modules, "spaces", spaces)

    def run(call):
        job = Queue(ZeroGPU()).submit(object(), call, id)
        assert job.ended.wait(60)
        return job.error

    return run


def test_a_job_asks_for_time_by_its_size(graph, parts, monkeypatch):
    def cola(data=graph, **settings):
        return seconds_for(partial(work.train_nodes, COLA(**settings), data))

    def rahnet(**settings):
        return seconds_for(partial(RAHNet(**settings).fit_steps, parts[0]))

    assert cola() < cola(steps=2_000) < cola(steps=100_000)
    assert cola(epochs=10) < cola(epochs=500)
    assert rahnet(members=1) < rahnet(members=8)
    # Several default jobs must fit an anonymous visitor's day, and so must the largest request.
    assert max(cola(), rahnet()) * spaces.DURATION_FACTOR <= spaces.seconds_left / 2
    most = seconds_for(partial(benchmark_steps, graph))
    assert most == cola(steps=100_000) == spaces.seconds_left / spaces.DURATION_FACTOR
    monkeypatch.setenv("GRAPHSHOT_GPU_SECONDS", "300")
    assert cola() < most < cola(steps=100_000) == 300


def test_text_adds_time_for_the_sentence_model(write):
    edges = write("edges.csv", "source,target\na,b\nb,c\n")
    nodes = write("nodes.csv", "id,title\na,The first one\nb,A second one\nc,And the last\n")
    graphs = engine.load_graph(edges), engine.load_graph(edges, nodes, roles={"title": "text"})
    bare, with_text = (seconds_for(partial(work.train_nodes, COLA(), each)) for each in graphs)
    assert with_text > bare


def test_a_spent_quota_is_told_plainly(failure, monkeypatch):
    assert failure(partial(jobs.answer, 1)) is None
    monkeypatch.setattr(spaces, "seconds_left", 5)
    message = failure(partial(jobs.answer, 1))
    assert "daily GPU time" in message
    assert "in 13 h 5 min" in message


def test_an_aborted_task_is_told_plainly(failure, monkeypatch):
    monkeypatch.setenv("GRAPHSHOT_GPU_SECONDS", "1")
    monkeypatch.setattr(spaces, "aborts_on_time", True)
    assert "outlasted the 1 seconds" in failure(jobs.hang)


def test_the_stand_in_traps_what_starts_cuda_and_libraries_are_kept_from_it(tmp_path):
    script = """
from app import environment
environment.prepare(serving=True)
import spaces, torch, torch_geometric
assert not torch.cuda.is_current_stream_capturing()
spaces.log("so far, nothing")
torch._C._show_config()
torch.ones(1, requires_grad=True).sum().backward()
"""
    log = tmp_path / "cuda.log"
    path = os.pathsep.join([str(ROOT / "tests/support/zero_gpu"), str(ROOT)])
    variables = {"SPACES_ZERO_GPU": "true", "CUDA_LOG": str(log), "PYTHONPATH": path}
    subprocess.run([sys.executable, "-c", script], env=os.environ | variables, check=True)
    assert log.read_text().splitlines() == [
        "so far, nothing",
        "_show_config outside",
        "_engine_run_backward outside",
    ]
