"""The upload form. The style sheet shows it while the toolbar's Upload button is pressed."""

import gradio as gr

from app.state.dataset import Kind
from app.tabs.events import Action, Event
from app.templates import render
from app.widgets.components import panel

PARTS = ("source", "nodes", "labels")
_SOURCE_LABELS = {"nodes": "Graph or edge table", "graphs": "TU zip or edge table"}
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


def actions(kind: Kind) -> dict[str, Action]:
    """What the form does, for datasets of this `kind`."""

    def load(event: Event) -> None:
        dataset = event.workspace.upload(
            kind,
            dict(zip(PARTS, event.files)),
            label_column=event.text("class column").strip() or None,
            weights=bool(event.text("weights")),
        )
        event.workspace.note_opened(dataset)
        event.open(dataset)
        event.state.unfolded.add("report")

    boxes = tuple(f"{kind}-upload-{part}" for part in PARTS)
    return {"load": Action(load, pool="data", files=boxes, on_dataset=False)}
