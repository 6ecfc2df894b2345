"""The running server, over HTTP, as strangers would share it."""

import json
import os
import time

import psutil
import pytest
import requests
from gradio_client import Client, handle_file

import engine
from benchmarks import load
from benchmarks.scale import write_collection
from benchmarks.serving import ROOT, Refused, Server, Visitor
from engine.core import files
from tests.support.hub import StandInHub

QUICK = ("default", 0, "steps: 5")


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
    visitor.dataset = visitor.call("nodes_upload", visitor.upload(path), None, None, "", True)[
        "nodes-dataset"
    ]["value"]
    visitor.act(visitor.dataset, "label", row=0, name="private class")
    assert "Finished" in visitor.call("cola_start", *QUICK)["cola-status"]
    visitor.model = visitor.call("list_models")["models-choice"]["value"]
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
        word in str([other.call("nodes_show"), other.call("list_models"), server.config])
        for word in ("secret-edges", "private class", alice.key)
    )
    folder = server.home / "workspaces" / alice.key
    for name in (
        alice.model,
        f"../../{alice.key}/models/{alice.model}",
        str(folder / "models" / alice.model),
    ):
        for handler in ("use_model", "export_model", "delete_model"):
            with pytest.raises(Refused, match="not in this workspace"):
                other.call(handler, name)
    with pytest.raises(Refused, match="not in this workspace"):
        other.act(alice.dataset, "clear")
    for key in ("..", f"../workspaces/{alice.key}", 7):
        with pytest.raises(Refused, match="lost its workspace"):
            Visitor(server, key).call("nodes_show")
    assert "private class" in alice.call("nodes_show")["desk"]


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
            other.call(
                "nodes_upload",
                {"path": str(path), "meta": {"_type": "gradio.FileData"}},
                None,
                None,
                "",
                True,
            )
    assert "not in this workspace" in other.call("nodes_choose", str(mine))["nodes-about"]
    with pytest.raises(Refused):
        other.call("cola_start", str(ROOT / "engine/fewshot/recipes/paper.yaml"), 0, "")
    with pytest.raises(Refused, match="owner/name"):
        other.call("pull_model", str(mine.parent))


def test_settings_and_nodes_are_checked_on_the_server(alice):
    assert (
        "from 1 to 100,000"
        in alice.call("cola_start", "default", 0, "steps: 999999999")["cola-status"]
    )
    with pytest.raises(Refused, match="not in this graph"):
        alice.act(alice.dataset, "label", row=-1, name="x")


def test_a_visitor_never_acts_with_the_owners_token(alice, stand_in):
    stand_in.repos["owner/secret"] = {"private": True, "files": {}}
    with pytest.raises(Refused, match="Sign in"):
        alice.call("push_model", alice.model, "owner/model", True)
    with pytest.raises(Refused, match="not signed in"):
        alice.call("pull_model", "owner/secret")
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


def test_killing_the_server_in_training_loses_no_label_and_leaves_no_worker(server, alice):
    for message in alice.stream("cola_start", "default", 0, "steps: 100000"):
        if "Training COLA" in json.dumps(message):
            break
    Visitor(server, alice.key).act(alice.dataset, "label", row=2, name="last word")
    worker = server.processes()[1]
    server.kill()
    server.start()
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE
    shown = Visitor(server, alice.key).call("nodes_show")
    assert 'data-labels="2"' in shown["desk"]
    assert f"model {alice.model}" in shown["map-key"]
    assert [
        type(engine.load_model(folder)).__name__
        for folder in (server.home / "workspaces" / alice.key / "models").iterdir()
    ] == ["COLA"]


def test_the_zero_gpu_contract(tmp_path):
    log, fake = (
        tmp_path / "cuda.log",
        os.pathsep.join([str(ROOT / "tests/support/zero_gpu"), str(ROOT)]),
    )
    with Server(
        tmp_path, SPACES_ZERO_GPU="true", GRAPHSHOT_HOSTED="1", PYTHONPATH=fake, CUDA_LOG=str(log)
    ) as server:
        visitor = Visitor(server)
        visitor.call("nodes_show")
        assert len(server.processes()) == 1
        assert "model cola-digits-1" in visitor.call("cola_start", *QUICK)["map-key"]
        trained = visitor.call(
            "rahnet_start", "100", "default", 0, "steps: 2, members: 1, aligned_edges: 4"
        )
        assert "rahnet-digit-graphs-1" in trained["rare-summary"]
        assert "2 labels" in visitor.call("draw_task", 2, 1)["desk"]

        running = visitor.stream("cola_start", "default", 0, "steps: 3000")
        next(message for message in running if "Training COLA" in json.dumps(message))
        visitor.call("cola_stop")
        assert "Stopped" in json.dumps(list(running))
        for _ in range(300):
            time.sleep(0.1 * (len(server.processes()) > 1))
        assert len(server.processes()) == 1
    assert "is_available inside" in log.read_text()
    assert "outside" not in log.read_text()


def test_the_documented_api_example(server, write, tmp_path, monkeypatch):
    write("edges.csv", "source,target\nann,bob\nflo,gil\n")
    monkeypatch.chdir(tmp_path)
    example = (ROOT / "docs/hosting.md").read_text().split("```python")[1].split("```")[0]
    exec(example.replace("http://127.0.0.1:7860", server.url), names := {})
    assert [row["label"] for row in names["rows"]] == ["sales", "sales", "support", "support"]
