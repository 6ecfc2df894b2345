"""The page's three components, each a `gr.HTML`."""

import json
from pathlib import Path

import gradio as gr
import plotly

from engine.core import limits

HERE = Path(__file__).parent
PLOTLY_JS = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"


def panel(name: str, html: str = "") -> gr.HTML:
    """A place for a template's `html`, with the element id `name`. Empty, it takes no room."""
    return gr.HTML(
        html,
        html_template='<div class="gs-content">${value}</div>',
        js_on_load=None,
        apply_default_css=False,
        elem_id=name,
        elem_classes="gs-panel",
    )


def plots(name: str, style: str = "wide") -> gr.HTML:
    """A grid of figures. `gr.Plot` has no click event and loses its zoom, so this draws them all.

    It is updated with `figures`, and the map also with `paint`. A click or a lasso sends the
    action "pick" or "lasso".

    Args:
        name: Its element id.
        style: "wide", "curves", "small" or "map".
    """
    return gr.HTML(
        html_template=f'<div class="gs-plots gs-{style}"></div>',
        js_on_load=_script("plots.js"),
        head=f'<script src="gradio_api/file={PLOTLY_JS.as_posix()}"></script>',
        apply_default_css=False,
        elem_id=name,
        elem_classes="gs-figures",
        figures=[],
        paint=None,
    )


def channel(tab: str, routes: dict[str, str]) -> gr.HTML:
    """The unseen component that sends a tab's actions to the server, one at a time.

    Args:
        tab: The tab's name.
        routes: For each action, the event that it fires.
    """
    values = {"TAB": tab, "ROUTES": routes, "UPLOAD_BYTES": limits.most("bytes in an upload")}
    constants = "".join(f"const {name} = {json.dumps(value)};\n" for name, value in values.items())
    return gr.HTML(
        html_template="",
        js_on_load=constants + _script("channel.js") + _script("controls.js"),
        apply_default_css=False,
        elem_id=f"{tab}-channel",
        elem_classes="gs-channel",
        reply=None,
    )


def action_script(origin: str, act: str) -> str:
    """JavaScript with which a Gradio component sends `act`, as if from the panel `origin`."""
    event = json.dumps({"bubbles": True, "detail": {"act": act}})
    element = f"document.getElementById({json.dumps(origin)})"
    return f"() => {{ {element}.dispatchEvent(new CustomEvent('graphshot-action', {event})); }}"


def _script(name: str) -> str:
    return (HERE / name).read_text(encoding="utf-8")
