"""The colours of the map, and the key beneath it. A colouring is a function and a table entry."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np
from plotly.colors import sample_colorscale

from app.figures.node_map import marks
from app.figures.theme import GREY, RIGHT, WRONG, colour, text
from app.state.scene import Scene
from app.tabs.events import Action
from app.tabs.nodes import groups
from app.tabs.nodes.actions import NodesEvent
from app.tabs.nodes.view import View
from app.templates import render
from engine import InputError
from engine.labelling.groups import Group

_SCALE = sample_colorscale("Viridis", list(np.linspace(0.12, 1, 10)))
_WORDS = 2  # written on the map for a group
_PLACED_BY = 100  # members
_FIRST_PRINTABLE = 35
_RING, _RING_IN_LASSO, _RING_IN_HAND = 13, 10, 26  # pixels


@dataclass
class Shades:
    """The colours of the drawn nodes.

    Attributes:
        palette: The colours.
        places: Each drawn node's place among them.
        legend: Colours, and what each means.
        named: The groups whose telling words are written on the map.
    """

    palette: list[str]
    places: np.ndarray
    legend: list[tuple[str, str]]
    named: list[Group] = field(default_factory=list)


@dataclass
class Colouring:
    """A way to colour the map, which is offered for each scene that it `suits`."""

    title: str
    shades: Callable[[View], Shades]
    suits: Callable[[Scene], bool] = lambda scene: True


def _all_grey(view: View, meaning: str) -> Shades:
    return Shades([GREY], np.zeros(len(view.scene.drawn), int), [(GREY, meaning)])


def _on_scale(shares: np.ndarray, *meanings: str) -> Shades:
    """`shares` are from 0 to 1, and `meanings` those of the scale's start, middle and end."""
    steps = len(_SCALE)
    places = np.clip(steps * shares, 0, steps - 1).astype(int)
    return Shades(_SCALE, places, list(zip([_SCALE[0], _SCALE[steps // 2], _SCALE[-1]], meanings)))


def _by_class(view: View) -> Shades:
    if not view.classifier:
        blank = _all_grey(view, "not classified yet")
        blank.named = view.scene.regions if view.scene.has_words else []
        return blank
    palette = [view.colour_of(name) for name in view.classifier.classes]
    return Shades([*palette, GREY], view.drawn_predictions[0], [])


def _by_confidence(view: View) -> Shades:
    if not view.classifier:
        return _all_grey(view, "not classified yet")
    return _on_scale(view.drawn_predictions[1], "0%", "50%", "100%")


def _by_novelty(view: View) -> Shades:
    """The scale spans this data's own values, which differ much from one dataset to the next."""
    if not view.labels:
        return _all_grey(view, "Novelty is measured against labels. Give one.")
    novelty = view.novelty[view.scene.drawn]
    unlabelled = novelty[novelty > 0] if novelty.any() else novelty
    low, high = unlabelled.min(), unlabelled.max()
    meanings = f"{low:.2f}, like a class", f"{(low + high) / 2:.2f}", f"{high:.2f}, unlike any"
    return _on_scale((novelty - low) / (high - low or 1), *meanings)


def _by_rank(view: View) -> Shades:
    if view.ranking is None:
        return _all_grey(view, "not ranked yet")
    scores = view.ranking.scores
    best = scores[view.ranking.order[:1]].max(initial=0) or 1.0  # of those still to be answered
    meanings = "score 0", f"{best / 2:.2f}", f"{best:.2f}, most like “{view.ranking.name}”"
    return _on_scale(scores[view.scene.drawn] / best, *meanings)


def _by_group(view: View, found: list[Group]) -> Shades:
    places = np.zeros(len(view.graph), int)
    for place, group in enumerate(found, start=1):
        places[view.scene.rows(group.ids)] = place
    palette = [GREY, *groups.colours(view, found)]
    named = found if view.scene.has_words else []
    return Shades(palette, places[view.scene.drawn], [(GREY, "in no group")], named)


def _by_region(view: View) -> Shades:
    return _by_group(view, view.scene.regions)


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


def _has_truth(scene: Scene) -> bool:
    return scene.truth is not None


COLOURINGS = {
    "class": Colouring("Class", _by_class),
    "confidence": Colouring("Confidence", _by_confidence),
    "novelty": Colouring("Novelty", _by_novelty),
    "regions": Colouring("Regions", _by_region, lambda scene: scene.has_words),
    "errors": Colouring("Errors", _by_errors, _has_truth),
    "truth": Colouring("Reveal the truth", _by_truth, _has_truth),
}


def _offered(view: View) -> dict[str, Colouring]:
    return {name: each for name, each in COLOURINGS.items() if each.suits(view.scene)}


def shades(view: View) -> Shades:
    """The map's colours for the mode of `view`, or else under the colouring that is chosen."""
    if view.state.mode == "check":
        return _all_grey(view, "Predictions are hidden while you check.")
    if view.state.mode == "rank":
        return _by_rank(view)
    if view.state.mode == "groups":
        return _by_group(view, view.groups)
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
        "words": [_words(view.scene, group) for group in chosen.named if group.telling],
        "given": given | {"colours": [colours[name] for name in names]},
    }
    if not (view.shows_predictions and view.classifier):
        return made
    places, confidence = view.drawn_predictions
    return made | {
        "names": [*(text(name) for name in view.classifier.classes), "unreadable"],
        "predicted": _packed(places),
        "confidence": _packed((100 * confidence).round()),
    }


def key(view: View, chosen: Shades) -> str:
    """The choice of colouring, and what the `chosen` colours and the marks mean."""
    return render("nodes/key", view=view, colourings=_offered(view), legend=chosen.legend)


def _rings(view: View) -> dict[str, Any]:
    if view.state.mode == "check":  # the labels around it would give its class away
        sizes = {}
    elif view.state.lasso:
        sizes = dict.fromkeys(view.state.lasso, _RING_IN_LASSO)
    else:
        sizes = dict.fromkeys(view.queue, _RING)
        if view.node is not None:
            sizes[view.node] = _RING_IN_HAND
    return marks(view.scene, list(sizes)) | {"sizes": list(sizes.values())}


def _words(scene: Scene, group: Group) -> dict[str, Any]:
    """The group's first telling words, amid its most typical members."""
    x, y = np.median(scene.positions[scene.rows(group.ids[:_PLACED_BY])], axis=0).tolist()
    return {"x": x, "y": y, "text": text(", ".join(group.telling[:_WORDS]))}


def _packed(values: np.ndarray) -> str:
    """A character a node. Gradio walks through a list's items, which costs more than labelling."""
    return (values.astype("<u2") + _FIRST_PRINTABLE).tobytes().decode("utf-16-le")


def _colour(event: NodesEvent) -> None:
    name = str(event.value("by"))
    if name not in _offered(View(event)):
        raise InputError("This data cannot be coloured that way. Reload the page.")
    event.state.colouring = name


ACTIONS = {"colour": Action(_colour)}
