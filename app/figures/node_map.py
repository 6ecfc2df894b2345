"""The map of nodes. The figure is sent once; after that a click sends only the paint."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from app.figures.theme import GREY, Figure, figure, segments, text
from app.state.shared import Scene
from engine.numerics.neighbours import sample_rows

_EDGES = 5_000


def node_map(scene: Scene) -> Figure:
    """Four traces: edges, the drawn nodes, rings on suggested and selected nodes, and labelled nodes."""
    drawn = scene.drawn
    edges = np.stack(sp.triu(scene.graph.adjacency[drawn][:, drawn], format="coo").coords, axis=1)
    edges = edges[sample_rows(len(edges), _EDGES).numpy()]
    shade = f"rgba(128,140,160,{0.35 if len(edges) < 500 else 0.12})"
    points: Figure = {
        "type": "scattergl",
        "mode": "markers",
        "hovertemplate": "%{text}<extra></extra>",
    }
    size = 12 if len(drawn) < 200 else 8 if len(drawn) < 1000 else 6
    traces: list[Figure] = [
        {
            "type": "scattergl",
            "mode": "lines",
            "line": {"color": shade, "width": 1},
            "hoverinfo": "skip",
        }
        | segments(scene.positions[drawn], edges),
        points | marks(scene, drawn) | {"marker": {"size": size, "color": GREY}},
        points
        | {
            "x": [],
            "y": [],
            "marker": {"symbol": "circle-open", "opacity": 1, "line": {"width": 2.5}},
        },
        points
        | {
            "x": [],
            "y": [],
            "marker": {"symbol": "diamond", "size": size + 7, "line": {"width": 1.5}},
        },
    ]
    axis = {"visible": False, "fixedrange": False}
    return figure(
        traces,
        "",
        560,
        xaxis=axis,
        yaxis=axis,
        showlegend=False,
        dragmode="pan",
        uirevision=scene.key,
    )


def marks(scene: Scene, rows: Any) -> dict[str, Any]:
    rows = np.asarray(rows, dtype=int)
    x, y = scene.positions[rows].astype(float).round(3).T.tolist()
    return {
        "x": x,
        "y": y,
        "customdata": rows.tolist(),
        "text": [text(title) for title in scene.titles.iloc[rows]],
    }
