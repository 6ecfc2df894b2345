"""What a click or a key does in the labelling panel. Each is a function and a table entry."""

from collections.abc import Callable

from app.state import history, labelling
from app.state.records import Labels
from app.tabs.events import Action, Event
from app.tabs.nodes.state import MODES, NodesState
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
    event.state.mode, event.state.selected, event.state.lasso = "label", rows[0], []


def _lasso(event: NodesEvent) -> None:
    rows = View(event).rows(event.value("values"))
    event.state.mode, event.state.selected, event.state.lasso = "label", None, rows


def _next(event: NodesEvent) -> None:
    event.state.selected, event.state.lasso = None, []


def _switch_mode(event: NodesEvent) -> None:
    mode = next((each for each in MODES if each == event.value("to")), None)
    if mode is None:
        raise InputError("The page sent something unexpected. Reload it.")
    event.state.mode = mode
    _next(event)


def _seek(event: NodesEvent) -> None:
    event.state.sought = _chosen_class(event, "sought")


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
    answers = dict.fromkeys(_targets(event), name)
    if _is_check(event, list(answers)):
        _answer(event, lambda record: labelling.check(record, answers))
    else:
        _answer(event, lambda record: labelling.label(record, answers, [name]))


def _is_check(event: NodesEvent, nodes: list[str]) -> bool:
    """Whether an answer for `nodes` belongs to the spot-check.

    A checked node never becomes a label on its own. People would do that to the wrong ones, and
    the checks that were left would flatter the labeler.
    """
    view = View(event)
    if len(nodes) == 1 and nodes[0] in view.checks:
        return True
    if event.state.mode != "check":
        return False
    if nodes != [view.graph.ids[row] for row in view.queue]:
        raise InputError(f"That is not the {view.noun} that was drawn. Answer for the one shown.")
    return True


def _rule_out(event: NodesEvent) -> None:
    node, name = _one_target(event), str(event.value("name"))
    _answer(event, lambda record: labelling.rule_out(record, node, name))


def _one_target(event: NodesEvent) -> str:
    view = View(event)
    return view.graph.ids[view.rows([event.value("row")])[0]]


def _unlabel(event: NodesEvent) -> None:
    labels = dict.fromkeys(_targets(event))
    _answer(event, lambda record: labelling.label(record, labels))


def _skip(event: NodesEvent) -> None:
    node = _one_target(event)
    _answer(event, lambda record: labelling.skip(record, node))


def _retrace(event: NodesEvent, step: Callable[[Labels], Labels]) -> None:
    """Undo or redo. A single node whose answer is taken back comes back into hand."""
    before = View(event)
    edit_seen(event, step)
    after = View(event).record
    reopened = list({*before.labels, *before.record.skipped} - {*after.labels, *after.skipped})
    if len(reopened) == 1 and reopened[0] in before.scene.index:
        row = int(before.scene.rows(reopened)[0])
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
    event.said = f"Removed “{name}”, with its labels and checks. Undo takes that back."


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
    "mode": Action(_switch_mode),
    "seek": Action(_seek),
    "rule_out": Action(_rule_out),
    "label": Action(_label),
    "add": Action(_add_class),
    "unlabel": Action(_unlabel),
    "skip": Action(_skip),
    "undo": Action(lambda event: _retrace(event, history.undo)),
    "redo": Action(lambda event: _retrace(event, history.redo)),
    "rename": Action(_rename),
    "merge": Action(_merge),
    "remove": Action(_remove_class),
    "clear": Action(_clear),
    "use_file_labels": Action(_use_file_labels),
}
