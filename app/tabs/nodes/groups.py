"""Groups that no label stands for, each of which can be named in one step."""

from dataclasses import dataclass, replace

from app.figures.theme import colour
from app.state import labelling
from app.tabs.events import Action
from app.tabs.nodes import card
from app.tabs.nodes.actions import NodesEvent, edit_seen
from app.tabs.nodes.view import View
from app.templates import counted, render
from engine.labelling.groups import Group

_MOST_LABELLED = 5  # of a group. Its rim may well belong to other classes
_MEMBERS_A_LABEL = 3  # so that a small group gives fewer


@dataclass
class Entry:
    """A group in the list. Naming it labels the `rows` of its most typical members."""

    group: Group
    colour: str
    typical: card.Link
    rows: list[int]


def colours(view: View, groups: list[Group]) -> list[str]:
    """A colour for each of `groups` that no class of `view` has."""
    first_free = max(view.record.classes.values(), default=-1) + 1
    return [colour(first_free + place) for place in range(len(groups))]


def listing(view: View) -> str:
    """The groups of `view`, each with a box for its name."""
    entries = []
    for group, shade in zip(view.groups, colours(view, view.groups)):
        count = max(1, min(_MOST_LABELLED, group.size // _MEMBERS_A_LABEL))
        unchecked = [node for node in group.ids if node not in view.checks]
        rows = view.scene.rows(unchecked[:count]).tolist()
        if rows:
            typical = replace(card.links(view, rows[:1])[0], colour=shade)
            entries.append(Entry(group, shade, typical, rows))
    return render("nodes/groups", view=view, entries=entries)


def _name_group(event: NodesEvent) -> None:
    view = View(event)
    rows = view.rows(str(event.value("rows")).split())
    name = event.text(f"group {rows[0]}").strip()
    labels = {view.graph.ids[row]: name for row in rows}
    edit_seen(event, lambda record: labelling.label(record, labels))
    event.state.queue = []
    members = counted(len(rows), f"most typical {view.noun}")
    event.said = f"Labelled the group's {members} “{name}”. Undo takes that back."


ACTIONS = {"name_group": Action(_name_group)}
