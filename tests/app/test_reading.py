"""Uploads are read outside the serving process, under limits."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

import engine
from app.jobs import reading
from app.jobs.reading import read_apart
from app.state.dataset import Dataset
from engine import InputError
from engine.core import files, limits
from tests.support import jobs
from tests.support.needs import edge_set


def reader_pid():
    return read_apart(os.getpid, "nothing")


def test_an_upload_reads_as_it_would_here_in_one_warm_process(write, tmp_path):
    write("source/edges.csv", "source,target\nann,bob\nbob,cy\n")
    dataset = Dataset(
        key="a", title="edges.csv", kind="nodes", files={"source": "edges.csv"}, folder=tmp_path
    )
    reader = reader_pid()
    there, here = reading.read_upload(dataset), dataset.read()
    assert (edge_set(there), str(there.report)) == (edge_set(here), str(here.report))
    assert reader_pid() == reader != os.getpid()


def test_an_uploaded_model_works_on_the_cpu(cola, graph, tmp_path):
    cola.save(tmp_path / "model")
    files.pack(tmp_path / "model", tmp_path / "model.zip")
    model = reading.read_model(tmp_path / "model.zip")
    assert (type(model), model.device) == (engine.COLA, "cpu")
    assert model.embed(graph).equal(cola.embed(graph))


def test_an_error_crosses_whole_and_costs_no_new_process():
    reader = reader_pid()
    with pytest.raises(jobs.Question, match=r"^What is payer\?$") as raised:
        read_apart(jobs.ask, "payments.csv")
    assert raised.value.choices == ["source", "target"]
    assert reader_pid() == reader


def test_a_file_that_takes_too_much_memory_fails_alone(monkeypatch):
    reader = psutil.Process(reader_pid())
    most = reader.memory_info().rss + 100 * limits.MB
    with monkeypatch.context() as small:
        small.setitem(limits.SIZES, "bytes of memory to read an upload", (most, most))
        with pytest.raises(InputError, match=r"big\.xlsx takes more than .* MB of memory"):
            read_apart(jobs.grow, "big.xlsx")
    assert not reader.is_running()


def test_a_reader_that_dies_fails_that_file_alone():
    with pytest.raises(InputError, match="reading process ended early"):
        read_apart(jobs.crash, "odd.parquet")


def test_a_slow_file_holds_up_no_other_and_is_given_up(monkeypatch):
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(read_apart, partial(time.sleep, 600), "slow.csv")
        while reading._idle.qsize() == reading._READERS:
            time.sleep(0.01)
        assert read_apart(partial(int, "7"), "quick.csv") == 7
        assert not slow.done()
        monkeypatch.setitem(limits.SIZES, "seconds to read an upload", (0, 0))
        with pytest.raises(InputError, match=r"slow\.csv takes more than the limit of 0 seconds"):
            slow.result()
