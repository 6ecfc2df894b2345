"""The upload form. The style sheet shows it while the toolbar's Upload button is pressed."""

import gradio as gr

from app.state.dataset import Kind
from app.tabs.events import Action, Event
from app.tabs.imports import asking
from app.tabs.imports.asking import Answers
from app.templates import render
from app.widgets.components import panel

PARTS = ("source", "nodes", "labels")
_SOURCE_LABELS = {
    "nodes": "Graph, edge table or table of items",
    "graphs": "Molecules, TU zip or edge table",
}
_OTHER_LABELS = ("Node table (optional)", "Labels table (optional)")


def file_boxes(kind: Kind, name: str, parts: tuple[str, ...] = PARTS) -> None:
    """Create an upload box for each of the `parts` of a dataset, with the ids `<name>-<part>`."""
    with gr.Row():
        for part, label in zip(parts, (_SOURCE_LABELS[kind], *_OTHER_LABELS)):
            gr.File(label=label, height=130, min_width=200, elem_id=f"{name}-{part}")


def lay_out(kind: Kind) -> None:
    """Create the form for datasets of this `kind`."""
    with gr.Column(elem_classes="gs-upload"):
        file_boxes(kind, f"{kind}-upload")
        panel(f"{kind}-upload-options", render("imports/form", kind=kind))
        panel(f"{kind}-upload-question")


def actions(kind: Kind) -> dict[str, Action]:
    """What the form does, for datasets of this `kind`."""

    def upload(event: Event, answers: Answers) -> None:
        answers.label_column = answers.label_column or event.text("class column").strip() or None
        answers.weights = bool(event.text("weights"))
        with asking.kept_as_question(event, answers, is_correction=False):
            files = dict(zip(PARTS, event.files))
            only_kind = kind if kind == "graphs" else None  # either kind can be labelled
            dataset = event.workspace.upload(only_kind, files, **answers.model_dump())
            event.workspace.note_opened(dataset)
            event.open(dataset)
            event.state.unfolded.add("report")

    def load(event: Event) -> None:
        upload(event, Answers())

    def load_as_answered(event: Event) -> None:
        upload(event, asking.answered(event))

    boxes = tuple(f"{kind}-upload-{part}" for part in PARTS)
    return {
        "load": Action(load, pool="data", files=boxes, on_dataset=False),
        "load_as_answered": Action(load_as_answered, pool="data", files=boxes, on_dataset=False),
    }
