"""Typing or pasting several classes at once, with descriptions."""

import re
from collections.abc import Container

from app.state import labelling
from app.state.records import Labels
from app.tabs.events import Action
from app.tabs.nodes.actions import NodesEvent, edit_seen
from app.tabs.nodes.view import View
from app.templates import counted
from engine import InputError

_BEFORE_DESCRIPTION = re.compile(r"\t|:(?:\s|$)")
_NAMED_IN_A_MESSAGE = 5


def parse_classes(text: str, known: Container[str] = ()) -> dict[str, str]:
    """From each class in `text` to its description, which may be empty.

    Args:
        text: A class a line, with any description after a colon or a tab; or a single line of
            names with commas between.
        known: Names that are taken whole, whatever commas and colons they hold.
    """
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) == 1 and lines[0] not in known and not _BEFORE_DESCRIPTION.search(lines[0]):
        lines = [name.strip() for name in lines[0].split(",") if name.strip()]
    classes = {}
    for line in lines:
        ends = [*(found.start() for found in _BEFORE_DESCRIPTION.finditer(line)), len(line)]
        end = max((each for each in ends if line[:each] in known), default=ends[0])
        classes[line[:end].strip()] = line[end + 1 :].strip()
    return classes


def as_typed(record: Labels) -> str:
    """The classes of `record`, as `parse_classes` reads them."""
    described = record.descriptions
    lines = [f"{name}: {described[name]}" if name in described else name for name in record.classes]
    return "\n".join(lines)


def _name_classes(event: NodesEvent) -> None:
    before = View(event)
    classes = parse_classes(event.text("classes"), before.record.classes)
    if not classes:
        raise InputError("Type at least one class.")
    names_count = bool(event.text("names count")) or not before.labeler.reads_names
    edit_seen(event, lambda record: labelling.describe(record, classes, names_count))
    event.state.unfolded.discard("names")
    event.state.queue = []
    event.said = _unmatched(View(event))


def _unmatched(view: View) -> str:
    """Name the classes that will not be predicted until they have a label."""
    predicted = view.classifier.classes if view.classifier else view.labels.values()
    idle = [f"“{name}”" for name in view.classes if name not in predicted]
    if not idle:
        return ""
    if view.classifier is None:
        return "The names say too little about this text. Describe the classes, or label some."
    listed = ", ".join(idle[:_NAMED_IN_A_MESSAGE])
    more = ", …" if len(idle) > _NAMED_IN_A_MESSAGE else ""
    return (
        f"No text matches {counted(len(idle), 'class', 'classes')}: {listed}{more}. "
        "A class like that needs a description or a label."
    )


ACTIONS = {"name_classes": Action(_name_classes, pool="data")}
