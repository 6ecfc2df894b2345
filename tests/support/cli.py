"""The command line, run in this process and in a scratch folder."""

import pytest

from app.cli.main import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(line, *more, status=0):
        assert main([*line.split(), *map(str, more)]) == status
        return capsys.readouterr()

    return command
