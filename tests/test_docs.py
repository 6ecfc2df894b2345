import inspect
import re
import runpy
import shlex
import subprocess

import pytest

import engine
from app.cli.main import main
from benchmarks.serving import ROOT
from engine import COLA
from engine.core import limits
from tests.support.examples import examples


@pytest.mark.parametrize("page", ["README.md", "docs/api.md"])
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples(page, "python")), names := {})
    assert len(names["table"]) == 1797


def test_the_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in filter(None, examples("docs/api.md", "sh")[0].splitlines()):
        name, *arguments = shlex.split(line)
        assert (
            main(arguments) if name == "graphshot" else subprocess.run(line, shell=True).returncode
        ) == 0
    assert "bob,sales" in (tmp_path / "classes.csv").read_text()


def test_the_recipe_example(write):
    assert COLA(write("recipe.yaml", examples("docs/api.md", "yaml")[0])).settings.epochs == 50


def test_every_limit_is_stated():
    page = (ROOT / "docs/hosting.md").read_text().lower()
    for what, sizes in limits.SIZES.items():
        cells = [f"{size // limits.MB:,} mb" if "bytes" in what else f"{size:,}" for size in sizes]
        assert f"| {what} | {' | '.join(cells)} |" in page


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for link in re.findall(r"\]\(([\w./-]+)\)", page.read_text()):
            assert (page.parent / link).exists(), (page.name, link)


def test_the_settings_page_is_what_the_declarations_give():
    written = runpy.run_path(ROOT / "docs/settings.py")["page"]()
    assert (ROOT / "docs/settings.md").read_text(encoding="utf-8") == written, "run make settings"


@pytest.mark.parametrize("name", engine.__all__)
def test_every_public_name_and_its_methods_say_what_they_take(name):
    public = getattr(engine, name)
    members = [
        member
        for title, member in inspect.getmembers(public, inspect.isfunction)
        if not title.startswith("_")
    ]
    for each in [public, *members]:
        assert inspect.getdoc(each), each
        if inspect.isfunction(each):
            arguments = set(inspect.signature(each).parameters) - {"self"}
            assert {word for word in arguments if word not in inspect.getdoc(each)} == set(), each
