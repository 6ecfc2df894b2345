"""The map of nodes. The figure is sent once; after that a click sends only the paint."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from app.figures.theme import GREY, Figure, figure, segments, text
from app.state.scene import Scene
from engine import Graph
from engine.numerics.neighbours import sample_rows

_MOST_EDGES = 5_000
_FEW_EDGES = 500  # fewer are drawn darker
_DOT_SIZES = {200: 12, 1_000: 8}  # pixels, for up to that many nodes
_SMALLEST_DOT = 6
_DIAMOND_GROWTH = 7


def node_map(scene: Scene) -> Figure:
    """Four traces of `scene`: edges, drawn nodes, rings on suggestions, and labelled nodes."""
    drawn = scene.drawn
    size = next((size for most, size in _DOT_SIZES.items() if len(drawn) < most), _SMALLEST_DOT)
    points = {"type": "scattergl", "mode": "markers", "hovertemplate": "%{text}<extra></extra>"}
    ring = {"symbol": "circle-open", "opacity": 1, "line": {"width": 2.5}}
    diamond = {"symbol": "diamond", "size": size + _DIAMOND_GROWTH, "line": {"width": 1.5}}
    traces: list[dict[str, Any]] = [
        _edges(scene),
        {**points, **marks(scene, drawn), "marker": {"size": size, "color": GREY}},
        {**points, **marks(scene, []), "marker": ring},
        {**points, **marks(scene, []), "marker": diamond},
    ]
    axis = {"visible": False, "fixedrange": False}
    made = figure(
        traces, xaxis=axis, yaxis=axis, showlegend=False, dragmode="pan", uirevision=scene.key
    )
    return made | {"clickable": True}


def marks(scene: Scene, rows: np.ndarray | Sequence[int]) -> dict[str, Any]:
    """The places, rows and titles of the nodes in `rows` of `scene`, as a trace takes them."""
    rows = np.asarray(rows, dtype=int)
    x, y = scene.positions[rows].astype(float).round(3).T.tolist()
    titles = [text(title) for title in scene.titles.iloc[rows]]
    return {"x": x, "y": y, "customdata": rows.tolist(), "text": titles}


def _edges(scene: Scene) -> dict[str, Any]:
    edges = np.zeros((0, 2), int)
    if isinstance(scene.graph, Graph) and not scene.graph.linked_by_likeness:
        among_drawn = scene.graph.adjacency[scene.drawn][:, scene.drawn]
        edges = np.stack(sp.triu(among_drawn, format="coo").coords, axis=1)
    edges = edges[sample_rows(len(edges), _MOST_EDGES).numpy()]
    opacity = 0.35 if len(edges) < _FEW_EDGES else 0.12
    return {
        "type": "scattergl",
        "mode": "lines",
        "line": {"color": f"rgba(128,140,160,{opacity})", "width": 1},
        "hoverinfo": "skip",
        **segments(scene.positions[scene.drawn], edges),
    }
