import gzip
import json
import pickle
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Data

import engine
from engine.core import limits
from tests.support.needs import edge_set

AWKWARD = [
    "007",
    "7",
    "NA",
    "1e3",
    "1.0",
    "a#b",
    "#tag",
    "Zoë",
    "李",
    "a, b",
    "a; b",
    'say "hi"',
    "O'Neil",
    "=1+1",
    "'=x",
    "-3",
    "@me",
    "<b>&amp;",
    "None",
]
NAMES = st.one_of(st.sampled_from(AWKWARD), st.text("abcXYZ019_é", min_size=1, max_size=5))


@st.composite
def networks(draw):
    ids = draw(st.lists(NAMES, min_size=3, max_size=8, unique=True))
    classes = draw(
        st.lists(
            NAMES.filter(lambda name: name not in ("NA", "1.0")),
            min_size=2,
            max_size=3,
            unique=True,
        )
    )
    network = nx.Graph()
    network.add_nodes_from(ids)
    for node, name in zip(ids, classes):
        network.nodes[node]["class"] = name
    pairs = st.tuples(st.sampled_from(ids), st.sampled_from(ids)).filter(
        lambda pair: pair[0] != pair[1]
    )
    for u, v in draw(st.lists(pairs, min_size=1, max_size=10)):
        network.add_edge(u, v, weight=draw(st.sampled_from([0.5, 1.0, 2.0])))
    return network


def as_tables(network, folder, ending):
    edges = nx.to_pandas_edgelist(network)
    nodes = pd.DataFrame(
        {
            "id": list(network),
            "class": [values.get("class", "") for values in network.nodes.values()],
        }
    )
    for name, table in (("edges", edges), ("nodes", nodes)):
        if ending == "xlsx":
            with pd.ExcelWriter(folder / f"{name}.xlsx") as book:
                table.replace({"^'=": "''="}, regex=True).to_excel(book, index=False)
                for row in book.sheets["Sheet1"].rows:
                    for cell in row:
                        cell.data_type = "s" if cell.data_type == "f" else cell.data_type
        else:
            engine.write_table(table, folder / f"{name}.{ending}")
    return folder / f"edges.{ending}", folder / f"nodes.{ending}"


def as_npz(network, path):
    adjacency = nx.to_scipy_sparse_array(network)
    parts = {
        f"adj_{part}": getattr(adjacency, part) for part in ("data", "indices", "indptr", "shape")
    }
    np.savez(
        path,
        node_names=list(network),
        labels=[values.get("class", "") for values in network.nodes.values()],
        **parts,
    )


WRITERS = {
    "graphml": nx.write_graphml,
    "gexf": nx.write_gexf,
    "gml": nx.write_gml,
    "json": lambda network, path: path.write_text(
        json.dumps(nx.node_link_data(network, edges="links"))
    ),
    "npz": as_npz,
}


@pytest.mark.parametrize(
    "ending", ["csv", "tsv", "csv.gz", "parquet", "xlsx", *WRITERS, "networkx"]
)
@given(network=networks())
def test_ids_labels_and_edges_survive_each_format(tmp_path, ending, network):
    if ending in WRITERS:
        WRITERS[ending](network, source := tmp_path / f"graph.{ending}")
        graph = engine.load_graph(source)
    else:
        graph = (
            engine.load_graph(network)
            if ending == "networkx"
            else engine.load_graph(*as_tables(network, tmp_path, ending))
        )
    assert graph.ids == list(network)
    assert graph.labels == nx.get_node_attributes(network, "class")
    assert edge_set(graph) == {
        tuple(sorted((u, v))): weight for u, v, weight in network.edges(data="weight")
    }


@pytest.mark.parametrize("ending", ["graphml", "gexf"])
@given(network=networks())
def test_an_exported_graph_reads_back(tmp_path, ending, network):
    graph = engine.load_graph(network)
    predictions = engine.Labeler(graph).predict(graph.labels)
    engine.export_predictions(graph, predictions, tmp_path / f"out.{ending}")
    again = engine.load_graph(tmp_path / f"out.{ending}")
    assert (again.ids, edge_set(again)) == (graph.ids, edge_set(graph))
    assert again.labels == graph.labels
    assert again.attributes.columns("number", "category", "text") == []


def test_a_partly_labelled_pyg_graph_with_sparse_features():
    data = Data(
        x=torch.eye(3).to_sparse_csr(),
        edge_index=torch.tensor([[0], [1]]),
        y=torch.tensor([3, -1, 0]),
    )
    graph = engine.load_graph(data)
    assert (graph.ids, graph.labels) == (["0", "1", "2"], {"0": "3", "2": "0"})
    assert graph.data.x.is_sparse
    assert graph.data.edge_index.tolist() == [[0, 1], [1, 0]]


def test_lists_of_graphs_labelled_or_not():
    edges = torch.tensor([[0], [1]])
    items = [
        Data(x=torch.zeros(2, 0), edge_index=edges, edge_attr=torch.zeros(1, 0), y=y)
        for y in (torch.tensor([3]), None)
    ]
    assert engine.load_graphs(items).labels == {"0": "3"}
    networks = [nx.path_graph(3), nx.empty_graph(2), nx.empty_graph(0)]
    networks[1].graph["label"] = "apart"
    graphs = engine.load_graphs(networks)
    assert (graphs.ids, graphs.labels, graphs.node_ptr.tolist()) == (
        ["0", "1", "2"],
        {"1": "apart"},
        [0, 3, 5, 5],
    )


class Bomb:
    def __reduce__(self):
        return pytest.fail, ("a user's file was unpickled",)


def test_nothing_is_unpickled(tmp_path, write):
    adjacency = sp.csr_array(np.ones((2, 2)))
    parts = {
        f"adj_{part}": getattr(adjacency, part) for part in ("data", "indices", "indptr", "shape")
    }
    np.savez(tmp_path / "g.npz", class_names=np.array([Bomb()]), **parts)
    assert "pickled" in str(engine.load_graph(tmp_path / "g.npz").report)
    with pytest.raises(engine.InputError, match="pickle"):
        engine.load_graph(write("g.pt", pickle.dumps(Bomb())))


def test_xml_entities_are_refused(write):
    with pytest.raises(engine.InputError, match="entities"):
        engine.load_graph(
            write("g.graphml", '<!DOCTYPE g [<!ENTITY a "aa">]><graphml><node id="&a;"/></graphml>')
        )


@pytest.mark.parametrize(
    "name", ["g.json", "g.gml", "g.gexf", "g.npz", "g.zip", "g.xlsx", "g.parquet", "g.csv.gz"]
)
@pytest.mark.parametrize(
    "content", ["", "[" * 100_000, "<a><b></a>"], ids=["empty", "deep", "broken"]
)
def test_a_broken_file_is_an_input_error(write, name, content):
    with pytest.raises(engine.InputError, match=name):
        engine.load(write(name, content))


def test_an_archive_cannot_write_outside_its_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "g.zip", "w") as archive:
        archive.writestr("../escaped_A.txt", "1, 2")
    with pytest.raises(engine.InputError, match="outside"):
        engine.load_graphs(tmp_path / "g.zip")


@pytest.mark.parametrize("what", ["bytes after unpacking", "nodes", "edges", "columns"])
def test_input_past_a_limit_is_refused(write, monkeypatch, what):
    monkeypatch.setitem(limits.SIZES, what, (1, 1))
    with pytest.raises(engine.InputError, match=f"{what}, over the limit of 1"):
        engine.load_graph(write("e.csv.gz", gzip.compress(b"source,target\na,b\nb,c\n")))


@pytest.mark.parametrize(
    ("files", "nodes", "edges", "column"),
    [
        (("cora-text-edges.csv", "cora-text-nodes.csv"), 2708, 5278, "topic"),
        (("lastfm-edges.csv", "lastfm-nodes.csv"), 7624, 27806, "target"),
        (
            ("political-books-edges.csv", "political-books-nodes.csv"),
            105,
            441,
            "political_ideology",
        ),
        (("polbooks.gml",), 105, 441, "value"),
        (("Les Miserables.gexf",), 77, 254, "modularity_class"),
        (("miserables.json",), 77, 254, "group"),
        (("divided-they-blog.gexf",), 1224, 16715, "value"),
        (("air-routes-small-latest.graphml",), 47, 695, "type"),
        (("CA-GrQc.txt",), 5242, 14484, None),
        (("blogcatalog.npz",), 5196, 171743, None),
    ],
)
def test_public_samples(samples, files, nodes, edges, column):
    graph = engine.load_graph(*(samples / name for name in files))
    assert (len(graph), graph.num_edges, graph.attributes.columns("class")) == (
        nodes,
        edges,
        [column] if column else [],
    )


def test_an_archive_with_empty_graphs_keeps_them_all(samples):
    graphs = engine.load_graphs(samples / "Fingerprint.zip")
    assert (len(graphs.labels), int((np.diff(graphs.node_ptr) == 0).sum())) == (2800, 651)
