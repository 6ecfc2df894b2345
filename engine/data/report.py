"""The import report: what was read, each column's role, and what was merged, added or left out."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from engine.core.errors import listing


@dataclass
class Report:
    summary: str = ""
    roles: dict[str, str] = field(default_factory=dict)  # of the node (or graph) table's columns
    edge_roles: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def count(self, number: int, what: str, examples: Iterable[object] = ()) -> None:
        """Note how often something happened, if it did."""
        if number:
            named = listing(examples, 5)
            self.notes.append(f"{what}: {number:,}" + (f" ({named})." if named else "."))

    def summarise(self, sizes: str, labels: dict[str, str]) -> None:
        """Set the first line from the data's `sizes` in words, and the classes of its `labels`."""
        self.summary = (
            f"{sizes} in {len(set(labels.values())):,} classes." if labels else f"{sizes}."
        )

    def lines(self) -> list[str]:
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
