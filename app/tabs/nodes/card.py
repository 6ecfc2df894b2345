"""A node's card: what it is, and why it got its class."""

import base64
import io
import threading
from collections import Counter
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import torch
from cachetools import LRUCache, cached
from PIL import Image

from app.figures.drawings import Thumbnail, thumbnail
from app.state.scene import Scene
from app.tabs.nodes.view import View
from app.templates import render
from engine import Graph, Graphs
from engine.data.attributes import FEATURE_ROLES, as_text
from engine.labelling.classifier import Classifier
from engine.longtail.explain import draw_graph

_FACT_ROLES = tuple(role for role in FEATURE_ROLES if role != "text")
_DRAWINGS_KEPT = 256
_KEYWORDS = 10
_COLUMNS = 12  # besides those of text, which are all shown
_BAG_OF_WORDS = 24  # with more columns than this, the zeros are left out
_LINKS = 6
_NEIGHBOURS_COUNTED = 2_000
_CLASSES_COUNTED = 5
_CLASSES_IN_SIGHT = 12  # of more, the one that is wanted has to be searched for
_LIKELIEST = 3


@dataclass
class Link:
    """Another node, as a button that puts it in hand."""

    row: int
    title: str
    picture: str | None
    drawing: Thumbnail | None
    colour: str
    note: str = ""


@dataclass
class Card:
    """A node in full.

    Attributes:
        picture: A data URL, where the nodes are pictures, and `drawing` where they are graphs.
        name: Its given or predicted class.
        checked: Its class by the spot-check.
        confidence: Of a predicted class, from 0 to 1.
        likeliest: Among many classes, the few likeliest, each with its probability.
        truth: Its true class, where the person has asked to see those.
        texts: Its columns of text, uncut, and `facts` its other columns. Never the class.
    """

    id: str
    title: str
    picture: str | None
    drawing: Thumbnail | None
    name: str | None
    checked: str | None
    colour: str
    confidence: float | None
    likeliest: dict[str, float]
    truth: str | None
    texts: dict[str, str]
    facts: dict[str, str]


def card(view: View, row: int) -> Card:
    """The card of the node in `row`."""
    graph, title = view.graph, view.scene.titles.iloc[row]
    node, name = graph.ids[row], view.classes_of([row])[0]
    is_predicted = name is not None and node not in view.labels
    has_asked = view.state.mode == "label" and view.state.colouring in ("truth", "errors")
    shows_truth = has_asked and view.scene.truth is not None
    truth = graph.labels.get(node) if shows_truth else None
    texts = _cells(graph, row, graph.attributes.columns("text"))
    return Card(
        id=node,
        title=title,
        picture=picture(graph, row),
        drawing=drawing(view.scene, row),
        name=name,
        checked=view.checks.get(node),
        colour=view.colour_of(name),
        confidence=float(view.predict([row])[1][0]) if is_predicted else None,
        likeliest=_likeliest(view, row) if is_predicted else {},
        truth=truth and view.record.current_name(truth),
        texts={column: text for column, text in texts.items() if text != title},
        facts=_facts(graph, row, title),
    )


def _likeliest(view: View, row: int) -> dict[str, float]:
    classifier = view.classifier
    if not classifier or view.state.mode != "label" or len(classifier.classes) <= _CLASSES_IN_SIGHT:
        return {}
    chances, places = classifier.probabilities(torch.tensor([row]))[0].topk(_LIKELIEST)
    return {classifier.classes[place]: float(chance) for chance, place in zip(chances, places)}


def reasons(view: View) -> str:
    """The labelled nodes most like the node in hand and the classes around it, or the lasso's."""
    lasso, row = view.state.lasso, view.node
    if lasso:
        return render("nodes/reasons", view=view, among=links(view, lasso[:_LINKS]))
    if row is None:
        return ""
    around = view.scene.neighbours(row)
    return render(
        "nodes/reasons",
        view=view,
        among=None,
        nearest=_nearest(view, view.classifier, row),
        degree=None if around is None else len(around),
        shares=class_shares(view, (around or [])[:_NEIGHBOURS_COUNTED]),
        neighbours=links(view, (around or [])[:_LINKS]),
    )


def ranking_reasons(view: View) -> str:
    """Why the node in hand is at the top of the ranking, and which come next."""
    ranking, row = view.ranking, view.node
    if ranking is None or row is None:
        return ""
    around = view.scene.neighbours(row) or []
    of_class = [each for each in around if view.labels.get(view.graph.ids[each]) == ranking.name]
    upcoming = links(view, view.queue[1:])
    for link in upcoming:
        link.note = f"{ranking.scores[link.row]:.2f}"
    return render(
        "nodes/rank_reasons",
        view=view,
        shared=ranking.ranker.reasons(row, ranking.name),
        nearest=_nearest(view, ranking.ranker, row),
        degree=len(around),
        of_class=len(of_class),
        neighbours=links(view, of_class[:_LINKS]),
        upcoming=upcoming,
    )


def _nearest(view: View, classifier: Classifier | None, row: int) -> list[Link]:
    found = classifier.nearest_labelled(row) if classifier and view.labels else []
    nearest = links(view, [other for other, _, _ in found])
    for link, (_, name, likeness) in zip(nearest, found):
        link.note = f"{name}, likeness {max(likeness, 0):.2f}"
    return nearest


def links(view: View, rows: list[int]) -> list[Link]:
    """A link to each of `rows`."""
    scene, names = view.scene, view.classes_of(rows) if rows else []
    return [
        Link(
            row,
            scene.titles.iloc[row],
            picture(scene.graph, row),
            drawing(scene, row),
            view.colour_of(name),
        )
        for row, name in zip(rows, names)
    ]


def class_shares(view: View, rows: list[int]) -> list[tuple[str, str, int]]:
    """The name, colour and count of the commonest classes among `rows`."""
    counts = Counter(filter(None, view.classes_of(rows) if rows else []))
    commonest = counts.most_common(_CLASSES_COUNTED)
    return [(name, view.colour_of(name), count) for name, count in commonest]


def picture(graph: Graph | Graphs, row: int) -> str | None:
    """The node in `row` as a data URL, where the nodes of `graph` are pictures."""
    if isinstance(graph, Graphs) or graph.image_shape is None or graph.attributes.matrix is None:
        return None
    ink = graph.attributes.matrix[row].reshape(graph.image_shape)
    grey = 255 * (1 - ink / max(ink.max(), 1))
    file = io.BytesIO()
    Image.fromarray(grey.astype(np.uint8)).save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


@cached(LRUCache(_DRAWINGS_KEPT), key=lambda scene, row: (scene.key, row), lock=threading.Lock())
def drawing(scene: Scene, row: int) -> Thumbnail | None:
    """The graph or molecule in `row`, where `scene` is of a collection."""
    if not isinstance(scene.graph, Graphs):
        return None
    return thumbnail(draw_graph(None, scene.graph, row))


def _cells(graph: Graph | Graphs, row: int, columns: list[str]) -> dict[str, str]:
    if not columns:
        return {}
    cells = as_text(graph.attributes.table.iloc[row][columns].astype(object))
    return {str(column): cell for column, cell in cells.items() if cell}


def _facts(graph: Graph | Graphs, row: int, title: str) -> dict[str, str]:
    attributes = graph.attributes
    columns = attributes.columns("name", "molecule", *_FACT_ROLES)
    hidden = {title, "0", "0.0"} if len(columns) > _BAG_OF_WORDS else {title}
    cells = [item for item in _cells(graph, row, columns).items() if item[1] not in hidden]
    facts = dict(cells[:_COLUMNS])
    if isinstance(graph, Graphs):
        facts["nodes"] = f"{graph.node_ptr[row + 1] - graph.node_ptr[row]:,}"
        facts["edges"] = f"{graph.edge_ptr[row + 1] - graph.edge_ptr[row]:,}"
    elif attributes.matrix is not None and graph.image_shape is None:
        entries = sp.coo_array(attributes.matrix[[row]])
        strongest = entries.col[np.argsort(-entries.data, kind="stable")[:_KEYWORDS]]
        names = attributes.matrix_names
        if len(strongest) and names:
            facts["Top keywords"] = ", ".join(names[column] for column in strongest)
        elif len(strongest):
            facts["Top features"] = ", ".join(f"#{column}" for column in strongest)
    return facts
