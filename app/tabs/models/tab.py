"""The Models tab: a visitor's models, the Hub, and the workspace as one file."""

import time
from dataclasses import dataclass
from pathlib import Path

import gradio as gr

from app.state.workspace import Workspace
from app.tabs import datasets
from app.tabs.events import Shown
from app.tabs.models import actions, hub
from app.tabs.models.state import ModelsEvent, ModelsState
from app.tabs.tab import Tab
from app.templates import render
from app.widgets.components import action_script, panel
from engine.core import limits
from engine.store import checkpoint

_UPLOADS = {
    "open_workspace": ("Open a workspace file", "workspace-open"),
    "add_model": ("Upload a model's zip", "model-add"),
}


@dataclass
class Listed:
    """A row of the list of models."""

    name: str
    saved: str
    used_for: list[str]
    method: str = "damaged"
    trained_on: str = ""
    recipe: str = ""
    seed: str = ""
    score: str = ""


def _listed(name: str, folder: Path, workspace: Workspace) -> Listed:
    saved = time.gmtime((folder / checkpoint.CONFIG).stat().st_mtime)
    used_for = [each.title for each in workspace.index.datasets.values() if each.model == name]
    row = Listed(name, time.strftime("%Y-%m-%d %H:%M", saved), used_for)
    try:
        config = checkpoint.read_config(folder)
        scores = [f"{measure}: {score:.1f}" for measure, score in config["scores"].items()]
        row.trained_on, row.recipe, row.seed = (
            config["trained_on"],
            config["recipe"],
            config["seed"],
        )
        row.method, row.score = config["method"], next(iter(scores), "")
    except (ValueError, KeyError, TypeError, AttributeError):
        row.method = "damaged"
    return row


class ModelsTab(Tab[ModelsState]):
    """Every model that the visitor has trained, pulled or uploaded."""

    name = "models"
    title = "Models"
    kinds = ("nodes", "graphs")
    state_type = ModelsState
    own_actions = actions.ACTIONS | hub.ACTIONS

    def lay_out(self) -> None:
        panel("models-list")
        panel("models-hub", render("models/hub", can_push=hub.can_push(), hosted=limits.hosted()))
        if hub.has_sign_in():
            with gr.Row(elem_classes="gs-buttons"):
                gr.LoginButton(size="md")
        days = limits.HOSTED_WORKSPACE_DAYS if limits.hosted() else None
        panel("models-workspace", render("models/workspace", days=days))
        with gr.Row(elem_classes="gs-buttons"):
            for act, (label, name) in _UPLOADS.items():
                button = gr.UploadButton(label, file_types=[".zip"], size="md", elem_id=name)
                button.upload(None, js=action_script("models-workspace", act))

    def draw_controls(self, event: ModelsEvent) -> Shown:
        workspace, state = event.workspace, event.state
        models = workspace.models()
        if state.model not in models:
            state.model = next(iter(models), None)
        rows = {name: _listed(name, folder, workspace) for name, folder in models.items()}
        kind = (datasets.model_kind(models[state.model]) if state.model else None) or "nodes"
        html = render(
            "models/list",
            rows=rows,
            chosen=state.model,
            targets=datasets.dataset_groups(workspace, kind),
            target=workspace.last_opened(kind).key,
        )
        return {"models-list": html}
