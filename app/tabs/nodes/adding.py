"""Add data: next month's tables, and a report of the classes that they bring and change."""

from collections import Counter
from pathlib import Path

import gradio as gr
import pandas as pd
from pydantic import BaseModel

import engine
from app.state import additions, labelling, shared
from app.state.comparisons import Table
from app.state.dataset import Dataset, Part
from app.state.records import Labels
from app.state.workspace import Workspace
from app.tabs.events import Action
from app.tabs.exports import TABLE_FORMATS, chosen_format, report_shielded
from app.tabs.nodes import card
from app.tabs.nodes.actions import NodesEvent
from app.tabs.nodes.view import View
from app.templates import render
from app.widgets.components import panel
from engine import InputError

_BOXES: dict[Part, str] = {"source": "More edges", "nodes": "More nodes, or rows of a table"}
_LISTED = 6  # nodes of each kind of change


class Changes(BaseModel):
    """`results/<dataset>/added-data.json`: what the latest addition did, when it was made.

    Attributes:
        batch: The addition's key in `Dataset.added`.
        source: The dataset, model and labels that the classes are from.
        new_nodes: How many it brought.
        table: From `compare_predictions`, or `None` if nothing was classified yet.
    """

    batch: str = ""
    source: str = ""
    new_nodes: int = 0
    table: Table | None = None


def lay_out() -> None:
    """Create the form, which opens with the toolbar's button, and the report."""
    with gr.Column(elem_classes="gs-adding"):
        with gr.Row():
            for part, label in _BOXES.items():
                gr.File(label=label, height=130, min_width=200, elem_id=f"adding-{part}")
        panel("adding-form", render("nodes/add_data"))
    panel("changes")


def report(event: NodesEvent, view: View) -> str:
    """The report on the latest addition: a line, or in full while it is unfolded."""
    changes = _stored(event.workspace, view.dataset)
    if changes is None:
        return ""
    values = {"view": view, "changes": changes, "files": view.dataset.added[changes.batch].values()}
    if changes.table is None or "changes" not in view.state.unfolded:
        return render("nodes/changes", **values, lists=None)
    table = changes.table.frame().fillna("")
    new, changed = table[table["change"] == "new"], table[table["change"] == "changed"]
    lists = {
        "sizes": Counter(new["label"]).most_common(),
        "new": _links(view, new),
        "changed_count": len(changed),
        "changed": _links(view, changed),
    }
    return render("nodes/changes", **values, lists=lists)


def _links(view: View, changes: pd.DataFrame) -> list[card.Link]:
    shown = changes[changes["id"].isin(view.scene.index)].head(_LISTED)
    links = card.links(view, view.scene.rows(shown["id"].tolist()).tolist())
    for link, previous, name in zip(links, shown["previous_label"], shown["label"]):
        link.colour = view.colour_of(name)
        link.note = f"{previous} → {name}" if previous else name
    return links


def _path(workspace: Workspace, dataset: Dataset) -> Path:
    return workspace.folder / "results" / dataset.key / "added-data.json"


def _stored(workspace: Workspace, dataset: Dataset) -> Changes | None:
    if not dataset.added:
        return None
    title = f"The report on the data added to {dataset.title}"
    path = _path(workspace, dataset)
    changes = workspace.read(path, title, Changes.model_validate_json, lambda content: Changes())
    return changes if changes and changes.batch in dataset.added else None


def _add(event: NodesEvent) -> None:
    workspace, before = event.workspace, View(event)
    with additions.extended(workspace, before.dataset, dict(zip(_BOXES, event.files))) as larger:
        record = _with_new_labels(before, larger)
        changes = _compare(before, larger, record)
        with workspace.changing():
            is_as_seen = workspace.labels(before.dataset).revision == before.record.revision
            if not is_as_seen or workspace.dataset(larger.key) != before.dataset:
                raise InputError("The dataset was changed meanwhile. Nothing was added: try again.")
            # Labels that so far came from the file alone must not be taken from it anew.
            workspace.write(workspace.labels_path(larger), before.record)
            workspace.write(_path(workspace, larger), changes)
            workspace.save_dataset(larger)
            workspace.edit_labels(larger, lambda stored: record if record != stored else stored)
    event.open(larger)
    event.state.unfolded.add("changes")


def _with_new_labels(before: View, larger: Dataset) -> Labels:
    """Classes in the new tables become labels, unless the data's classes are hidden answers."""
    graph, record = shared.data(larger), before.record
    if before.graph.fully_labelled:
        return record
    new = {node: name for node, name in graph.labels.items() if node not in before.graph.labels}
    return labelling.absorb(record, labelling.start(new.values(), new))


def _compare(before: View, larger: Dataset, record: Labels) -> Changes:
    """It makes the new map too, so a model that cannot read the new data refuses it here."""
    after = shared.scene(larger, before.model_folder)
    changes = Changes(
        batch=list(larger.added)[-1],
        source=f"{before.source}, {len(record.labels):,} labels",
        new_nodes=len(after.graph) - len(before.graph),
    )
    if before.classifier:
        labels = {node: name for node, name in record.labels.items() if node in after.index}
        earlier = before.labeler.predict(before.labels, before.classes)
        table = engine.compare_predictions(earlier, after.labeler.predict(labels, before.classes))
        changes.table = Table.of(table)
    return changes


def _export(event: NodesEvent) -> None:
    changes = _stored(event.workspace, event.dataset)
    if changes is None or changes.table is None:
        raise InputError("There is no report of added data here.")
    ending = chosen_format(event, TABLE_FORMATS)
    path = event.offer(event.dataset.title, "changes", ending=ending)
    report_shielded(event, engine.write_table(changes.table.frame(), path))


ACTIONS = {
    "add_data": Action(_add, pool="data", files=tuple(f"adding-{part}" for part in _BOXES)),
    "export_changes": Action(_export, pool="data"),
}
