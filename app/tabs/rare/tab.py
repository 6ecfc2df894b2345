"""The Rare classes tab: its layout and handlers."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
import pandas as pd

import engine
from app.figures import scores
from app.jobs.work import Call
from app.state import shared
from app.state.workspace import Workspace, staged
from app.tabs import recipes
from app.tabs.datasets import DatasetPicker, file_inputs
from app.tabs.page import Page, payload
from app.tabs.progress import JobView
from app.tabs.rare.inspection import Inspection, inspect
from app.widgets.components import panel, plots
from app.widgets.markup import note, problem, tag
from engine import Graphs, InputError, RAHNet
from engine.longtail.experiment import train_and_score
from engine.longtail.splits import split_for

OWN = "The data's own"
IMBALANCES = [OWN, "5", "10", "15", "20", "25", "30", "50", "100"]


def imbalance_input(name: str) -> gr.Dropdown:
    return gr.Dropdown(
        IMBALANCES,
        label="Imbalance (largest class ÷ smallest)",
        scale=2,
        min_width=200,
        elem_id=f"{name}-imbalance",
    )


def imbalance_of(choice: str) -> float | None:
    if choice not in IMBALANCES:
        raise InputError("Choose an imbalance from the list.")
    return None if choice == OWN else float(choice)


def _graphs(workspace: Workspace) -> Graphs:
    return engine.load_graphs(shared.data(workspace.current("graphs")))


def _inspection(workspace: Workspace) -> Inspection:
    dataset = workspace.current("graphs")
    if not (folder := workspace.model_for(dataset)):
        raise InputError(
            f"{dataset.title} has no model yet. Train RAHNet, or choose one in the Models tab."
        )
    return inspect(dataset, folder)


class RareTab:
    def __init__(self) -> None:
        with gr.Row(elem_classes="gs-actions"):
            self.picker, self.imbalance = DatasetPicker("graphs"), imbalance_input("rare")
            self.job = JobView("rahnet", "Train RAHNet")
        self.picker.place()
        self.job.place()
        self.summary, self.bars = panel("rare-summary"), plots("rare-bars")
        self.chooser, self.evidence = panel("rare-chooser"), plots("rare-evidence", "small")
        with gr.Accordion("Classify new graphs, and export", open=False):
            gr.HTML(
                note(
                    "The model classifies these files, which need no labels, or else the open dataset."
                )
            )
            self.new_files = file_inputs("graphs", "classify", 2)
            with gr.Row():
                self.classes, self.matches = (
                    gr.Button("Download classes (CSV)"),
                    gr.Button("Download retrieved graphs (CSV)"),
                )
        self.recipe = recipes.inputs(RAHNet)
        self.outputs = [
            self.imbalance,
            self.summary,
            self.bars,
            self.chooser,
            self.evidence,
            *self.picker.outputs,
        ]

    def show(self, workspace: Workspace) -> dict[Any, Any]:
        dataset = workspace.current("graphs")
        shown = self.picker.show(workspace) | {
            self.chooser: "",
            self.evidence: gr.update(figures=[]),
        }
        choice = workspace.transient.get(("imbalance", dataset.key))
        if not workspace.model_for(dataset):
            shown[self.summary] = tag(
                "div.gs-step", tag("b", "Next: "), "choose an imbalance and press Train RAHNet."
            )
            return shown | self._bars(workspace, choice or OWN, None)
        found = _inspection(workspace)
        trained = f"{found.model.experiment.get('imbalance') or 0:g}"
        choice = choice or (trained if trained in IMBALANCES else OWN)
        shown |= {self.summary: found.summary()} | self._graph(
            workspace, found, found.choose(None, None)
        )
        return shown | self._bars(workspace, choice, found)

    def _bars(self, workspace: Workspace, choice: str, found: Inspection | None) -> dict[Any, Any]:
        figures = found.figures() if found else []
        try:
            sizes = split_for(_graphs(workspace), imbalance_of(choice), 0)[0].class_sizes()
        except InputError as error:
            return {self.imbalance: choice, self.bars: gr.update(figures=figures)} | (
                {} if found else {self.summary: problem(error)}
            )
        slots = found.slots if found else {name: slot for slot, name in enumerate(sizes)}
        title = f"Training graphs a class, at {'the imbalance of the data' if choice == OWN else f'imbalance {choice}'}"
        counts = scores.class_bars({"graphs": pd.Series(sizes)}, title, "graphs", slots)
        return {self.imbalance: choice, self.bars: gr.update(figures=[counts, *figures])}

    def _graph(self, workspace: Workspace, found: Inspection, row: int) -> dict[Any, Any]:
        return {
            self.chooser: found.chooser(workspace.current("graphs"), row),
            self.evidence: gr.update(figures=found.evidence(row)),
        }

    def wire(self, page: Page) -> None:
        def set_imbalance(workspace: Workspace, choice: str) -> dict[Any, Any]:
            imbalance_of(choice)
            workspace.transient["imbalance", workspace.current("graphs").key] = choice
            return self.show(workspace)

        def rare_act(workspace: Workspace, event: gr.EventData) -> dict[Any, Any]:
            sent, found = payload(event), _inspection(workspace)
            clicked = (
                sent["values"][0]
                if isinstance(sent.get("values"), list) and sent["values"]
                else None
            )
            return self._graph(
                workspace, found, found.choose(sent.get("name", clicked), sent.get("row"))
            )

        def export_graphs(
            workspace: Workspace, folder: Path, name: str, source: str | None, nodes: str | None
        ) -> Path:
            model = _inspection(workspace).model
            graphs: Any = (
                staged("graphs", {"source": source, "nodes": nodes}, folder / "new").read()
                if source or nodes
                else _graphs(workspace)
            )
            engine.write_table(
                model.predict(graphs) if name == "classes.csv" else model.retrieve(graphs),
                folder / name,
            )
            return folder / name

        page.on(self.imbalance.select, set_imbalance, [self.imbalance], self.outputs)
        page.on(
            partial(gr.on, [self.bars.select, self.chooser.submit]),
            rare_act,
            (),
            [self.chooser, self.evidence],
            trigger_mode="always_last",
        )
        for export, name in ((self.classes, "classes.csv"), (self.matches, "retrieved.csv")):
            page.on_download(export.click, export_graphs, [gr.State(name), *self.new_files])
        self.picker.wire(page, self.show, self.outputs)
        self.job.wire(page, _training, [self.imbalance, *self.recipe], self.show, self.outputs)


def _training(
    workspace: Workspace, choice: str, *recipe: Any
) -> tuple[Call, Callable[[Any], None]]:
    dataset, graphs, imbalance = (
        workspace.current("graphs"),
        _graphs(workspace),
        imbalance_of(choice),
    )
    workspace.check_room_for_model()
    split_for(graphs, imbalance, 0)  # refuse now what cannot be split

    def keep(model: RAHNet) -> None:
        workspace.use_model(dataset, workspace.add_model(model))

    return partial(
        train_and_score, recipes.model(RAHNet, *recipe), graphs, imbalance, baseline=True
    ), keep
