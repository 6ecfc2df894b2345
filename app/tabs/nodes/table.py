"""The table of results under the map: every node, to be searched, filtered, sorted and opened."""

import threading
from dataclasses import dataclass

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from app.state.scene import Scene
from app.tabs.events import Action
from app.tabs.nodes import card
from app.tabs.nodes.actions import NodesEvent
from app.tabs.nodes.state import TableQuery
from app.tabs.nodes.view import View
from app.tabs.paging import Page, turned
from app.templates import render
from engine import Graph, Graphs, InputError
from engine.data.attributes import FEATURE_ROLES, as_text

_ROWS = 12
_OWN_COLUMNS = 4
_LONGEST_SEARCH = 200
_KEPT = 16  # searches, orders and sets of predictions, so that turning the page repeats none
_OWN = "column:"  # before a column's name, in its key for sorting

# A label, and the confidence from the first number up to the second.
CONFIDENCE_BANDS = {
    "any": ("Any", None),
    "under-50": ("Under 50%", (0.0, 0.5)),
    "under-80": ("Under 80%", (0.0, 0.8)),
    "from-80": ("80% or more", (0.8, np.inf)),
    "given": ("Your labels only", None),
}


@dataclass
class Row:
    """A node in the table. `confidence` is `None` unless its class is predicted."""

    link: card.Link
    id: str
    name: str | None
    confidence: float | None
    cells: list[str]


def draw(view: View) -> str:
    """The page of the table that the state of `view` asks for."""
    if view.state.mode == "check":
        return render("nodes/table_hidden")
    query, graph = view.state.table, view.graph
    if query.name not in view.record.classes:
        query.name = ""
    results = _results(view)
    in_any_class = _in_band(results, query.band) & _found(view, results, query.search)
    counts = results["class"][in_any_class].value_counts()
    listed = in_any_class & (results["class"] == query.name) if query.name else in_any_class
    order = _order(view, results, query)
    order = order[np.asarray(listed)[order]]
    page = Page.of(len(order), _ROWS, query.page)
    query.page = page.number
    columns = _shown_columns(graph)
    return render(
        "nodes/table",
        view=view,
        query=query,
        page=page,
        classes=[("", f"All ({int(in_any_class.sum()):,})")]
        + [(name, f"{name} ({counts.get(name, 0):,})") for name in view.record.classes],
        bands=[(band, label) for band, (label, _) in CONFIDENCE_BANDS.items()],
        columns=[(_OWN + column, column) for column in columns],
        rows=_rows(view, results, order[page.start : page.stop].tolist(), columns),
    )


def _results_key(view: View) -> tuple[str, object]:
    return view.scene.key, view.evidence


@cached(LRUCache(_KEPT), key=_results_key, lock=threading.Lock())
def _results(view: View) -> pd.DataFrame:
    """`class`, `confidence` and `given`, with a row a node."""
    size = len(view.graph)
    given = np.zeros(size, bool)
    given[view.labelled] = True
    if view.classifier:
        names = view.classifier.classes
        places, confidence = view.predict(np.arange(size))
    else:
        names = list(set(view.labels.values()))
        places, confidence = np.where(given, 0, -1), np.where(given, 1.0, np.nan)
    classes = pd.Categorical.from_codes(places, names, ordered=True)
    return pd.DataFrame({"class": classes, "confidence": confidence, "given": given})


def _in_band(results: pd.DataFrame, band: str) -> np.ndarray:
    if band == "given":
        return results["given"].to_numpy()
    bounds = CONFIDENCE_BANDS.get(band, CONFIDENCE_BANDS["any"])[1]
    if bounds is None:
        return np.ones(len(results), bool)
    return results["confidence"].between(*bounds, inclusive="left").to_numpy()


def _found(view: View, results: pd.DataFrame, text: str) -> np.ndarray:
    if not text:
        return np.ones(len(results), bool)
    names = [name for name in view.record.classes if text.lower() in name.lower()]
    return _search(view.scene, text) | results["class"].isin(names).to_numpy()


@cached(LRUCache(_KEPT), key=lambda scene, text: (scene.key, text), lock=threading.Lock())
def _search(scene: Scene, text: str) -> np.ndarray:
    """Whether each node has `text` in its id or any column, apart from those that hold answers."""
    attributes = scene.graph.attributes
    found = np.array(scene.index.str.contains(text, case=False, regex=False), bool)
    could_be_number = not text.strip("0123456789.-+e")
    for column in attributes.table.columns.difference(attributes.columns("class", "answer")):
        cells = attributes.table[column]
        if could_be_number or not pd.api.types.is_numeric_dtype(cells):
            found |= as_text(cells).str.contains(text, case=False, regex=False).to_numpy(bool)
    return found


def _order(view: View, results: pd.DataFrame, query: TableQuery) -> np.ndarray:
    """All rows in the order of `query`. Unsorted, the node whose id was searched for is first."""
    if query.sort in ("class", "confidence"):
        return _sorted_rows(results[query.sort], query.descending)
    if query.sort:
        return _own_order(view.scene, query.sort, query.descending)
    rows = np.arange(len(results))
    exact = view.scene.index.get_indexer([query.search])[0]
    return rows if exact < 0 else np.concatenate([[exact], np.delete(rows, exact)])


@cached(LRUCache(_KEPT), key=lambda scene, *rest: (scene.key, *rest), lock=threading.Lock())
def _own_order(scene: Scene, sort: str, descending: bool) -> np.ndarray:
    graph, column = scene.graph, sort.removeprefix(_OWN)
    if sort.startswith(_OWN) and column in _shown_columns(graph):
        cells = as_text(graph.attributes.table[column])
    elif graph.attributes.names() is None:
        cells = pd.Series(scene.index)
    else:
        cells = scene.titles
    cells = cells.reset_index(drop=True)
    cells = cells.mask(cells == "")
    numbers = pd.to_numeric(cells, errors="coerce")
    is_numeric = numbers.count() > cells.count() / 2  # the rest are such as "n/a"
    return _sorted_rows(numbers if is_numeric else cells.str.lower(), descending)


def _sorted_rows(values: pd.Series, descending: bool) -> np.ndarray:
    return values.sort_values(ascending=not descending, kind="stable").index.to_numpy()


def _shown_columns(graph: Graph | Graphs) -> list[str]:
    """The first few of the person's own columns, less the one that titles the nodes."""
    attributes = graph.attributes
    title = (attributes.columns("name") or attributes.columns("text"))[:1]
    own = attributes.columns("name", "molecule", *FEATURE_ROLES)
    columns = [name for name in own if name not in title]
    return columns[:_OWN_COLUMNS]


def _rows(view: View, results: pd.DataFrame, rows: list[int], columns: list[str]) -> list[Row]:
    own = view.graph.attributes.table.iloc[rows]
    cells = [as_text(own[column]).tolist() for column in columns]
    made = []
    for place, link in enumerate(card.links(view, rows)):
        name, confidence, given = results.iloc[link.row]
        has_class = not pd.isna(name)
        made.append(
            Row(
                link,
                view.graph.ids[link.row],
                name if has_class else None,
                confidence if has_class and not given else None,
                [column[place] for column in cells],
            )
        )
    return made


def _filter(event: NodesEvent) -> None:
    query = event.state.table
    if len(event.text("search")) > _LONGEST_SEARCH:
        raise InputError(f"Search for at most {_LONGEST_SEARCH} characters.")
    query.search = event.text("search").strip()
    query.name = event.text("table class")
    query.band = event.text("table confidence") or "any"
    query.page = 0


def _sort(event: NodesEvent) -> None:
    query, column = event.state.table, str(event.value("by"))
    query.descending = query.sort == column and not query.descending
    query.sort, query.page = column, 0


def _turn(event: NodesEvent) -> None:
    event.state.table.page = turned(event, event.state.table.page)


ACTIONS = {"filter": Action(_filter), "sort": Action(_sort), "turn": Action(_turn)}
