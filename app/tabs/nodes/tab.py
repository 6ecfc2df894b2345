"""The Label nodes tab: its layout, and what is drawn when."""

import gradio as gr

from app.figures.node_map import node_map
from app.tabs import datasets, jobs, recipes
from app.tabs.events import Shown
from app.tabs.imports import form, report
from app.tabs.nodes import (
    actions,
    adding,
    checking,
    downloads,
    groups,
    naming,
    paint,
    panel,
    table,
    training,
    trials,
)
from app.tabs.nodes.actions import NodesEvent
from app.tabs.nodes.state import NodesState
from app.tabs.nodes.view import View
from app.tabs.tab import Tab
from app.widgets import components

_BESIDE_THE_MAP = ("modes", "headline", "hand", "reasons")
_PANELS = ("changes", "map-key", *_BESIDE_THE_MAP, "downloads", "results", "trials", "verdict")
_PLOTS = ("map", "accuracy", "trial")
# These must recolour the map at once. What is below it follows when the keys rest for a moment.
_URGENT = {"label", "add", "unlabel", "skip", "rule_out", "name_group", "undo", "redo"}
_REST = 300  # milliseconds


class NodesTab(Tab[NodesState]):
    """A map of one graph or one collection, the item in hand, and the results beneath."""

    name = "nodes"
    title = "Label nodes"
    kinds = ("nodes", "graphs")
    state_type = NodesState
    own_actions = (
        datasets.ACTIONS
        | form.actions("nodes")
        | report.ACTIONS
        | jobs.ACTIONS
        | training.ACTIONS
        | actions.ACTIONS
        | adding.ACTIONS
        | naming.ACTIONS
        | checking.ACTIONS
        | groups.ACTIONS
        | paint.ACTIONS
        | table.ACTIONS
        | trials.ACTIONS
        | downloads.ACTIONS
    )

    def lay_out(self) -> None:
        components.panel("nodes-toolbar")
        recipes.lay_out(self.name)
        form.lay_out("nodes")
        adding.lay_out()
        report.lay_out(self.name)
        jobs.lay_out(self.name)
        with gr.Row():
            with gr.Column(scale=3, min_width=300):
                components.plots("map", "map")
                components.panel("map-key")
            with gr.Column(scale=2, min_width=300):
                for name in _BESIDE_THE_MAP:
                    components.panel(name)
        components.panel("downloads")
        components.panel("results")
        components.plots("accuracy")
        components.panel("trials")
        components.panel("verdict")
        components.plots("trial")

    def draw_controls(self, event: NodesEvent) -> Shown:
        shown = jobs.draw(event, datasets.model_name(event))
        shown["nodes-toolbar"] = datasets.toolbar(event, is_training=bool(jobs.running(event)))
        return shown | report.draw(event)

    def draw_work(self, event: NodesEvent) -> Shown:
        view, state = View(event), event.state
        labels = (view.scene.key, view.record.revision, len(view.record.labels))
        focus = (view.queue, state.mode, state.sought, state.selected, state.lasso, state.colouring)
        is_new = event.needs("scene", view.scene.key)
        shown: Shown = {"downloads": downloads.form(view), "trials": trials.form(view)}
        if event.needs("added data", view.scene.key, state.mode, "changes" in state.unfolded):
            shown["changes"] = adding.report(event, view)
        if event.needs("map", labels, focus):
            shades = paint.shades(view)
            shown["map"] = {"paint": paint.paint(view, shades)}
            shown["map-key"] = checking.details(view) or paint.key(view, shades)
        if is_new:
            shown["map"]["figures"] = [node_map(view.scene)]
            shown |= trials.CLEARED
        if event.needs("labelling panel", labels, focus, sorted(state.unfolded)):
            shown |= panel.draw(view)
        if event.message.act in _URGENT and not is_new:
            event.again = _REST
        else:
            shown |= self._below_the_map(event, view, labels)
        state.scene, state.revision = view.scene.key, view.record.revision
        return shown

    def _below_the_map(self, event: NodesEvent, view: View, labels: object) -> Shown:
        shown: Shown = {}
        if event.needs("table", labels, event.state.table, event.state.mode == "check"):
            shown["results"] = table.draw(view)
        if event.needs("accuracy", labels):
            shown["accuracy"] = {"figures": trials.accuracy_figures(view)}
        return shown

    def blank_work(self) -> Shown:
        return dict.fromkeys(_PANELS, "") | {name: {"figures": []} for name in _PLOTS}
