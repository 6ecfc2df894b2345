import os
import signal
from pathlib import Path

from app import environment

environment.prepare()
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"

import pytest
from hypothesis import HealthCheck, settings

import engine
from benchmarks.planted import planted_graph, planted_graphs
from tests.support.hub import StandInHub
from tests.support.needs import QUICK_RAHNET, need

# A shell's background job ignores Ctrl-C, and so would each process that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=25,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHSHOT_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def public_data():
    folder = Path(os.environ.get("GRAPHSHOT_DATA", "absent"))
    need((folder / "Cora").is_dir(), "GRAPHSHOT_DATA does not name a folder of the public datasets")
    return folder


@pytest.fixture(scope="session")
def samples():
    folder = Path(os.environ.get("GRAPHSHOT_SAMPLES", "absent"))
    need(folder.is_dir(), "GRAPHSHOT_SAMPLES does not name a folder of the public sample files")
    return folder


@pytest.fixture(scope="session")
def wide():
    folder = Path(os.environ.get("GRAPHSHOT_WIDE", "absent"))
    need(folder.is_dir(), "GRAPHSHOT_WIDE does not name a folder of the public tables")
    return folder


@pytest.fixture
def write(tmp_path):
    def make(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return make


@pytest.fixture(scope="session")
def graph():
    return engine.load_graph(
        planted_graph(400, 2000, features=24, classes=4, homophily=0.8, signal=2.5)
    )


@pytest.fixture(scope="session")
def cola(graph):
    return engine.COLA(steps=20, device="cpu").fit(graph)


@pytest.fixture(scope="session")
def parts():
    """A long-tailed training set with a class of one graph, and a balanced test set."""
    return tuple(
        engine.load_graphs(planted_graphs(sizes, 10, 2, 0.12, seed))
        for seed, sizes in enumerate(([30, 8, 3, 1], [10] * 4))
    )


@pytest.fixture(scope="session")
def rahnet(parts):
    return engine.RAHNet(**QUICK_RAHNET).fit(parts[0])


@pytest.fixture
def hub(monkeypatch):
    from huggingface_hub import constants

    with StandInHub() as server:
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(
            constants,
            "HUGGINGFACE_CO_URL_TEMPLATE",
            server.url + "/{repo_id}/resolve/{revision}/{filename}",
        )
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_TOKEN", "hf_owner")
        yield server
