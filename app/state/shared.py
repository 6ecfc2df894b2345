"""Datasets, models and maps in memory. Visitors who use the same one share it, and nobody changes it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

import engine
from app.jobs.reading import read_upload
from app.state.cache import Cache
from app.state.dataset import Dataset
from engine import COLA, Graph, Graphs, Labeler, RAHNet
from engine.api.node_map import lay_out_nodes
from engine.core import limits
from engine.data import catalog
from engine.data.attributes import as_text
from engine.labelling.views import Views
from engine.numerics.neighbours import sample_rows
from engine.store import checkpoint
from engine.training.progress import Progress, finish

CACHE = Cache(limits.most("bytes of data kept in memory"))
_SCORED = 20_000  # nodes on which accuracy is shown


@dataclass
class Scene:
    """A graph with its labeler and its map."""

    key: str
    labeler: Labeler
    positions: np.ndarray

    @property
    def graph(self) -> Graph:
        return self.labeler.graph

    @cached_property
    def drawn(self) -> np.ndarray:
        return sample_rows(len(self.graph), limits.most("nodes drawn on a map")).numpy()

    @cached_property
    def scored(self) -> np.ndarray:
        return sample_rows(len(self.graph), _SCORED).numpy()

    @cached_property
    def truth(self) -> tuple[np.ndarray, list[str]] | None:
        """Class numbers and names, where the data holds the answers and not a start on labelling."""
        return self.graph.targets() if self.graph.fully_labelled else None

    @cached_property
    def titles(self) -> pd.Series:
        ids, names = (
            self.graph.index.to_series(index=range(len(self.graph))),
            self.graph.attributes.names(),
        )
        return "Node " + ids if names is None else names.mask(names == "", "Node " + ids)

    def search(self, text: str, most: int) -> list[int]:
        """The node with that id, then those whose name or text holds it."""
        table = self.graph.attributes.table
        columns = [
            self.titles,
            *(as_text(table[name]) for name in self.graph.attributes.columns("name", "text")),
        ]
        rows = np.flatnonzero(self.graph.index == text).tolist()
        for column in [*columns, self.graph.index.to_series()]:
            if len(rows) < most:
                rows += np.flatnonzero(column.str.contains(text, case=False, regex=False))[
                    :most
                ].tolist()
        return list(dict.fromkeys(rows))[:most]


def data(dataset: Dataset, report: Callable[[Progress], object] | None = None) -> Graph | Graphs:
    def read() -> Graph | Graphs:
        if entry := catalog.ENTRIES.get(dataset.key):
            return catalog.read(entry, finish(catalog.fetch(entry), report))
        return read_upload(dataset)

    return CACHE.get(dataset.signature(), read, _bytes)


def model(folder: Path) -> COLA | RAHNet:
    """A model that works on the CPU: the serving process never touches CUDA."""
    size = sum(path.stat().st_size for path in folder.glob(checkpoint.WEIGHTS))
    return CACHE.get(
        model_key(folder), lambda: engine.load_model(folder, "cpu"), lambda _: 4 * size
    )


def model_key(folder: Path | None) -> str:
    return f"{folder}@{(folder / checkpoint.CONFIG).stat().st_mtime_ns}" if folder else ""


def scene(
    dataset: Dataset, folder: Path | None, built: tuple[Views, np.ndarray] | None = None
) -> Scene:
    """With no model, the training-free map. `built` is one that the training process has already made."""
    key = str(hash((dataset.signature(), model_key(folder))))

    def make() -> Scene:
        graph = engine.load_graph(data(dataset))
        encoder: Any = model(folder) if folder else None
        if built:
            return Scene(key, Labeler.from_views(graph, built[0], encoder), built[1])
        labeler = Labeler(graph, encoder, "cpu")
        return Scene(key, labeler, lay_out_nodes(labeler))

    return CACHE.get(
        ("scene", key), make, lambda made: made.labeler.views.nbytes + _bytes(made.graph)
    )


def _bytes(held: Graph | Graphs) -> int:
    """Roughly, with 200 bytes for each id and label."""
    parts = [held.attributes] if isinstance(held, Graph) else [held.nodes, held.edge_attributes]
    edges = held.adjacency.nnz if isinstance(held, Graph) else held.edges.size
    values = sum(
        (8 if sp.issparse(part.matrix) else 4) * part.matrix.size
        for part in parts
        if part.matrix is not None
    )
    return (
        200 * len(held)
        + 8 * edges
        + values
        + sum(int(part.table.memory_usage().sum()) for part in parts)
    )
