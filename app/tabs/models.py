"""The Models tab: a visitor's models, the Hub, and the workspace as one file."""

import os
import time
from pathlib import Path
from typing import Any

import gradio as gr
import pandas as pd

import engine
from app.state import shared, store
from app.state.workspace import INDEX, Workspace
from app.tabs.page import Page
from app.tabs.rare.inspection import inspect
from app.widgets.components import panel
from app.widgets.markup import Markup, note, table, tag
from engine import COLA, InputError
from engine.core import files, limits
from engine.store import checkpoint, hub


def _token(login: gr.OAuthToken | None) -> hub.Token:
    """On a shared host the visitor's own token or none, and never the owner's."""
    return login.token if login else False if limits.hosted() else None


def _listing(workspace: Workspace) -> Markup:
    rows = []
    for name, folder in workspace.models().items():
        try:
            config = checkpoint.read_config(folder)
            score = next(iter(config["scores"].values()), float("nan"))
            about = [
                config["method"],
                config["trained_on"],
                config["recipe"],
                str(config["seed"]),
                float(score),
            ]
        except (ValueError, KeyError, TypeError, AttributeError):
            about = ["damaged", "", "", "", float("nan")]
        used = ", ".join(
            each.title for each in workspace.index.datasets.values() if each.model == name
        )
        rows.append(
            [
                name,
                *about,
                used,
                time.strftime("%Y-%m-%d %H:%M", time.gmtime(folder.stat().st_mtime)),
            ]
        )
    if not rows:
        return tag(
            "div.gs-step",
            "You have no models yet. Each one that you train is kept here. You can also pull or upload one below.",
        )
    return table(
        pd.DataFrame(
            rows,
            columns=[
                "model",
                "method",
                "trained on",
                "recipe",
                "seed",
                "test score, %",
                "in use for",
                "saved (UTC)",
            ],
        )
    )


class ModelsTab:
    def __init__(self) -> None:
        self.listing = panel("models-list")
        with gr.Row(elem_classes="gs-actions"):
            self.choice = gr.Dropdown(
                [],
                label="Model",
                scale=2,
                min_width=200,
                allow_custom_value=True,
                elem_id="models-choice",
            )
            self.use = gr.Button("Use on the open dataset", variant="primary", min_width=220)
            self.download, self.delete = (
                gr.Button("Download", min_width=110),
                gr.Button("Delete", variant="stop", min_width=90),
            )
        self.said = panel("models-said")
        with gr.Accordion("Hugging Face Hub", open=True):
            login = (
                "A push uses your own login."
                if limits.hosted()
                else "A push uses this machine's login (hf auth login)."
            )
            gr.HTML(
                note(
                    tag("b", "A RAHNet model contains its training graphs"),
                    f", so whoever can read the repository can read them. {login}",
                )
            )
            if os.environ.get("SPACE_ID"):  # anywhere else this button raises
                gr.LoginButton()
            with gr.Row(elem_classes="gs-actions"):
                self.repository = gr.Textbox(
                    label="Repository", placeholder="owner/name", max_length=200, scale=2
                )
                self.private = gr.Checkbox(True, label="Private", min_width=100)
                self.push, self.pull = (
                    gr.Button("Push the model", min_width=140),
                    gr.Button("Pull", min_width=80),
                )
        with gr.Accordion("Files", open=True):
            kept = (
                f"It is deleted after {limits.HOSTED_WORKSPACE_DAYS} idle days, or if the host loses its disk."
                if limits.hosted()
                else "It stays on this machine until you delete it."
            )
            gr.HTML(
                note(
                    f"Your workspace holds your uploads, labels and models, and this browser remembers it. {kept}"
                )
            )
            with gr.Row():
                self.save = gr.Button("Download the workspace", min_width=200)
                self.open = gr.UploadButton(
                    "Open a workspace file",
                    file_types=[".zip"],
                    min_width=200,
                    elem_id="workspace-open",
                )
                self.add = gr.UploadButton(
                    "Upload a model's zip", file_types=[".zip"], min_width=200, elem_id="model-add"
                )
        self.outputs = [self.listing, self.choice, self.said]

    def show(
        self, workspace: Workspace, chosen: str | None = None, said: object = None
    ) -> dict[Any, Any]:
        names = list(workspace.models())
        choice = gr.update(
            choices=names, value=chosen if chosen in names else next(iter(names), None)
        )
        return {
            self.listing: _listing(workspace),
            self.choice: choice,
            self.said: tag("div.gs-step", said) if said else "",
        }

    def wire(self, page: Page, selected: Any) -> None:
        def list_models(workspace: Workspace) -> dict[Any, Any]:
            return self.show(workspace)

        def use_model(workspace: Workspace, name: str) -> dict[Any, Any]:
            folder = workspace.model_folder(name)
            nodes = isinstance(shared.model(folder), COLA)
            dataset = workspace.current("nodes" if nodes else "graphs")
            (shared.scene if nodes else inspect)(
                dataset, folder
            )  # fails here if the model does not fit
            workspace.use_model(dataset, name)
            return self.show(
                workspace,
                name,
                f"{name} is now in use for {dataset.title}, in {'Label nodes' if nodes else 'Rare classes'}.",
            )

        def delete_model(workspace: Workspace, name: str | None) -> dict[Any, Any]:
            if name == "":  # the visitor thought better of it
                return self.show(workspace)
            workspace.delete_model(name)
            return self.show(workspace, None, f"Deleted {name}.")

        def push_model(
            workspace: Workspace,
            name: str,
            repository: str,
            private: bool,
            login: gr.OAuthToken | None = None,
        ) -> dict[Any, Any]:
            model = shared.model(workspace.model_folder(name))
            if _token(login) is False:
                raise InputError(
                    "Sign in with Hugging Face first. A push is made with your own login."
                )
            address = hub.push_model(model, str(repository), private is not False, _token(login))
            return self.show(
                workspace,
                name,
                [
                    "Pushed to ",
                    tag("a", address, href=address, target="_blank", rel="noopener"),
                    ".",
                ],
            )

        def pull_model(
            workspace: Workspace, repository: str, login: gr.OAuthToken | None = None
        ) -> dict[Any, Any]:
            name = workspace.add_model(
                engine.load_model(
                    hub.PREFIX + hub.repository(str(repository)), "cpu", _token(login)
                )
            )
            return self.show(workspace, name, f"Pulled it as {name}.")

        def add_model(workspace: Workspace, path: str) -> dict[Any, Any]:
            name = workspace.add_model(engine.load_model(_uploaded(path), "cpu"))
            return self.show(workspace, name, f"Added it as {name}.")

        def export_model(workspace: Workspace, folder: Path, name: str) -> Path:
            files.pack(workspace.model_folder(name), folder / f"{name}.zip")
            return folder / f"{name}.zip"

        def export_workspace(workspace: Workspace, folder: Path) -> Path:
            with workspace.lock:
                if not (workspace.folder / INDEX).exists():
                    raise InputError(
                        "Your workspace is still empty. Label a node or upload a graph first."
                    )
                files.pack(workspace.folder, folder / "graphshot-workspace.zip")
            return folder / "graphshot-workspace.zip"

        def open_workspace(workspace: Workspace, path: str) -> dict[Any, Any]:
            count = store.merge_archive(_uploaded(path), workspace)
            return self.show(
                workspace,
                None,
                f"Opened {count} dataset{'s' * (count != 1)}, with labels and models, beside what you had.",
            )

        page.on(selected, list_models, (), self.outputs)
        busy = {"show_progress": "full", "show_progress_on": self.choice}
        page.heavy(self.use.click, use_model, [self.choice], self.outputs, **busy)
        confirm = "(key, name) => [key, !name || confirm(`Delete ${name} for good?`) ? name : '']"
        page.on(self.delete.click, delete_model, [self.choice], self.outputs, js=confirm)
        busy["show_progress_on"] = self.repository
        page.heavy(
            self.push.click,
            push_model,
            [self.choice, self.repository, self.private],
            self.outputs,
            **busy,
        )
        page.heavy(self.pull.click, pull_model, [self.repository], self.outputs, **busy)
        page.heavy(self.add.upload, add_model, [self.add], self.outputs)
        page.heavy(self.open.upload, open_workspace, [self.open], self.outputs)
        page.on_download(self.download.click, export_model, [self.choice])
        page.on_download(self.save.click, export_workspace)


def _uploaded(path: str | None) -> Path:
    if not path or not Path(path).is_file():
        raise InputError("Choose a zip file first.")
    return Path(path)
