"""Figures of training and of accuracy."""

from collections.abc import Mapping, Sequence

import pandas as pd

from app.figures.theme import (
    ACCENT,
    GREY,
    SECOND,
    Figure,
    colour,
    figure,
    named_ticks,
    text,
    titled,
)
from engine.training.progress import Progress


def curves(records: Sequence[Progress]) -> list[Figure]:
    """A figure for each phase's losses, and one for the true-label ratio."""
    figures = []
    for phase in dict.fromkeys(record.phase for record in records):
        own = [record for record in records if record.phase == phase]
        series = {
            name: [round(record.metrics[name], 4) for record in own] for name in own[0].metrics
        }
        steps, axis = [record.step for record in own], titled("step", range=[0, own[0].total])
        ratio = series.pop("true-label ratio", None)
        traces = [
            _line(name, steps, values, colour(i)) for i, (name, values) in enumerate(series.items())
        ]
        figures.append(
            figure(traces, f"{phase}: loss", 190, xaxis=axis, showlegend=len(traces) > 1)
        )
        if ratio:
            title = "True-label ratio: supports of the query's class (shown, never trained on)"
            figures.append(figure([_line("ratio", steps, ratio, SECOND)], title, 190, xaxis=axis))
    return figures


def _line(
    name: str, x: Sequence[float], y: Sequence[float], shade: str, mode: str = "lines"
) -> dict:
    return {
        "type": "scatter",
        "mode": mode,
        "name": text(name),
        "x": list(x),
        "y": list(y),
        "line": {"color": shade},
    }


def lines(
    series: Mapping[str, tuple[Sequence[float], Sequence[float]]], title: str, x: str, y: str
) -> Figure:
    traces = [
        _line(name, *points, colour(i), "lines+markers")
        for i, (name, points) in enumerate(series.items())
    ]
    return figure(traces, title, 300, xaxis=titled(x), yaxis=titled(y), showlegend=True)


def class_bars(
    series: Mapping[str, pd.Series],
    title: str,
    unit: str,
    slots: Mapping[str, int] | None = None,
    **y_axis: object,
) -> Figure:
    """Bars over the first series' classes. With `slots` it is in the classes' own colours, and the next in grey."""
    names = [str(name) for name in next(iter(series.values())).index]
    traces = []
    for i, (label, values) in enumerate(series.items()):
        shade = (
            (ACCENT, SECOND)[i % 2]
            if slots is None
            else GREY
            if i
            else [colour(slots[n]) if n in slots else GREY for n in names]
        )
        traces.append(
            {
                "type": "bar",
                "name": text(label),
                "x": list(range(len(names))),
                "y": [
                    None if pd.isna(value) else round(float(value), 2)
                    for value in values.reindex(names)
                ],
                "marker": {"color": shade},
                "customdata": names,
                "hovertext": [text(name) for name in names],
                "hovertemplate": f"%{{hovertext}}<br>{text(label)}: %{{y}}<extra></extra>",
            }
        )
    if (
        slots is not None and len(names) > 30
    ):  # pairs of bars would be too thin, so the second is a tick on the first
        for trace in traces[1:]:
            trace |= {
                "type": "scatter",
                "mode": "markers",
                "marker": {"color": "#64748b", "size": 5, "symbol": "diamond"},
            }
    legend = len(series) > 1 and slots is None
    return figure(
        traces,
        title,
        300,
        xaxis=named_ticks(names),
        yaxis=titled(unit, **y_axis),
        showlegend=legend,
    )


def confusion(counts: pd.DataFrame) -> Figure:
    names = [str(name) for name in counts.index]
    shares = (100 * counts.div(counts.sum(axis=1).clip(lower=1), axis=0)).round().astype(int)
    trace = {
        "type": "heatmap",
        "z": shares.to_numpy().tolist(),
        "zmin": 0,
        "zmax": 100,
        "colorscale": [[0, "rgba(79,107,237,0.04)"], [1, ACCENT]],
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
        "hovertemplate": "%{z}%<extra></extra>",
    }
    if len(names) <= 12:
        trace |= {"texttemplate": "%{z}", "textfont": {"size": 11}}
    if len(names) <= 120:
        labels = [text(name, 30) for name in names]
        trace |= {
            "text": [[f"{a} taken for {b}" for b in labels] for a in labels],
            "hovertemplate": "%{text}: %{z}%<extra></extra>",
        }
    ticks = named_ticks(names, 15)
    x, y = titled("predicted", **ticks), titled("true", autorange="reversed", **ticks)
    return figure([trace], "Confusion, as a percent of each true class", 360, xaxis=x, yaxis=y)
