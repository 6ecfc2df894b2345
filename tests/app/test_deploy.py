"""`graphshot deploy`, through the Hub's real client, against a stand-in on loopback."""

import subprocess
from pathlib import Path

import pytest
import yaml

from app.cli import deploying
from benchmarks.serving import ROOT
from engine.core import limits
from tests.support import cli
from tests.support.hub import NEW_SPACE_README
from tests.support.loopback import HANG

run = cli.run


@pytest.fixture
def checkout(write, tmp_path):
    product = [
        "README.md",
        "app.py",
        "app/cli.py",
        "app/templates/card.html",
        "checkpoints/digits/config.json",
        "engine/__init__.py",
        "engine/fewshot/cola.py",
        "requirements.txt",
    ]
    for name in [
        *product,
        ".env",
        "runs/a.json",
        "checkpoints/mine/config.json",
        "app/.secret.py",
        "app/token.txt",
        "workspaces/x/workspace.json",
    ]:
        write(name, "text")
    (tmp_path / "app" / "link.py").symlink_to(tmp_path / ".env")
    return product


def test_a_dry_run_lists_the_product_alone(run, checkout, hub, write):
    assert run("deploy owner/space --dry-run").out.split() == checkout
    subprocess.run("git init -q . && git add -A", shell=True, check=True)
    write("app/keys.py", "not tracked")
    assert run("deploy owner/space --dry-run").out.split() == checkout
    assert hub.tokens == []


def test_deploy_creates_then_updates_a_private_space(run, checkout, hub):
    run("deploy owner/space")
    space = hub.repos["owner/space"]
    assert (sorted(space["files"]), space["private"], space["sdk"]) == (
        checkout,
        True,
        "gradio",
    )
    Path("app/cli.py").unlink()
    run("deploy owner/space")
    assert "app/cli.py" not in space["files"]
    assert "no right" in run("deploy other/space", status=1).err


@pytest.mark.parametrize(
    ("sdk", "files"),
    [
        ("docker", {"Dockerfile": b"FROM python", "app/main.py": b"theirs"}),
        ("static", {"index.html": b"<p>", "docs/guide.md": b"theirs"}),
        ("docker", {"README.md": NEW_SPACE_README}),
        ("gradio", {"demo.py": b"theirs", "requirements.txt": b"theirs"}),
        ("gradio", {"app.py": b"theirs"}),
        ("gradio", {"README.md": NEW_SPACE_README + b"My plans for this Space"}),
        ("gradio", {"README.md": b"---\nsdk: gradio\n---\nMy plans\n---\n"}),
    ],
)
def test_another_space_is_left_as_it_is(run, checkout, hub, sdk, files):
    hub.repos["owner/space"] = {"private": True, "sdk": sdk, "files": dict(files)}
    assert "would overwrite" in run("deploy owner/space --hardware t4-small", status=1).err
    assert hub.repos["owner/space"] == {"private": True, "sdk": sdk, "files": files}


@pytest.mark.parametrize(
    ("first", "second", "message"), [("--public", "", "is public"), ("", "--public", "is private")]
)
def test_visibility_is_honoured_or_refused(run, checkout, hub, write, first, second, message):
    run(f"deploy owner/space {first}")
    assert hub.repos["owner/space"]["private"] == (first == "")
    write("app.py", "newer")
    assert message in run(f"deploy owner/space {second}", status=1).err
    assert hub.repos["owner/space"]["files"]["app.py"] == b"text"


def test_hardware_is_honoured_on_an_existing_space(run, checkout, hub):
    run("deploy owner/space --hardware cpu-basic")
    run("deploy owner/space --hardware zero-a10g")
    run("deploy owner/space")
    assert hub.repos["owner/space"]["hardware"] == "zero-a10g"
    assert "no hardware 'zero'" in run("deploy owner/space --hardware zero", status=1).err


@pytest.mark.parametrize("status", [402, 403])
def test_a_free_account_is_told_to_ask_for_zero_gpu(run, checkout, hub, write, status):
    hub.unpaid_status = status
    assert "--hardware zero-a10g" in run("deploy owner/space", status=1).err
    run("deploy owner/space --hardware zero-a10g")
    write("app.py", "newer")
    run("deploy owner/space --hardware t4-small", status=1)
    assert hub.repos["owner/space"]["files"]["app.py"] == b"text"
    run("deploy owner/space")
    assert hub.repos["owner/space"]["files"]["app.py"] == b"newer"


@pytest.mark.parametrize("trouble", [None, 500, HANG])
def test_a_deploy_that_fails_says_so_and_can_be_repeated(run, checkout, hub, monkeypatch, trouble):
    hub.trouble = {"/commit/": trouble}
    with monkeypatch.context() as impatient:
        impatient.setattr(limits, "HUB_SECONDS", 1)
        failed = run("deploy owner/space", status=1)
    assert (failed.out, "again" in failed.err) == ("", True)
    hub.trouble = {}
    run("deploy owner/space")
    assert sorted(hub.repos["owner/space"]["files"]) == checkout


def test_the_repository_is_a_valid_space():
    front = yaml.safe_load((ROOT / "README.md").read_text().split("---")[1])
    assert (front["sdk"], front["app_file"], front["python_version"], front["hf_oauth"]) == (
        "gradio",
        "app.py",
        "3.12",
        True,
    )
    assert "contribute-repos" in front["hf_oauth_scopes"]
    assert not any(
        line.startswith("-") for line in (ROOT / "requirements.txt").read_text().splitlines()
    )
    needed = {
        path.relative_to(ROOT).as_posix()
        for part in ("app", "engine")
        for path in (ROOT / part).rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }
    assert all(map(deploying.is_product, needed))
