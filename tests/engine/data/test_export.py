import networkx as nx
import openpyxl
import pandas as pd
import pytest

import engine

RISKY = ["@alice", "+4471234", "=1+1", "#N/A", "plain", "-3"]


def predictions_of(graph, **given):
    return pd.DataFrame(
        {
            "id": graph.ids,
            "label": [given.get(node, "guess") for node in graph.ids],
            "confidence": 0.5,
            "source": ["given" if node in given else "predicted" for node in graph.ids],
        }
    )


def test_a_workbook_keeps_text_as_typed_and_a_csv_counts_what_it_shields(tmp_path):
    table = pd.DataFrame({"id": RISKY, "score": [0.5, None, 1, 2, 3, 4]})
    assert engine.write_table(table, tmp_path / "out.xlsx") == 0
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows)[1:]
    assert [(row[0].value, row[0].data_type) for row in rows] == [(text, "s") for text in RISKY]
    assert [row[1].value for row in rows] == [0.5, None, 1, 2, 3, 4]
    assert engine.write_table(table, tmp_path / "out.csv") == 3


def test_text_too_long_for_a_sheet_is_refused_and_never_cut(tmp_path):
    with pytest.raises(engine.InputError, match="32,767 characters"):
        engine.write_table(pd.DataFrame({"text": ["a" * 40_000]}), tmp_path / "out.xlsx")


@pytest.mark.parametrize("roles", [{}, {"zip": "number"}])
def test_a_zip_code_is_exported_as_typed_and_a_number_as_a_number(write, tmp_path, roles):
    nodes = write("n.csv", "id,zip,age\na,01000,31\nb,75001,\n")
    graph = engine.load_graph(write("e.csv", "source,target\na,b\n"), nodes, roles=roles)
    engine.export_predictions(graph, predictions_of(graph), tmp_path / "out.graphml")
    node = nx.read_graphml(tmp_path / "out.graphml").nodes["a"]
    assert (node["zip"], node["age"]) == ("01000", 31.0)
