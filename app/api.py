"""Stateless endpoints for programs. They keep nothing, and docs/hosting.md shows how to call them."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

import engine
from app.jobs.queue import queue
from app.state.dataset import Kind
from app.state.workspace import staged
from app.tabs.page import told_plainly
from engine import COLA, InputError, Labeler, RAHNet

Rows = list[dict[str, Any]]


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
    with told_plainly():
        data = _read("nodes", graph, nodes)
        return (
            Labeler(data, _model(model, COLA), "cpu")
            .predict(labels or data.labels)
            .to_dict("records")
        )


def suggest_nodes(
    graph: str, nodes: str | None = None, labels: Any = None, count: int = 10
) -> list[str]:
    """The ids of the nodes worth labelling next.

    Args:
        graph: A graph file or an edge table.
        nodes: A table of node columns, beside an edge table.
        labels: A mapping of node id to class, for those labelled so far.
        count: How many to suggest.
    """
    with told_plainly():
        return Labeler(_read("nodes", graph, nodes), device="cpu").suggest(labels or {}, count)


def classify_graphs(graphs: str, nodes: str | None = None, model: str | None = None) -> Rows:
    """Classify every graph: id, label, confidence and its retrieved matches.

    Args:
        graphs: A zip in the TU format, or an edge table with a graph_id column.
        nodes: A table of node columns, beside an edge table.
        model: A RAHNet model's zip. Without it, one is trained on the graphs that have labels.
    """
    with told_plainly():
        data = _read("graphs", graphs, nodes)
        trained = [_model(model, RAHNet)] if model else []
        if not trained:
            job = queue().submit(object(), partial(RAHNet().fit_steps, data), trained.append)
            job.ended.wait()
            if job.error:
                raise InputError(job.error)
        classifier = trained[0]
        classifier.device = "cpu"
        found = classifier.retrieve(data).groupby("id") if classifier.settings.retrieved else []
        matches = {graph: own.drop(columns="id").to_dict("records") for graph, own in found}
        return [
            row | {"matches": matches.get(row["id"], [])}
            for row in classifier.predict(data).to_dict("records")
        ]


def _read(kind: Kind, source: str, nodes: str | None) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        return staged(kind, {"source": source, "nodes": nodes}, Path(folder, "upload")).read()


def _model(path: str | None, kind: type) -> Any:
    if not path:
        return None
    model = engine.load_model(Path(path), "cpu") if Path(path).is_file() else None
    if not isinstance(model, kind):
        raise InputError(
            f"This endpoint needs the zip of a {kind.__name__} model, as the Models tab downloads it."
        )
    return model


def add_endpoints() -> None:
    """Through hidden components, because those check that a file really was uploaded."""
    with gr.Row(visible=False):
        source, nodes, model, labels, count, result = (
            gr.File(),
            gr.File(),
            gr.File(),
            gr.JSON(),
            gr.Number(10, precision=0),
            gr.JSON(),
        )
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
                concurrency_limit=2,
                concurrency_id="api",
            )
