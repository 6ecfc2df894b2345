"""The Compare tab."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

from app.figures.compare import comparison
from app.jobs.work import Call
from app.state import shared
from app.state.workspace import Workspace
from app.tabs.page import Page
from app.tabs.progress import JobView
from app.tabs.rare.tab import imbalance_input, imbalance_of
from app.widgets.components import panel, plots
from app.widgets.markup import note, table, tag
from engine import InputError
from engine.compare import plan
from engine.compare.results import Results
from engine.compare.run import METHODS, benchmark_steps
from engine.core import files
from engine.labelling.episodes import PROTOCOLS

_METHODS = "methods"
_QUICK = {
    "nodes": ["cola", "training-free", "gcn", "label-propagation"],
    "graphs": ["rahnet", "graphsage", "logit-adjustment", "forest"],
}
_BASES = ["paper", "default"]
_STUDIES = {name: plan.read_study(name) for name in plan.STUDIES}
_HEADINGS = {
    "accuracy": "accuracy, %",
    "interval": "± (95%)",
    "seconds": "seconds a run",
    "memory_mb": "peak MB",
    "gpu_memory_mb": "peak GPU MB",
}


def _questions(kind: str) -> list[tuple[str, str]]:
    return [("Methods side by side", _METHODS)] + [
        (study.about, name) for name, study in _STUDIES.items() if study.kind == kind
    ]


class CompareTab:
    def __init__(self) -> None:
        loose: dict[str, Any] = {"allow_custom_value": True}  # the handlers check them
        with gr.Row(elem_classes="gs-actions"):
            self.dataset = gr.Dropdown(
                ["Digits"],
                label="Dataset",
                scale=2,
                min_width=160,
                elem_id="compare-dataset",
                **loose,
            )
            self.study = gr.Dropdown(
                _questions("nodes"),
                label="Question",
                scale=4,
                min_width=240,
                elem_id="compare-study",
                **loose,
            )
            self.job = JobView("compare", "Run")
        self.methods = {
            kind: gr.CheckboxGroup(
                list(names),
                value=_QUICK[kind],
                label="Methods",
                visible=kind == "nodes",
                elem_id=f"compare-{kind}",
            )
            for kind, names in METHODS.items()
        }
        with gr.Row():
            self.runs = gr.Number(
                3, label="Runs", precision=0, min_width=80, elem_id="compare-runs"
            )
            self.n_way = gr.Number(2, label="Ways (N)", precision=0, min_width=80)
            self.k_shot = gr.Number(5, label="Shots (k)", precision=0, min_width=80)
            self.protocol = gr.Dropdown(list(PROTOCOLS), label="Protocol", min_width=150)
            self.imbalance = imbalance_input("compare")
            self.recipe = gr.Dropdown(
                _BASES,
                label="Recipe that the study changes",
                info="For nodes, paper is shortened here",
                min_width=200,
                visible=False,
            )
        self.job.place(with_curves=False)
        self.table, self.plots = panel("compare-table"), plots("compare-plots")
        self.download = gr.Button(
            "Download the results (CSV, Markdown and settings)", visible=False
        )
        self.results = [self.table, self.plots, self.download]
        self.form = [
            self.dataset,
            self.study,
            *self.methods.values(),
            self.n_way,
            self.k_shot,
            self.protocol,
            self.imbalance,
            self.recipe,
        ]

    def _found(self, workspace: Workspace) -> Results | None:
        job = self.job.job(workspace)
        return job.partial if job else None

    def show_results(self, workspace: Workspace) -> dict[Any, Any]:
        if not (results := self._found(workspace)):
            empty = "Every method gets the same splits, tasks and seeds. Your labelled uploads are in the list too."
            return {
                self.table: note(empty),
                self.plots: gr.update(figures=[]),
                self.download: gr.update(visible=False),
            }
        rows, setup = results.table, results.setup
        rows = rows.drop(columns="note") if not rows["note"].any() else rows
        about = (
            f"{setup['data']}. Seeds {', '.join(map(str, setup['seeds']))}, on {setup['hardware']}."
        )
        return {
            self.table: tag("div.gs-results", table(rows.rename(columns=_HEADINGS)), note(about)),
            self.plots: gr.update(figures=comparison(results)),
            self.download: gr.update(visible=True),
        }

    def show_form(self, workspace: Workspace, key: str, study: str) -> dict[Any, Any]:
        choices = workspace.choices()
        dataset = workspace.dataset(key if key in {key for _, key in choices} else "Digits")
        study = study if study in _STUDIES and _STUDIES[study].kind == dataset.kind else _METHODS
        nodes = dataset.kind == "nodes"
        visible: dict[Any, bool] = {
            box: kind == dataset.kind and study == _METHODS for kind, box in self.methods.items()
        }
        visible |= {
            self.n_way: nodes,
            self.k_shot: nodes,
            self.protocol: nodes,
            self.imbalance: not nodes,
            self.recipe: study != _METHODS,
        }
        return {component: gr.update(visible=shown) for component, shown in visible.items()} | {
            self.dataset: gr.update(choices=choices, value=dataset.key),
            self.study: gr.update(choices=_questions(dataset.kind), value=study),
        }

    def wire(self, page: Page, selected: Callable[..., Any]) -> None:
        def export_results(workspace: Workspace, folder: Path) -> Path:
            if not (results := self._found(workspace)):
                raise InputError("There are no results yet. Run a comparison first.")
            results.save(folder / "results" / "results.csv")
            files.pack(folder / "results", folder / "results.zip")
            return folder / "results.zip"

        page.on(
            partial(gr.on, [selected, self.dataset.select, self.study.select]),
            self.show_form,
            [self.dataset, self.study],
            self.form,
        )
        page.on(selected, self.show_results, (), self.results)
        page.on_download(self.download.click, export_results)
        inputs = [
            self.dataset,
            self.study,
            *self.methods.values(),
            self.runs,
            self.n_way,
            self.k_shot,
            self.protocol,
            self.imbalance,
            self.recipe,
        ]
        self.job.wire(page, _comparing, inputs, self.show_results, self.results)


def _comparing(
    workspace: Workspace,
    key: str,
    study: str,
    for_nodes: list[str],
    for_graphs: list[str],
    runs: int,
    n_way: int,
    k_shot: int,
    protocol: str,
    imbalance: str,
    recipe: str,
) -> tuple[Call, Callable[[Any], None]]:
    dataset = workspace.dataset(key)
    options: dict[str, Any] = {"runs": runs}
    options |= (
        {"n_way": n_way, "k_shot": k_shot, "protocol": protocol}
        if dataset.kind == "nodes"
        else {"imbalance": imbalance_of(imbalance)}
    )
    if study in _STUDIES and recipe in _BASES:  # by name only: neither is ever a path here
        recipe = "paper-quick" if (recipe, dataset.kind) == ("paper", "nodes") else recipe
        options |= {"study": study, "recipe": recipe} | (
            {"protocol": None} if _STUDIES[study].protocol else {}
        )
    elif not (methods := for_nodes if dataset.kind == "nodes" else for_graphs):
        raise InputError("Tick at least one method.")
    else:
        options["methods"] = methods
    return partial(benchmark_steps, shared.data(dataset), **options), lambda results: None
