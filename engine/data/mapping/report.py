"""The import report: what was read, each column's role, and what was merged, added or left out."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from engine.core.errors import listing

_EXAMPLES = 5


@dataclass
class Report:
    """What happened as some data was read. `print` shows it.

    Attributes:
        summary: The data's name and sizes.
        roles: The role of each node column.
        edge_roles: The role of each edge column.
        notes: What was merged, added or left out, and why.
        mapping: Every decision, as JSON. Given to `load`, it reads the same files the same way.
        preview: The first rows of the first table, as `Preview` describes them.
    """

    summary: str = ""
    roles: dict[str, str] = field(default_factory=dict)
    edge_roles: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    mapping: dict[str, Any] | None = field(default=None, repr=False)
    preview: dict[str, Any] | None = field(default=None, repr=False)

    def count(self, number: Any, what: str, examples: Iterable[object] = ()) -> None:
        """Note that `what` happened `number` times, if it did, with the first few `examples`."""
        if number:
            self.notes.append(counted(number, what, examples))

    def summarise(self, sizes: str, labels: dict[str, str]) -> None:
        """Set the first line from the data's `sizes` in words, and the classes of its `labels`."""
        count = len(set(labels.values()))
        classes = "1 class" if count == 1 else f"{count:,} classes"
        self.summary = f"{sizes} in {classes}." if count else f"{sizes}."

    def lines(self) -> list[str]:
        """The report as sentences."""
        lines = [self.summary]
        for table, roles in (("Edge", self.edge_roles), ("Node", self.roles)):
            columns = defaultdict(list)
            for column, role in roles.items():
                columns[role].append(column)
            if columns:
                parts = (f"{role}: {listing(names)}" for role, names in columns.items())
                lines.append(f"{table} columns. {'; '.join(parts)}.")
        return lines + self.notes

    def __str__(self) -> str:
        return "\n".join(self.lines())


def counted(number: int, what: str, examples: Iterable[object] = ()) -> str:
    """The sentence that `what` happened `number` times, with the first few `examples`."""
    named = listing(examples, _EXAMPLES)
    return f"{what}: {number:,} ({named})." if named else f"{what}: {number:,}."
