"""An option is honoured or refused; tables come in parts; a mapping reads the same way again."""

import shutil
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data

import engine
from tests.support.needs import edge_set

TAIL = Path(__file__).parent / "awkward" / "TAIL"
EDGES = "source,target,weight\na,b,2\nb,c,3\n"
PYG = Data(edge_index=torch.tensor([[0], [1]]), edge_weight=torch.tensor([2.0]), num_nodes=2)


def test_loaded_data_takes_labels_and_drops_weights_in_a_copy(write):
    graph = engine.load_graph(write("e.csv", EDGES))
    assert engine.load_graph(graph) is graph
    other = engine.load_graph(graph, labels={"a": "x", "c": None}, weights=False)
    assert (other.labels, set(edge_set(other).values())) == ({"a": "x"}, {1})
    assert (graph.labels, set(edge_set(graph).values())) == ({}, {2, 3})


@pytest.mark.parametrize("source", ["Digits", PYG, TAIL], ids=["catalog", "PyG", "TU"])
@pytest.mark.parametrize(
    "option",
    [
        {"nodes": pd.DataFrame({"id": [0]})},
        {"label_column": "topic"},
        {"roles": {"age": "number"}},
        {"edge_roles": {"from": "source"}},
        {"shape": "items"},
        {"header": True},
        {"node_kinds": 2},
    ],
    ids=lambda option: next(iter(option)),
)
def test_an_option_that_cannot_apply_is_refused(source, option):
    with pytest.raises(engine.InputError):
        engine.load(source, **option)


@pytest.mark.parametrize(
    "option",
    [
        {"roles": {"age": "number"}},
        {"edge_roles": {"payer": "source"}},
        {"edge_roles": {"weight": "heavy"}},
        {"label_column": "topic", "labels": {"a": "x"}},
        {"weights": "weight"},
        {"header": {"nodes": True}},
        {"shape": "adjacency-matrix"},
    ],
    ids=str,
)
def test_an_option_that_does_not_fit_the_table_is_refused(write, option):
    with pytest.raises(engine.InputError):
        engine.load(write("e.csv", EDGES), **option)


def test_without_weights_the_column_stays_and_weights_no_link(write):
    for source in (write("e.csv", EDGES), PYG):
        graph = engine.load_graph(source, weights=False)
        assert (graph.adjacency.max(), graph.edges.attributes.roles) == (1, {"weight": "number"})


def test_roles_reach_the_edges_of_a_list_of_networkx_graphs():
    networks = [nx.Graph([(0, 1, {"order": order})]) for order in (1, 2)]
    graphs = engine.load_graphs(networks, edge_roles={"order": "category"})
    assert graphs.edge_attributes.roles == {"order": "category"}


def test_tables_in_parts_add_up_and_later_values_win(write):
    graph = engine.load_graph(
        [
            write("old.csv", EDGES),
            write("new.txt", "c d 4\n"),
            pd.DataFrame({"from": ["d"], "to": ["e"]}),
        ],
        nodes=[
            write("n1.csv", "id,age,class\na,20,x\nb,30,y\n"),
            write("n2.csv", "ID,Age,city\nb,31,Oslo\nd,40,Lyon\n"),
        ],
    )
    assert edge_set(graph) == {("a", "b"): 2, ("b", "c"): 3, ("c", "d"): 4, ("d", "e"): 1}
    assert (graph.ids[:3], graph.labels) == (["a", "b", "d"], {"a": "x", "b": "y"})
    assert graph.attributes.table["age"][:3].tolist() == ["20", "31", "40"]
    assert "listed again in a later table, whose values they take: 1 ('b')" in str(graph.report)


def test_items_in_parts_count_their_rows_on():
    parts = [pd.DataFrame({"size": [1.5, 2.5], "mass": [0.1, 0.2]})] * 2
    assert engine.load_graph(nodes=parts).ids == engine.load_graph(parts).ids == list("0123")


def test_a_mapping_is_followed_and_fits_no_other_file(write):
    path = write("e.csv", "zed,yan\na,b\nb,c\nc,a\n")
    mapping = engine.load_graph(path, header=False).report.mapping
    assert engine.load_graph(path, mapping=mapping).num_edges == 4
    for wrong in (
        {"source": write("other.csv", EDGES)},
        {"source": path, "labels": {"a": "x"}},
        {"source": path, "weights": False},
    ):
        with pytest.raises(engine.InputError, match="mapping"):
            engine.load(**wrong, mapping=mapping)


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("part", ["nodes", "labels"])
def test_only_the_given_rows_of_an_export_are_labels(write, tmp_path, ending, part):
    edges = write("e.csv", EDGES)
    graph = engine.load_graph(edges, write("n.csv", "id,age,class\na,1,p\nb,5,q\nc,9,q\n"))
    marks = {"confidence": 0.9, "source": ["given", "predicted", "given"]}
    predictions = pd.DataFrame({"id": graph.ids, "label": list("xxy")} | marks)
    engine.export_predictions(graph, predictions, tmp_path / f"out.{ending}")
    again = engine.load_graph(edges, **{part: tmp_path / f"out.{ending}"})
    assert again.labels == {"a": "x", "c": "y"}
    assert set(again.attributes.columns("number", "category")) <= {"age"}


def test_labels_that_count_from_zero_do_not_land_on_the_next_graph():
    assert engine.load_graphs(TAIL, labels={1: "a", 3: "b"}).labels == {"1": "a", "3": "b"}
    with pytest.raises(engine.InputError, match="counts from 0"):
        engine.load_graphs(TAIL, labels={0: "a", 1: "b", 2: "b"})


def test_a_folder_of_the_users_own_comes_before_the_catalog(tmp_path, monkeypatch):
    shutil.copytree(TAIL, tmp_path / "mutag")
    monkeypatch.chdir(tmp_path)
    assert len(engine.load_graphs("mutag")) == 3
