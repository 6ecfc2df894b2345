"""The running server, over HTTP, as strangers would share it."""

import os
import time

import psutil
import pytest
import requests
from gradio_client import Client, handle_file

import engine
from benchmarks import load, stalls
from benchmarks.inputs import write_collection
from benchmarks.serving import ROOT, Refused, Server, Visitor
from engine.core import files
from tests.support.hub import StandInHub
from tests.support.loopback import HANG
from tests.support.tour import tour

QUICK = "steps: 5"


@pytest.fixture(scope="module")
def stand_in():
    with StandInHub() as hub:
        yield hub


@pytest.fixture(scope="module")
def server(tmp_path_factory, stand_in):
    with Server(
        tmp_path_factory.mktemp("hosted"),
        GRAPHSHOT_HOSTED="1",
        HF_ENDPOINT=stand_in.url,
        HF_TOKEN="hf_owner",
    ) as running:
        yield running


@pytest.fixture(scope="module")
def alice(server, tmp_path_factory):
    path = tmp_path_factory.mktemp("alice") / "secret-edges.csv"
    path.write_text("source,target\nann,bob\ncy,di\n")
    visitor = Visitor(server)
    visitor.uploaded = visitor.load(path)
    visitor.act(visitor.uploaded, "label", row=0, name="private class")
    assert "Finished" in visitor.train("nodes", changes=QUICK)["nodes-status"]
    visitor.model = "cola-secret-edges-1"
    assert visitor.model in visitor.send("models", "open")["models-list"]
    return visitor


def test_it_listens_on_loopback_alone(server):
    listening = [
        each
        for each in server.processes()[0].net_connections()
        if each.status == psutil.CONN_LISTEN
    ]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    assert server.config["analytics_enabled"] is False


def test_nobody_sees_or_changes_anothers_work(server, alice):
    other = Visitor(server)
    assert not any(
        word in str([other.send("nodes", "open"), other.send("models", "open"), server.config])
        for word in ("secret-edges", "private class", alice.key)
    )
    folder = server.home / "workspaces" / alice.key
    for name in (
        alice.model,
        f"../../{alice.key}/models/{alice.model}",
        str(folder / "models" / alice.model),
    ):
        for handler in ("use", "export", "delete"):
            with pytest.raises(Refused, match="not in this workspace"):
                other.send("models", handler, fields={"model": name, "target": "Digits"})
    with pytest.raises(Refused, match="not in this workspace"):
        other.act(alice.uploaded, "clear")
    for key in ("..", f"../workspaces/{alice.key}", 7):
        with pytest.raises(Refused, match="lost its workspace"):
            Visitor(server, key).send("nodes", "open")
    assert "private class" in alice.send("nodes", "open")["hand"]


def test_no_input_is_taken_as_a_path(server, alice):
    other, mine = (
        Visitor(server),
        next((server.home / "workspaces" / alice.key).rglob("secret-edges.csv")),
    )
    for path in (
        mine,
        ROOT / "README.md",
        server.home / "workspaces" / alice.key / "workspace.json",
    ):
        assert requests.get(f"{server.url}/gradio_api/file={path}", timeout=30).status_code == 403
        with pytest.raises(Refused):
            file = {"path": str(path), "meta": {"_type": "gradio.FileData"}}
            other.send("nodes", "load", file, None, None)
    with pytest.raises(Refused, match="not in this workspace"):
        other.choose(str(mine))
    with pytest.raises(Refused):
        other.start("nodes", recipe=str(ROOT / "engine/fewshot/recipes/paper.yaml"))
    with pytest.raises(Refused, match="owner/name"):
        other.send("models", "pull", fields={"repository": str(mine.parent)})


def test_settings_and_nodes_are_checked_on_the_server(alice):
    with pytest.raises(Refused, match="from 1 to 100,000"):
        alice.start("nodes", changes="steps: 999999999")
    with pytest.raises(Refused, match="not in this dataset"):
        alice.act(alice.uploaded, "label", row=-1, name="x")


def test_a_visitor_never_acts_with_the_owners_token(alice, stand_in):
    stand_in.repos["owner/secret"] = {"private": True, "files": {}}
    with pytest.raises(Refused, match="cannot push"):
        alice.send("models", "push", fields={"model": alice.model, "repository": "owner/model"})
    with pytest.raises(Refused, match="not signed in"):
        alice.send("models", "pull", fields={"repository": "owner/secret"})
    assert set(stand_in.tokens) == {""}


def test_the_api_is_stateless(server, tmp_path, write):
    client, before = Client(server.url, verbose=False), set((server.home / "workspaces").glob("*"))
    assert set(client.view_api(return_format="dict")["named_endpoints"]) == {
        "/label_graph",
        "/suggest_nodes",
        "/classify_graphs",
    }
    edges = handle_file(write("e.csv", "source,target\na,b\nb,c\na,c\nx,y\ny,z\nx,z\n"))
    rows = client.predict(edges, labels={"a": "left", "z": "right"}, api_name="/label_graph")
    assert [row["label"] for row in rows] == ["left"] * 3 + ["right"] * 3
    assert len(client.predict(edges, count=2, api_name="/suggest_nodes")) == 2
    with pytest.raises(Exception, match="two classes"):
        client.predict(edges, api_name="/label_graph")

    table = write(
        "g.csv",
        "graph_id,source,target,class\n1,a,b,pair\n2,a,b,path\n2,b,c,path\n3,x,y,\n3,y,z,\n",
    )
    rows = client.predict(handle_file(table), api_name="/classify_graphs")
    assert (rows[2]["label"], rows[2]["matches"][0]["match_id"]) == ("path", "2")
    write_collection(tmp_path / "tu", [2, 2], seed=0)
    engine.RAHNet(steps=2, members=1).fit(tmp_path / "tu").save(tmp_path / "model")
    for name in ("tu", "model"):
        files.pack(tmp_path / name, tmp_path / f"{name}.zip")
    assert (
        len(
            client.predict(
                handle_file(tmp_path / "tu.zip"),
                model=handle_file(tmp_path / "model.zip"),
                api_name="/classify_graphs",
            )
        )
        == 4
    )
    assert set((server.home / "workspaces").glob("*")) == before


def test_visitors_label_while_another_trains(server, public_data):
    assert load.run(server, visitors=6, clicks=3)["clicks"] == 18


def test_calls_that_wait_for_training_hold_up_no_other(server, tmp_path):
    assert stalls.api_calls_wait_for_training(server, tmp_path)["ms"] > 0


def test_pulls_that_hang_hold_up_no_upload(server, stand_in, tmp_path, monkeypatch):
    monkeypatch.setattr(stand_in, "trouble", {"/a/silent": HANG})
    before = len(stand_in.tokens)

    def reached_hub():
        for _ in range(1200):
            if len(stand_in.tokens) >= before + stalls.PULLS:
                return
            time.sleep(0.05)
        pytest.fail("The pulls did not reach the Hub.")

    assert stalls.pulls_hang(server, tmp_path, reached_hub, stand_in.closed.set)["ms"] > 0


def test_killing_the_server_in_training_loses_no_label_and_leaves_no_worker(server, alice):
    alice.start("nodes", changes="steps: 100000")
    alice.wait("nodes", until="of 100,000")
    Visitor(server, alice.key).act(alice.uploaded, "label", row=2, name="last word")
    children = server.processes()[1:]
    server.kill()
    server.start()
    _, left = psutil.wait_procs(children, timeout=1)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in left)
    shown = Visitor(server, alice.key).send("nodes", "open")
    assert 'data-labels="2"' in shown["hand"]
    assert f"model {alice.model}" in shown["map-key"]
    assert [
        type(engine.load_model(folder)).__name__
        for folder in (server.home / "workspaces" / alice.key / "models").iterdir()
    ] == ["COLA"]


def test_the_zero_gpu_contract(tmp_path, public_data):
    log = tmp_path / "cuda.log"
    path = os.pathsep.join([str(ROOT / "tests/support/zero_gpu"), str(ROOT)])
    variables = {"SPACES_ZERO_GPU": "true", "PYTHONPATH": path, "CUDA_LOG": str(log)}
    with Server(tmp_path / "home", GRAPHSHOT_HOSTED="1", **variables) as server:
        tour(server, tmp_path)
    assert "is_available inside" in log.read_text()
    assert "outside" not in log.read_text()


def test_the_documented_api_example(server, write, tmp_path, monkeypatch):
    write("edges.csv", "source,target\nann,bob\nflo,gil\n")
    monkeypatch.chdir(tmp_path)
    example = (ROOT / "docs/hosting.md").read_text().split("```python")[1].split("```")[0]
    exec(example.replace("http://127.0.0.1:7860", server.url), names := {})
    assert [row["label"] for row in names["rows"]] == ["sales", "sales", "support", "support"]
