"""Each feature through Python, as jobs for `print_costs`. Nothing was tuned on their data."""

import dataclasses
import json
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import engine
from benchmarks.graphs import load
from benchmarks.inputs import Files, tail_sizes, write_collection, write_graph, write_tables
from benchmarks.planted import planted_graphs
from benchmarks.timing import Stopwatch
from engine import COLA, Labeler, RAHNet
from engine.api.node_map import lay_out_nodes
from engine.features.linking import NEIGHBOURS, likeness_vectors
from engine.numerics.neighbours import nearest, nearest_others, sample_rows

_EDGES_A_NODE = 10
_DOCUMENT_EDGES = 100_000  # GraphML and its kin are timed up to here
_FIRST_ID = 1_000_000  # so that all ids are equally long
_WIDE_TABLE_ROWS = 1_000
_RECALL_SAMPLE = 1_000
_NEW_GRAPHS = 1_000


def network(step: Stopwatch, folder: Path, nodes: int) -> str:
    """A graph of so many `nodes`, with 128 features and ten classes."""
    write_graph(folder, nodes, _EDGES_A_NODE * nodes)
    labels = pd.read_csv(folder / "labels.csv", dtype=str, index_col="id")["label"].to_dict()
    graph = step("read npz", lambda: engine.load_graph(folder / "graph.npz"))
    model = step("train", lambda: COLA().fit(graph))
    labeler = step("build the labeler", lambda: Labeler(graph, model))
    table = step("predict", lambda: labeler.predict(labels))
    step.subtotal("from files to classes")

    _ask(step, labeler, labels, pd.Series(graph.labels))
    step("evaluate 1,000 tasks", lambda: engine.evaluate_nodes(labeler))
    step("embed", lambda: model.embed(graph))
    step("export CSV", lambda: engine.export_predictions(graph, table, folder / "out.csv"))
    if _EDGES_A_NODE * nodes <= _DOCUMENT_EDGES:
        _documents(step, folder, graph, table)
    return _share_right(table, pd.Series(graph.labels))


def table_of(kind: str, step: Stopwatch, folder: Path, size: int) -> str:
    """The labeler's whole work on `size` items of one `kind` of planted table."""
    files = write_tables(kind, folder, size)
    labels = pd.read_csv(files.labels, dtype=str, index_col="id")["class"].to_dict()
    data = step("read", lambda: engine.load(**files.now))
    model = step("train", lambda: COLA().fit(data)) if isinstance(data, engine.Graph) else None
    labeler = step("build the labeler", lambda: Labeler(data, model))
    table = step("predict", lambda: labeler.predict(labels))
    step.subtotal("from files to classes")

    _ask(step, labeler, labels, files.truth)
    verdict = _share_right(table, files.truth)
    if isinstance(data, engine.Graphs):
        return f"{verdict}, {_train_on_molecules(step, data, files)}"

    def add_data() -> pd.DataFrame:
        larger = Labeler(engine.load(**files.together), model)
        return engine.compare_predictions(table, larger.predict(labels))

    step("add a twentieth, and list the changes", add_data)
    if kind == "measurements":
        verdict += f", {_link_recall(data):.1%} of the true nearest rows linked"
    return verdict


def arxiv_titles(step: Stopwatch, folder: Path, nodes: int) -> str:
    """From the files of arXiv 2023, which has so many `nodes`, to a trained labeler, twice."""

    def from_files() -> Labeler:
        graph = load("arXiv 2023")
        return Labeler(graph, COLA().fit(graph))

    step("the first time", from_files)
    labeler = step("with its sentence vectors cached", from_files)
    return f"{len(labeler.graph):,} titles"


def collection(step: Stopwatch, folder: Path, size: int) -> str:
    """RAHNet on `size` graphs of about 70 nodes, in ten long-tailed classes."""
    sizes = tail_sizes(size)
    write_collection(folder / "tu", sizes, seed=0)
    test = engine.load_graphs(planted_graphs([_NEW_GRAPHS // len(sizes)] * len(sizes), seed=1))
    train = step("read a TU folder", lambda: engine.load_graphs(folder / "tu"))
    model = step("train", lambda: RAHNet().fit(train))
    answers = step("answer for 1,000 graphs", lambda: model.answer(test))
    step("save the model", lambda: model.save(folder / "model"))
    step("load the model", lambda: engine.load_model(folder / "model"))
    return _share_right(answers.table(), pd.Series(test.labels))


def edge_table(step: Stopwatch, folder: Path, rows: int) -> str:
    """Reading so many `rows` of edges."""
    ends = _FIRST_ID + np.random.default_rng(0).integers(0, rows // _EDGES_A_NODE, (rows, 2))
    edges = pd.DataFrame(ends, columns=["source", "target"])
    edges.to_csv(folder / "edges.csv", index=False)
    edges.to_parquet(folder / "edges.parquet")
    step("read CSV", partial(engine.load_graph, folder / "edges.csv"))
    graph = step("read Parquet", partial(engine.load_graph, folder / "edges.parquet"))
    return f"{len(graph):,} nodes"


def wide_table(step: Stopwatch, folder: Path, columns: int) -> str:
    """Reading a node table of so many `columns` of flags."""
    edges, nodes = folder / "edges.csv", folder / "nodes.csv"
    edges.write_text("source,target\n0,1\n")
    flags = np.random.default_rng(0).integers(0, 2, (_WIDE_TABLE_ROWS, columns))
    table = pd.DataFrame(flags).add_prefix("word")
    table.assign(label=table.index % 5).to_csv(nodes, index_label="id")
    graph = step("read CSV", partial(engine.load_graph, edges, nodes))
    return f"{len(graph):,} nodes"


def _ask(step: Stopwatch, labeler: Labeler, labels: dict[str, str], truth: pd.Series) -> None:
    """All that a person asks of a labeler besides its predictions."""
    step("suggest", lambda: labeler.suggest(labels))
    step("rank", lambda: labeler.rank(labels, min(labels.values())))
    step("assess, by the labels", lambda: labeler.assess(labels))
    checked = truth[labeler.spot_check(labels)].to_dict()
    step("assess, by a spot-check", lambda: labeler.assess(labels, checked))
    step("novelty", lambda: labeler.novelty(labels))
    step("find new classes", lambda: labeler.unfamiliar_groups(labels))
    step("lay out the map", lambda: lay_out_nodes(labeler))


def _train_on_molecules(step: Stopwatch, molecules: engine.Graphs, files: Files) -> str:
    train, val, test = engine.split(dataclasses.replace(molecules, labels=files.truth.to_dict()))
    model = step("train RAHNet on 70%", lambda: RAHNet().fit(train, val))
    step("answer for 20%", lambda: model.answer(test))
    return f"RAHNet's AUC {engine.evaluate_graphs(model, test).auc:.1f}"


def _documents(step: Stopwatch, folder: Path, graph: engine.Graph, table: pd.DataFrame) -> None:
    for kind in ("GraphML", "GEXF"):
        path = folder / f"out.{kind.lower()}"
        step(f"export {kind}", partial(engine.export_predictions, graph, table, path))
    edges = pd.read_csv(folder / "edges.csv")
    edges.to_excel(folder / "out.xlsx", index=False)
    plain = nx.from_pandas_edgelist(edges)
    nx.write_gml(plain, folder / "out.gml")
    (folder / "out.json").write_text(json.dumps(nx.node_link_data(plain, edges="edges")))
    for kind in ("GraphML", "GEXF", "GML", "JSON", "xlsx"):
        step(f"read {kind}", partial(engine.load_graph, folder / f"out.{kind.lower()}"))


def _link_recall(graph: engine.Graph) -> float:
    """The share of a sample's exactly nearest rows that the index finds."""
    points = likeness_vectors(graph.attributes)
    rows = sample_rows(len(points), _RECALL_SAMPLE)
    exact = nearest(points[rows], points, 1 + NEIGHBOURS)[1][:, 1:]
    found = nearest_others(points, NEIGHBOURS)[rows]
    return float((exact[:, :, None] == found[:, None]).any(dim=2).float().mean())


def _share_right(table: pd.DataFrame, truth: pd.Series) -> str:
    is_right = table["label"] == table["id"].map(truth)
    return f"{is_right.mean():.1%} right"
