"""What Graphshot asks where a file could be read in several ways."""

from typing import Any, Literal

from pydantic import BaseModel

from engine.core.errors import InputError
from engine.data.attributes import as_text
from engine.data.readers.contents import Table

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_CHARACTERS = 5, 200, 60
Option = Literal["edge_roles", "roles", "label_column", "node_kinds", "shape"]
_HOW_TO_ANSWER: dict[Option, str] = {
    "edge_roles": (
        "Choose with edge_roles={{{0!r}: 'source', {1!r}: 'target'}}, or with --edge-role on the "
        "command line. If each row is an item and no edge, give shape='items' or --shape items."
    ),
    "roles": "Choose with roles={{{0!r}: 'id'}}, or with --role on the command line.",
    "label_column": "Choose with label_column={0!r}, or with --label-column on the command line.",
    "node_kinds": "Choose with node_kinds=1 or 2, or with --node-kinds on the command line.",
    "shape": "Choose with shape=, or with --shape on the command line.",
}


class Preview(BaseModel):
    """The start of the table called `name`: its `columns`, and its first `rows` as text."""

    name: str
    columns: list[str]
    rows: list[list[str]]
    has_header: bool = True

    @classmethod
    def of(cls, table: Table) -> "Preview":
        """The start of `table`."""
        start = table.frame.head(_PREVIEW_ROWS).iloc[:, :_PREVIEW_COLUMNS]
        cells = [as_text(values).str[:_PREVIEW_CHARACTERS].tolist() for _, values in start.items()]
        rows = [list(row) for row in zip(*cells)]
        return cls(
            name=table.name, columns=list(start.columns), rows=rows, has_header=table.has_header
        )


class Question(BaseModel):
    """Something that only the person can settle.

    Attributes:
        text: The question, in words that name no parameter.
        option: The option of `load` that answers it.
        candidates: The columns that it is about, the likeliest first.
        preview: The start of the table that has them.
    """

    text: str
    option: Option
    candidates: list[str]
    preview: Preview


class AmbiguousInput(InputError):
    """A file has several readings. `question` names them, and the message says how to choose."""

    def __init__(self, question: Question) -> None:
        examples = [*question.candidates, "a column", "another"]
        super().__init__(f"{question.text} {_HOW_TO_ANSWER[question.option].format(*examples)}")
        self.question = question

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.question,)


def ask(text: str, option: Option, candidates: list[str], table: Table) -> AmbiguousInput:
    """The error that asks `text` about the columns `candidates` of `table`, for `option`."""
    preview = Preview.of(table)
    return AmbiguousInput(
        Question(text=text, option=option, candidates=candidates, preview=preview)
    )
