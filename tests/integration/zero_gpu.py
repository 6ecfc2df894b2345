"""The server on a CUDA build of torch and the real `spaces`, without a GPU: `make test-zero-gpu`.

A stub driver logs each process that starts it, and a loopback server stands for the scheduler.
The file's name keeps it out of `make test`.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from benchmarks.serving import Server, Visitor
from tests.support.hub import reply
from tests.support.loopback import Loopback
from tests.support.tour import tour

# All that is changed in `spaces`: a job's two first steps, which need a device.
SERVE = """
from app import environment
environment.prepare(serving=True)
import runpy, sys, spaces.zero.torch
sys.stdout = sys.stderr  # where `spaces` prints why a job failed
spaces.zero.torch.init = lambda device: None
spaces.zero.torch.move = lambda callback: None
runpy.run_path("app.py", run_name="__main__")
"""


class Scheduler(Loopback):
    def __init__(self):
        super().__init__()
        self.started, self.durations, self.forks, self.seconds_left = False, [], [], 120

    def answer(self, request):
        address = urlsplit(request.path)
        query = dict(parse_qsl(address.query))
        if address.path == "/startup-report":
            self.started = True
        if address.path == "/allow":
            self.forks.append(int(query["pid"]))
        if address.path != "/schedule":
            return reply({})
        self.durations.append(int(query["durationSeconds"]))
        if self.durations[-1] > self.seconds_left:
            return reply({"left": self.seconds_left, "wait": 3_600}, 429)
        return reply({"idle": False, "nvidiaIndex": 0, "nvidiaUUID": "GPU-0", "allowToken": "yes"})


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    source = Path(__file__).with_name("libcuda_stub.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", folder / "libcuda.so.1", source], check=True)
    (folder / "log").touch()
    return {"LD_LIBRARY_PATH": str(folder), "CUDA_LOG": str(folder / "log")}


@pytest.fixture(scope="module")
def scheduler():
    with Scheduler() as running:
        yield running


@pytest.fixture(scope="module")
def server(tmp_path_factory, driver, scheduler):
    server = Server(
        tmp_path_factory.mktemp("space"),
        GRAPHSHOT_HOSTED="1",
        SPACES_ZERO_GPU="true",
        SPACES_ZERO_DEVICE_API_URL=scheduler.url,
        **driver,
    )
    server.command = [sys.executable, "-c", SERVE]
    with server:
        yield server
        for process in server.processes()[1:]:  # `spaces` keeps its idle forks
            process.kill()


def started_cuda(driver):
    return set(map(int, Path(driver["CUDA_LOG"]).read_text().split()))


@pytest.mark.parametrize(
    "code",
    [
        "import torch_geometric",
        "import torch; torch.ones(1, requires_grad=True).sum().backward()",
    ],
)
def test_the_stub_sees_what_the_server_must_avoid(driver, code):
    with subprocess.Popen([sys.executable, "-c", code], env=os.environ | driver) as process:
        pass
    assert (process.returncode, process.pid in started_cuda(driver)) == (0, True)


def test_only_the_jobs_start_cuda(server, scheduler, driver, public_data, tmp_path):
    before = started_cuda(driver)
    tour(server, tmp_path)
    assert scheduler.started
    assert server.process.pid not in started_cuda(driver)
    assert started_cuda(driver) - before == set(scheduler.forks)
    assert min(scheduler.durations) < max(scheduler.durations)


def test_an_aborted_job_and_a_spent_quota_are_told_plainly(server, scheduler):
    visitor = Visitor(server)
    visitor.start("nodes", changes="steps: 100000")
    visitor.wait("nodes", until="of 100,000")
    os.kill(scheduler.forks[-1], signal.SIGKILL)
    assert "outlasted the 80 seconds" in visitor.wait("nodes")["nodes-status"]
    scheduler.seconds_left = 5
    assert "daily GPU time" in visitor.train("nodes")["nodes-status"]
