"""Choosing a graph from thumbnails, and the evidence for its answer."""

from dataclasses import dataclass

import numpy as np

from app.figures.drawings import Thumbnail, drawing, thumbnail
from app.figures.theme import Figure
from app.state import shared
from app.state.dataset import Dataset
from app.tabs.events import Action
from app.tabs.paging import Page, turned
from app.tabs.rare.inspection import UNREADABLE, Gallery, Inspection, inspect
from app.tabs.rare.state import RareEvent, RareState
from app.templates import render
from engine import InputError
from engine.longtail.explain import draw_graph, explain_answer

_THUMBNAILS = 12


@dataclass
class Choice:
    """The class, page and graph that a state comes to, among those that there are."""

    gallery: Gallery
    sizes: dict[str, int]
    page: Page
    rows: list[int]
    row: int


@dataclass
class Entry:
    """A graph in the gallery."""

    row: int
    id: str
    predicted: str
    confidence: float
    is_wrong: bool
    picture: Thumbnail


def settle(state: RareState, found: Inspection) -> Choice:
    """Bring `state` to something that `found` has: at first, the rarest class's first graph."""
    if state.gallery not in found.galleries:
        state.gallery = next(iter(found.galleries))
    gallery = found.galleries[state.gallery]
    listed = gallery.answers["listed"]
    counts = listed.value_counts()
    head_to_tail = dict.fromkeys([*found.model.classes, *sorted(counts.index)])
    sizes = {name: int(counts[name]) for name in head_to_tail if name in counts}
    if state.name not in sizes:
        state.name, state.page = list(sizes)[-1], 0
    members = np.flatnonzero(listed == state.name).tolist()
    page = Page.of(len(members), _THUMBNAILS, state.page)
    rows = members[page.start : page.stop]
    row = state.row if state.row is not None and state.row in rows else rows[0]
    state.page, state.row = page.number, row
    return Choice(gallery, sizes, page, rows, row)


def chooser(dataset: Dataset, found: Inspection, state: RareState, choice: Choice) -> str:
    """The classes, and a page of one class's graphs."""
    entries = []
    for row in choice.rows:
        answer = choice.gallery.answers.iloc[row]
        picture = thumbnail(draw_graph(found.model, choice.gallery.graphs, row))
        is_wrong = answer["label"] != answer["listed"]
        entries.append(
            Entry(row, answer["id"], answer["label"], answer["confidence"], is_wrong, picture)
        )
    return render(
        "graphs/gallery", dataset=dataset, found=found, state=state, choice=choice, entries=entries
    )


def evidence(found: Inspection, choice: Choice) -> list[Figure]:
    """The chosen graph, then the training graphs that were retrieved for it."""
    graphs, answer = choice.gallery.graphs, choice.gallery.answers.iloc[choice.row]
    explanation = explain_answer(found.model, graphs, choice.row)
    notes = [f"predicted {answer['label']}, {answer['confidence']:.0%}"]
    if answer["label"] == UNREADABLE:
        notes = ["it could not be read"]
    if answer["id"] in graphs.labels:
        notes.append(f"true class {answer['truth']}")
    if answer["trained_on"]:
        notes.append("the model was trained on it")
    if explanation.is_unfamiliar:
        notes.append("unlike the training graphs")
    query, shade = explanation.drawing, found.colour_of(answer["label"])
    figures = [drawing(query, query, f"Graph {answer['id']}", notes, shade)]
    for rank, match in enumerate(explanation.matches, 1):
        vote = "" if match.vote is None else f", vote {match.vote:.0%}"
        notes = [f"graph {match.id}", f"likeness {match.likeness:.0f} of 100{vote}"]
        title = f"{rank}. Class {match.label}"
        figures.append(drawing(match.drawing, query, title, notes, found.colour_of(match.label)))
    return figures


def inspection_as_seen(event: RareEvent) -> Inspection:
    """The dataset and model of `event`, provided that they are those which the person sees."""
    dataset = event.dataset
    folder = event.workspace.model_for(dataset)
    if folder is None:
        raise InputError(f"{dataset.title} has no model yet. Train RAHNet, or choose a model.")
    if event.state.inspection not in ("", shared.pair_key(dataset, folder)):
        raise InputError("Nothing was done, because the model has just changed. Look again.")
    return inspect(dataset, folder)


def _choose_class(event: RareEvent) -> None:
    """From a class's button, or from its bar, which belongs to the labelled graphs."""
    found, state = inspection_as_seen(event), event.state
    bars = event.value("values")
    is_bar = isinstance(bars, list) and bool(bars)
    name = str(bars[0] if is_bar else event.value("name"))
    for title in list(found.galleries) if is_bar else [state.gallery]:
        if title in found.galleries and (found.galleries[title].answers["listed"] == name).any():
            state.gallery, state.name, state.page, state.row = title, name, 0, None
            return
    raise InputError(f"{event.dataset.title} has no graph of the class “{name}” to show.")


def _choose_graph(event: RareEvent) -> None:
    inspection_as_seen(event)
    row = str(event.value("row"))
    event.state.row = int(row) if row.isdecimal() and len(row) < 12 else None


def _choose_gallery(event: RareEvent) -> None:
    state = event.state
    state.gallery, state.page, state.row = str(event.value("name")), 0, None


def _turn(event: RareEvent) -> None:
    event.state.page = turned(event, event.state.page)


ACTIONS = {
    "class": Action(_choose_class),
    "pick": Action(_choose_class),
    "graph": Action(_choose_graph),
    "gallery": Action(_choose_gallery),
    "turn": Action(_turn),
}
