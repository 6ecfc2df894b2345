"""Building and serving the app."""

from app import environment

environment.prepare(serving=True)

import os
import threading
import time
from typing import Any

import gradio as gr

from app import api
from app.jobs.queue import queue
from app.state import shared, store
from app.state.workspace import Workspace
from app.tabs.compare import CompareTab
from app.tabs.models import ModelsTab
from app.tabs.nodes.tab import NodesTab
from app.tabs.page import Page
from app.tabs.rare.tab import RareTab
from app.widgets.components import HERE, PLOTLY_JS
from app.widgets.markup import escape, tag
from engine import InputError
from engine.core import limits

_FONTS: list[Any] = [
    "system-ui",
    "-apple-system",
    "Segoe UI",
    "Roboto",
    "sans-serif",
]  # none is downloaded
_HOUR = 3_600


def _identify(key: object, request: gr.Request) -> str:
    """The browser's workspace id, or a new one. On one's own machine, `?workspace=ID` reopens any."""
    asked = None if limits.hosted() else request.query_params.get("workspace")
    return next((str(each) for each in (asked, key) if store.is_id(each)), None) or store.new_id()


def _opening(tab: NodesTab | RareTab) -> Any:
    def show(workspace: Workspace) -> dict[Any, Any]:
        try:
            return tab.show(workspace)
        except (
            InputError
        ) as error:  # such as a dataset that must be downloaded again; the list must still work
            gr.Warning(escape(error), duration=30)
            return {
                tab.picker.choice: gr.update(choices=workspace.choices(tab.picker.kind), value=None)
            }

    return show


def build() -> gr.Blocks:
    gr.set_static_paths([PLOTLY_JS])
    queue()
    with gr.Blocks(
        title="Graphshot",
        analytics_enabled=False,
        delete_cache=(_HOUR // 6, _HOUR),
        fill_width=True,
    ) as demo:
        # The secret only lets the id outlive a restart. What protects a workspace is that its id is random.
        key = gr.BrowserState(None, storage_key="graphshot-workspace", secret="graphshot")
        gr.HTML(
            tag(
                "div.gs-header",
                tag("h1", "Graphshot"),
                tag("span", "Classify nodes and graphs when labels are scarce"),
            ),
            apply_default_css=False,
        )
        with gr.Tabs():
            with gr.Tab("Label nodes") as first:
                nodes = NodesTab()
            with gr.Tab("Rare classes", render_children=True) as second:
                rare = RareTab()
            with gr.Tab("Compare", render_children=True) as third:
                compare = CompareTab()
            with gr.Tab("Models", render_children=True) as fourth:
                models = ModelsTab()
        opened = demo.load(
            _identify,
            key,
            key,
            api_visibility="private",
            api_name="identify",
            queue=False,
            show_progress="hidden",
        )
        page = Page(key, opened, gr.File(visible="hidden", interactive=False))
        for name, tab, triggers in (
            ("nodes", nodes, [opened.then, first.select]),
            ("graphs", rare, [second.select]),
        ):
            for trigger in triggers:
                page.on(
                    trigger,
                    _opening(tab),
                    (),
                    tab.outputs,
                    api_name=f"{name}_show",
                    show_progress="minimal",
                    show_progress_on=tab.picker.choice,
                )
        nodes.wire(page)
        rare.wire(page)
        compare.wire(page, third.select)
        models.wire(page, fourth.select)
        api.add_endpoints()
    return demo.queue(max_size=200)


def _keep_house() -> None:
    """Have the opening example and the training process ready, then tidy up once a minute."""
    blank = Workspace(store.root() / store.new_id())
    shared.scene(blank.current("nodes"), blank.model_for(blank.current("nodes")))
    queue().runner.start()
    while True:
        store.sweep()
        time.sleep(60)


def launch(demo: gr.Blocks, **options: Any) -> None:
    """Serve on 127.0.0.1, unless Gradio's own variables say otherwise, as they do on Spaces."""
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
        css_paths=HERE / "style.css",
        inbrowser=bool(os.environ.get("GRAPHSHOT_OPEN_BROWSER")),
        max_file_size=limits.most("bytes in an upload"),
        max_threads=100,  # each visitor who watches a job holds one
        state_session_capacity=200,
        footer_links=["api"],
        enable_monitoring=False,
        run_history=False,
        ssr_mode=False,
        **options,
    )
