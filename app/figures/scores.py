"""Figures of accuracy."""

from collections.abc import Mapping, Sequence

import pandas as pd

from app.figures.theme import (
    ACCENT,
    GREY,
    SECOND,
    Figure,
    colour,
    figure,
    line,
    named_ticks,
    numbers,
    room_for_names,
    text,
    titled,
)

_HEIGHT = 280
_MOST_BARS_ACROSS = 40  # more classes than this stand upright, with only some of their names
_MOST_PAIRS = 30  # more than this, and a second series is a mark on the first one's bars
_SHORT_NAME = 3  # characters that fit under an upright bar
_MOST_CELLS_WRITTEN = 15
_MOST_CELLS_NAMED = 120
_MARK = {"color": "#64748b", "size": 5, "symbol": "diamond"}


def lines(
    series: Mapping[str, tuple[Sequence[float], Sequence[float | None]]], title: str, x: str, y: str
) -> Figure:
    """A line for each of the named `series` of x and y values. `x` and `y` title the axes."""
    traces = [
        line(name, *points, colour(slot)) | {"mode": "lines+markers"}
        for slot, (name, points) in enumerate(series.items())
    ]
    return figure(traces, title, _HEIGHT, xaxis=titled(x), yaxis=titled(y), showlegend=True)


def class_bars(
    series: Mapping[str, pd.Series], title: str, unit: str, slots: Mapping[str, int] | None = None
) -> Figure:
    """Bars over the classes of the first series. They lie across where the names need room.

    Args:
        series: One or two named sets of values, indexed by class.
        title: Of the figure.
        unit: Of the values. With "%" the axis runs to 100.
        slots: The number of each class's colour. With it, the first series is in the classes'
            own colours and the second in grey.
    """
    names = [str(name) for name in next(iter(series.values())).index]
    is_across = len(names) <= _MOST_BARS_ACROSS and max(map(len, names)) > _SHORT_NAME
    shades: list[object] = [ACCENT, SECOND]
    if slots is not None:
        shades = [[colour(slots[name]) if name in slots else GREY for name in names], GREY]
    traces = [
        _bars(label, values.reindex(names), shades[place % 2], is_across)
        for place, (label, values) in enumerate(series.items())
    ]
    if slots is not None and len(names) > _MOST_PAIRS:
        for trace in traces[1:]:
            trace |= {"type": "scatter", "mode": "markers", "marker": _MARK}
    value_axis = titled(unit, range=[0, 100]) if unit == "%" else titled(unit)
    has_legend = len(series) > 1 and slots is None
    if not is_across:
        class_axis = named_ticks(names) | {"range": [-0.6, len(names) - 0.4]}
        axes = {"xaxis": class_axis, "yaxis": value_axis}
        return figure(traces, title, _HEIGHT, showlegend=has_legend, **axes)
    class_axis = named_ticks(names, _MOST_BARS_ACROSS) | {"range": [len(names) - 0.4, -0.6]}
    height = max(_HEIGHT, 70 + room_for_names(names))
    return figure(traces, title, height, xaxis=value_axis, yaxis=class_axis, showlegend=has_legend)


def _bars(label: str, values: pd.Series, shade: object, is_across: bool) -> dict:
    class_axis, value_axis = "yx" if is_across else "xy"
    return {
        "type": "bar",
        "orientation": "h" if is_across else "v",
        "name": text(label),
        class_axis: list(range(len(values))),
        value_axis: numbers(values),
        "marker": {"color": shade},
        "customdata": list(values.index),
        "hovertext": [text(name) for name in values.index],
        "hovertemplate": f"%{{hovertext}}<br>{text(label)}: %{{{value_axis}}}<extra></extra>",
    }


def confusion(counts: pd.DataFrame) -> Figure:
    """A heat map of `counts`, which has a row a true class and a column a predicted one."""
    names = [str(name) for name in counts.index]
    shares = 100 * counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    trace = {
        "type": "heatmap",
        "z": shares.round().astype(int).to_numpy().tolist(),
        "zmin": 0,
        "zmax": 100,
        "colorscale": [[0, "rgba(79,107,237,0.04)"], [1, ACCENT]],
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
        "hovertemplate": "%{z}%<extra></extra>",
    }
    if len(names) <= _MOST_CELLS_WRITTEN:
        trace |= {"texttemplate": "%{z}", "textfont": {"size": 10}}
    if len(names) <= _MOST_CELLS_NAMED:
        labels = [text(name) for name in names]
        pairs = [[f"{true} taken for {predicted}" for predicted in labels] for true in labels]
        trace |= {"text": pairs, "hovertemplate": "%{text}: %{z}%<extra></extra>"}
    ticks = named_ticks(names)
    has_short_names = max(map(len, names)) <= _SHORT_NAME
    x = titled("predicted", tickangle=0 if has_short_names else -90, **ticks)
    y = titled("true", autorange="reversed", **ticks)
    height = max(_HEIGHT, room_for_names(names[: len(ticks["tickvals"])]))
    height += 0 if has_short_names else 150
    return figure([trace], "Confusion, as a percent of each true class", height, xaxis=x, yaxis=y)
