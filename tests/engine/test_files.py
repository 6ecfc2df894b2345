import os
import subprocess
import sys

import pytest

from engine import InputError
from engine.core import files, limits


def test_only_drafts_whose_writer_is_gone_are_cleared(tmp_path, write):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    write(f"a/.partial-{ended.pid}-x1/model/config.json", "{")
    write("a/b/.partial-k3j_9x/labels.json", "{")  # as the first release named them
    reused = write(f".partial-{os.getpid()}-x2/labels.json", "{").parent
    os.utime(reused, (0, 0))  # older than the process that now has its writer's number
    kept = write("a/labels.json", "{}")
    with files.atomic(tmp_path / "new.json") as draft:
        draft.write_text("{}")
        files.clear_partials(tmp_path)
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == {kept, tmp_path / "new.json"}
    assert not list(tmp_path.rglob(".partial-*"))


def test_an_archive_is_held_to_the_limits_named(tmp_path, write, monkeypatch):
    monkeypatch.setitem(limits.SIZES, "files in an archive", (1, 1))
    write("two/a", "a")
    write("two/b", "b")
    files.pack(tmp_path / "two", tmp_path / "two.zip")
    with pytest.raises(InputError, match="2 files in an archive"):
        files.unpack(tmp_path / "two.zip", tmp_path / "out")
    wider = ("files in a workspace", "bytes in a workspace")
    files.unpack(tmp_path / "two.zip", tmp_path / "out", limit_names=wider)
    assert (tmp_path / "out/b").read_text() == "b"
