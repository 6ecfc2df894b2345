"""The colours of the map, and the key beneath it. A colouring is a function and a table entry."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from plotly.colors import sample_colorscale

from app.figures.node_map import marks
from app.figures.theme import GREY, RIGHT, WRONG, colour, text
from app.tabs.events import Action
from app.tabs.nodes.actions import NodesEvent
from app.tabs.nodes.view import View
from app.templates import render
from engine import InputError

_CONFIDENCE = sample_colorscale("Viridis", list(np.linspace(0.12, 1, 10)))
_FIRST_PRINTABLE = 35
_RING, _RING_IN_LASSO, _RING_IN_HAND = 13, 10, 26  # pixels


@dataclass
class Shades:
    """The colours of the drawn nodes.

    Attributes:
        palette: The colours.
        places: Each drawn node's place among them.
        legend: Colours, and what each means.
    """

    palette: list[str]
    places: np.ndarray
    legend: list[tuple[str, str]]


@dataclass
class Colouring:
    """A way to colour the map. One that `needs_truth` is offered only where that is known."""

    title: str
    shades: Callable[[View], Shades]
    needs_truth: bool = False


def _all_grey(view: View, meaning: str) -> Shades:
    return Shades([GREY], np.zeros(len(view.scene.drawn), int), [(GREY, meaning)])


def _by_class(view: View) -> Shades:
    if not view.classifier:
        return _all_grey(view, "not classified yet")
    palette = [view.colour_of(name) for name in view.classifier.classes]
    return Shades(palette, view.drawn_predictions[0], [])


def _by_confidence(view: View) -> Shades:
    if not view.classifier:
        return _all_grey(view, "not classified yet")
    steps = len(_CONFIDENCE)
    places = np.minimum(steps * view.drawn_predictions[1], steps - 1).astype(int)
    legend = [(_CONFIDENCE[0], "0%"), (_CONFIDENCE[steps // 2], "50%"), (_CONFIDENCE[-1], "100%")]
    return Shades(_CONFIDENCE, places, legend)


def _by_errors(view: View) -> Shades:
    score = view.score
    if score is None:
        return _all_grey(view, "not scored yet")
    places = np.zeros(len(view.graph), int)
    places[score.rows] = 1
    places[score.wrong] = 2
    places = places[view.scene.drawn]
    unscored, right, wrong = np.bincount(places, minlength=3)
    legend = [(WRONG, f"{wrong:,} wrong"), (RIGHT, f"{right:,} right")]
    legend.append((GREY, f"{unscored:,} not scored"))
    return Shades([GREY, RIGHT, WRONG], places, legend)


def _by_truth(view: View) -> Shades:
    truth, slots = view.scene.truth, view.record.classes
    assert truth is not None
    spare_slots = count(max(slots.values(), default=0) + 1)
    names = [view.record.current_name(name) for name in truth.categories]
    palette = [colour(slots[name] if name in slots else next(spare_slots)) for name in names]
    legend = [(shade, name) for shade, name in zip(palette, names) if name not in slots]
    return Shades([GREY, *palette], truth.codes[view.scene.drawn].astype(int) + 1, legend)


COLOURINGS = {
    "class": Colouring("Class", _by_class),
    "confidence": Colouring("Confidence", _by_confidence),
    "errors": Colouring("Errors", _by_errors, needs_truth=True),
    "truth": Colouring("Reveal the truth", _by_truth, needs_truth=True),
}


def _offered(view: View) -> dict[str, Colouring]:
    has_truth = view.scene.truth is not None
    return {name: each for name, each in COLOURINGS.items() if has_truth or not each.needs_truth}


def shades(view: View) -> Shades:
    """The map's colours under the colouring that is chosen in `view`."""
    return _offered(view).get(view.state.colouring, COLOURINGS["class"]).shades(view)


def paint(view: View, chosen: Shades) -> dict[str, Any]:
    """All that plots.js needs to bring the map of `view` up to date, in the `chosen` colours."""
    given = marks(view.scene, view.labelled)
    names = list(view.labels.values())
    given["text"] = [f"{title}<br>{text(name)}, given" for title, name in zip(given["text"], names)]
    colours = {name: view.colour_of(name) for name in view.record.classes}
    made = {
        "scene": view.scene.key,
        "dataset": view.dataset.key,
        "palette": chosen.palette,
        "shades": _packed(chosen.places),
        "rings": _rings(view),
        "given": given | {"colours": [colours[name] for name in names]},
    }
    if not view.classifier:
        return made
    places, confidence = view.drawn_predictions
    return made | {
        "names": [text(name) for name in view.classifier.classes],
        "predicted": _packed(places),
        "confidence": _packed((100 * confidence).round()),
    }


def key(view: View, chosen: Shades) -> str:
    """The choice of colouring, and what the `chosen` colours and the marks mean."""
    return render("nodes/key", view=view, colourings=_offered(view), legend=chosen.legend)


def _rings(view: View) -> dict[str, Any]:
    if view.state.lasso:
        sizes = dict.fromkeys(view.state.lasso, _RING_IN_LASSO)
    else:
        sizes = dict.fromkeys(view.queue, _RING)
        if view.node is not None:
            sizes[view.node] = _RING_IN_HAND
    return marks(view.scene, list(sizes)) | {"sizes": list(sizes.values())}


def _packed(values: np.ndarray) -> str:
    """A character a node. Gradio walks through a list's items, which costs more than labelling."""
    return (values.astype("<u2") + _FIRST_PRINTABLE).tobytes().decode("utf-16-le")


def _colour(event: NodesEvent) -> None:
    name = str(event.value("by"))
    if name not in _offered(View(event)):
        raise InputError("This graph cannot be coloured that way. Reload the page.")
    event.state.colouring = name


ACTIONS = {"colour": Action(_colour)}
