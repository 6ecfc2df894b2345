"""Edits to a person's labels. Each returns a new record, or the same one if nothing changes."""

from collections.abc import Container, Iterable, Mapping
from itertools import count
from typing import Any

from app.state.history import take_step
from app.state.records import Change, Labels
from engine import InputError
from engine.core import limits
from engine.data.classes import class_order

_LONGEST_DESCRIPTION = 500


def start(classes: Iterable[str], labels: Mapping[str, str]) -> Labels:
    """A record of `classes` and of `labels` (node id to class), with no history."""
    slots = {name: slot for slot, name in enumerate(class_order(classes))}
    return Labels(classes=slots, labels=dict(labels))


def label(record: Labels, labels: Mapping[str, str | None], classes: Iterable[str] = ()) -> Labels:
    """Set `labels`, of which `None` removes one, and add their classes and `classes` if new."""
    slots = _with_classes(record, [*classes, *labels.values()])
    return take_step(record, Change(classes=slots, labels=_differing(labels, record.labels)))


def replace(record: Labels, labels: Mapping[str, str], names_count: bool | None = None) -> Labels:
    """Make `labels` the only labels, and set `names_count` if it is given. The classes stay."""
    change = Change(
        classes=_with_classes(record, labels.values()),
        labels=_differing({**dict.fromkeys(record.labels), **labels}, record.labels),
        names_count=names_count,
    )
    return take_step(record, change)


def describe(record: Labels, classes: Mapping[str, str], names_count: bool) -> Labels:
    """Add `classes` if new, each with its description, and say whether their `names_count`."""
    for name, description in classes.items():
        if len(description) > _LONGEST_DESCRIPTION:
            raise InputError(f"Describe “{name}” in at most {_LONGEST_DESCRIPTION} characters.")
    described = {name: about for name, about in {**record.descriptions, **classes}.items() if about}
    slots = _with_classes(record, classes)
    return take_step(record, Change(classes=slots, descriptions=described, names_count=names_count))


def check(record: Labels, answers: Mapping[str, str | None]) -> Labels:
    """Set the `answers` of a spot-check, of which `None` removes one, and add any new class."""
    slots = _with_classes(record, answers.values())
    return take_step(record, Change(classes=slots, checks=_differing(answers, record.checks)))


def rule_out(record: Labels, node: str, name: str) -> Labels:
    """Note that the node with the id `node` is not of the class `name`."""
    check_class(record, name)
    names = sorted({*record.ruled_out.get(node, []), name})
    ruled_out = _differing({node: names}, record.ruled_out)
    return take_step(record, Change(classes=record.classes, ruled_out=ruled_out))


def absorb(record: Labels, other: Labels, ids: Container[str] | None = None) -> Labels:
    """Add what `other` says of nodes and classes on which `record` is silent, in one step.

    Args:
        record: Its names for the classes hold.
        other: Another record of the same dataset.
        ids: The only nodes to take, if not all.
    """

    def is_new(node: str, *known: Container[str]) -> bool:
        return (ids is None or node in ids) and not any(node in each for each in known)

    def new_answers(answers: Mapping[str, str]) -> dict[str, str | None]:
        return {
            node: own_name(record, name)
            for node, name in answers.items()
            if is_new(node, record.labels, record.checks)
        }

    labels, checks = new_answers(other.labels), new_answers(other.checks)
    described = {own_name(record, name): about for name, about in other.descriptions.items()}
    change = Change(
        classes=_with_classes(record, [*labels.values(), *checks.values(), *described]),
        labels=labels,
        checks=checks,
        ruled_out={
            node: [own_name(record, name) for name in names]
            for node, names in other.ruled_out.items()
            if is_new(node, record.ruled_out)
        },
        descriptions=described | record.descriptions,
    )
    return take_step(record, change)


def own_name(record: Labels, name: str) -> str:
    """What `record` calls the class that another record of the same dataset calls `name`."""
    return name if name in record.classes else record.current_name(name)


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
    return take_step(record, _moved(record, old, new, slots, renamed))


def remove_class(record: Labels, name: str) -> Labels:
    """Remove the class `name`, with its labels and checks."""
    check_class(record, name)
    renamed = {first: now for first, now in record.renamed.items() if now != name}
    return take_step(record, _moved(record, name, None, _without(record.classes, name), renamed))


def skip(record: Labels, node: str) -> Labels:
    """Do not suggest the node with the id `node` again."""
    if node in record.skipped:
        return record
    return take_step(record, Change(classes=record.classes, skipped={node: True}))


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


def _with_classes(record: Labels, names: Iterable[str | None]) -> dict[str, int]:
    slots = dict(record.classes)
    for name in dict.fromkeys(names):
        if name is None or name in slots:
            continue
        _check_name(name)
        taken = set(slots.values())
        slots[name] = next(slot for slot in count() if slot not in taken)
        limits.check_size("classes", len(slots), "This labelling")
    return slots


def _differing(wanted: Mapping[str, Any], held: Mapping[str, Any]) -> dict[str, Any]:
    return {node: value for node, value in wanted.items() if held.get(node) != value}


def _moved(
    record: Labels, old: str, new: str | None, slots: dict[str, int], renamed: dict[str, str]
) -> Change:
    """The step that hands all that is said of the class `old` to `new`, or drops it."""
    descriptions = dict(record.descriptions)
    description = descriptions.pop(old, None)
    if new and description:
        descriptions.setdefault(new, description)
    ruled_out = {}
    for node, names in record.ruled_out.items():
        kept = set(names) - {old, new}
        # A node is out of a merged class only if it was out of both parts.
        if new and old in names and (new in names or new not in record.classes):
            kept.add(new)
        ruled_out[node] = sorted(kept)
    return Change(
        classes=slots,
        labels=dict.fromkeys(members(record, old), new),
        checks={node: new for node, name in record.checks.items() if name == old},
        ruled_out=_differing(ruled_out, record.ruled_out),
        renamed=renamed,
        descriptions=descriptions,
    )
