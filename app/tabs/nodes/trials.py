"""Trying the labeler against the known labels, where the data has them."""

import secrets
from collections.abc import Iterator
from typing import Any

import engine
from app.figures import scores
from app.state import labelling
from app.state.records import Labels
from app.tabs.events import Action, Shown
from app.tabs.nodes import paint
from app.tabs.nodes.actions import NodesEvent, edit_seen
from app.tabs.nodes.view import View
from app.templates import counted, render
from engine import InputError
from engine.api.replay import play_queue
from engine.labelling.episodes import PROTOCOLS
from engine.numerics import metrics

_TASKS, _QUERIES, _SEED = 1_000, 20, 0
_ROUNDS = 6
CLEARED: Shown = {"verdict": "", "trial": {"figures": []}}


def form(view: View) -> str:
    """The controls, or nothing where there is no truth."""
    if view.scene.truth is None:
        return ""
    return render("nodes/trials", dataset=view.dataset, protocols=PROTOCOLS, tasks=_TASKS)


def accuracy_figures(view: View) -> list[dict[str, Any]]:
    """Accuracy by class and the confusion matrix, of the nodes that the headline counts."""
    if view.score is None:
        return []
    confusion = view.score.confusion
    bars = scores.class_bars(
        {"accuracy": metrics.per_class(confusion)}, "Accuracy by class", "%", view.record.classes
    )
    source = f"{view.source}, from your {counted(len(view.labels), 'label')}"
    names = " and the class names" if view.classes else ""
    notes = [f"{source}{names}, on {counted(len(view.score.rows), 'other ' + view.noun)}."]
    return [figure | {"notes": notes} for figure in (bars, scores.confusion(confusion))]


def _task_size(event: NodesEvent) -> tuple[int, int]:
    return event.number("ways", "the ways"), event.number("shots", "the shots")


def _draw_task(event: NodesEvent) -> None:
    ways, shots = _task_size(event)
    view = View(event)
    task = engine.draw_task(view.labeler.graph, ways, shots, secrets.randbits(32))
    edit_seen(event, lambda record: _with_only(view, record, task))
    names = ", and the class names do not count" if view.classes else ""
    event.said = f"The labels are now a {ways}-way {shots}-shot task{names}. Undo takes that back."


def _with_only(view: View, record: Labels, true_labels: dict[str, str]) -> Labels:
    """`record`, with `true_labels` as its only evidence."""
    labels = {node: record.current_name(name) for node, name in true_labels.items()}
    return labelling.replace(record, labels, names_count=False if view.classes else None)


def _score_tasks(event: NodesEvent) -> None:
    view, (ways, shots) = View(event), _task_size(event)
    protocol: Any = event.text("protocol")
    if protocol not in PROTOCOLS:
        raise InputError("Choose a protocol from the list.")
    result = engine.evaluate_nodes(view.labeler, ways, shots, _QUERIES, _TASKS, protocol, _SEED)
    tasks = f"{_TASKS:,} {ways}-way {shots}-shot tasks"
    bars = scores.class_bars(
        {"accuracy": result.per_class}, f"Accuracy by class over {tasks}", "%", view.record.classes
    )
    verdict = render(
        "nodes/verdict", view=view, result=result, tasks=tasks, protocol=protocol, seed=_SEED
    )
    event.results = {"verdict": verdict, "trial": {"figures": [bars]}}


def _play(event: NodesEvent) -> Iterator[Shown]:
    view, rounds = View(event), []
    event.state.drawn.pop("map", None)  # the person's own colours must come back
    for played in play_queue(view.labeler, rounds=_ROUNDS):
        rounds.append(played)
        counts = [len(each.labels) for each in rounds]
        series = {
            "suggested": (counts, [round(each.suggested, 1) for each in rounds]),
            "random": (counts, [round(each.random, 1) for each in rounds]),
        }
        curve = scores.lines(series, f"Accuracy on the other {view.noun}s", "labels", "%")
        note = f"{view.source}. The queue was answered with the true labels; yours are unchanged."
        event.results = {"verdict": "", "trial": {"figures": [curve | {"notes": [note]}]}}
        moment = View(event, _with_only(view, view.record, played.labels))
        moment.state = event.state.model_copy(update={"mode": "label"}, deep=True)
        yield event.results | {"map": {"paint": paint.paint(moment, paint.shades(moment))}}


ACTIONS = {
    "draw_task": Action(_draw_task),
    "score_tasks": Action(_score_tasks, pool="data"),
    "play": Action(_play, pool="data"),
}
