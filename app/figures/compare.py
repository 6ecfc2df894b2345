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
    text,
    titled,
)
from engine.compare.results import Results
from engine.longtail.evaluate import GROUPS


def comparison(results: Results) -> list[Figure]:
    table = results.table.dropna(subset="accuracy")
    if table.empty:
        return []
    figures = [_accuracy(table), _per_class(results.per_class)]
    if groups := [f"{group}-shot" for group in GROUPS if f"{group}-shot" in table]:
        traces = [
            {
                "type": "bar",
                "name": group,
                "y": _numbers(table[group]),
                "marker": {"color": colour(i)},
            }
            for i, group in enumerate(groups)
        ]
        axes = {"xaxis": named_ticks(list(table["method"])), "yaxis": titled("%")}
        figures.append(figure(traces, "Accuracy by the size of the class in training", 320, **axes))
    return figures + _details(results)


def _numbers(values: pd.Series) -> list[float | None]:
    return [None if pd.isna(value) else round(float(value), 2) for value in values]


def _accuracy(table: pd.DataFrame) -> Figure:
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": _numbers(table["accuracy"]),
        "y": list(range(len(table))),
        "error_x": {"array": _numbers(table["interval"]), "color": ACCENT},
        "marker": {"size": 10, "color": ACCENT},
        "hovertemplate": "%{x}%<extra></extra>",
    }
    y = named_ticks(list(table["method"]), 40) | {
        "range": [len(table) - 0.5, -0.5],
        "showgrid": True,
    }
    return figure(
        [trace],
        "Accuracy, with 95% intervals",
        max(200, 90 + 28 * len(table)),
        xaxis=titled("%"),
        yaxis=y,
    )


def _per_class(table: pd.DataFrame) -> Figure:
    trace = {
        "type": "heatmap",
        "z": [_numbers(table[method]) for method in table],
        "text": [[text(name) for name in table.index]] * table.shape[1],
        "colorscale": "Viridis",
        "colorbar": {"thickness": 10, "ticksuffix": "%"},
        "hovertemplate": "%{text}: %{z}%<extra></extra>",
    }
    y = named_ticks(list(table.columns), 40) | {"autorange": "reversed"}
    x = named_ticks([str(name) for name in table.index], 15)
    return figure(
        [trace], "Accuracy by class", max(240, 130 + 28 * table.shape[1]), xaxis=x, yaxis=y
    )


def _details(results: Results) -> list[Figure]:
    figures = []
    for name, table in results.details.items():
        if name == "training" and "true-label ratio" in table:
            series = {
                str(method): (own["step"].tolist(), _numbers(100 * own["true-label ratio"]))
                for method, own in table.groupby("method", sort=False)
            }
            figures.append(
                scores.lines(
                    series, "True-label ratio over training, in the first run", "step", "%"
                )
            )  # type: ignore[arg-type]
            continue
        method = table["method"].iloc[-1]  # the last variant of a study is its fullest
        own = table[table["method"] == method].drop(columns="method")
        if name == "tail-map":
            figures.append(_tail_map(own, method))
        elif name in ("weight-norms", "retrieval-shares"):
            title, unit = (
                ("Classifier weight norms", "norm")
                if name == "weight-norms"
                else ("Class distribution", "% of graphs")
            )
            figures.append(
                scores.class_bars(
                    dict(own.set_index("class").items()), f"{title}, head to tail ({method})", unit
                )
            )
    return figures


def _tail_map(table: pd.DataFrame, method: str) -> Figure:
    styles = {
        "other": (GREY, 5, "circle"),
        "retrieved for it": (SECOND, 9, "circle"),
        "rarest class": (WRONG, 13, "diamond"),
    }
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": role,
            "x": _numbers(own["x"]),
            "y": _numbers(own["y"]),
            "text": [text(name) for name in own["class"]],
            "marker": {"color": shade, "size": size, "symbol": symbol},
            "hovertemplate": "%{text}<extra></extra>",
        }
        for role, (shade, size, symbol) in styles.items()
        for own in [table[table["role"] == role]]
    ]
    hidden = {"visible": False}
    return figure(
        traces,
        f"Training graphs, with the rarest class and its matches ({method})",
        320,
        xaxis=hidden,
        yaxis=hidden,
    )
