from pathlib import Path

import numpy as np
import pandas as pd

import engine
from engine.features.pipeline import Features
from tests.support.needs import edge_set

HERE = Path(__file__).parent / "awkward"


def test_ids_stay_as_typed(tmp_path):
    graph = engine.load_graph(HERE / "ids-edges.csv")
    assert graph.ids == ["007", "7", "NA", "9007199254740993", "9007199254740992", "a#b"]
    engine.export_predictions(
        graph, engine.Labeler(graph).predict({"007": "a", "a#b": "b"}), tmp_path / "out.csv"
    )
    assert pd.read_csv(tmp_path / "out.csv", dtype=str, na_filter=False)["id"].tolist() == graph.ids


def test_excel_with_semicolons_and_decimal_commas():
    assert edge_set(engine.load_graph(HERE / "excel-edges.csv")) == {
        ("Smith; J.", "Zoë"): 0.5,
        ("Smith; J.", "李"): 1.5,
    }


def test_a_first_row_of_data_is_an_edge():
    assert set(edge_set(engine.load_graph(HERE / "headerless-edges.csv"))) == {
        ("10", "20"),
        ("20", "35"),
        ("10", "35"),
    }


def test_partial_tables_keep_every_node_and_report_the_added_one():
    graph = engine.load_graph(HERE / "partial-edges.csv", nodes=HERE / "partial-nodes.csv")
    assert (graph.ids, graph.num_edges) == (["a", "b", "c", "loner", "ghost"], 3)
    assert graph.labels == {"a": "staff", "c": "guest"}
    assert "'ghost'" in str(graph.report)
    assert np.isfinite(Features("adaptive").fit_transform(graph.attributes)).all()


def test_a_negative_weight_stays_a_signed_column_and_weights_no_link():
    graph = engine.load_graph(HERE / "signed-edges.csv")
    assert set(edge_set(graph).values()) == {1.0}
    assert graph.edges.attributes.table["weight"].astype(float).min() == -3
    assert "not used as the strength" in str(graph.report)


def test_a_formula_is_not_run_and_comes_back(tmp_path):
    graph = engine.load_graph(HERE / "markup-edges.csv", nodes=HERE / "markup-nodes.csv")
    engine.export_predictions(
        graph, engine.Labeler(graph).predict(graph.labels), tmp_path / "out.csv"
    )
    assert "1,'=1+1," in (tmp_path / "out.csv").read_text()
    for part in ("nodes", "labels"):
        assert (
            engine.load_graph(HERE / "markup-edges.csv", **{part: tmp_path / "out.csv"}).labels["1"]
            == "=1+1"
        )


def test_tu_keeps_a_last_graph_without_edges_and_its_class_names():
    graphs = engine.load_graphs(HERE / "TAIL")
    assert list(graphs.labels.values()) == ["-1", "7", "1"]
    assert [data.num_nodes for data in graphs] == [2, 2, 1]
    assert Features("standard").fit_transform(graphs.nodes).shape == (5, 2)
