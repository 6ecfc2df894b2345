"""Planted data as the files that a person would bring."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

import engine
from benchmarks.planted import planted_graph, planted_graphs
from benchmarks.planted_tables import KINDS

# A small and a large size of each kind of table: rows, or for payments, accounts.
SIZES = {
    "measurements": [20_000, 200_000],
    "texts": [2_000, 20_000],
    "payments": [10_000, 100_000],
    "molecules": [1_000, 10_000],
}
_LABELS_A_CLASS = 5
_LATER_SHARE = 0.05  # of the items, which come next month
_ZIPF_EXPONENT = 1.3
_TAIL_CLASSES = 10
_SMALLEST_CLASS = 3


@dataclass
class Files:
    """One dataset on disk.

    Attributes:
        now: The paths of its tables, by the argument of `engine.load` that takes each.
        later: Next month's tables, in the same way. A collection has none.
        labels: A table of five labels a class.
        truth: The class of every item, by id.
    """

    now: dict[str, Any]
    later: dict[str, Any]
    labels: Path
    truth: pd.Series

    @property
    def first_class(self) -> str:
        """A class to find more of. With two classes it is the rare one."""
        return str(self.truth.min())

    @property
    def together(self) -> dict[str, Any]:
        """`now` and `later`, as arguments of `engine.load`."""
        return {part: [path, self.later[part]] for part, path in self.now.items()}


def write_tables(kind: str, folder: Path, size: int) -> Files:
    """Write `size` items of one of the `KINDS` into `folder`, and a twentieth as many for later."""
    is_collection = kind == "molecules"
    total = size if is_collection else round(size * (1 + _LATER_SHARE))
    tables = KINDS[kind](total, np.random.default_rng(0))
    truth = tables.classes.rename("class").rename(index=str).rename_axis("id")
    files = Files({}, {}, folder / "labels.csv", truth)
    truth[:size].groupby(truth).head(_LABELS_A_CLASS).to_csv(files.labels)

    if tables.edges is not None:
        part, table = "source", tables.edges
        is_later = table.iloc[:, :2].max(axis=1) >= size
    else:
        assert tables.items is not None
        part, table = "source" if is_collection else "nodes", tables.items.reset_index(names="id")
        is_later = table["id"] >= size
    files.now[part] = folder / f"{kind}.csv"
    table[~is_later].to_csv(files.now[part], index=False)
    if is_later.any():
        files.later[part] = folder / f"later-{kind}.csv"
        table[is_later].to_csv(files.later[part], index=False)
    return files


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
    truth = pd.DataFrame({"id": range(nodes), "label": data.y.numpy()})
    truth.groupby("label").head(_LABELS_A_CLASS).to_csv(folder / "labels.csv", index=False)


def write_collection(folder: Path, sizes: list[int], seed: int) -> None:
    """Write `sizes[c]` planted graphs of each class c, in the TU format."""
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
    """Ten long-tailed class sizes, which add up to about `total`."""
    shares = np.arange(1, _TAIL_CLASSES + 1) ** -_ZIPF_EXPONENT
    sizes = (total * shares / shares.sum()).round()
    return np.maximum(_SMALLEST_CLASS, sizes).astype(int).tolist()
