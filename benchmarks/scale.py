"""Each feature through Python, on planted data that nothing was tuned on.

`benchmarks.speed` runs this, one size a process so that peak memory is that size's own:
`python -m benchmarks.scale nodes 170000 1200000`. `python -m benchmarks.scale tables` reads tables
of two lengths and two widths, to show how the time grows.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse as sp

import engine
from benchmarks.planted import planted_graph, planted_graphs
from benchmarks.tables import Row, print_table
from engine import COLA, Labeler, RAHNet
from engine.api.node_map import lay_out_nodes
from engine.compare.memory import measure
from engine.features.pipeline import Features
from engine.training.devices import pick_device

T = TypeVar("T")
_DOCUMENT_EDGES = 150_000  # GraphML and its kin are timed up to here
_FIRST_ID = (
    1_000_000  # so that ids are equally long, and ten times the rows are ten times the bytes
)
rows: list[Row] = []


def step(name: str, work: Callable[[], T]) -> T:
    with measure(pick_device(None)) as cost:
        result = work()
    rows.append(
        {
            "work": name,
            "seconds": cost.seconds,
            "peak MB": round(cost.memory_mb),
            "peak GPU MB": cost.gpu_memory_mb,
        }
    )
    return result


def write_graph(folder: Path, nodes: int, edges: int) -> None:
    """`graph.npz`, its edges as `edges.csv`, and five labels a class as `labels.csv`."""
    data = planted_graph(nodes, edges, signal=2.0, homophily=0.5, seed=1)
    ends = data.edge_index.numpy()
    adjacency = sp.csr_array((np.ones(edges, bool), tuple(ends)), shape=(nodes, nodes))
    parts = {
        f"adj_{part}": getattr(adjacency, part) for part in ("data", "indices", "indptr", "shape")
    }
    np.savez(folder / "graph.npz", attr_matrix=data.x.numpy(), labels=data.y.numpy(), **parts)
    pd.DataFrame({"source": ends[0], "target": ends[1]}).to_csv(folder / "edges.csv", index=False)
    pd.DataFrame({"id": range(nodes), "label": data.y.numpy()}).groupby("label").head(5).to_csv(
        folder / "labels.csv", index=False
    )


def write_collection(folder: Path, sizes: list[int], seed: int) -> None:
    """In the TU format."""
    graphs = engine.load_graphs(planted_graphs(sizes, seed=seed))
    folder.mkdir(exist_ok=True)
    parts = {
        "A": (graphs.edges + np.repeat(graphs.node_ptr[:-1], np.diff(graphs.edge_ptr))).T + 1,
        "graph_indicator": np.repeat(np.arange(1, len(graphs) + 1), np.diff(graphs.node_ptr)),
        "graph_labels": list(graphs.labels.values()),
        "node_attributes": graphs.nodes.matrix,
    }
    for part, values in parts.items():
        pd.DataFrame(values).to_csv(folder / f"G_{part}.txt", header=False, index=False)


def tail_sizes(total: int) -> list[int]:
    shares = np.arange(1, 11) ** -1.3
    return np.maximum(3, (total * shares / shares.sum()).round()).astype(int).tolist()


def nodes(folder: Path, size: int, edges: int) -> str:
    write_graph(folder, size, edges)
    graph = step("read npz", lambda: engine.load_graph(folder / "graph.npz"))
    labels = engine.load_graph(folder / "graph.npz", labels=folder / "labels.csv").labels
    model = step("train", lambda: COLA().fit(graph))
    labeler = step("build the labeler", lambda: Labeler(graph, model))
    table = step("predict", lambda: labeler.predict(labels))
    whole = pd.DataFrame(rows)
    rows.append(
        {"work": "load, train and label, together", "seconds": whole["seconds"].sum()}
        | whole.iloc[:, 2:].max().to_dict()
    )
    suggested = step("suggest", lambda: labeler.suggest(labels))[0]
    step(
        "relabel after one more label",
        lambda: labeler.predict(labels | {suggested: graph.labels[suggested]}),
    )
    step("evaluate 1,000 tasks", lambda: engine.evaluate_nodes(labeler))
    step("build features", lambda: Features("adaptive").fit_transform(graph.attributes))
    step("embed", lambda: model.embed(graph))
    step("lay out the map", lambda: lay_out_nodes(labeler))
    step("save the model", lambda: model.save(folder / "model"))
    step("load the model", lambda: engine.load_model(folder / "model"))
    step("export CSV", lambda: engine.export_predictions(graph, table, folder / "out.csv"))
    step("read an edge table, CSV", lambda: engine.load_graph(folder / "edges.csv"))
    pd.read_csv(folder / "edges.csv").to_parquet(folder / "edges.parquet")
    step("read an edge table, Parquet", lambda: engine.load_graph(folder / "edges.parquet"))
    if edges <= _DOCUMENT_EDGES:
        _documents(folder, graph, table)
    is_right = table["label"] == table["id"].map(graph.labels)
    return f"{100 * is_right.mean():.1f}% right from five labels a class"


def _documents(folder: Path, graph: engine.Graph, table: pd.DataFrame) -> None:
    for kind in ("GraphML", "GEXF"):
        step(
            f"export {kind}",
            partial(engine.export_predictions, graph, table, folder / f"out.{kind.lower()}"),
        )
    edges = pd.read_csv(folder / "edges.csv")
    edges.to_excel(folder / "out.xlsx", index=False)
    nx.write_gml(network := nx.from_pandas_edgelist(edges), folder / "out.gml")
    (folder / "out.json").write_text(json.dumps(nx.node_link_data(network, edges="edges")))
    for kind in ("GraphML", "GEXF", "GML", "JSON", "xlsx"):
        step(f"read {kind}", partial(engine.load_graph, folder / f"out.{kind.lower()}"))


def tables(folder: Path) -> str:
    """Read edge tables of 1 and 10 million rows, and node tables of 500 and 5,000 columns."""
    random = np.random.default_rng(0)
    edges, node_table = folder / "edges.csv", folder / "nodes.csv"
    edges.write_text("source,target\n0,1\n")
    for width in (500, 5_000):
        flags = pd.DataFrame(random.integers(0, 2, (1_000, width))).add_prefix("word")
        flags.assign(label=flags.index % 5).to_csv(node_table, index_label="id")
        step(f"read {width:,} columns", partial(engine.load_graph, edges, node_table))
    for length in (1_000_000, 10_000_000):
        ends = _FIRST_ID + random.integers(0, length // 10, (length, 2))
        pd.DataFrame(ends, columns=["source", "target"]).to_csv(edges, index=False)
        step(f"read {length:,} edges", partial(engine.load_graph, edges))
    return "1,000 rows in each node table, and ten edges a node"


def graphs(folder: Path, size: int) -> str:
    write_collection(folder / "tu", tail_sizes(size), seed=0)
    train, test = (
        step("read a TU folder", lambda: engine.load_graphs(folder / "tu")),
        engine.load_graphs(planted_graphs([100] * 10, seed=1)),
    )
    model = step("train", lambda: RAHNet().fit(train))
    scores = step("classify and score 1,000 graphs", lambda: engine.evaluate_graphs(model, test))
    step("retrieve for 1,000 graphs", lambda: model.retrieve(test))
    step("save the model", lambda: model.save(folder / "model"))
    step("load the model", lambda: engine.load_model(folder / "model"))
    return f"{scores.balanced_accuracy:.1f}% balanced accuracy"


def letters(folder: Path) -> str:
    everything = engine.load_graphs("Letter-high")
    model, thousand = (
        RAHNet().fit(engine.long_tail_split(everything, 50)[0]),
        everything.take(range(1000)),
    )
    step(
        "classify and retrieve for 1,000 Letter graphs",
        lambda: (model.predict(thousand), model.retrieve(thousand)),
    )
    return "Letter-high at IF 50"


if __name__ == "__main__":
    COLA(steps=3).fit(planted_graph(300, 900))  # start CUDA and load its libraries
    kinds: dict[str, Callable[..., str]] = {
        "nodes": nodes,
        "graphs": graphs,
        "letters": letters,
        "tables": tables,
    }
    with tempfile.TemporaryDirectory() as scratch:
        verdict = kinds[sys.argv[1]](Path(scratch), *map(int, sys.argv[2:]))
    print_table(f"{' '.join(sys.argv[1:])}: {verdict}", rows, 2)
