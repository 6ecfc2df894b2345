"""What a click or a key does in the labelling panel. Each is a function and a table entry."""

from collections.abc import Callable

from app.state import labelling
from app.state.records import Labels
from app.tabs.events import Action, Event
from app.tabs.nodes.state import NodesState
from app.tabs.nodes.view import View
from app.templates import counted
from engine import InputError

NodesEvent = Event[NodesState]
LASSO = "lasso"  # as a button's row: all the nodes in the lasso


def check_seen(event: NodesEvent, record: Labels) -> None:
    """Refuse to act on `record` as a whole if the browser tab shows an older one."""
    if event.state.revision not in ("unseen", record.revision):
        raise InputError(
            "Nothing was done, because the labels were changed in another tab. "
            "They are up to date here now, so look again."
        )


def edit_seen(event: NodesEvent, edit: Callable[[Labels], Labels]) -> None:
    """Apply `edit` to the labels, provided that they are the ones that the person sees."""

    def checked(record: Labels) -> Labels:
        check_seen(event, record)
        return edit(record)

    event.workspace.edit_labels(event.dataset, checked)


# Choosing what is in hand


def _pick(event: NodesEvent) -> None:
    rows = View(event).rows(event.value("values") or [event.value("row")])
    event.state.selected, event.state.lasso = rows[0], []


def _lasso(event: NodesEvent) -> None:
    event.state.selected, event.state.lasso = None, View(event).rows(event.value("values"))


def _next(event: NodesEvent) -> None:
    event.state.selected, event.state.lasso = None, []


# Labelling it


def _targets(event: NodesEvent) -> list[str]:
    """The ids of the nodes that the pressed button was drawn for."""
    view, row = View(event), event.value("row")
    if row is None:
        return []
    if row == LASSO and not event.state.lasso:
        raise InputError("The lasso is empty. Draw it again.")
    return [
        view.graph.ids[each] for each in view.rows(event.state.lasso if row == LASSO else [row])
    ]


def _answer(event: NodesEvent, edit: Callable[[Labels], Labels]) -> None:
    """A suggestion gives way to the next. A picked node stays in hand, to show what changed."""
    event.workspace.edit_labels(event.dataset, edit)
    event.state.lasso = []
    if event.state.selected in event.state.queue:
        event.state.selected = None


def _label(event: NodesEvent) -> None:
    _give(event, str(event.value("name") or ""))


def _add_class(event: NodesEvent) -> None:
    _give(event, event.text("new class").strip())


def _give(event: NodesEvent, name: str) -> None:
    labels = dict.fromkeys(_targets(event), name)
    _answer(event, lambda record: labelling.label(record, labels, [name]))


def _unlabel(event: NodesEvent) -> None:
    labels = dict.fromkeys(_targets(event))
    _answer(event, lambda record: labelling.label(record, labels))


def _skip(event: NodesEvent) -> None:
    view = View(event)
    node = view.graph.ids[view.rows([event.value("row")])[0]]
    _answer(event, lambda record: labelling.skip(record, node))


def _retrace(event: NodesEvent, step: Callable[[Labels], Labels]) -> None:
    """Undo or redo. A single node whose answer is taken back comes back into hand."""
    before = View(event)
    edit_seen(event, step)
    after = View(event).record
    reopened = list({*before.labels, *before.record.skipped} - {*after.labels, *after.skipped})
    if len(reopened) == 1 and reopened[0] in before.graph.index:
        row = int(before.graph.rows(reopened)[0])
        event.state.queue = [row, *(other for other in event.state.queue if other != row)]
        _next(event)


# Editing the classes


def _chosen_class(event: NodesEvent, field: str) -> str:
    if not event.text(field):
        raise InputError("Choose the class from the list first.")
    return event.text(field)


def _rename(event: NodesEvent) -> None:
    old, new = _chosen_class(event, "old class"), event.text("new name").strip()
    record = View(event).record
    if new != old and new in record.classes:
        moved = counted(len(labelling.members(record, old)), "label")
        event.ask(f"There is a class “{new}” already. Merge “{old}” ({moved}) into it?", "Merge")
    edit_seen(event, lambda record: labelling.rename(record, old, new))


def _merge(event: NodesEvent) -> None:
    old, into = _chosen_class(event, "old class"), _chosen_class(event, "into class")
    if old == into:
        raise InputError("Choose two different classes to merge.")
    labelling.check_class(View(event).record, into)
    edit_seen(event, lambda record: labelling.rename(record, old, into))
    event.said = f"Merged “{old}” into “{into}”. Undo takes that back."


def _remove_class(event: NodesEvent) -> None:
    name = _chosen_class(event, "old class")
    edit_seen(event, lambda record: labelling.remove_class(record, name))
    event.said = f"Removed “{name}” and its labels. Undo takes that back."


def _clear(event: NodesEvent) -> None:
    edit_seen(event, lambda record: labelling.replace(record, {}))


def _use_file_labels(event: NodesEvent) -> None:
    """Take the answers that the data holds as labels. The person's own stay as they are."""
    answers = View(event).graph.labels

    def add(record: Labels) -> Labels:
        renamed = {node: record.current_name(name) for node, name in answers.items()}
        return labelling.label(record, renamed | record.labels)

    event.workspace.edit_labels(event.dataset, add)
    event.state.queue = []


ACTIONS = {
    "pick": Action(_pick),
    "lasso": Action(_lasso),
    "next": Action(_next),
    "label": Action(_label),
    "add": Action(_add_class),
    "unlabel": Action(_unlabel),
    "skip": Action(_skip),
    "undo": Action(lambda event: _retrace(event, labelling.undo)),
    "redo": Action(lambda event: _retrace(event, labelling.redo)),
    "rename": Action(_rename),
    "merge": Action(_merge),
    "remove": Action(_remove_class),
    "clear": Action(_clear),
    "use_file_labels": Action(_use_file_labels),
}
