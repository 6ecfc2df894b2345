"""Colours and layout that every figure shares. The page supplies the text colour of its theme."""

import colorsys
import html
from typing import Any

from plotly.colors import qualitative

Figure = dict[str, Any]
GREY, GRID = "#94a3b8", "rgba(128,140,160,0.22)"
ACCENT, SECOND, RIGHT, WRONG = "#4f6bed", "#f59e0b", "#16a34a", "#dc2626"
# Plotly's D3 palette without its grey, which here means "no class".
_PALETTE = [*qualitative.D3[:7], *qualitative.D3[8:], "#fbbf24"]
_GOLDEN = 0.618034


def colour(slot: int) -> str:
    """A class's colour. Past the palette, hues go round by the golden angle at three lightnesses."""
    if 0 <= slot < len(_PALETTE):
        return _PALETTE[slot].lower()
    parts = colorsys.hls_to_rgb(slot * _GOLDEN % 1, (0.38, 0.66, 0.52)[slot % 3], 0.65)
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)


def text(value: object, most: int = 60) -> str:
    """A user's text for Plotly, which would otherwise read some tags."""
    plain = str(value)
    return html.escape(plain if len(plain) <= most else plain[: most - 1] + "…", quote=False)


def figure(
    traces: list[dict[str, Any]], title: str = "", height: int = 280, **layout: Any
) -> Figure:
    """`title` is plain text, shown above the figure."""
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


def titled(name: str, **axis: Any) -> dict[str, Any]:
    return {"title": {"text": name, "standoff": 6, "font": {"size": 12}}, **axis}


def named_ticks(names: list[str], most: int = 20) -> dict[str, Any]:
    """An axis over 0, 1, 2…, which shows as many of `names` as can be read."""
    step = -(-len(names) // most) or 1
    return {
        "tickvals": list(range(0, len(names), step)),
        "ticktext": [text(name, 22) for name in names[::step]],
        "showgrid": False,
    }


def segments(positions: Any, edges: Any) -> dict[str, list[float | None]]:
    """The `x` and `y` of one line trace that draws every edge [edges, 2]."""
    ends = positions.astype(float).round(3)[edges].tolist()
    return {
        axis: [value for u, v in ends for value in (u[i], v[i], None)]
        for i, axis in enumerate("xy")
    }
