"""Endpoints for programs. They keep nothing, and docs/hosting.md shows how to call them."""

import tempfile
import threading
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import gradio as gr

from app.jobs.queue import queue
from app.jobs.reading import read_model, read_upload
from app.state.dataset import Kind
from app.state.uploads import staged
from app.tabs.messages import errors_as_messages
from engine import COLA, Graphs, InputError, Labeler, RAHNet
from engine.core import limits

Rows = list[dict[str, Any]]
M = TypeVar("M", COLA, RAHNet)

_SUGGESTIONS = 10

# A call holds a working slot only while the server computes for it, and not while it waits for
# training. Those that wait are bounded apart, so they can take neither every slot nor the queue.
_WORKING_CALLS = 2
_TRAINING_CALLS = limits.most("api calls that wait for training")
_working = threading.Semaphore(_WORKING_CALLS)
_training = threading.Semaphore(_TRAINING_CALLS)


def label_graph(
    graph: str, nodes: str | None = None, labels: Any = None, model: str | None = None
) -> Rows:
    """Classify every node: id, label, confidence and source.

    Args:
        graph: A graph file or an edge table.
        nodes: A table of node columns, beside an edge table.
        labels: A mapping of node id to class. Without it, the labels in the files are used.
        model: A COLA model's zip. Without it, the training-free method is used.
    """
    with errors_as_messages(), _working:
        data = _read("nodes", graph, nodes)
        encoder = _read_model(model, COLA) if model else None
        table = Labeler(data, encoder, "cpu").predict(labels or data.labels)
        return table.to_dict("records")


def suggest_nodes(
    graph: str, nodes: str | None = None, labels: Any = None, count: int = _SUGGESTIONS
) -> list[str]:
    """The ids of the nodes worth labelling next.

    Args:
        graph: A graph file or an edge table.
        nodes: A table of node columns, beside an edge table.
        labels: A mapping of node id to class, for those labelled so far.
        count: How many to suggest.
    """
    with errors_as_messages(), _working:
        labeler = Labeler(_read("nodes", graph, nodes), device="cpu")
        return labeler.suggest(labels or {}, count)


def classify_graphs(graphs: str, nodes: str | None = None, model: str | None = None) -> Rows:
    """Classify every graph: id, label, confidence, novelty and its retrieved matches.

    Args:
        graphs: A zip in the TU format, an edge table with a graph_id column, or molecules.
        nodes: A table of node columns, beside an edge table.
        model: A RAHNet model's zip. Without it, one is trained on the graphs that have labels.
    """
    with errors_as_messages():
        with _working:
            data = _read("graphs", graphs, nodes)
            if model:
                return _classify(_read_model(model, RAHNet), data)
        trained = _train(data)
        with _working:
            return _classify(trained, data)


def _train(graphs: Graphs) -> RAHNet:
    if not _training.acquire(blocking=False):
        raise InputError(
            f"{_TRAINING_CALLS} calls are already waiting for training, which is the limit. "
            "Send a trained model, or try again in a minute."
        )
    try:
        trained: list[RAHNet] = []
        job = queue().submit(object(), partial(RAHNet().fit_steps, graphs), trained.append)
        job.ended.wait()
    finally:
        _training.release()
    if job.error:
        raise InputError(job.error)
    trained[0].device = "cpu"  # the server never touches CUDA
    return trained[0]


def _classify(model: RAHNet, graphs: Graphs) -> Rows:
    answers = model.answer(graphs)
    matches: dict[Any, Rows] = {}
    if answers.retrieved:
        for graph_id, voters in answers.voters().groupby("id"):
            matches[graph_id] = _records(voters.drop(columns="id"))
    return [row | {"matches": matches.get(row["id"], [])} for row in _records(answers.own_table())]


def _records(table: Any) -> Rows:
    """The rows of a DataFrame, with `None` for NaN, which JSON lacks."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _read(kind: Kind, source: str, nodes: str | None) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        return read_upload(staged(kind, {"source": source, "nodes": nodes}, Path(folder, "upload")))


def _read_model(path: str, kind: type[M]) -> M:
    model = read_model(Path(path))
    if not isinstance(model, kind):
        raise InputError(
            f"This endpoint needs the zip of a {kind.__name__} model, "
            "as the Models tab downloads it."
        )
    return model


def add_endpoints() -> None:
    """Add the endpoints to the app that is being built.

    They go through hidden components, because those check that a file really was uploaded.
    """
    with gr.Row(visible=False):
        source, nodes, model = gr.File(), gr.File(), gr.File()
        labels, result = gr.JSON(), gr.JSON()
        count = gr.Number(_SUGGESTIONS, precision=0)
        for endpoint, inputs in (
            (label_graph, [source, nodes, labels, model]),
            (suggest_nodes, [source, nodes, labels, count]),
            (classify_graphs, [source, nodes, model]),
        ):
            gr.Button().click(
                endpoint,
                inputs,
                result,
                api_name=endpoint.__name__,
                concurrency_limit=_WORKING_CALLS + _TRAINING_CALLS,
                concurrency_id="api",
            )
