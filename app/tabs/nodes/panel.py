"""The labelling panel beside the map: the next step, and the node in hand with the classes."""

from collections import Counter
from dataclasses import dataclass

from app.tabs.events import Shown
from app.tabs.nodes import card, checking, groups, naming
from app.tabs.nodes.actions import LASSO
from app.tabs.nodes.state import MODES
from app.tabs.nodes.view import View
from app.templates import render

_DIGITS = "1234567890"
_LETTERS = "abcdefghijklmopqrtuvwxyz"  # N and S have other work
_YES = "y"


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


def draw(view: View) -> Shown:
    """The panel's parts, for the mode that it is in."""
    mode = view.state.mode
    shown = {"modes": render("nodes/modes", view=view, modes=MODES)}
    if mode == "check":
        parts = checking.headline(view), hand(view), ""
    elif mode == "rank":
        parts = _ranking_headline(view), hand(view), card.ranking_reasons(view)
    elif mode == "groups":
        parts = render("nodes/groups_headline", view=view), groups.listing(view), ""
    else:
        parts = _headline(view), hand(view), card.reasons(view)
    return shown | dict(zip(("headline", "hand", "reasons"), parts))


def _ranking_headline(view: View) -> str:
    return render("nodes/rank_headline", view=view, counts=Counter(view.labels.values()))


def _headline(view: View) -> str:
    """The next step, or how good the labels are so far."""
    truth = view.scene.truth
    true_names = [] if truth is None else truth.categories
    return render(
        "nodes/headline",
        view=view,
        labels=len(view.labels),
        orphans=len(view.record.labels) - len(view.labels),
        true_classes=len({view.record.current_name(name) for name in true_names}),
        scored_classes=len(set(view.score.truth.tolist())) if view.score else 0,
        gaps=0 if truth is None else len(view.graph) - len(view.graph.labels),
    )


def hand(view: View) -> str:
    """The node in hand or the lasso, with all that can be done to it."""
    state, record, row = view.state, view.record, view.node
    if row is None and state.mode != "label":
        return ""
    counts = Counter((view.checks if state.mode == "check" else view.labels).values())
    keys = class_keys(list(record.classes))
    if state.mode == "rank":
        keys = {name: key for name, key in keys.items() if key != _YES}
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
        typed_classes=naming.as_typed(record),
        has_text=bool(view.graph.attributes.columns("text")),
        classes=[
            ClassButton(name, view.colour_of(name), counts[name], keys.get(name))
            for name in record.classes
        ],
    )
