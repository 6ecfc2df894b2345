"""The colours of the map, and the key beneath it."""

from typing import Any

import numpy as np
from plotly.colors import sample_colorscale

from app.figures.node_map import marks
from app.figures.theme import GREY, WRONG, colour, text
from app.tabs.nodes.bench import Bench
from app.widgets.markup import Markup, button, dot, note, tag

_CONFIDENCE = sample_colorscale("Viridis", list(np.linspace(0.12, 1, 10)))
_TITLES = {
    "class": "Class",
    "confidence": "Confidence",
    "errors": "Errors",
    "truth": "Reveal the truth",
}


def colourings(bench: Bench) -> list[str]:
    return list(_TITLES)[: 4 if bench.scene.truth else 2]


def _shades(
    bench: Bench, guesses: np.ndarray | None, confidence: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """A palette, and each drawn node's place in it."""
    scene, slots, mode = bench.scene, bench.record.classes, bench.focus.colouring
    if mode == "truth" and scene.truth:
        spare = iter(range(max(slots.values(), default=0) + 1, 10**6))
        return [
            GREY,
            *(colour(slots[name] if name in slots else next(spare)) for name in scene.truth[1]),
        ], scene.truth[0][scene.drawn] + 1
    if guesses is None or not bench.fitted:
        return [GREY], np.zeros(len(scene.drawn), int)
    if mode == "confidence":
        return _CONFIDENCE, np.minimum(10 * confidence, 9).astype(int)
    if mode == "errors" and scene.truth:
        truth = scene.truth[0][scene.drawn]
        numbers = np.array(
            [
                scene.truth[1].index(name) if name in scene.truth[1] else -2
                for name in bench.fitted.classes
            ]
        )
        return [GREY, WRONG], ((numbers[guesses] != truth) & (truth >= 0)).astype(int)
    return [colour(slots[name]) for name in bench.fitted.classes], guesses


def paint(bench: Bench) -> dict[str, Any]:
    scene, record, focus = bench.scene, bench.record, bench.focus
    guesses, confidence = bench.guesses(scene.drawn) if bench.fitted else (None, np.zeros(0))
    palette, shades = _shades(bench, guesses, confidence)
    chosen = focus.lasso or ([] if bench.node is None else [bench.node])
    others = [] if focus.lasso else [row for row in bench.queue if row != bench.node]
    given = marks(scene, bench.labelled)
    given["text"] = [
        f"{title}<br>{text(name)}, given"
        for title, name in zip(given["text"], record.labels.values())
    ]
    shade_of = {name: colour(slot) for name, slot in record.classes.items()}
    return {
        "scene": scene.key,
        "dataset": bench.dataset.key,
        "palette": palette,
        # One character a node: Gradio walks through every item of a list, which would cost more than the labelling.
        "shades": _packed(shades),
        "names": [text(name) for name in bench.fitted.classes] if bench.fitted else [],
        "guesses": None if guesses is None else _packed(guesses),
        "sureness": _packed((100 * confidence).round()),
        "rings": marks(scene, others + chosen)
        | {"sizes": [13] * len(others) + [10 if focus.lasso else 26] * len(chosen)},
        "given": given | {"colours": [shade_of[name] for name in record.labels.values()]},
    }


def _packed(values: np.ndarray) -> str:
    return (values.astype("<u2") + 35).tobytes().decode("utf-16-le")


def key(bench: Bench) -> Markup:
    mode, scene = bench.focus.colouring, bench.scene
    modes = [
        button(_TITLES[name], "colour", ".gs-on" * (name == mode), by=name)
        for name in colourings(bench)
    ]
    legend = {
        "class": ["Dots are predicted."],
        "confidence": [
            "Confidence from ",
            dot(_CONFIDENCE[0]),
            " 0% through ",
            dot(_CONFIDENCE[5]),
            " to ",
            dot(_CONFIDENCE[-1]),
            " 100%.",
        ],
        "errors": [dot(WRONG), " wrong, ", dot(GREY), " right."],
        "truth": ["Dots show the true classes."],
    }[mode]
    sampled = len(scene.drawn) < len(bench.graph) and (
        f" A sample of {len(scene.drawn):,} of the {len(bench.graph):,} nodes is drawn, with every labelled and "
        "suggested one. All are classified."
    )
    source = (
        f" The map is from the model {bench.model_folder.name}."
        if bench.model_folder
        else " The map is training-free: train COLA to improve it."
    )
    hints = " ◆ is a label you gave, ○ a suggestion, and the large ring the node in hand."
    hints += " Click a node, scroll to zoom, or take the lasso at the top right."
    return tag(
        "div.gs-key",
        tag("div.gs-row", "Colour by", modes),
        note(legend, hints, sampled, source),
        data_dataset=bench.dataset.key,
        data_scene=scene.key,
    )
