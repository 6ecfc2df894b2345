import re

import numpy as np
import pandas as pd
import pytest

import engine
from app.tabs.rare import inspection
from benchmarks.planted import planted_graphs
from benchmarks.serving import Refused
from tests.app.page.visitor import chosen

QUICK = "steps: 2, members: 1, classifier_steps: 2, aligned_edges: 4"


@pytest.fixture
def shapes(tmp_path):
    """Writes a collection as edge and node tables, with `sizes` graphs a class."""

    def write(name, sizes, labelled=True, shift=0.0):
        edges, nodes = [], []
        for number, graph in enumerate(planted_graphs(sizes, 6, 2, 0.1)):
            ends = pd.DataFrame(graph.edge_index.T.numpy(), columns=["source", "target"])
            edges.append(ends.assign(graph_id=f"g{number}"))
            own = pd.DataFrame(graph.x.numpy() + shift, columns=["a", "b", "c"])
            own = own.assign(graph_id=f"g{number}", id=np.arange(len(own)))
            nodes.append(own.assign(label=f"class {int(graph.y)}") if labelled else own)
        paths = tmp_path / f"{name}.csv", tmp_path / f"{name}-nodes.csv"
        for tables, path in zip((edges, nodes), paths):
            pd.concat(tables).to_csv(path, index=False)
        return paths

    return write


@pytest.fixture
def chemist(visit, shapes):
    """A visitor with a model on a collection that has a class of one graph."""
    visitor = visit()
    visitor.load(*shapes("shapes", [20, 8, 1]), tab="graphs")
    assert "Finished" in visitor.train("graphs", changes=QUICK)["graphs-status"]
    return visitor


def thumbnails(visitor):
    return re.findall(r'title="Graph (\w+)"[^>]*data-row="(\d+)"', visitor.shown["rare-gallery"])


def test_counts_beside_the_scores_are_the_models_own(visit):
    visitor = visit()
    visitor.send("graphs", "open")
    before = visitor.figures("rare-bars"), visitor.text("rare-summary")
    assert chosen(visitor.shown["graphs-toolbar"], "imbalance") == "20"
    visitor.send("graphs", "imbalance", fields={"imbalance": "5"})
    assert (visitor.figures("rare-bars"), visitor.text("rare-summary")) == before
    assert "The next training would have 104 down to 21" in visitor.text("rare-plan")


def test_the_imbalance_that_is_named_is_the_real_one(visit, shapes):
    visitor = visit()
    visitor.load(*shapes("few", [12, 12]), tab="graphs")
    visitor.send("graphs", "imbalance", fields={"imbalance": "100"})
    assert "8 down to 1 training graphs a class, an imbalance of 8 to 1" in visitor.text(
        "rare-plan"
    )


def test_graphs_are_chosen_from_pages_of_thumbnails(visit):
    visitor, seen = visit(), []
    visitor.send("graphs", "class", name="7")
    for _ in range(3):
        seen += thumbnails(visitor)
        visitor.send("graphs", "turn", by=1)
    assert len(set(seen)) == len(seen) == 35
    graph, row = seen[-1]
    visitor.send("graphs", "graph", row=row)
    first = visitor.figures("rare-evidence")[0]
    assert (first["title"], first["notes"][1]) == (f"Graph {graph}", "true class 7")
    assert visitor.shown["rare-gallery"].count("<svg") == 11


def test_a_class_of_one_graph_is_named_and_its_bar_opens_it(chemist):
    assert "Not scored, since training needed every graph: class 2" in chemist.text("rare-summary")
    assert "class 2" in chemist.figures("rare-bars")[1]["data"][0]["customdata"]
    for name in ("class 0", "class 2"):
        chemist.send("graphs", "pick", values=[name])
        assert chemist.figures("rare-evidence")[0]["notes"][1] == f"true class {name}"
    assert "trained on it" in chemist.figures("rare-evidence")[0]["notes"][2]


def test_graphsage_stands_only_beside_the_data_that_it_was_scored_on(chemist, shapes):
    assert "GraphSAGE" in chemist.text("rare-summary")
    assert "recipe default (" in chemist.text("rare-summary")
    chemist.load(*shapes("same-edges", [20, 8, 1], shift=1.0), tab="graphs")
    assert chemist.shown["graphs-status"] == chemist.shown["rare-summary"] == ""
    chemist.send("graphs", "model", fields={"model": "rahnet-shapes-1"})
    assert "GraphSAGE" not in chemist.text("rare-summary")
    assert "may have been trained on" in chemist.text("rare-summary")


def test_new_graphs_are_classified_inspected_and_exported_in_their_own_tab(chemist, shapes, visit):
    other = visit(chemist.key)
    other.send("graphs", "open")
    chemist.send("graphs", "classify", *map(str, shapes("new", [2, 1], labelled=False)))
    assert "Newly classified" in chemist.text("rare-gallery")
    assert len(chemist.figures("rare-evidence")) > 1
    for visitor, size in ((chemist, 3), (other, 29)):
        visitor.send("graphs", "export_classes", fields={"format": ".xlsx"})
        assert len(pd.read_excel(visitor.file)) == size


def test_new_graphs_that_do_not_fit_leave_nothing_behind(chemist, write):
    bare = write("bare.csv", "graph_id,source,target\n1,a,b\n2,a,b\n2,b,c\n")
    with pytest.raises(Refused, match=r"rahnet-shapes-1 does not fit bare\.csv"):
        chemist.send("graphs", "classify", str(bare), None)
    assert [each.title for each in chemist.workspace.uploads()] == ["shapes.csv"]


def test_a_model_is_refused_for_classes_that_it_does_not_know(chemist):
    chemist.choose("Digit graphs", "graphs")
    with pytest.raises(Refused, match="does not fit Digit graphs"):
        chemist.send("graphs", "model", fields={"model": "rahnet-shapes-1"})
    assert chosen(chemist.shown["graphs-toolbar"], "model") == "digit-graphs"


def test_a_sample_of_a_large_collection_keeps_its_rare_classes(monkeypatch):
    monkeypatch.setattr(inspection, "_MOST_GRAPHS", 30)
    graphs = engine.load_graphs(planted_graphs([200, 2], 4, 1))
    assert inspection._sample_by_class(graphs).class_sizes() == {"0": 30, "1": 2}
