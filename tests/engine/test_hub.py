import socket
import time

import pytest
import torch
from huggingface_hub import constants, get_session

import engine
from engine import InputError
from engine.core import limits
from engine.store.hub import WouldReplace
from tests.support.loopback import HANG


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # the client backs off between retries


def test_push_and_pull(hub, graph, cola, rahnet):
    engine.push_model(rahnet, "owner/model")
    engine.push_model(cola, "hf://owner/model", replace=True)
    repo = hub.repos["owner/model"]
    assert repo["private"]
    assert len(repo["files"]) == 3
    assert all(
        part in repo["files"]["README.md"]
        for part in (b"Data: `graph: 400 nodes", b"Recipe: `default", b"Seed: 0", b"## Scores")
    )
    assert torch.equal(engine.load_model("hf://owner/model", "cpu").embed(graph), cola.embed(graph))


def test_a_private_push_never_lands_in_a_public_repository(hub, cola, rahnet):
    engine.push_model(cola, "owner/model", private=False)
    before = dict(hub.repos["owner/model"]["files"])
    with pytest.raises(InputError, match="is public"):
        engine.push_model(rahnet, "owner/model")
    assert hub.repos["owner/model"]["files"] == before


def test_a_public_push_to_a_private_repository_is_refused(hub, cola):
    engine.push_model(cola, "owner/model")
    with pytest.raises(InputError, match="is private"):
        engine.push_model(cola, "owner/model", private=False)
    assert hub.repos["owner/model"]["private"]


def test_a_different_model_is_replaced_only_when_asked(hub, cola, rahnet):
    engine.push_model(cola, "owner/model")
    engine.push_model(cola, "owner/model")  # the same model replaces nothing
    before = dict(hub.repos["owner/model"]["files"])
    with pytest.raises(WouldReplace, match=r"different model\. .*replace=True") as refusal:
        engine.push_model(rahnet, "owner/model")
    assert "replace=True" not in refusal.value.what
    assert hub.repos["owner/model"]["files"] == before


@pytest.mark.parametrize("beside_the_model", [False, True])
def test_a_card_that_someone_wrote_is_replaced_only_when_asked(hub, cola, beside_the_model):
    hub.repos["owner/model"] = {"private": True, "files": {"notes.txt": b"kept"}}
    if beside_the_model:
        engine.push_model(cola, "owner/model")
    files = hub.repos["owner/model"]["files"]
    files["README.md"] = b"My own words"
    with pytest.raises(WouldReplace, match="model card"):
        engine.push_model(cola, "owner/model")
    assert files["README.md"] == b"My own words"
    engine.push_model(cola, "owner/model", replace=True)
    assert b"COLA" in files["README.md"]
    assert files["notes.txt"] == b"kept"


def test_another_librarys_model_is_never_replaced(hub, cola):
    files = {"config.json": b"{}", "model.safetensors": b"theirs"}
    hub.repos["owner/model"] = {"private": True, "files": dict(files)}
    with pytest.raises(InputError, match="not Graphshot's"):
        engine.push_model(cola, "owner/model", replace=True)
    assert hub.repos["owner/model"]["files"] == files


def test_what_arrives_during_a_push_is_not_replaced(hub, cola, monkeypatch):
    preupload = hub.preupload

    def write_a_card_first(request, repo, found):
        repo["files"]["README.md"] = b"Just written"
        return preupload(request, repo, found)

    monkeypatch.setattr(hub, "preupload", write_a_card_first)
    with pytest.raises(InputError, match="changed in the meantime"):
        engine.push_model(cola, "owner/model")
    assert hub.repos["owner/model"]["files"] == {"README.md": b"Just written"}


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


@pytest.mark.parametrize("step", ["/repos/create", "/api/models/", "/preupload/", "/commit/"])
def test_a_push_gives_up_on_a_hub_that_hangs(hub, cola, monkeypatch, step):
    monkeypatch.setattr(limits, "HUB_SECONDS", 0.5)
    hub.trouble = {step: HANG}
    with pytest.raises(InputError, match="no usable answer"):
        engine.push_model(cola, "owner/model")


@pytest.mark.parametrize("step", ["/api/models/", "/config.json", "/weights-"])
def test_a_pull_gives_up_on_a_hub_that_hangs(hub, cola, monkeypatch, step):
    engine.push_model(cola, "owner/model")
    monkeypatch.setattr(limits, "HUB_SECONDS", 0.5)
    hub.trouble = {step: HANG}
    with pytest.raises(InputError, match="no usable answer"):
        engine.load_model("hf://owner/model")


def test_a_hub_that_refuses_connections(hub, cola, monkeypatch):
    with socket.socket() as deaf:  # bound, but not listening
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(InputError, match="could not be reached"):
            engine.push_model(cola, "owner/model")
        with pytest.raises(InputError, match="could not be reached"):
            engine.load_model("hf://owner/model")


def test_other_users_of_the_hubs_client_keep_their_own_rules(hub, cola):
    engine.push_model(cola, "owner/model")
    hub.trouble = {"/busy": 429}
    answer = get_session().get(f"{hub.url}/busy", timeout=77)
    assert (answer.status_code, answer.request.extensions["timeout"]["read"]) == (429, 77)


def test_a_plain_path_never_reaches_the_network(hub):
    with pytest.raises(InputError, match="no model in"):
        engine.load_model("owner/model")
    assert hub.tokens == []
