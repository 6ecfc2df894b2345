"""What a reader gives: raw cells, tables, or nodes that the format has already numbered."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from pydantic import BaseModel

from engine.data import headers
from engine.data.attributes import Attributes

ENDS = {"source": "source", "target": "target"}


class Dialect(BaseModel):
    """What a reader found out about how a file is written. Given back, it is not sought again.

    Attributes:
        delimiter: What parts the cells of a text table. A space stands for any run of white space.
        quote: What encloses a cell, or nothing.
        skipped: The number of comment lines at the top.
        form: Which of a format's forms the file has.
        first_id: The number of the first graph, where graphs go by number.
        tidied: Whether the text of a JSON file loses its padding.
    """

    delimiter: str = ","
    quote: str = '"'
    skipped: int = 0
    form: str = ""
    first_id: int = 1
    tidied: bool = True


@dataclass
class Grid:
    """The cells of a sheet or text file, before anyone knows where its table starts.

    Attributes:
        name: The file's name.
        cells: Text, by the row numbers that a person sees and by column positions from 0.
        sheet: Its name in a workbook.
        delimiter: What parted the cells, in a text file.
        comments: The comment lines above the cells.
        widths: How many cells each of the first rows of a text file has, by row number.
    """

    name: str
    cells: pd.DataFrame
    sheet: str | None = None
    delimiter: str | None = None
    comments: list[str] = field(default_factory=list)
    widths: dict[int, int] = field(default_factory=dict)


@dataclass
class Table:
    """Named columns, indexed by the row numbers that a person sees.

    Attributes:
        name: The file's name.
        frame: The rows.
        has_header: False where the columns' names are made up.
        declared: The columns that the format itself sets aside, by "source", "target", "id" and
            "graph".
        kinds: What the two ends of an edge are, where the format says that they differ.
    """

    name: str
    frame: pd.DataFrame
    has_header: bool = True
    declared: dict[str, str] = field(default_factory=dict)
    kinds: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, name: str, columns: dict, declared: dict[str, str]) -> "Table":
        """A table of `columns`, a name to its values, with rows numbered from 1."""
        frame = pd.DataFrame(columns)
        return cls(name, frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), declared=declared)

    @property
    def columns(self) -> list[str]:
        """The columns' names."""
        return list(self.frame.columns)

    @property
    def is_unnamed(self) -> bool:
        """Whether the columns' names are a program's, such as `V1`, and say nothing."""
        return not self.has_header or headers.are_made_up(self.columns)

    def place(self, position: int) -> str:
        """Where the row at `position` is, for a message."""
        return f"{self.name}, row {self.frame.index[position]}"

    def where(self, kept: np.ndarray) -> "Table":
        """The rows for which `kept` is true."""
        return self if kept.all() else replace(self, frame=self.frame[kept])


@dataclass
class Network:
    """Numbered nodes and edges with their raw columns: one graph, or with `graph_of_node` many.

    Attributes:
        name: What the data is called.
        ids: The id of each node, or in a collection of each graph.
        edge_index: The rows of each edge's two nodes [2, edges].
        nodes: The nodes' columns, with the roles that are settled. Nodes that no table lists come
            last and have no row.
        edges: The edges' own columns, likewise.
        directed: False where the format says that edges have no direction.
        classes: A raw class value for each of `ids`, where the format has a place for one.
        numbered: Whether the format counts classes from 0.
        class_names: What the class numbers stand for.
        graph_of_node: In a collection, the place in `ids` of each node's graph.
        kinds: The kind of each node, where there are several.
        files: What to call the tables of "nodes" and "edges" in a message.
        headerless: Which of those two have columns without names of their own.
    """

    name: str
    ids: pd.Index
    edge_index: np.ndarray
    nodes: Attributes
    edges: Attributes
    directed: bool = True
    classes: pd.Series | None = None
    numbered: bool = False
    class_names: Sequence[str] | dict[str, str] = ()
    graph_of_node: np.ndarray | None = None
    kinds: pd.Series | None = None
    files: dict[str, str] = field(default_factory=dict)
    headerless: set[str] = field(default_factory=set)

    def table(self, part: str) -> Table:
        """The columns of the "nodes" or of the "edges"."""
        frame = (self.nodes if part == "nodes" else self.edges).table
        return Table(self.files.get(part, self.name), frame, part not in self.headerless)


@dataclass
class Contents:
    """All that one file holds. A reader fills in what its format has.

    Attributes:
        grids: The sheets of a spreadsheet, or the cells of a text file.
        table: A table of which the format does not say what its rows are.
        edges: A table of edges.
        nodes: A table of nodes.
        graphs: A table with a row for each graph of a collection.
        network: Arrays, in place of tables.
        directed: False where the format says that edges have no direction.
        is_drawn: Whether drawing programs write the format, so that x and y are a layout.
        dialect: How the file is written.
        notes: What the file holds and the reader left out.
    """

    grids: list[Grid] = field(default_factory=list)
    table: Table | None = None
    edges: Table | None = None
    nodes: Table | None = None
    graphs: Table | None = None
    network: Network | None = None
    directed: bool = True
    is_drawn: bool = False
    dialect: Dialect | None = None
    notes: list[str] = field(default_factory=list)


def numbered_ids(count: int, first: int = 0) -> pd.Index:
    """`count` ids that count up from `first`."""
    return pd.Index(
        pd.Series(np.arange(first, first + count)).astype("int64[pyarrow]"), dtype="str"
    )


def unique_names(names: Iterable[str]) -> list[str]:
    """`names`, with a number after each that came before: `age`, `age (2)`."""
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return unique
