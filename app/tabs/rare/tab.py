"""The Rare classes tab: its layout, and what is drawn when."""

import gradio as gr

from app.state import shared
from app.tabs import datasets, jobs, recipes
from app.tabs.events import Shown
from app.tabs.exports import TABLE_FORMATS
from app.tabs.imbalance import IMBALANCES, OWN
from app.tabs.imports import form, report
from app.tabs.rare import actions, gallery, summary, why
from app.tabs.rare.inspection import inspect
from app.tabs.rare.state import RareEvent, RareState
from app.tabs.tab import Tab
from app.templates import render
from app.widgets.components import panel, plots

_PANELS = ("rare-plan", "rare-summary", "rare-typed", "rare-gallery", "rare-why", "rare-downloads")
_PLOTS = ("rare-evidence", "rare-bars")


class RareTab(Tab[RareState]):
    """A model's scores on a collection, and the retrieved graphs behind each answer."""

    name = "graphs"
    title = "Rare classes"
    kinds = ("graphs",)
    state_type = RareState
    own_actions = (
        datasets.ACTIONS
        | form.actions("graphs")
        | report.ACTIONS
        | jobs.ACTIONS
        | actions.ACTIONS
        | gallery.ACTIONS
    )

    def lay_out(self) -> None:
        panel("graphs-toolbar")
        recipes.lay_out(self.name)
        form.lay_out("graphs")
        report.lay_out(self.name)
        jobs.lay_out(self.name)
        panel("rare-plan")
        panel("rare-summary")
        with gr.Row():
            with gr.Column(scale=2, min_width=300):
                panel("rare-typed")
                panel("rare-gallery")
            with gr.Column(scale=3, min_width=300):
                panel("rare-why")
                plots("rare-evidence", "small")
        plots("rare-bars")
        panel("rare-downloads")
        with gr.Column(elem_classes="gs-classify"):
            form.file_boxes("graphs", "classify", actions.NEW_PARTS)
            panel("rare-classify", render("graphs/classify"))

    def draw_controls(self, event: RareEvent) -> Shown:
        shown = jobs.draw(event, datasets.model_name(event))
        return shown | self._toolbar(event, event.state.imbalance or OWN) | report.draw(event)

    def _toolbar(self, event: RareEvent, choice: str) -> Shown:
        is_training = bool(jobs.running(event))
        more = {"is_training": is_training, "imbalances": IMBALANCES, "imbalance": choice}
        return {"graphs-toolbar": datasets.toolbar(event, **more)}

    def draw_work(self, event: RareEvent) -> Shown:
        dataset, state = event.dataset, event.state
        folder = event.workspace.model_for(dataset)
        found = inspect(dataset, folder) if folder else None
        key = shared.pair_key(dataset, folder)
        if key != state.inspection:  # another model may not read a typed molecule
            state.inspection, state.smiles = key, ""
        trained_at = summary.trained_choice(found)
        choice = state.imbalance or trained_at
        shown = self._toolbar(event, choice)
        if found is None:
            if event.needs("bars", key, choice):
                line, bars = summary.plan(dataset, choice, has_model=False)
                shown |= self.blank_work() | {"rare-plan": line, "rare-bars": {"figures": bars}}
                state.drawn.pop("gallery", None)
            return shown
        is_other = choice != trained_at
        shown["rare-plan"] = summary.plan(dataset, choice, has_model=True)[0] if is_other else ""
        shown["rare-summary"] = summary.tiles(dataset, found)
        shown["rare-typed"] = render("graphs/typed", dataset=dataset, found=found)
        shown["rare-downloads"] = render(
            "graphs/downloads",
            dataset=dataset,
            found=found,
            formats=list(TABLE_FORMATS.items()),
            unfolded=state.unfolded,
        )
        if event.needs("bars", key):
            shown["rare-bars"] = {"figures": summary.bars(dataset, found)}
        chosen = gallery.settle(state, found)
        if event.needs("gallery", key, state.gallery, state.view, chosen.row, state.smiles):
            shown["rare-gallery"] = gallery.chooser(dataset, found, state, chosen)
            if state.smiles:
                panel_html, cards = why.of_typed(found, state.smiles)
            else:
                panel_html, cards = why.of_graph(found, chosen.gallery, chosen.row)
            shown |= {"rare-why": panel_html, "rare-evidence": {"figures": cards}}
        return shown

    def blank_work(self) -> Shown:
        return dict.fromkeys(_PANELS, "") | {name: {"figures": []} for name in _PLOTS}
