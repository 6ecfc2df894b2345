"""Random graphs come back whole from every format, and other formats are refused by name."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch_geometric.data import Data

import engine
from tests.support.needs import edge_set


@st.composite
def networks(draw):
    size = draw(st.integers(5, 9))
    network = nx.gnm_random_graph(size, draw(st.integers(4, 10)), seed=draw(st.integers(0, 999)))
    for u, v in network.edges:
        network[u][v]["weight"] = draw(st.sampled_from([0.5, 2.0, 3.0]))
    return nx.relabel_nodes(network, lambda node: f"n{node}")


def as_json(convert):
    return lambda network, path: path.write_text(json.dumps(convert(network)))


def as_sif(network, path):
    lines = [f"{u}\tlinks to\t{v}" for u, v in network.edges]
    path.write_text("\n".join([*lines, *nx.isolates(network)]))


def as_incidence(network, path):
    matrix = pd.DataFrame(nx.incidence_matrix(network).toarray().astype(int), list(network))
    matrix.add_prefix("e").to_csv(path)


def matrix_of(network):
    return nx.to_scipy_sparse_array(network, format="csr")


def elements(network):
    parts = nx.cytoscape_data(network)["elements"]
    return parts["nodes"] + parts["edges"]


def by_id(network):
    edges = nx.node_link_data(network, edges="edges")["edges"]
    return {"graph": {"nodes": {node: {} for node in network}, "edges": edges}}


# A writer, the number of the first node where names are lost, and what else the format loses.
WRITERS = {
    "g.net": (nx.write_pajek, None, ""),
    "g.adjlist": (nx.write_adjlist, None, "weights"),
    "g.sif": (as_sif, None, "weights"),
    "g.edgelist": (nx.write_edgelist, None, "isolates"),
    "weighted.txt": (nx.write_weighted_edgelist, None, "isolates"),
    "g.cyjs": (as_json(nx.cytoscape_data), None, ""),
    "elements.json": (as_json(elements), None, ""),
    "adjacency.json": (as_json(nx.adjacency_data), None, ""),
    "dicts.json": (as_json(nx.to_dict_of_dicts), None, ""),
    "lists.json": (as_json(nx.to_dict_of_lists), None, "weights"),
    "jgf.json": (as_json(by_id), None, ""),
    "pairs.json": (as_json(lambda g: list(g.edges(data="weight"))), None, "isolates"),
    "records.json": (
        lambda g, p: nx.to_pandas_edgelist(g).to_json(p, orient="records"),
        None,
        "isolates",
    ),
    "g.jsonl": (
        lambda g, p: nx.to_pandas_edgelist(g).to_json(p, orient="records", lines=True),
        None,
        "isolates",
    ),
    "matrix.csv": (lambda g, p: nx.to_pandas_adjacency(g).to_csv(p), None, ""),
    "matrix.xlsx": (lambda g, p: nx.to_pandas_adjacency(g).to_excel(p), None, ""),
    "matrix.parquet": (lambda g, p: nx.to_pandas_adjacency(g).to_parquet(p), None, ""),
    "incidence.csv": (as_incidence, None, "weights"),
    "matrix.txt": (lambda g, p: np.savetxt(p, nx.to_numpy_array(g)), 0, ""),
    "g.npy": (lambda g, p: np.save(p, nx.to_numpy_array(g)), 0, ""),
    "g.npz": (lambda g, p: sp.save_npz(p, matrix_of(g)), 0, ""),
    "g.mtx": (lambda g, p: scipy.io.mmwrite(p, matrix_of(g)), 1, ""),
    "g.mat": (lambda g, p: scipy.io.savemat(p, {"A": matrix_of(g)}), 1, ""),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=6)
@given(network=networks())
def test_a_random_graph_comes_back(tmp_path, name, network):
    write, first_number, lost = WRITERS[name]
    write(network, tmp_path / name)
    graph = engine.load_graph(tmp_path / name)
    if first_number is not None:
        network = nx.relabel_nodes(network, lambda node: str(int(node[1:]) + first_number))
    assert set(graph.ids) == {node for node in network if network[node] or lost != "isolates"}
    assert edge_set(graph) == {
        tuple(sorted((u, v))): 1 if lost == "weights" else weight
        for u, v, weight in network.edges(data="weight")
    }


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.txt", "// ours\nstrict digraph G {\n a -> b\n}", "DOT"),
        ("g.txt", "nodedef>name VARCHAR\na\n", "GDF"),
        ("g.dat", "DL n=3\nformat = edgelist1\ndata:\n1 2\n", "UCINET"),
        ("g.col", "c a graph\np edge 3 2\ne 1 2\ne 2 3\n", "DIMACS"),
        ("edges.csv", "\n<!DOCTYPE html><html><body>Sign in, please</body></html>", "web page"),
        ("g.xls", "anything", "xlsx or CSV"),
        ("g.xml", "<rss><item/></rss>", "neither GraphML nor GEXF"),
        ("g.json", '{"name": "a package", "version": 2}', "node-link JSON"),
    ],
)
def test_another_format_is_refused_by_name(write, name, text, cause):
    with pytest.raises(engine.InputError, match=cause):
        engine.load(write(name, text))


@pytest.mark.parametrize(
    "text",
    [
        '*Vertices 4\n1 "a b" 0.1 0.2\n2 "c"\n*Arcslist\n1 2 3\n*Edges\n3 4 2.5\n',
        "%%MatrixMarket matrix coordinate real general\n% ours\n4 4 3\n1 2 1\n1 3 1\n3 4 2.5\n",
    ],
)
def test_a_format_is_known_by_its_first_lines(write, text):
    assert edge_set(engine.load_graph(write("g.txt", text))) == {
        ("1", "2"): 1,
        ("1", "3"): 1,
        ("3", "4"): 2.5,
    }


def test_trees_in_json(write):
    tree = nx.tree_data(nx.DiGraph([("a", "b"), ("a", "c"), ("c", "d")]), "a")
    assert engine.load_graph(write("t.json", json.dumps(tree))).ids == list("abcd")
    flare = {"name": "x", "children": [{"name": "x"}, {"name": "y", "children": [{"name": "z"}]}]}
    assert engine.load_graph(write("t.json", json.dumps(flare))).num_edges == 3


def test_matlab_features_and_classes(tmp_path):
    variables = {"Network": np.eye(3, k=1), "Attributes": np.eye(3), "Label": [[1, 2, 2]]}
    scipy.io.savemat(tmp_path / "g.mat", variables)
    graph = engine.load_graph(tmp_path / "g.mat")
    assert (graph.labels, graph.attributes.matrix.shape) == ({"1": "1", "2": "2", "3": "2"}, (3, 3))


def test_what_a_file_holds_and_a_graph_cannot_gets_a_note(write):
    xml = '<graphml><graph><node id="a"/><hyperedge/></graph></graphml>'
    assert "Hyperedges left out: 1" in str(engine.load(write("g.graphml", xml)).report)
    write("R/R_A.txt", "1, 2\n")
    write("R/R_graph_indicator.txt", "1\n1\n")
    folder = write("R/R_graph_attributes.txt", "0.37\n").parent
    assert "regression targets" in str(engine.load(folder).report)


def test_edges_keep_their_direction_repeats_loops_and_columns(write):
    text = "source,target,rating,type,day\na,b,-2,buy,2024-01-02\na,b,4,sell,2024-01-03\n"
    graph = engine.load_graph(write("e.csv", text + "c,a,1,buy,2024-01-04\nc,c,1,buy,2024-01-05\n"))
    edges = graph.edges
    assert (edges.sources.tolist(), edges.targets.tolist()) == ([0, 0, 2, 2], [1, 1, 0, 2])
    assert edges.attributes.roles == {"rating": "number", "type": "category", "day": "date"}
    assert (edges.sources.dtype, edges.directed) == (np.int32, True)
    inner = graph.subgraph(np.array([1, 0])).edges
    assert (inner.sources.tolist(), inner.attributes.table["rating"].tolist()) == ([1, 1], [-2, 4])


def test_edges_are_undirected_only_where_the_format_says_so(write):
    gephi = write("e.csv", "Source,Target,Type\na,b,Undirected\n")
    sources = [gephi, nx.path_graph(2), nx.DiGraph([(0, 1)])]
    assert [engine.load_graph(each).edges.directed for each in sources] == [False, False, True]


def test_minus_one_in_y_is_no_class_for_nodes_and_for_graphs():
    ends, y = torch.tensor([[0], [1]]), torch.tensor([0, -1, 2])
    graph = engine.load_graph(Data(edge_index=ends, edge_attr=torch.ones(1, 4), y=y))
    graphs = engine.load_graphs([Data(edge_index=ends, y=value) for value in y])
    assert graph.labels == graphs.labels == {"0": "0", "2": "2"}
    assert graph.edges.attributes.matrix.shape == (1, 4)
