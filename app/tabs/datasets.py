"""Choosing or uploading a dataset, reading its import report, and correcting its columns' roles."""

from collections.abc import Callable
from typing import Any

import gradio as gr

from app.state import labelling, shared
from app.state.dataset import Dataset, Kind
from app.state.records import Index
from app.state.workspace import Workspace
from app.tabs.page import Page, payload, reporter
from app.widgets.components import panel
from app.widgets.markup import Markup, button, note, problem, select, tag
from engine import Graph, InputError
from engine.data import catalog
from engine.data.attributes import ROLES
from engine.data.edges import EDGE_ROLES

_EDITABLE = 200  # columns
_HELP = {
    "nodes": (
        "Your own graph",
        "Graph or edge table",
        "An edge table (CSV, xlsx, Parquet) with or without a node table, or a GraphML, GEXF, GML, JSON or npz file.",
    ),
    "graphs": (
        "Your own graphs",
        "TU zip or edge table",
        "A zip in the TU format, or edge and node tables that each have a graph_id column.",
    ),
}


def file_inputs(kind: Kind, name: str, parts: int = 3) -> list[gr.File]:
    labels = [_HELP[kind][1], "Node table (optional)", "Labels table (optional)"][:parts]
    with gr.Row():
        return [
            gr.File(label=label, height=140, min_width=200, elem_id=f"{name}-{part}")
            for label, part in zip(labels, ("source", "nodes", "labels"))
        ]


class DatasetPicker:
    """Create it where the list goes, and call `place` where the upload goes."""

    def __init__(self, kind: Kind) -> None:
        self.kind: Kind = kind
        self.choice = gr.Dropdown(
            catalog.names(kind),
            value=Index().current[kind],
            label="Dataset",
            scale=3,
            min_width=200,
            elem_id=f"{kind}-dataset",
            allow_custom_value=True,  # Gradio forgets a visitor's choices on a restart, so the workspace checks
        )

    def place(self) -> None:
        self.about = panel(f"{self.kind}-about")
        with gr.Accordion(f"{_HELP[self.kind][0]}, and the import report", open=False):
            gr.HTML(note(_HELP[self.kind][2]))
            self.files = file_inputs(self.kind, f"{self.kind}-upload")
            with gr.Row(elem_classes="gs-actions"):
                self.column = gr.Textbox(
                    label="Class column", placeholder="Guessed if empty", max_length=200
                )
                self.weights = gr.Checkbox(True, label="Use edge weights")
                self.load = gr.Button("Load", variant="primary", elem_id=f"{self.kind}-load")
            self.report = panel(f"{self.kind}-report")

    @property
    def outputs(self) -> list[Any]:
        return [self.choice, self.about, self.report]

    def show(self, workspace: Workspace) -> dict[Any, Any]:
        dataset = workspace.current(self.kind)
        data, entry = shared.data(dataset), catalog.ENTRIES.get(dataset.key)
        return {
            self.choice: gr.update(choices=workspace.choices(self.kind), value=dataset.key),
            self.about: note(
                f"{entry.about}. Credit: {entry.credit}." if entry else data.report.summary
            ),
            self.report: _report(dataset),
        }

    def wire(
        self, page: Page, show: Callable[[Workspace], dict[Any, Any]], outputs: list[Any]
    ) -> None:
        """`show` redraws the whole tab, whose `outputs` include this picker's."""

        def attempt(
            workspace: Workspace, change: Callable[[], object], where: gr.HTML
        ) -> dict[Any, Any]:
            try:
                change()
            except InputError as error:  # what was loaded stays
                shown = self.show(workspace)
                return shown | {where: tag("div.gs-failed", problem(error), shown[where])}
            return show(workspace)

        def choose(
            workspace: Workspace, key: str, progress: gr.Progress = gr.Progress()
        ) -> dict[Any, Any]:
            return attempt(
                workspace,
                lambda: workspace.open(workspace.dataset(key), reporter(progress)),
                self.about,
            )

        def upload(
            workspace: Workspace, source: str, nodes: str, labels: str, column: str, weights: bool
        ) -> dict[Any, Any]:
            sources = {"source": source, "nodes": nodes, "labels": labels}
            options = {"label_column": str(column or "").strip() or None, "weights": bool(weights)}
            return attempt(
                workspace, lambda: workspace.upload(self.kind, sources, **options), self.report
            )

        def correct(workspace: Workspace, event: gr.EventData) -> dict[Any, Any]:
            sent = payload(event)
            dataset = workspace.dataset(sent.get("dataset"))
            if sent.get("act") == "remove":
                return attempt(workspace, lambda: workspace.remove(dataset), self.report)
            return attempt(
                workspace, lambda: _set_roles(workspace, dataset, sent["fields"]), self.report
            )

        busy = {"show_progress": "full", "show_progress_on": self.choice}
        page.heavy(
            self.choice.select,
            choose,
            [self.choice],
            outputs,
            api_name=f"{self.kind}_choose",
            **busy,
        )
        busy["show_progress_on"] = self.files[0]
        page.heavy(
            self.load.click,
            upload,
            [*self.files, self.column, self.weights],
            outputs,
            api_name=f"{self.kind}_upload",
            **busy,
        )
        page.heavy(
            self.report.submit, correct, (), outputs, api_name=f"{self.kind}_correct", **busy
        )


def _report(dataset: Dataset) -> Markup:
    report = shared.data(dataset).report
    parts = [tag("h3", "Import report"), tag("ul", [tag("li", line) for line in report.lines()])]
    if dataset.files:
        tables = [("Node", report.roles, ROLES)] + [("Edge", report.edge_roles, EDGE_ROLES)] * (
            dataset.kind == "nodes"
        )
        editable = not dataset.files["source"].lower().endswith(".zip") and any(
            roles for _, roles, _ in tables
        )
        for table, roles, options in tables if editable else []:
            boxes = [
                tag(
                    "label", column, select(f"{table}:{column}", options, role, f"Role of {column}")
                )
                for column, role in list(roles.items())[:_EDITABLE]
            ]
            more = f" (the first {_EDITABLE})" if len(roles) > _EDITABLE else ""
            parts += (
                [tag("h4", f"{table} columns{more}"), tag("div.gs-fields", boxes)] if boxes else []
            )
        remove = button(
            "Remove this upload", "remove", confirm="Remove this upload and its labels for good?"
        )
        parts.append(tag("div.gs-row", editable and button("Apply these roles", "roles"), remove))
    return tag("div.gs-box", parts, data_dataset=dataset.key)


def _set_roles(workspace: Workspace, dataset: Dataset, fields: dict[str, str]) -> None:
    """Read the upload again with other roles. The person's labels stay, and the model must be trained again."""
    if not dataset.files:
        raise InputError("A catalog dataset's columns are fixed.")
    before = shared.data(dataset)
    roles, edge_roles = (
        {name[5:]: role for name, role in fields.items() if name.startswith(table)}
        for table in ("Node:", "Edge:")
    )
    for single in ("class", "id"):  # choosing a new one is enough; the old one need not be unset
        if any(role == single != before.report.roles.get(column) for column, role in roles.items()):
            roles |= {
                c: "ignore"
                for c, role in before.report.roles.items()
                if role == single == roles.get(c)
            }
    changed = dataset.model_copy(
        update={
            "roles": roles,
            "edge_roles": edge_roles,
            "label_column": None,
            "model": None,
            "weights": dataset.weights or "weight" in edge_roles.values(),
        }
    )
    after = shared.data(changed)
    if isinstance(after, Graph) and workspace.has_own_labels(dataset):
        record = workspace.labels(dataset)
        if lost := record.labels.keys() - set(after.ids):
            raise InputError(
                f"With those ids, {len(lost):,} of your labels would lose their nodes. Upload the files again instead."
            )
        if after.labels != before.labels and not after.fully_labelled:
            workspace.save_labels(dataset, labelling.label(record, after.labels | record.labels))
    workspace.open(changed)
