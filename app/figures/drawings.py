"""Small graphs: beside the graphs retrieved for them, and as thumbnails."""

import re
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from app.figures.theme import GREY, Figure, colour, figure, segments
from engine.longtail.explain import Drawing

_HEIGHT = 100
_MOST_OWN_COLOURS = 10  # edges; with more, they share `_BANDS` colours
_BANDS = 6
_FEW_EDGES, _FEW_NODES = 30, 20  # fewer are drawn bolder
_BOX, _MARGIN = 100, 8  # of a thumbnail
_MOST_IN_THUMBNAIL = 1_000  # nodes, and edges


@dataclass
class Thumbnail:
    """SVG paths in a box of 100 by 100, and the width to stroke the edges with.

    A molecule has its structural `formula`, a whole SVG element, to show in their place.
    """

    edges: str
    nodes: str
    width: float
    formula: Markup | None = None


def thumbnail(graph: Drawing) -> Thumbnail:
    """`graph`, centred and scaled to the box."""
    if graph.svg or not len(graph.positions):
        return Thumbnail("", "", 1, Markup(_in_either_theme(graph.svg or "")))  # it has no text
    low, high = graph.positions.min(0), graph.positions.max(0)
    scale = (_BOX - 2 * _MARGIN) / ((high - low).max() or 1)
    upright = (graph.positions - (low + high) / 2) * [scale, -scale]
    points = [f"{x:.0f} {y:.0f}" for x, y in upright + _BOX / 2]
    edges = "".join(f"M{points[u]}L{points[v]}" for u, v in graph.edges[:_MOST_IN_THUMBNAIL])
    nodes = "".join(f"M{point}h0" for point in points[:_MOST_IN_THUMBNAIL])
    return Thumbnail(edges, nodes, 3 if len(graph.edges) < _FEW_EDGES else 1.5)


def _in_either_theme(svg: str) -> str:
    """A formula whose elements' colours lean towards the page's ink.

    Nitrogen's pure blue is lost on a dark page, and sulphur's yellow on a light one. The mark of a
    shared part has eight digits, and stays.
    """
    return re.sub(r"#[0-9A-F]{6}\b", r"color-mix(in srgb, \g<0> 60%, currentColor)", svg)


def edge_colours(query: Drawing) -> np.ndarray:
    """A colour's number for each edge of `query`. Of many, those at like heights share one."""
    x, y = query.positions[query.edges].mean(1).T
    rank_from_top = np.lexsort((x, -y)).argsort()
    count = len(query.edges)
    return rank_from_top if count <= _MOST_OWN_COLOURS else rank_from_top * _BANDS // count


def drawing(graph: Drawing, query: Drawing, title: str, notes: list[str], shade: str) -> Figure:
    """A figure of one graph. Its nodes are coloured by type, if they have types.

    Args:
        graph: What to draw.
        query: The graph that it was retrieved for. Aligned edges share a colour.
        title: Shown above it.
        notes: Lines shown below it.
        shade: The colour of its class.
    """
    if graph.svg:
        svg = _in_either_theme(graph.svg)
        return figure([], title) | {"svg": svg, "notes": notes, "colour": shade}
    slots = np.append(edge_colours(query), -1)[graph.partners]  # -1 where none is aligned
    width = 3 if len(graph.edges) < _FEW_EDGES else 1.5
    traces: list[dict] = []
    for slot in np.unique(slots).tolist():
        style = {"color": GREY if slot < 0 else colour(slot), "width": width}
        points = segments(graph.positions, graph.edges[slots == slot])
        traces.append({"type": "scatter", "mode": "lines", "line": style, **points})
    x, y = graph.positions.astype(float).round(3).T.tolist()
    kinds = [colour(kind) for kind in graph.kinds.tolist()] if graph.kinds.any() else GREY
    marker = {"size": 8 if len(x) < _FEW_NODES else 4, "color": kinds}
    traces.append({"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker})
    made = figure(
        traces,
        title,
        _HEIGHT,
        xaxis={"visible": False},
        yaxis={"visible": False, "scaleanchor": "x"},
        margin={"l": 2, "r": 2, "t": 2, "b": 2},
        showlegend=False,
        hovermode=False,
    )
    return made | {"notes": notes, "colour": shade}
