"""Edits to a person's labels. Each returns a new record, which replaces the old one only once it is on disk."""

from collections.abc import Iterable, Mapping
from itertools import count

from app.state.records import Change, Labels
from engine import InputError
from engine.core import limits
from engine.data.classes import class_order

_HISTORY, _HISTORY_LABELS = 100, 20_000  # older steps are forgotten beyond either


def start(classes: Iterable[str], labels: Mapping[str, str]) -> Labels:
    return Labels(
        classes={name: slot for slot, name in enumerate(class_order(classes))}, labels=dict(labels)
    )


def label(record: Labels, labels: Mapping[str, str | None], classes: Iterable[str] = ()) -> Labels:
    """Set or remove labels, and add whichever of their classes and of `classes` are new."""
    slots = dict(record.classes)
    for name in dict.fromkeys([*classes, *labels.values()]):
        if name is not None and name not in slots:
            slots[checked(name)] = next(slot for slot in count() if slot not in slots.values())
            limits.check_size("classes", len(slots), "This labelling")
    return _do(record, Change(classes=slots, labels=dict(labels)))


def replace(record: Labels, labels: Mapping[str, str], classes: Iterable[str] = ()) -> Labels:
    return label(record, {**dict.fromkeys(record.labels), **labels}, classes)


def rename(record: Labels, old: str, new: str | None) -> Labels:
    """Rename a class, merge it into one that exists, or with `None` remove it and its labels."""
    if old not in record.classes:
        raise InputError("That class is gone. Choose another.")
    if new == old:
        return record
    slots = {name: slot for name, slot in record.classes.items() if name != old}
    if new is not None and new not in slots:
        slots = {
            checked(new) if name == old else name: slot for name, slot in record.classes.items()
        }
    return _do(
        record,
        Change(
            classes=slots, labels={node: new for node, name in record.labels.items() if name == old}
        ),
    )


def skip(record: Labels, node: str) -> Labels:
    return record.model_copy(update={"skipped": [*record.skipped[-999:], node]})


def undo(record: Labels) -> Labels:
    return (
        _apply(
            record,
            record.undo[-1],
            record.undo[:-1],
            [*record.redo, _reverse(record, record.undo[-1])],
        )
        if record.undo
        else record
    )


def redo(record: Labels) -> Labels:
    return (
        _apply(
            record,
            record.redo[-1],
            [*record.undo, _reverse(record, record.redo[-1])],
            record.redo[:-1],
        )
        if record.redo
        else record
    )


def checked(name: str) -> str:
    if not name.strip():
        raise InputError("Type a name for the class first.")
    limits.check_size("characters in a class name", len(name), "That name")
    return name


def _do(record: Labels, change: Change) -> Labels:
    if change.classes == record.classes and all(
        record.labels.get(node) == name for node, name in change.labels.items()
    ):
        return record
    history = [*record.undo[1 - _HISTORY :], _reverse(record, change)]
    while len(history) > 1 and sum(len(step.labels) for step in history) > _HISTORY_LABELS:
        del history[0]
    return _apply(record, change, history, [])


def _reverse(record: Labels, change: Change) -> Change:
    return Change(
        classes=record.classes, labels={node: record.labels.get(node) for node in change.labels}
    )


def _apply(record: Labels, change: Change, undo: list[Change], redo: list[Change]) -> Labels:
    labels = {
        node: name for node, name in (record.labels | change.labels).items() if name is not None
    }
    return record.model_copy(
        update={"classes": change.classes, "labels": labels, "undo": undo, "redo": redo}
    )
