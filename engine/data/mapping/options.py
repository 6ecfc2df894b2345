"""What the user said about the files, and the state of one reading of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields

from engine.core.errors import InputError, listing
from engine.data import headers
from engine.data.attributes import ROLES
from engine.data.edges import EDGE_ROLES
from engine.data.mapping.record import SHAPES, Mapping
from engine.data.mapping.report import Report, counted

PARTS = ("source", "nodes", "labels")


@dataclass(frozen=True)
class Options:
    """The options of `load`, which describes them. Whatever they leave open is decided."""

    label_column: str | None = None
    weights: bool = True
    roles: dict[str, str] = field(default_factory=dict)
    edge_roles: dict[str, str] = field(default_factory=dict)
    shape: str | None = None
    header: dict[str, bool] = field(default_factory=dict)
    node_kinds: int | None = None
    no_class: list[str] | None = None

    def __post_init__(self) -> None:
        for column, role in self.roles.items():
            _check_choice(role, ROLES, f"a role for column '{column}'")
        for column, role in self.edge_roles.items():
            _check_choice(role, EDGE_ROLES, f"a role for the edge column '{column}'")
        for part in self.header:
            _check_choice(part, PARTS, "a file that may have a header")
        if self.shape is not None:
            _check_choice(self.shape, SHAPES, "a shape of table")
        if self.node_kinds not in (None, 1, 2):
            raise InputError(f"An edge's ends are of 1 or 2 kinds, not {self.node_kinds!r}.")
        if not isinstance(self.weights, bool):
            raise InputError(
                f"weights must be True or False, not {self.weights!r}. To choose the column, "
                "give it the edge role 'weight'."
            )

    def given(self) -> list[str]:
        """The names of the options that are not at their defaults."""
        unset = Options()
        return [
            each.name
            for each in fields(self)
            if getattr(self, each.name) != getattr(unset, each.name)
        ]

    def refuse(self, names: Iterable[str], reason: str) -> None:
        """Refuse the first of the options `names` that is given, for `reason`."""
        for name in names:
            if name in self.given():
                raise InputError(f"{reason}, so the option '{name}' does not apply. Leave it out.")


def _check_choice(value: object, choices: Iterable[str], what: str) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"'{value}' is not {what}. Use one of {listing(choices, 20)}.")


def told_column(told: dict[str, str], role: str, columns: list[str]) -> str | None:
    """The one of `columns` to which the user's roles, `told`, give `role`."""
    found = [headers.match(columns, name) for name, each in told.items() if each == role]
    chosen = list(dict.fromkeys(column for column in found if column is not None))
    if len(chosen) > 1:
        raise InputError(f"Only one column can be the {role}, not {listing(chosen)}.")
    return chosen[0] if chosen else None


@dataclass
class Reading:
    """One reading of some files.

    Attributes:
        options: What the user said.
        mapping: The decisions, so far or from an earlier reading.
        decides: False where `mapping` is from an earlier reading, and is only followed.
        report: Takes the counts that following `mapping` gives.
    """

    options: Options = field(default_factory=Options)
    mapping: Mapping = field(default_factory=Mapping)
    decides: bool = True
    report: Report = field(default_factory=Report)

    def explain(self, reason: str) -> None:
        """Keep the `reason` for a decision, so that every later report has it too."""
        self.mapping.notes.append(reason)

    def explain_count(self, examples: list, what: str) -> None:
        """Keep the reason that `what` holds for each of `examples`, if there are any."""
        if examples:
            self.explain(counted(len(examples), what, examples))

    def close(self) -> None:
        """Put the mapping, and the reasons for it, into the report."""
        self.report.notes[:0] = self.mapping.notes
        self.report.mapping = self.mapping.model_dump(mode="json")
