"""A node's card: what it is, and why it got its class."""

import base64
import io
from collections import Counter

import numpy as np
import scipy.sparse as sp
from PIL import Image

from app.figures.theme import GREY, colour
from app.tabs.nodes.bench import Bench
from app.widgets.markup import Markup, button, dot, note, tag
from engine import Graph
from engine.data.attributes import as_text

_KEYWORDS, _COLUMNS, _NEIGHBOURS = 10, 8, 6


def picture(graph: Graph, row: int) -> Markup | None:
    if graph.image_shape is None or graph.attributes.matrix is None:
        return None
    pixels, file = graph.attributes.matrix[row].reshape(graph.image_shape), io.BytesIO()
    Image.fromarray((255 - 255 * pixels / max(pixels.max(), 1)).astype(np.uint8)).save(file, "PNG")
    return tag(
        "img",
        src=f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}",
        alt="The node's picture",
    )


def class_dot(bench: Bench, name: str | None) -> Markup:
    return dot(colour(bench.record.classes[name]) if name in bench.record.classes else GREY)


def links(bench: Bench, rows: list[int], notes: list[str] | None = None) -> Markup:
    """Buttons that select other nodes."""
    buttons = [
        button(
            [
                class_dot(bench, name),
                picture(bench.graph, row) or _short(bench.scene.titles.iloc[row], 36),
                more and tag("small", more),
            ],
            "pick",
            row=row,
        )
        for row, name, more in zip(rows, bench.classes_of(rows), notes or [""] * len(rows))
    ]
    return tag("div.gs-row", buttons)


def card(bench: Bench, row: int) -> Markup:
    graph, title = bench.graph, bench.scene.titles.iloc[row]
    node = graph.ids[row]
    if node in bench.record.labels:
        verdict = [
            class_dot(bench, bench.record.labels[node]),
            " ",
            tag("b", bench.record.labels[node]),
            ", given",
        ]
    elif bench.fitted:
        name, confidence = bench.classes_of([row])[0], bench.guesses([row])[1][0]
        verdict = [
            class_dot(bench, name),
            " ",
            tag("b", name),
            f", predicted with {confidence:.0%} confidence",
        ]
    else:
        verdict = ["Not labelled"]
    if bench.focus.colouring in ("truth", "errors") and node in graph.labels:
        verdict += [". In truth ", tag("b", graph.labels[node])]
    facts = [*([] if title == f"Node {node}" else [f"id {node}"]), *_facts(graph, row, title)]
    body = tag(
        "div", tag("h3", _short(title, 140)), tag("p", verdict), facts and note(" · ".join(facts))
    )
    return tag("div.gs-card", picture(graph, row), body, data_node=node)


def reasons(bench: Bench, row: int) -> Markup:
    parts: list[object] = []
    if bench.fitted and (nearest := bench.fitted.nearest_labelled(row)):
        notes = [
            f"{_short(name, 24)}, likeness {max(likeness, 0):.2f}" for _, name, likeness in nearest
        ]
        parts += [
            tag("h4", "Nearest labelled nodes"),
            links(bench, [other for other, _, _ in nearest], notes),
        ]
    around = bench.graph.neighbours(row)
    parts.append(tag("h4", f"{len(around):,} neighbour{'s' * (len(around) != 1)}"))
    if len(around):
        parts += [
            shares(bench, around[:2000].tolist()),
            links(bench, around[:_NEIGHBOURS].tolist()),
        ]
    return tag("div.gs-reasons", parts)


def shares(bench: Bench, rows: list[int]) -> Markup:
    counts = Counter(name for name in bench.classes_of(rows) if name is not None).most_common(5)
    return note(
        [[class_dot(bench, name), f" {_short(name, 30)} × {count:,}  "] for name, count in counts]
    )


def _facts(graph: Graph, row: int, title: str) -> list[str]:
    """Its own columns, never the class, and its strongest keywords."""
    source, facts = graph.attributes, []
    columns = source.columns("name", "text", "category", "date", "number")
    if columns:
        cells = as_text(source.table.iloc[row][columns].astype(object))
        if len(columns) > 3 * _COLUMNS:  # a bag of words, a column each
            cells = cells[~cells.isin(["0", "0.0"])]
        facts = [
            f"{name}: {_short(value, 500)}"
            for name, value in cells.items()
            if value and value != title
        ][:_COLUMNS]
    if source.matrix is not None and graph.image_shape is None:
        entries = sp.coo_array(source.matrix[[row]])
        top = entries.col[np.argsort(-entries.data, kind="stable")[:_KEYWORDS]]
        if len(top):
            names = source.matrix_names
            facts.append(
                f"Top keywords: {', '.join(names[i] for i in top)}"
                if names
                else f"Top features: {', '.join(f'#{i}' for i in top)}"
            )
    return facts


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
