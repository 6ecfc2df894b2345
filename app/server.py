"""Building and serving the app."""

from app import environment

environment.prepare(serving=True)

import os
import threading
import time
from typing import Any

import gradio as gr

from app import api
from app.jobs import reading
from app.jobs.queue import queue
from app.state import shared, store
from app.state.workspace import Workspace
from app.tabs.compare.tab import CompareTab
from app.tabs.models.tab import ModelsTab
from app.tabs.nodes.tab import NodesTab
from app.tabs.rare.tab import RareTab
from app.tabs.tab import Tab
from app.tabs.wiring import mount
from app.templates import render
from app.widgets.components import HERE, PLOTLY_JS, panel
from engine.core import files, limits

TABS: tuple[Tab, ...] = (NodesTab(), RareTab(), CompareTab(), ModelsTab())

# None of these is downloaded.
_FONTS: list[Any] = ["system-ui", "-apple-system", "Segoe UI", "Roboto", "sans-serif"]
_MINUTE, _HOUR = 60, 3_600
_HAS_WORKSPACE = """() => {
  window.graphshotHasWorkspace = true;
  window.dispatchEvent(new Event("graphshot-workspace"));
}"""


def _identify(key: object, request: gr.Request) -> str:
    """The browser's workspace id, or a new one. Locally, `?workspace=ID` reopens any."""
    asked = None if limits.hosted() else request.query_params.get("workspace")
    for candidate in (asked, key):
        if store.is_id(candidate):
            return str(candidate)
    return store.new_id()


def build() -> gr.Blocks:
    """The page and the HTTP API."""
    gr.set_static_paths([PLOTLY_JS])
    queue()
    with gr.Blocks(
        title="Graphshot",
        analytics_enabled=False,
        delete_cache=(10 * _MINUTE, _HOUR),
        fill_width=True,
    ) as demo:
        # The secret only lets the id outlive a restart. Its randomness protects the workspace.
        key = gr.BrowserState(None, storage_key="graphshot-workspace", secret="graphshot")
        panel("header", render("header"))
        with gr.Tabs(elem_id="tabs"):
            for tab in TABS:
                mount(tab, key)
        demo.load(
            _identify,
            key,
            key,
            api_visibility="private",
            api_name="identify",
            queue=False,
            show_progress="hidden",
        ).then(None, js=_HAS_WORKSPACE)
        api.add_endpoints()
    return demo.queue(max_size=200)


def _keep_house() -> None:
    """Have the opening example and the other processes ready, then tidy up once a minute."""
    reading.warm_up()
    blank = Workspace(store.root() / store.new_id())
    example = blank.last_opened("nodes")
    shared.scene(example, blank.model_for(example))
    queue().runner.start()
    files.clear_partials(files.home())
    while True:
        store.sweep()
        time.sleep(_MINUTE)


def launch(demo: gr.Blocks, **options: Any) -> None:
    """Serve `demo` on 127.0.0.1, unless Gradio's own variables say otherwise, as on Spaces.

    `options` go to Gradio's `launch`.
    """
    threading.Thread(target=_keep_house, daemon=True).start()
    theme = gr.themes.Default(
        primary_hue="indigo",
        neutral_hue="slate",
        font=_FONTS,
        font_mono=["ui-monospace", "monospace"],
    )
    demo.launch(
        theme=theme.set(
            body_text_color_subdued="*neutral_500", body_text_color_subdued_dark="*neutral_400"
        ),
        css_paths=[HERE / f"{name}.css" for name in ("layout", "controls", "content", "rare")],
        inbrowser=bool(os.environ.get("GRAPHSHOT_OPEN_BROWSER")),
        # Gradio has one limit for all files. Those of a dataset meet their own as they are read.
        max_file_size=limits.most("bytes in a workspace"),
        max_threads=100,
        state_session_capacity=200,
        footer_links=["api"],
        enable_monitoring=False,
        run_history=False,
        ssr_mode=False,
        **options,
    )
