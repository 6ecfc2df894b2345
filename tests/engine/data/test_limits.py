"""A small file that stands for a huge table is read cheaply, or refused before it is unpacked."""

import gzip

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import engine
from engine.data import catalog


@pytest.fixture(autouse=True)
def hosted(monkeypatch):
    monkeypatch.setenv("GRAPHSHOT_HOSTED", "1")


@pytest.fixture
def never_parsed(monkeypatch):
    for name in ("read_csv", "read_parquet"):
        monkeypatch.setattr(pd, name, lambda *given, **named: pytest.fail("it was parsed"))


def test_a_stray_cell_in_the_last_corner_of_a_sheet_costs_one_row(tmp_path):
    book = openpyxl.Workbook()
    for row in (["source", "target"], ["a", "b"], ["b", "c"]):
        book.active.append(row)
    book.active["XFD1048576"] = "stray"
    book.save(tmp_path / "e.xlsx")
    graph = engine.load_graph(tmp_path / "e.xlsx")
    assert (graph.num_edges, "row 1048576" in str(graph.report)) == (2, True)


def test_a_parquet_file_that_repeats_a_long_text(tmp_path, never_parsed):
    texts = pa.DictionaryArray.from_arrays(np.zeros(10_000, np.int32), ["x" * 100_000])
    pq.write_table(pa.table({"text": texts}), tmp_path / "t.parquet", store_schema=False)
    with pytest.raises(engine.InputError, match="bytes after unpacking"):
        engine.load_graph(tmp_path / "t.parquet")


def test_too_many_edges_in_a_gzip(write, never_parsed):
    with pytest.raises(engine.InputError, match="edges, over the limit"):
        engine.load_graph(write("e.csv.gz", gzip.compress(b"0,1\n" * 6_000_000, 1)))


@pytest.mark.parametrize("rows", [5_000, 200_000])
def test_a_wide_header_over_short_rows(write, never_parsed, rows):
    header = ",".join(f"c{column}" for column in range(4_902))
    with pytest.raises(engine.InputError, match=r"far shorter|over the limit"):
        engine.load_graph(write("e.csv", header + "\n" + "1,2\n" * rows))


def test_the_catalog_does_not_offer_what_the_limits_refuse(monkeypatch):
    assert "MNIST superpixels" not in catalog.names("graphs")
    with pytest.raises(engine.InputError, match="nodes, over the limit"):
        engine.load_graphs("MNIST")
    monkeypatch.delenv("GRAPHSHOT_HOSTED")
    assert "MNIST superpixels" in catalog.names("graphs")
