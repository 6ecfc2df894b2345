"""Choosing a graph: from the thumbnails of a class, or from the ranked list."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from app.figures.drawings import Thumbnail, thumbnail
from app.state import shared
from app.state.dataset import Dataset
from app.tabs.events import Action
from app.tabs.paging import Page, turned
from app.tabs.rare.inspection import UNREADABLE, Gallery, Inspection, inspect
from app.tabs.rare.state import RareEvent, RareState, View
from app.tabs.rare.why import chance
from app.templates import render
from engine import InputError
from engine.longtail.explain import draw_graph

THUMBNAILS = 12
_RANKED_ROWS = 6


@dataclass
class Choice:
    """The page and graph that a state comes to, among those that there are.

    Attributes:
        sizes: The gallery's graphs in each class, from head to tail.
        rows: Those on the page, by their rows in the gallery.
        row: The one in hand.
    """

    gallery: Gallery
    sizes: dict[str, int]
    page: Page
    rows: list[int]
    row: int


@dataclass
class Entry:
    """A graph in the gallery, with its `answer`, which is a row of `Gallery.answers`."""

    row: int
    answer: pd.Series
    picture: Thumbnail


def settle(state: RareState, found: Inspection) -> Choice:
    """Bring `state` to something that `found` has: at first, the rarest class's first graph."""
    if state.gallery not in found.galleries:
        state.gallery = next(iter(found.galleries))
    gallery = found.galleries[state.gallery]
    counts = gallery.answers["listed"].value_counts()
    head_to_tail = dict.fromkeys([*found.model.classes, *sorted(counts.index)])
    sizes = {name: int(counts[name]) for name in head_to_tail if name in counts}
    if state.name not in sizes:
        classes = [name for name in sizes if name != UNREADABLE] or [UNREADABLE]
        state.name, state.page = classes[-1], 0
    members = _members(state, found, gallery)
    if not members:
        state.view, state.page = "class", 0
        members = _members(state, found, gallery)
    page = Page.of(len(members), _RANKED_ROWS if state.view == "ranked" else THUMBNAILS, state.page)
    rows = members[page.start : page.stop]
    row = state.row if state.row is not None and state.row in rows else rows[0]
    state.page, state.row = page.number, row
    return Choice(gallery, sizes, page, rows, row)


def _members(state: RareState, found: Inspection, gallery: Gallery) -> list[int]:
    """The rows of `gallery` that the view of `state` lists, in order."""
    answers = gallery.answers
    if state.view == "class":
        return np.flatnonzero(answers["listed"] == state.name).tolist()
    if state.view == "unfamiliar":
        order = answers["novelty"][answers["unfamiliar"]]
    elif found.rare_class is None:
        return []
    else:
        order = gallery.equal[found.rare_class].reset_index(drop=True).dropna()
    return order.sort_values(ascending=False, kind="stable").index.tolist()


def chooser(dataset: Dataset, found: Inspection, state: RareState, choice: Choice) -> str:
    """The classes and the other views, and a page of the graphs of one of them."""
    gallery = choice.gallery
    entries = [
        Entry(
            row, gallery.answers.iloc[row], thumbnail(draw_graph(found.model, gallery.graphs, row))
        )
        for row in choice.rows
    ]
    return render(
        "graphs/gallery",
        dataset=dataset,
        found=found,
        state=state,
        choice=choice,
        entries=entries,
        chance=chance,
        unreadable=UNREADABLE,
    )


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
            state.gallery, state.name = title, name
            _start_view(state, "class")
            return
    raise InputError(f"{event.dataset.title} has no graph of the class “{name}” to show.")


def _choose_graph(event: RareEvent) -> None:
    inspection_as_seen(event)
    row = str(event.value("row"))
    event.state.row = int(row) if row.isdecimal() and len(row) < 12 else None
    event.state.smiles = ""


def _choose_gallery(event: RareEvent) -> None:
    event.state.gallery = str(event.value("name"))
    _start_view(event.state, event.state.view)


def _choose_view(event: RareEvent) -> None:
    view = event.value("name")
    _start_view(event.state, view if view in get_args(View) else "class")


def _start_view(state: RareState, view: View) -> None:
    state.view, state.page, state.row, state.smiles = view, 0, None, ""


def _turn(event: RareEvent) -> None:
    event.state.page = turned(event, event.state.page)
    event.state.smiles = ""


ACTIONS = {
    "class": Action(_choose_class),
    "pick": Action(_choose_class),
    "graph": Action(_choose_graph),
    "gallery": Action(_choose_gallery),
    "view": Action(_choose_view),
    "turn": Action(_turn),
}
