import pickle

import pandas as pd
import pytest

from app.jobs import reading
from app.jobs.queue import Queue
from app.jobs.work import perform_pickled
from app.tabs import jobs
from benchmarks.planted import planted_graph
from tests.app.page.visitor import LocalVisitor


class InThread:
    """Runs jobs without the seconds that a process of their own takes to start."""

    def run(self, call, stopped):
        return map(pickle.loads, perform_pickled(pickle.dumps(call)))

    def stop(self):
        pass


@pytest.fixture(autouse=True)
def in_one_process(monkeypatch):
    queue = Queue(InThread())
    monkeypatch.setattr(jobs, "queue", lambda: queue)
    monkeypatch.setattr(reading, "read_apart", lambda read, name: read())


@pytest.fixture
def visit(tmp_path):
    (tmp_path / "downloads").mkdir()
    return lambda key=None: LocalVisitor(tmp_path / "downloads", key)


@pytest.fixture(scope="session")
def staff(tmp_path_factory):
    """Edge and node tables of 100 people, of whom all but the last four have a team."""
    data = planted_graph(100, 400, features=3, classes=3, homophily=0.9, signal=3)
    folder = tmp_path_factory.mktemp("staff")
    edges = pd.DataFrame(data.edge_index.T.numpy(), columns=["source", "target"])
    ("p" + edges.astype(str)).to_csv(folder / "staff.csv", index=False)
    nodes = pd.DataFrame(data.x.numpy().round(3), columns=["age", "pay", "hours"])
    nodes.insert(0, "id", [f"p{row}" for row in range(100)])
    nodes["name"] = ["@alice", "+4471234", *(f"Person {row}" for row in range(2, 100))]
    nodes["office"] = ["Oslo", "Lima"] * 50
    nodes["label"] = [("sales", "legal", "admin")[team] for team in data.y[:96]] + [""] * 4
    nodes.to_csv(folder / "people.csv", index=False)
    return folder / "staff.csv", folder / "people.csv"


@pytest.fixture
def analyst(visit, staff):
    """A visitor who has uploaded `staff`."""
    visitor = visit()
    visitor.load(*staff)
    return visitor


@pytest.fixture
def labelled(analyst):
    """The same, with two true labels in each class."""
    analyst.send("nodes", "draw_task", fields={"ways": "3", "shots": "2"})
    return analyst
