"""Colours and layout that every figure shares. The page supplies the text colour of its theme."""

import colorsys
import html
import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotly.colors import qualitative

Figure = dict[str, Any]
GREY, GRID = "#94a3b8", "rgba(128,140,160,0.22)"
ACCENT, SECOND, RIGHT, WRONG = "#4f6bed", "#f59e0b", "#86c9a0", "#dc2626"
# Plotly's D3 palette without its grey, which here means "no class".
_PALETTE = [*qualitative.D3[:7], *qualitative.D3[8:], "#fbbf24"]
_GOLDEN = 0.618034
_LIGHTNESSES = (0.38, 0.66, 0.52)
_SATURATION = 0.65
_TICK_LINE = 26  # characters
_LINE_HEIGHT, _TICK_GAP = 14, 8  # pixels


def colour(slot: int) -> str:
    """The colour numbered `slot`. Past the palette, hues go round by the golden angle."""
    if 0 <= slot < len(_PALETTE):
        return _PALETTE[slot].lower()
    lightness = _LIGHTNESSES[slot % len(_LIGHTNESSES)]
    parts = colorsys.hls_to_rgb(slot * _GOLDEN % 1, lightness, _SATURATION)
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)


def text(value: object, most: int = 80) -> str:
    """A user's `value` for a tooltip, cut at `most` characters. Plotly would read some tags."""
    plain = str(value)
    return html.escape(plain if len(plain) <= most else plain[: most - 1] + "…", quote=False)


def numbers(values: pd.Series) -> list[float | None]:
    """`values` for JSON: rounded, with `None` in the gaps."""
    return [None if pd.isna(value) else round(float(value), 2) for value in values]


def figure(
    traces: list[dict[str, Any]], title: str = "", height: int = 280, **layout: Any
) -> Figure:
    """A figure of `traces`, `height` pixels high, with changes to Plotly's `layout`.

    `title` is plain text, shown above it. plots.js also reads the keys "notes" (lines of plain
    text below it), "colour" (of its top edge), "clickable", and "svg" (shown in its place).
    """
    axis = {"gridcolor": GRID, "zeroline": False, "automargin": True, "fixedrange": True}
    base = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
        "hovermode": "closest",
    }
    axes = {name: axis | layout.pop(name, {}) for name in ("xaxis", "yaxis")}
    return {"title": title, "data": traces, "layout": base | axes | layout}


def line(name: str, x: Sequence[float], y: Sequence[float | None], shade: str) -> dict[str, Any]:
    """A trace called `name` through the points `x` and `y`, in the colour `shade`."""
    points = {"x": list(x), "y": list(y)}
    return {
        "type": "scatter",
        "mode": "lines",
        "name": text(name),
        "line": {"color": shade},
    } | points


def titled(name: str, **axis: Any) -> dict[str, Any]:
    """An `axis` with the title `name`."""
    return {"title": {"text": name, "standoff": 6}, **axis}


def named_ticks(names: list[str], most: int = 20) -> dict[str, Any]:
    """An axis over 0, 1, 2… with up to `most` of `names`. Long ones are wrapped, and never cut."""
    step = max(1, math.ceil(len(names) / most))
    escaped = [
        [html.escape(part, quote=False) for part in _wrapped(name)] for name in names[::step]
    ]
    return {
        "tickvals": list(range(0, len(names), step)),
        "ticktext": ["<br>".join(parts) for parts in escaped],
        "showgrid": False,
    }


def room_for_names(names: list[str]) -> int:
    """The height in pixels at which `names` fit on an upright axis of `named_ticks`."""
    most_lines = max((len(_wrapped(name)) for name in names), default=1)
    return len(names) * (most_lines * _LINE_HEIGHT + _TICK_GAP)


def _wrapped(name: str) -> list[str]:
    return textwrap.wrap(name, _TICK_LINE) or [name]


def segments(positions: np.ndarray, edges: np.ndarray) -> dict[str, list[float | None]]:
    """The `x` and `y` of one line trace of all `edges` [edges, 2] among `positions` [nodes, 2]."""
    ends = positions.astype(float).round(3)[edges].tolist()
    return {
        name: [value for start, end in ends for value in (start[axis], end[axis], None)]
        for axis, name in enumerate("xy")
    }
