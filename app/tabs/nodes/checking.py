"""The spot-check: what random answers say of the labeler, and the labels worth a second look."""

from dataclasses import dataclass

from app.state import labelling
from app.tabs.events import Action
from app.tabs.nodes import card
from app.tabs.nodes.actions import NodesEvent, edit_seen
from app.tabs.nodes.view import View
from app.templates import render

_ADVISED = 40  # checks, from which the interval is under 35 points wide
_DOUBTED = 8


@dataclass
class ClassRow:
    """A class in the spot-check's table.

    Attributes:
        checks: How many checked nodes are of it, and `found` how many of those were predicted so.
        size: Its estimated size among all nodes, with the 95% interval from `low` to `high`.
    """

    name: str
    checks: int
    found: int
    size: int
    low: int
    high: int


def headline(view: View) -> str:
    """The figure so far, or before any check, only whether the labels beat chance."""
    verdict = None
    if view.classifier and not view.checks and view.labels:
        held_out = view.recall(
            "held out", lambda: view.labeler.assess(view.labels, None, view.classes)
        )
        verdict = held_out.verdict if held_out.scored else None
    return render(
        "nodes/check_headline", view=view, report=view.assessment, verdict=verdict, advised=_ADVISED
    )


def details(view: View) -> str:
    """Recall and size by class, and the labels that the others contradict, if any."""
    if view.state.mode != "check" or view.classifier is None:
        return ""
    doubted = view.recall("doubted", lambda: view.labeler.contradicted(view.labels, view.classes))
    if doubted.empty and not view.checks:
        return ""
    shown = doubted.head(_DOUBTED)
    links = card.links(view, view.scene.rows(shown["id"].tolist()).tolist())
    for link, given, suggested in zip(links, shown["label"], shown["suggested"]):
        link.note = f"{given}, or {suggested}?"
    return render(
        "nodes/check_details",
        view=view,
        classes=_class_rows(view),
        doubted=links,
        total=len(doubted),
    )


def _class_rows(view: View) -> list[ClassRow]:
    report = view.assessment
    if report is None or report.class_sizes is None:
        return []
    answers, rows = list(view.checks.values()), []
    largest_first = report.class_sizes.sort_values("size", ascending=False, kind="stable")
    for name, size, low, high in largest_first[["size", "low", "high"]].itertuples():
        checks = answers.count(name)
        found = round(checks * report.per_class[name] / 100) if checks else 0
        rows.append(ClassRow(name, checks, found, size, low, high))
    return rows


def _clear_checks(event: NodesEvent) -> None:
    edit_seen(event, lambda record: labelling.check(record, dict.fromkeys(record.checks)))
    event.said = "The checks are cleared. Undo brings them back."


ACTIONS = {"clear_checks": Action(_clear_checks)}
