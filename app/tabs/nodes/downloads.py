"""Exports of what the Label nodes tab shows."""

import engine
from app.tabs.events import Action
from app.tabs.exports import TABLE_FORMATS, chosen_format, report_shielded
from app.tabs.nodes.actions import NodesEvent, check_seen
from app.tabs.nodes.view import View
from app.templates import render
from engine import InputError

_FORMATS = TABLE_FORMATS | {".graphml": "GraphML, with edges", ".gexf": "GEXF, with edges"}


def form(view: View) -> str:
    """The choice of format, and the buttons."""
    return render("nodes/downloads", dataset=view.dataset, formats=list(_FORMATS.items()))


def _view_as_seen(event: NodesEvent) -> View:
    view = View(event)
    if event.state.scene not in ("", view.scene.key):
        raise InputError("Nothing was exported, because the model has just changed. Look again.")
    return view


def _predictions(event: NodesEvent) -> None:
    view, ending = _view_as_seen(event), chosen_format(event, _FORMATS)
    check_seen(event, view.record)
    table = view.scene.labeler.predict(view.labels)
    path = event.offer(view.dataset.title, view.model_name, "predictions", ending=ending)
    report_shielded(event, engine.export_predictions(view.graph, table, path))


def _embeddings(event: NodesEvent) -> None:
    view, ending = _view_as_seen(event), chosen_format(event, TABLE_FORMATS)
    path = event.offer(view.dataset.title, view.model_name, "embeddings", ending=ending)
    shielded = engine.export_embeddings(view.graph, view.scene.labeler.embeddings(), path)
    report_shielded(event, shielded)


ACTIONS = {
    "export_predictions": Action(_predictions, pool="data"),
    "export_embeddings": Action(_embeddings, pool="data"),
}
