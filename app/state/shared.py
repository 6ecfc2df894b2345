"""Datasets, models and maps in memory. Visitors share them, and nobody changes them."""

import hashlib
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import scipy.sparse as sp

import engine
from app.jobs import reading
from app.jobs.reading import read_upload
from app.state.cache import remember
from app.state.dataset import Dataset
from app.state.scene import Scene
from engine import COLA, Graph, Graphs, InputError, Labeler, RAHNet
from engine.api.node_map import lay_out_nodes
from engine.data import catalog
from engine.features import sentences
from engine.labelling.views import Views
from engine.store import checkpoint
from engine.training.devices import CPU
from engine.training.progress import Steps, finish

_BYTES_AN_ITEM = 200  # its id and its label
_BYTES_AN_EDGE = 8
_MODEL_GROWTH = 4  # a loaded model, against its file


def download(dataset: Dataset) -> Steps[None]:
    """Fetch the files of `dataset`, if it is in the catalog and they are not here yet."""
    if dataset.key in catalog.ENTRIES:
        yield from catalog.fetch(catalog.ENTRIES[dataset.key])


def data(dataset: Dataset) -> Graph | Graphs:
    """What the files of `dataset` hold."""

    def read() -> Graph | Graphs:
        entry = catalog.ENTRIES.get(dataset.key)
        if entry is None:
            return read_upload(dataset)
        return catalog.read(entry, finish(catalog.fetch(entry)))

    return remember(dataset.signature(), read, data_bytes)


def with_own_kind(dataset: Dataset) -> Dataset:
    """The upload `dataset`, with the kind that its files turn out to hold."""
    found = reading.read_apart(dataset.read_either_kind, dataset.title)
    settled = dataset.model_copy(update={"kind": "nodes" if isinstance(found, Graph) else "graphs"})
    remember(settled.signature(), lambda: found, data_bytes)
    return settled


def model(folder: Path) -> COLA | RAHNet:
    """The model in `folder`, working on the CPU: the serving process never touches CUDA."""
    size = _MODEL_GROWTH * sum(path.stat().st_size for path in folder.glob(checkpoint.WEIGHTS))
    return remember(_model_key(folder), lambda: engine.load_model(folder, "cpu"), lambda _: size)


def pair_key(dataset: Dataset, folder: Path | None) -> str:
    """Names `dataset`, as it is read now, together with the model in `folder`."""
    both = dataset.signature() + (_model_key(folder) if folder else "")
    return hashlib.sha256(both.encode()).hexdigest()[:16]


def scene(
    dataset: Dataset, folder: Path | None, built: tuple[Views, np.ndarray] | None = None
) -> Scene:
    """A graph or a collection, with its labeler and its map.

    Args:
        dataset: What is to be labelled.
        folder: A COLA model, or `None` for the training-free method.
        built: The views and the map, where the training process has made them already.
    """
    key = pair_key(dataset, folder)

    def make() -> Scene:
        graph = data(dataset)
        encoder = model(folder) if folder else None
        if isinstance(encoder, RAHNet):
            raise InputError("That model classifies whole graphs. Choose a COLA model.")
        if encoder and encoder.sentence_model:
            _warm_up(encoder.sentence_model)
        if built:
            views, positions = built
            return Scene(key, Labeler.from_views(graph, views, encoder), positions)
        labeler = Labeler(graph, encoder, "cpu")
        return Scene(key, labeler, lay_out_nodes(labeler))

    def size(made: Scene) -> int:
        return made.labeler.views.nbytes + data_bytes(made.graph)

    return remember(("scene", key), make, size)


@cache
def _warm_up(sentence_model: str) -> None:
    """Load `sentence_model` in the background, so that the first class name need not wait."""

    def load() -> None:
        with suppress(InputError, OSError):  # the first name will meet it again, and fall back
            sentences.warm_up(sentence_model, CPU)

    threading.Thread(target=load, daemon=True).start()


def data_bytes(held: Graph | Graphs) -> int:
    """Roughly the memory that `held` takes."""
    if isinstance(held, Graph):
        parts, edges = [held.attributes], held.adjacency.nnz
    else:
        parts, edges = [held.nodes, held.edge_attributes], held.edges.size
    total = _BYTES_AN_ITEM * len(held) + _BYTES_AN_EDGE * edges
    for part in parts:
        total += int(part.table.memory_usage().sum())
        if part.matrix is not None:
            total += (8 if sp.issparse(part.matrix) else 4) * part.matrix.size
    return total


def _model_key(folder: Path) -> str:
    return f"{folder}@{(folder / checkpoint.CONFIG).stat().st_mtime_ns}"
