"""The product as installed, away from the checkout, with its dependencies borrowed."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pandas as pd
import pytest

from app.cli import deploying
from benchmarks.serving import ROOT, Server, Visitor


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_serves_and_labels(tmp_path, write, source):
    copy, environment = tmp_path / "source", tmp_path / "env"
    for name in ("app", "engine", "checkpoints"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "requirements.txt", "README.md", "app.py"):
        shutil.copy(ROOT / name, copy)

    def run(*command, cwd=tmp_path):
        subprocess.run(command, cwd=cwd, check=True, env=os.environ | {"PYTHONPATH": ""})

    pip = [sys.executable, "-m", "pip", "-q"]
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "-w", tmp_path, copy)
        package = next(tmp_path.glob("*.whl"))
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in (["init", "-q", "."], ["add", "-A"], ["commit", "-qm", "test"]):
            run(*git, *step, cwd=copy)
        package = f"git+{copy.as_uri()}"
    venv.create(environment)
    run(*pip, "--python", environment / "bin/python", "install", "--no-deps", package)
    shutil.rmtree(copy)
    site = next(environment.glob("lib/*/site-packages"))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert all(
        (site / name).is_file()
        for name in deploying.product_files(ROOT)
        if name.startswith(("app/", "engine/", "checkpoints/"))
    )

    run(
        environment / "bin/graphshot",
        "label",
        write("e.csv", "a,b\nb,c\nx,y\ny,z\n"),
        "--labels",
        write("l.csv", "id,class\na,1\nz,2\n"),
        "--out",
        "out.csv",
    )
    assert pd.read_csv(tmp_path / "out.csv")["label"].tolist() == [1, 1, 1, 2, 2, 2]
    server = Server(tmp_path / "home", PYTHONPATH="")
    server.command, server.folder = [environment / "bin/graphshot"], tmp_path
    with server:
        assert "Digits, model digits" in Visitor(server).send("nodes", "open")["map-key"]
