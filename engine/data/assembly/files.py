"""From one file, DataFrame or graph object to its tables, deciding or following their layout."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse as sp

from engine.core.errors import InputError
from engine.data.mapping.kinds import kinds_in_comments
from engine.data.mapping.layout import cut_table, find_layout
from engine.data.mapping.options import Reading
from engine.data.mapping.record import FileMapping, TableMapping
from engine.data.mapping.sheets import choose_sheets
from engine.data.readers.arrays import from_adjacency
from engine.data.readers.contents import Contents, Grid, Table
from engine.data.readers.formats import format_of, read_file
from engine.data.readers.frames import from_frame
from engine.data.readers.networkx_graphs import from_networkx
from engine.data.readers.pyg import from_pyg, is_pyg


@dataclass
class Part:
    """One `table`, with the `mapping` that says what its rows are."""

    table: Table
    mapping: TableMapping

    def column(self, key: str) -> pd.Series:
        """The values of `key`, which is "source", "target", "id" or "graph"."""
        column = self.mapping.keys[key]
        if column not in self.table.frame:
            raise InputError(f"{self.table.name} is not the file that this mapping was made for.")
        return self.table.frame[column]


def existing(source: str | os.PathLike[str], otherwise: str = "") -> Path:
    """`source` as a path that exists. `otherwise` says what else it could have been."""
    path = Path(source).expanduser()
    if not str(source) or not os.path.exists(path):  # noqa: PTH110 (Path's raises on a long name)
        raise InputError(f"'{source}' is not a file{otherwise}. Check the spelling.")
    return path


def name_of(source: Any) -> str:
    """What to call the data that comes from `source`."""
    if isinstance(source, str | os.PathLike):
        return Path(Path(source).name.removesuffix(".gz")).stem
    if isinstance(source, nx.Graph) and source.name:
        return str(source.name)
    return "graph"


def read_contents(source: Any, record: FileMapping, reading: Reading) -> Contents:
    """What `source` holds. `record` takes its format, or gives it if `reading` follows one."""
    if isinstance(source, Contents):
        return source
    if isinstance(source, pd.DataFrame):
        return from_frame(source)
    if isinstance(source, nx.Graph):
        return from_networkx(source, name_of(source))
    if is_pyg(source):
        return from_pyg(source)
    if isinstance(source, np.ndarray) or sp.issparse(source):
        return Contents(network=from_adjacency(source, "graph"))
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"A {type(source).__name__} is neither a graph nor a table. Give a name, a path, a "
            "DataFrame, or PyG or networkx data."
        )
    path = existing(source)
    if reading.decides:
        record.format = format_of(path)
    contents = read_file(path, record.format, record.dialect)
    record.dialect = contents.dialect
    reading.report.notes += contents.notes
    return contents


def source_tables(contents: Contents, record: FileMapping, reading: Reading) -> list[Part]:
    """The main table of a source, and then its own node table if it has one."""
    main: Grid | Table | None = contents.edges or contents.table
    nodes: Grid | Table | None = contents.nodes
    if reading.decides:
        if contents.grids:
            main, nodes = choose_sheets(contents.grids, "source", reading)
        record.edges = _mapping_of(main, "source", None, reading)
        record.nodes = (
            _mapping_of(nodes, "nodes", pd.Series(dtype="str"), reading) if nodes else None
        )
    parts = [_part(contents, main, record.edges)]
    if contents.grids:
        parts[0].table.kinds = kinds_in_comments(contents.grids[0].comments)
    if record.nodes:
        parts.append(_part(contents, nodes, record.nodes))
    return parts


def keyed_table(
    source: Any, part: str, record: FileMapping, ids: pd.Series, reading: Reading
) -> Part:
    """A table of nodes or labels.

    Args:
        source: A path or a DataFrame.
        part: "nodes" or "labels".
        record: Takes the table's layout, or gives it.
        ids: Ids that are known from elsewhere. The table has no header if it starts with one.
        reading: The state of this reading.
    """
    contents = read_contents(source, record, reading)
    main: Grid | Table | None = contents.table or contents.nodes
    if not contents.grids and main is None:
        raise InputError(f"{name_of(source)} is not a table of {part}. Give a CSV or the like.")
    if reading.decides:
        if contents.grids:
            main = choose_sheets(contents.grids, part, reading)[0]
        record.nodes = _mapping_of(main, part, ids, reading)
    return _part(contents, main, record.nodes)


def _mapping_of(
    cells: Grid | Table | None, part: str, ids: pd.Series | None, reading: Reading
) -> TableMapping:
    header = reading.options.header.get(part)
    shape = "edges" if part == "source" else "items"
    if isinstance(cells, Grid):
        return TableMapping(layout=find_layout(cells, header, ids, reading), shape=shape)
    if header is False and cells is not None:
        raise InputError(f"The columns of {cells.name} have names, so it has a header.")
    return TableMapping(shape=shape)


def _part(contents: Contents, cells: Grid | Table | None, mapping: TableMapping | None) -> Part:
    if mapping and mapping.layout:
        for grid in contents.grids:
            if grid.sheet == mapping.layout.sheet:
                cells = cut_table(grid, mapping.layout)
    if mapping is None or not isinstance(cells, Table):
        raise InputError("These are not the files that this mapping was made for.")
    if not cells.columns:
        raise InputError(
            f"{cells.name} is empty. It needs a table with a row for each edge or item."
        )
    return Part(cells.where(~cells.frame.index.isin(mapping.left_out)), mapping)
