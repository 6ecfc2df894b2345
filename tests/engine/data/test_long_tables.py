"""The quick ways with long tables give what the general ones do."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.data import attributes
from engine.data.readers import delimited
from engine.data.readers.contents import Dialect
from engine.data.readers.text import tidy

CELLS = st.sampled_from(["1", "007", "", " a", "NA", "null", "é", "1.0", "#b", "c\\", "d'"])
ROWS = st.lists(CELLS, min_size=2, max_size=2) | st.lists(CELLS, max_size=2)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(ROWS, min_size=1, max_size=5),
    st.sampled_from(",\t"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([[], ["# a comment"], ["", "# a, b, c"]]),
    st.booleans(),
)
def test_both_parsers_give_the_same_cells(rows, mark, end, comments, is_ended):
    lines = [*comments, f"a{mark}b", *(mark.join(row) for row in rows)]
    raw = (end.join(lines) + end * is_ended).encode()
    dialect = Dialect(delimiter=mark, quote='"', skipped=len(comments))
    plain = delimited._parse_plain(raw, 2, dialect)
    if plain is None:
        assert any(len(row) == 1 for row in rows)
    else:
        assert plain.apply(tidy).equals(delimited._parse_any(raw, 2, dialect).apply(tidy))


@pytest.mark.parametrize("odd", ["-5", "007", "+7", "0x7", "-0", "7.0", "", None, "9" * 20])
def test_ids_keep_their_spelling_when_read_as_numbers(odd, monkeypatch):
    values = pd.Series(["7", "0", odd, "7", "3"], dtype="str")
    codes, names = attributes.factorize_text(values)
    distinct = attributes.distinct_text(values)
    monkeypatch.setattr(attributes, "_LONG_COLUMN", 1)
    quick_codes, quick_names = attributes.factorize_text(values)
    assert quick_codes.tolist() == codes.tolist()
    assert quick_names.equals(names)
    assert attributes.distinct_text(values).equals(distinct)


def test_a_graph_is_the_same_by_the_quick_ways(write, monkeypatch):
    path = write("edges.csv", "source,target,weight\n5,1,2\n\n1, 9,3\n9,5,1\n20,5,4\n")
    usual = engine.load_graph(path)
    monkeypatch.setattr(attributes, "_LONG_COLUMN", 1)
    monkeypatch.setattr(delimited, "_LARGE_BYTES", 0)
    quick = engine.load_graph(path)
    assert quick.ids == usual.ids == ["5", "1", "9", "20"]
    assert (quick.adjacency != usual.adjacency).nnz == 0


@given(st.lists(CELLS), st.lists(CELLS))
def test_matching_text_is_pandas_own(values, pool):
    values = pd.Series(values, dtype="str")
    assert attributes.is_among(values, pool).tolist() == values.isin(pool).tolist()


@given(st.lists(st.integers(0, 5), min_size=6))
def test_small_numbers_are_numbered_in_order_of_appearance(numbers):
    numbers = np.array(numbers, np.int32)
    for quick, usual in zip(attributes._factorize_small(numbers), pd.factorize(numbers)):
        assert quick.tolist() == usual.tolist()


def test_a_wide_table_is_tidied_as_a_narrow_one(write, monkeypatch):
    nodes = write("nodes.csv", "id,team,note\na ,red ,'=x\nb,e\u0301,\nc, red,y\n")
    usual = engine.load_graph(nodes=nodes)
    monkeypatch.setattr(delimited, "_WIDE", 1)
    assert engine.load_graph(nodes=nodes).attributes.table.equals(usual.attributes.table)
