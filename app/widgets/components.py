"""Two components on `gr.HTML`. `gr.Plot` has no click event and loses its zoom, so they draw every figure."""

from pathlib import Path
from typing import Any

import gradio as gr
import plotly

HERE = Path(__file__).parent
PLOTLY_JS = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"


def plots(name: str, style: str = "wide", **options: Any) -> gr.HTML:
    """A grid of figures, set with `gr.update(figures=[...])`. The map also takes `paint`.

    It fires `select` for a click or a lasso.
    """
    return gr.HTML(
        html_template=f'<div class="gs-plots gs-{style}"></div>',
        js_on_load=(HERE / "plots.js").read_text(encoding="utf-8"),
        head=f'<script src="gradio_api/file={PLOTLY_JS.as_posix()}"></script>',
        apply_default_css=False,
        elem_id=name,
        figures=[],
        paint=None,
        **options,
    )


def panel(name: str, value: str = "") -> gr.HTML:
    """HTML from `markup`. It fires `submit` when one of its buttons is pressed, by mouse or by key."""
    script = (HERE / "panel.js").read_text(encoding="utf-8")
    return gr.HTML(
        value, js_on_load=script, apply_default_css=False, elem_id=name, elem_classes="gs-panel"
    )
