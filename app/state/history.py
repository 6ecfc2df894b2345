"""Steps of labelling: taking one, taking it back, and taking it again."""

from typing import Any

from app.state.records import Change, Labels

# The oldest steps are forgotten beyond either of these.
_HISTORY_STEPS = 100
_HISTORY_LABELS = 20_000
_MOST_SKIPPED = 1_000


def take_step(record: Labels, change: Change) -> Labels:
    """`record` after `change`, which can be undone. If that changes nothing, the same record."""
    inverse = _inverse(record, change)
    if inverse == change:
        return record
    history = [*record.undo, inverse][-_HISTORY_STEPS:]
    while len(history) > 1 and sum(len(step.labels) for step in history) > _HISTORY_LABELS:
        del history[0]
    return _apply(record, change, undo=history, redo=[])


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


def _set_whole(change: Change) -> dict[str, Any]:
    """The fields of a record that `change` replaces as a whole."""
    return change.model_dump(include={"renamed", "descriptions", "names_count"}, exclude_none=True)


def _inverse(record: Labels, change: Change) -> Change:
    return Change(
        classes=record.classes,
        labels={node: record.labels.get(node) for node in change.labels},
        skipped={node: node in record.skipped for node in change.skipped},
        checks={node: record.checks.get(node) for node in change.checks},
        ruled_out={node: record.ruled_out.get(node, []) for node in change.ruled_out},
        **{name: getattr(record, name) for name in _set_whole(change)},
    )


def _apply(record: Labels, change: Change, undo: list[Change], redo: list[Change]) -> Labels:
    labels, checks = record.labels | change.labels, record.checks | change.checks
    ruled_out = record.ruled_out | change.ruled_out
    skipped = dict.fromkeys(record.skipped, True) | change.skipped
    return record.model_copy(
        update={
            "classes": change.classes,
            "labels": {node: name for node, name in labels.items() if name is not None},
            "skipped": [node for node, passed in skipped.items() if passed][-_MOST_SKIPPED:],
            "checks": {node: name for node, name in checks.items() if name is not None},
            "ruled_out": {node: names for node, names in ruled_out.items() if names},
            **_set_whole(change),
            "undo": undo,
            "redo": redo,
        }
    )
