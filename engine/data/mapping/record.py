"""Every decision that was made in reading some files. Handed back, it reads them the same way."""

from typing import Literal

from pydantic import BaseModel

from engine.data.readers.contents import Dialect

# What the rows of a table may be.
SHAPES = {
    "edges": "Edges, one a row",
    "items": "Items, one a row, with no edges",
    "adjacency-matrix": "An adjacency matrix",
    "incidence-matrix": "An incidence matrix",
    "adjacency-list": "A node a row, then its neighbours",
    "edge-index": "A row of sources and a row of targets",
}


class Layout(BaseModel):
    """Where a table lies among a file's cells.

    Attributes:
        sheet: Its sheet in a workbook.
        first_row: The number of its first row below the header.
        columns: The name of each of its columns, by position in the file.
        has_header: False where those names are made up.
        left_out: The numbers of later rows that are no data: comments, totals, a header again.
        num_rows: How many rows of cells the file has, to tell it from another.
    """

    sheet: str | None = None
    first_row: int
    columns: dict[int, str]
    has_header: bool = True
    left_out: list[int] = []
    num_rows: int


class TableMapping(BaseModel):
    """What one table's rows are, and which columns hold their keys.

    Attributes:
        layout: Where the table lies, unless the format settles that.
        shape: One of `SHAPES`, or "molecules".
        keys: The column of each of "source", "target", "id", "graph" and "molecule" that it has.
        kinds: The kinds of node that its ids name: one for each end of an edge, or one for a node.
        left_out: The numbers of rows that are no data, in a table that needs no layout.
    """

    layout: Layout | None = None
    shape: str = "edges"
    keys: dict[str, str] = {}
    kinds: list[str] = []
    left_out: list[int] = []


class FileMapping(BaseModel):
    """How one file is read: its `format` and `dialect`, and its tables of `edges` and `nodes`."""

    format: str = ""
    dialect: Dialect | None = None
    edges: TableMapping | None = None
    nodes: TableMapping | None = None


class ClassMapping(BaseModel):
    """Where classes come from.

    Attributes:
        table: Whether "nodes", "edges" or "graphs" has the column. A format's own place is None.
        column: The column that holds them.
        spellings: The values that mean another, or no class.
        given_only: Whether only the rows that an export marks as `given` count.
    """

    table: Literal["nodes", "edges", "graphs"] | None = None
    column: str | None = None
    spellings: dict[str, str] = {}
    given_only: bool = False


class LabelMapping(BaseModel):
    """How a table of labels is read.

    Attributes:
        file: Where its rows are, and the column of their ids.
        classes: The column of its classes.
        keyed_by: The node column that its ids match, where they are not the nodes' own.
        whole_ids: Whether `1.0` and `1` are one id.
    """

    file: FileMapping = FileMapping()
    classes: ClassMapping = ClassMapping()
    keyed_by: str | None = None
    whole_ids: bool = False


class Mapping(BaseModel):
    """The whole record. `model_dump(mode="json")` gives it as JSON.

    Attributes:
        version: The version of this record's format.
        sources: How each source is read.
        nodes: How each node table is read.
        labels: How the table of labels is read.
        whole_ids: Whether `1.0` and `1` are one id.
        prefixed_ids: Whether ids start with their kind, because two kinds share numbers.
        roles: The role of each node column.
        edge_roles: The role of each of the edges' own columns.
        classes: Where the data's own classes are, if it has any.
        weights: Whether the edges' weights are used.
        notes: The reasons for these decisions, as the import report gives them.
    """

    version: Literal[2] = 2
    sources: list[FileMapping] = []
    nodes: list[FileMapping] = []
    labels: LabelMapping | None = None
    whole_ids: bool = False
    prefixed_ids: bool = False
    roles: dict[str, str] = {}
    edge_roles: dict[str, str] = {}
    classes: ClassMapping | None = None
    weights: bool = True
    notes: list[str] = []
