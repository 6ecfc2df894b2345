import time

import pytest
import torch

import engine
from engine import InputError


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # the client backs off between retries


def test_push_and_pull(hub, graph, cola, rahnet):
    engine.push_model(rahnet, "owner/model")
    engine.push_model(cola, "hf://owner/model")
    repo = hub.repos["owner/model"]
    assert repo["private"]
    assert len(repo["files"]) == 3
    assert all(
        part in repo["files"]["README.md"]
        for part in (b"Data: `graph: 400 nodes", b"Recipe: `default`", b"Seed: 0", b"## Scores")
    )
    assert torch.equal(engine.load_model("hf://owner/model", "cpu").embed(graph), cola.embed(graph))


def test_a_private_push_never_lands_in_a_public_repository(hub, cola, rahnet):
    engine.push_model(cola, "owner/model", private=False)
    before = dict(hub.repos["owner/model"]["files"])
    with pytest.raises(InputError, match="is public"):
        engine.push_model(rahnet, "owner/model")
    assert hub.repos["owner/model"]["files"] == before


def test_refusals_say_what_to_do(hub, cola):
    engine.push_model(cola, "owner/model")
    with pytest.raises(InputError, match="no right"):
        engine.push_model(cola, "other/model")
    with pytest.raises(InputError, match="sign in"):
        engine.load_model("hf://owner/model", token=False)
    with pytest.raises(InputError, match="owner/name"):
        engine.load_model("hf://../../etc")
    del hub.repos["owner/model"]["files"]["config.json"]
    with pytest.raises(InputError, match="not a Graphshot model"):
        engine.load_model("hf://owner/model")


@pytest.mark.parametrize("status", [None, 429, 500])
def test_dropped_connections_and_server_errors(hub, cola, status):
    engine.push_model(cola, "owner/model")
    hub.trouble = {"/commit/": status, "/weights-": status}
    with pytest.raises(InputError, match="again"):
        engine.push_model(cola, "owner/second")
    with pytest.raises(InputError, match="again"):
        engine.load_model("hf://owner/model")


def test_a_plain_path_never_reaches_the_network(hub):
    with pytest.raises(InputError, match="no model in"):
        engine.load_model("owner/model")
    assert hub.tokens == []
