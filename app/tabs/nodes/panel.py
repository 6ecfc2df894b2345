"""The labelling panel beside the map: the next step, and the node in hand with the classes."""

from collections import Counter
from dataclasses import dataclass

from app.tabs.nodes import card
from app.tabs.nodes.actions import LASSO
from app.tabs.nodes.view import View
from app.templates import render

_DIGITS = "1234567890"
_LETTERS = "abcdefghijklmopqrtuvwxyz"  # N and S have other work


@dataclass
class ClassButton:
    """A class, with how many labels it has and the key that gives it."""

    name: str
    colour: str
    count: int
    key: str | None


def class_keys(names: list[str]) -> dict[str, str]:
    """The key of each class in `names`, as far as the keys go.

    A class whose name is a key has that key. Where any class is a number, no digit stands for
    another class, so that 5 can never mean 4.
    """
    keys: dict[str, str] = {}
    for name in names:
        key = name.lower()
        if len(key) == 1 and key in _DIGITS + _LETTERS and key not in keys.values():
            keys[name] = key
    has_numbers = any(name.strip("-+. ")[:1].isdecimal() for name in names)
    offered = _LETTERS if has_numbers else _DIGITS + _LETTERS
    free = [key for key in offered if key not in keys.values()]
    return keys | dict(zip([name for name in names if name not in keys], free))


def headline(view: View) -> str:
    """The next step, or how good the labels are so far."""
    truth, used = view.scene.truth, set(view.labels.values())
    needs_estimate = len(used) > 1 and view.score is None
    true_names = [] if truth is None else truth.categories
    return render(
        "nodes/headline",
        view=view,
        labels=len(view.labels),
        orphans=len(view.record.labels) - len(view.labels),
        classes_used=len(used),
        true_classes=len({view.record.current_name(name) for name in true_names}),
        scored_classes=len(set(view.score.truth.tolist())) if view.score else 0,
        estimate=view.scene.labeler.estimate_accuracy(view.labels) if needs_estimate else None,
        gaps=0 if truth is None else len(view.graph) - len(view.graph.labels),
    )


def hand(view: View) -> str:
    """The node in hand or the lasso, with all that can be done to it."""
    state, record, row = view.state, view.record, view.node
    counts, keys = Counter(view.labels.values()), class_keys(list(record.classes))
    targets = state.lasso or ([] if row is None else [row])
    return render(
        "nodes/hand",
        view=view,
        card=None if state.lasso or row is None else card.card(view, row),
        lasso=state.lasso,
        lasso_shares=card.class_shares(view, state.lasso),
        target=LASSO if state.lasso else row,
        already_labelled=sum(view.graph.ids[each] in view.labels for each in targets),
        is_suggestion=not state.lasso and row in view.queue,
        has_text=bool(view.graph.attributes.columns("text")),
        classes=[
            ClassButton(name, view.colour_of(name), counts[name], keys.get(name))
            for name in record.classes
        ],
    )
