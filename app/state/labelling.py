"""Edits to a person's labels. Each returns a new record, or the same one if nothing changes."""

from collections.abc import Iterable, Mapping
from itertools import count

from app.state.records import Change, Labels
from engine import InputError
from engine.core import limits
from engine.data.classes import class_order

# The oldest steps are forgotten beyond either of these.
_HISTORY_STEPS = 100
_HISTORY_LABELS = 20_000
_MOST_SKIPPED = 1_000


def start(classes: Iterable[str], labels: Mapping[str, str]) -> Labels:
    """A record of `classes` and of `labels` (node id to class), with no history."""
    slots = {name: slot for slot, name in enumerate(class_order(classes))}
    return Labels(classes=slots, labels=dict(labels))


def label(record: Labels, labels: Mapping[str, str | None], classes: Iterable[str] = ()) -> Labels:
    """Set `labels`, of which `None` removes one, and add their classes and `classes` if new."""
    slots = dict(record.classes)
    for name in dict.fromkeys([*classes, *labels.values()]):
        if name is None or name in slots:
            continue
        _check_name(name)
        taken = set(slots.values())
        slots[name] = next(slot for slot in count() if slot not in taken)
        limits.check_size("classes", len(slots), "This labelling")
    changed = {node: name for node, name in labels.items() if record.labels.get(node) != name}
    if slots == record.classes and not changed:
        return record
    return _do(record, Change(classes=slots, labels=changed))


def replace(record: Labels, labels: Mapping[str, str]) -> Labels:
    """Make `labels` the only labels. The classes stay."""
    return label(record, {**dict.fromkeys(record.labels), **labels})


def rename(record: Labels, old: str, new: str) -> Labels:
    """Give the class `old` the name `new`. If that class exists, the two are merged."""
    check_class(record, old)
    _check_name(new)
    if new == old:
        return record
    if new in record.classes:
        slots = _without(record.classes, old)
    else:
        slots = {(new if name == old else name): slot for name, slot in record.classes.items()}
    renamed = {first: (new if now == old else now) for first, now in record.renamed.items()}
    renamed.setdefault(old, new)
    labels = dict.fromkeys(members(record, old), new)
    return _do(record, Change(classes=slots, labels=dict(labels), renamed=renamed))


def remove_class(record: Labels, name: str) -> Labels:
    """Remove the class `name` and its labels."""
    check_class(record, name)
    renamed = {first: now for first, now in record.renamed.items() if now != name}
    labels = dict.fromkeys(members(record, name))
    slots = _without(record.classes, name)
    return _do(record, Change(classes=slots, labels=labels, renamed=renamed))


def skip(record: Labels, node: str) -> Labels:
    """Do not suggest the node with the id `node` again."""
    if node in record.skipped:
        return record
    return _do(record, Change(classes=record.classes, skipped={node: True}))


def undo(record: Labels) -> Labels:
    """Take back the last step of `record`."""
    if not record.undo:
        return record
    *earlier, step = record.undo
    return _apply(record, step, undo=earlier, redo=[*record.redo, _inverse(record, step)])


def redo(record: Labels) -> Labels:
    """Take again the step of `record` that was last taken back."""
    if not record.redo:
        return record
    *later, step = record.redo
    return _apply(record, step, undo=[*record.undo, _inverse(record, step)], redo=later)


def members(record: Labels, name: str) -> list[str]:
    """The ids of the nodes that are labelled `name`."""
    return [node for node, given in record.labels.items() if given == name]


def check_class(record: Labels, name: str) -> None:
    """Refuse a `name` that is not among the classes of `record`."""
    if name not in record.classes:
        raise InputError("That class is not there any more. Choose another.")


def _check_name(name: str) -> None:
    if not name.strip():
        raise InputError("Type a name for the class first.")
    limits.check_size("characters in a class name", len(name), "That name")


def _without(slots: dict[str, int], name: str) -> dict[str, int]:
    return {other: slot for other, slot in slots.items() if other != name}


def _do(record: Labels, change: Change) -> Labels:
    history = [*record.undo, _inverse(record, change)][-_HISTORY_STEPS:]
    while len(history) > 1 and sum(len(step.labels) for step in history) > _HISTORY_LABELS:
        del history[0]
    return _apply(record, change, undo=history, redo=[])


def _inverse(record: Labels, change: Change) -> Change:
    return Change(
        classes=record.classes,
        labels={node: record.labels.get(node) for node in change.labels},
        skipped={node: node in record.skipped for node in change.skipped},
        renamed=None if change.renamed is None else record.renamed,
    )


def _apply(record: Labels, change: Change, undo: list[Change], redo: list[Change]) -> Labels:
    labels = record.labels | change.labels
    skipped = dict.fromkeys(record.skipped, True) | change.skipped
    return record.model_copy(
        update={
            "classes": change.classes,
            "labels": {node: name for node, name in labels.items() if name is not None},
            "skipped": [node for node, passed in skipped.items() if passed][-_MOST_SKIPPED:],
            "renamed": record.renamed if change.renamed is None else change.renamed,
            "undo": undo,
            "redo": redo,
        }
    )
