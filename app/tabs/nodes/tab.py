"""The Label nodes tab: its layout and handlers."""

import secrets
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

import engine
from app.figures import scores
from app.figures.node_map import node_map
from app.jobs import work
from app.jobs.work import Call
from app.state import labelling, shared
from app.state.workspace import Workspace
from app.tabs import recipes
from app.tabs.datasets import DatasetPicker
from app.tabs.nodes import actions, paint
from app.tabs.nodes.bench import Bench
from app.tabs.nodes.desk import desk
from app.tabs.page import Page, payload
from app.tabs.progress import JobView
from app.widgets.components import panel, plots
from app.widgets.markup import note
from engine import COLA, InputError
from engine.api.replay import play_queue
from engine.labelling.episodes import PROTOCOLS
from engine.numerics import metrics

_EXPORTS = {
    "Predictions (CSV)": "predictions.csv",
    "Graph (GraphML)": "graph.graphml",
    "Graph (GEXF)": "graph.gexf",
    "Embeddings (CSV)": "embeddings.csv",
}


def _bench(workspace: Workspace) -> Bench:
    return Bench(workspace, workspace.current("nodes"))


class NodesTab:
    def __init__(self) -> None:
        with gr.Row(elem_classes="gs-actions"):
            self.picker = DatasetPicker("nodes")
            self.job = JobView("cola", "Train COLA")
        self.picker.place()
        self.job.place()
        with gr.Row():
            with gr.Column(scale=3, min_width=300):
                self.map, self.key = plots("map", "map"), panel("map-key")
            with gr.Column(scale=2, min_width=300):
                self.desk = panel("desk")
        with gr.Row():
            self.exports = {
                name: gr.Button(f"Export {label[0].lower()}{label[1:]}", size="md", min_width=160)
                for label, name in _EXPORTS.items()
            }
        with gr.Column() as self.known:
            with gr.Accordion("Try it with the known labels", open=True):
                with gr.Row():
                    self.n_way = gr.Number(2, label="Ways (N)", precision=0, min_width=90)
                    self.k_shot = gr.Number(5, label="Shots (k)", precision=0, min_width=90)
                    self.protocol = gr.Dropdown(
                        list(PROTOCOLS), label="Protocol for scoring", min_width=160
                    )
                with gr.Row():
                    self.draw, self.score, self.play = (
                        gr.Button(label, size="md", min_width=160)
                        for label in (
                            "Draw an N-way k-shot task",
                            "Score 1,000 tasks",
                            "Play the queue",
                        )
                    )
                self.verdict, self.trial = panel("verdict"), plots("trial")
            self.accuracy = plots("accuracy")
        self.recipe = recipes.inputs(COLA)
        self.live = [self.map, self.key, self.desk, self.accuracy]
        self.outputs = [*self.live, *self.picker.outputs, self.known, self.verdict, self.trial]

    def redraw(self, bench: Bench, whole: bool = False) -> dict[Any, Any]:
        """`whole` sends the map itself, which a page that has it does not need again."""
        figures = []
        if bench.confusion is not None:
            series = {"accuracy": metrics.per_class(bench.confusion)}
            figures = [
                scores.class_bars(
                    series,
                    "Accuracy by class, with your labels",
                    "%",
                    bench.record.classes,
                    range=[0, 100],
                ),
                scores.confusion(bench.confusion),
            ]
        drawing: dict[str, Any] = {"figures": [node_map(bench.scene)]} if whole else {}
        return {
            self.map: gr.update(paint=paint.paint(bench), **drawing),
            self.key: paint.key(bench),
            self.desk: desk(bench),
            self.accuracy: gr.update(figures=figures),
        }

    def show(self, workspace: Workspace) -> dict[Any, Any]:
        with workspace.lock:
            bench = _bench(workspace)
            cleared = {
                self.known: gr.update(visible=bool(bench.scene.truth) or "hidden"),
                self.verdict: "",
                self.trial: gr.update(figures=[]),
            }
            return self.redraw(bench, whole=True) | self.picker.show(workspace) | cleared

    def wire(self, page: Page) -> None:
        def nodes_act(workspace: Workspace, event: gr.EventData) -> dict[Any, Any]:
            sent = payload(event)
            with workspace.lock:
                bench = Bench(workspace, workspace.dataset(sent.get("dataset")))
                actions.act(bench, sent)
                return self.redraw(
                    Bench(workspace, bench.dataset), whole=sent.get("scene") != bench.scene.key
                )

        def draw_task(workspace: Workspace, n_way: int, k_shot: int) -> dict[Any, Any]:
            with workspace.lock:
                bench = _bench(workspace)
                task = engine.draw_task(bench.graph, n_way, k_shot, secrets.randbits(32))
                workspace.save_labels(bench.dataset, labelling.replace(bench.record, task))
                said = note(
                    f"The labels are now a {n_way}-way {k_shot}-shot task. Undo brings back those you had."
                )
                return self.redraw(_bench(workspace)) | {self.verdict: said}

        def score_tasks(
            workspace: Workspace, n_way: int, k_shot: int, protocol: Any
        ) -> dict[Any, Any]:
            bench = _bench(workspace)
            result = engine.evaluate_nodes(bench.scene.labeler, n_way, k_shot, protocol=protocol)
            title = f"Accuracy by class over 1,000 {n_way}-way {k_shot}-shot tasks"
            bars = scores.class_bars(
                {"accuracy": result.per_class}, title, "%", bench.record.classes, range=[0, 100]
            )
            return {
                self.verdict: note(f"{result!r} (95% interval), with 20 queries a class."),
                self.trial: gr.update(figures=[bars]),
            }

        def play(workspace: Workspace) -> Iterator[dict[Any, Any]]:
            bench, rounds = _bench(workspace), []
            for played in play_queue(bench.scene.labeler, rounds=6):
                rounds.append(played)
                counts = [len(each.labels) for each in rounds]
                series = {
                    "suggested": (counts, [round(r.suggested, 1) for r in rounds]),
                    "random": (counts, [round(r.random, 1) for r in rounds]),
                }
                curve = scores.lines(series, "Accuracy on the other nodes", "labels", "%")
                shown = Bench(
                    workspace, bench.dataset, labelling.replace(bench.record, played.labels)
                )
                yield {
                    self.map: gr.update(paint=paint.paint(shown)),
                    self.trial: gr.update(figures=[curve]),
                }
            with workspace.lock:
                ending = self.redraw(_bench(workspace))
            yield ending | {
                self.verdict: note(
                    "The queue was answered with the true labels. Your own are unchanged."
                )
            }

        def export_nodes(workspace: Workspace, folder: Path, name: str) -> Path:
            bench = _bench(workspace)
            if name == "embeddings.csv":
                engine.export_embeddings(
                    bench.graph, bench.scene.labeler.embeddings(), folder / name
                )
            else:
                engine.export_predictions(
                    bench.graph, bench.scene.labeler.predict(bench.record.labels), folder / name
                )
            return folder / name

        triggers = partial(gr.on, [self.map.select, self.key.submit, self.desk.submit])
        page.on(triggers, nodes_act, (), self.live, trigger_mode="multiple", queue=False)
        page.on(self.draw.click, draw_task, [self.n_way, self.k_shot], self.outputs)
        page.heavy(
            self.score.click,
            score_tasks,
            [self.n_way, self.k_shot, self.protocol],
            [self.verdict, self.trial],
        )
        page.heavy(self.play.click, play, (), self.outputs)
        for name, export in self.exports.items():
            page.on_download(export.click, export_nodes, [gr.State(name)])
        self.picker.wire(page, self.show, self.outputs)
        self.job.wire(page, _training, self.recipe, self.show, self.outputs)


def _training(workspace: Workspace, *recipe: Any) -> tuple[Call, Callable[[Any], None]]:
    dataset = workspace.current("nodes")
    workspace.check_room_for_model()

    def keep(result: Any) -> None:
        model, space, positions = result
        name = workspace.add_model(model)
        if workspace.dataset(dataset.key).signature() != dataset.signature():
            raise InputError(
                f"The columns' roles changed during training, so {name} is saved but not in use."
            )
        shared.scene(dataset, workspace.model_folder(name), (space, positions))
        workspace.use_model(dataset, name)

    return partial(
        work.train_nodes, recipes.model(COLA, *recipe), engine.load_graph(shared.data(dataset))
    ), keep
