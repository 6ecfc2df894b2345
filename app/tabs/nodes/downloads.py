"""Exports of what the Label nodes tab shows."""

import numpy as np

import engine
from app.tabs.events import Action
from app.tabs.exports import TABLE_FORMATS, chosen_format, report_shielded
from app.tabs.nodes.actions import NodesEvent, check_seen
from app.tabs.nodes.view import View
from app.templates import counted, render
from engine import InputError
from engine.data.export import with_columns
from engine.labelling.predictions import UNFAMILIAR, full_table

_GRAPH_FORMATS = {".graphml": "GraphML, with edges", ".gexf": "GEXF, with edges"}
_NOVEL_PERCENTS = ("1", "5", "10", "25", "50")  # of the unlabelled nodes


def _formats(view: View) -> dict[str, str]:
    return TABLE_FORMATS | (_GRAPH_FORMATS if view.dataset.kind == "nodes" else {})


def form(view: View) -> str:
    """The choice of format, and the buttons."""
    novel = [("", "None"), *((each, f"The most novel {each}%") for each in _NOVEL_PERCENTS)]
    return render("nodes/downloads", view=view, formats=list(_formats(view).items()), novel=novel)


def _view_as_seen(event: NodesEvent) -> View:
    view = View(event)
    if event.state.scene not in ("", view.scene.key):
        raise InputError("Nothing was exported, because the model has just changed. Look again.")
    return view


def _predictions(event: NodesEvent) -> None:
    view = _view_as_seen(event)
    ending = chosen_format(event, _formats(view))
    check_seen(event, view.record)
    limit = _novelty_limit(view, event.text("novel"))
    table = full_table(view.labeler, view.labels, view.classes, limit)
    path = event.offer(view.dataset.title, view.model_name, "predictions", ending=ending)
    report_shielded(event, engine.export_predictions(view.graph, table, path))
    if limit is not None:
        left = counted(int((table["source"] == UNFAMILIAR).sum()), view.noun)
        event.said = f"Left without a class: {left} with a novelty above {limit:.2f}. {event.said}"


def _novelty_limit(view: View, percent: str) -> float | None:
    """The novelty that this `percent` of the unlabelled nodes are above."""
    if not percent:
        return None
    if percent not in _NOVEL_PERCENTS:
        raise InputError("Choose from the list what to leave without a class.")
    unlabelled = np.delete(view.novelty, view.labelled)
    return float(np.percentile(unlabelled, 100 - int(percent))) if len(unlabelled) else None


def _probabilities(event: NodesEvent) -> None:
    view, ending = _view_as_seen(event), chosen_format(event, TABLE_FORMATS)
    check_seen(event, view.record)
    table = view.labeler.predict_proba(view.labels, view.classes)
    path = event.offer(view.dataset.title, view.model_name, "probabilities", ending=ending)
    report_shielded(event, engine.write_table(table.add_prefix("p_").reset_index(), path))


def _ranking(event: NodesEvent) -> None:
    view, ending = _view_as_seen(event), chosen_format(event, TABLE_FORMATS)
    check_seen(event, view.record)
    ranking = view.ranking
    if ranking is None:
        raise InputError(f"Label a {view.noun} of the class that you seek first.")
    by_row = ranking.table(view.scene.index).reindex(range(len(view.graph)))
    table = with_columns(view.graph, by_row, typed=ending == ".xlsx").iloc[ranking.order]
    path = event.offer(view.dataset.title, view.model_name, "like", ranking.name, ending=ending)
    report_shielded(event, engine.write_table(table.astype({"rank": int}), path))


def _embeddings(event: NodesEvent) -> None:
    view, ending = _view_as_seen(event), chosen_format(event, TABLE_FORMATS)
    path = event.offer(view.dataset.title, view.model_name, "embeddings", ending=ending)
    shielded = engine.export_embeddings(view.graph, view.labeler.embeddings(), path)
    report_shielded(event, shielded)


ACTIONS = {
    "export_predictions": Action(_predictions, pool="data"),
    "export_probabilities": Action(_probabilities, pool="data"),
    "export_ranking": Action(_ranking, pool="data"),
    "export_embeddings": Action(_embeddings, pool="data"),
}
