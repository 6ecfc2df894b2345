"""A benchmark's results as figures."""

import pandas as pd

from app.figures import scores
from app.figures.theme import (
    ACCENT,
    GREY,
    SECOND,
    WRONG,
    Figure,
    colour,
    figure,
    named_ticks,
    numbers,
    room_for_names,
    text,
    titled,
)
from engine.compare.results import Results
from engine.longtail.evaluate import GROUPS

_HEIGHT = 320
_MOST_METHODS_NAMED = 40
_BY_CLASS = {
    "weight-norms": ("Classifier weight norms", "norm"),
    "retrieval-shares": ("Class distribution", "% of graphs"),
}
_TAIL_MARKERS = {
    "other": {"color": GREY, "size": 5},
    "retrieved for it": {"color": SECOND, "size": 9},
    "rarest class": {"color": WRONG, "size": 13, "symbol": "diamond"},
}


def comparison(results: Results, measure: str) -> list[Figure]:
    """The figures of `results`, whose scores are of `measure`, such as "balanced accuracy"."""
    table = results.table.dropna(subset="accuracy")
    if table.empty:
        return []
    figures = [_scores(table, measure), _per_class(results.per_class)]
    groups = [f"{group}-shot" for group in GROUPS if f"{group}-shot" in table]
    if groups:
        figures.append(_by_class_size(table, groups))
    return figures + _details(results)


def _scores(table: pd.DataFrame, measure: str) -> Figure:
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": numbers(table["accuracy"]),
        "y": list(range(len(table))),
        "error_x": {"array": numbers(table["interval"]), "color": ACCENT},
        "marker": {"size": 10, "color": ACCENT},
        "hovertemplate": "%{x}%<extra></extra>",
    }
    methods = list(table["method"])
    y = named_ticks(methods, _MOST_METHODS_NAMED)
    y |= {"range": [len(table) - 0.5, -0.5], "showgrid": True}
    title = f"{measure.capitalize()}, with 95% intervals"
    return figure([trace], title, 140 + room_for_names(methods), xaxis=titled("%"), yaxis=y)


def _per_class(table: pd.DataFrame) -> Figure:
    methods, classes = list(table.columns), [str(name) for name in table.index]
    trace = {
        "type": "heatmap",
        "z": [numbers(table[method]) for method in methods],
        "text": [[text(name) for name in classes]] * len(methods),
        "colorscale": "Viridis",
        "colorbar": {"thickness": 10, "ticksuffix": "%"},
        "hovertemplate": "%{text}: %{z}%<extra></extra>",
    }
    y = named_ticks(methods, _MOST_METHODS_NAMED) | {"autorange": "reversed"}
    height = 180 + room_for_names(methods)
    return figure([trace], "Accuracy by class", height, xaxis=named_ticks(classes), yaxis=y)


def _by_class_size(table: pd.DataFrame, groups: list[str]) -> Figure:
    traces = [
        {"type": "bar", "name": name, "y": numbers(table[name]), "marker": {"color": colour(slot)}}
        for slot, name in enumerate(groups)
    ]
    axes = {"xaxis": named_ticks(list(table["method"])), "yaxis": titled("%")}
    title = "Accuracy by the size of the class in training"
    return figure(traces, title, _HEIGHT, showlegend=True, **axes)


def _details(results: Results) -> list[Figure]:
    figures = []
    for name, table in results.details.items():
        method = table["method"].iloc[-1]  # the last variant of a study is its fullest
        own = table[table["method"] == method].drop(columns="method")
        if name == "training" and "true-label ratio" in table:
            figures.append(_true_label_ratio(table))
        elif name == "tail-map":
            figures.append(_tail_map(own, method))
        elif name in _BY_CLASS:
            title, unit = _BY_CLASS[name]
            series = dict(own.set_index("class").items())
            figures.append(scores.class_bars(series, f"{title}, head to tail ({method})", unit))
    return figures


def _true_label_ratio(table: pd.DataFrame) -> Figure:
    series = {
        str(method): (own["step"].tolist(), numbers(100 * own["true-label ratio"]))
        for method, own in table.groupby("method", sort=False)
    }
    return scores.lines(series, "True-label ratio over training, in the first run", "step", "%")


def _tail_map(table: pd.DataFrame, method: str) -> Figure:
    traces = []
    for role, marker in _TAIL_MARKERS.items():
        own = table[table["role"] == role]
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": role,
                "x": numbers(own["x"]),
                "y": numbers(own["y"]),
                "text": [text(name) for name in own["class"]],
                "marker": marker,
                "hovertemplate": "%{text}<extra></extra>",
            }
        )
    title = f"Training graphs, with the rarest class and its matches ({method})"
    hidden = {"visible": False}
    return figure(traces, title, _HEIGHT, xaxis=hidden, yaxis=hidden)
