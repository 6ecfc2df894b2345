"""A small graph beside the graphs retrieved for it."""

import numpy as np

from app.figures.theme import GREY, Figure, colour, figure, segments
from engine.longtail.explain import Drawing

_COLOURS = 10


def bands(query: Drawing) -> np.ndarray:
    """A colour for each edge. Of many edges, those at like heights share one, so that the eye can follow."""
    x, y = query.positions[query.edges].mean(1).T
    count = len(query.edges)
    return np.lexsort((x, -y)).argsort() * (count if count <= _COLOURS else 6) // max(count, 1)


def drawing(graph: Drawing, query: Drawing, title: str, notes: list[str], shade: str) -> Figure:
    """Aligned edges share a colour with the query's. Nodes are coloured by type, if they have types."""
    groups = np.append(bands(query), -1)[graph.partners]
    width = 3 if len(graph.edges) < 30 else 1.5
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "line": {"color": GREY if group < 0 else colour(group), "width": width},
        }
        | segments(graph.positions, graph.edges[groups == group])
        for group in np.unique(groups).tolist()
    ]
    x, y = graph.positions.astype(float).round(3).T.tolist()
    kinds = [colour(kind) for kind in graph.kinds.tolist()] if graph.kinds.any() else GREY
    traces.append(
        {
            "type": "scatter",
            "mode": "markers",
            "x": x,
            "y": y,
            "marker": {"size": 8 if len(x) < 20 else 5, "color": kinds},
        }
    )
    hidden = {"visible": False}
    made = figure(
        traces,
        title,
        150,
        xaxis=hidden,
        yaxis=hidden | {"scaleanchor": "x"},
        showlegend=False,
        hovermode=False,
    )
    return made | {"notes": notes, "colour": shade}
