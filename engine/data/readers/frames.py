"""DataFrames and Parquet files, whose columns come with names and types."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from engine.core import limits
from engine.core.errors import unreadable
from engine.data.readers.contents import Contents, Dialect, Table, unique_names

_BYTES_PER_VALUE = 4
_BATCH_ROWS, _SMALL_BATCH_ROWS = 65_536, 64


def from_frame(frame: pd.DataFrame, name: str = "the table") -> Contents:
    """`frame` as a table called `name`. An index of names, as opposed to numbers, is a column."""
    limits.check_size("columns", frame.shape[1], name)
    is_square = frame.index.equals(frame.columns) and not isinstance(frame.index, pd.RangeIndex)
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif is_square or frame.index.inferred_type == "string":
        frame = frame.rename_axis(index="").reset_index(allow_duplicates=True)
    frame = frame.set_axis(unique_names(map(str, frame.columns)), axis=1)
    return Contents(table=Table(name, frame.set_axis(pd.RangeIndex(1, len(frame) + 1))))


def read_parquet(path: Path, dialect: Dialect | None) -> Contents:
    """The table in the Parquet file at `path`, unless it would unpack to too much."""
    with unreadable(path.name, "Save it again as Parquet."):
        _check_unpacked_size(path)
        return from_frame(pd.read_parquet(path, dtype_backend="numpy_nullable"), path.name)


def _check_unpacked_size(path: Path) -> None:
    about = pq.read_metadata(path)
    limits.check_size("columns", about.num_columns, path.name)
    groups = [about.row_group(number) for number in range(about.num_row_groups)]
    stored = sum(group.total_byte_size for group in groups)
    limits.check_size("bytes after unpacking", stored, path.name)
    size, texts, by_prefix = 0, [], set()
    for position in range(about.num_columns):
        column = about.schema.column(position)
        chunks = [group.column(position) for group in groups]
        size += max(_BYTES_PER_VALUE, column.length) * sum(chunk.num_values for chunk in chunks)
        if column.physical_type == "BYTE_ARRAY":
            texts.append(column.path)
        if any("DELTA" in encoding for chunk in chunks for encoding in chunk.encodings):
            by_prefix.add(column.path)
    limits.check_size("bytes after unpacking", size, path.name)
    if about.num_rows > limits.most("nodes"):
        limits.check_size("edges", about.num_rows, path.name)
    # A text that repeats is stored once, so it is measured in that form, or a few rows at a time.
    in_dictionary = [text for text in texts if text not in by_prefix]
    with pq.ParquetFile(path, read_dictionary=in_dictionary) as file:
        for text in texts:
            batch_rows = _SMALL_BATCH_ROWS if text in by_prefix else _BATCH_ROWS
            for batch in file.iter_batches(batch_rows, columns=[text]):
                size += sum(_unpacked_bytes(array) for array in batch.columns)
                limits.check_size("bytes after unpacking", size, path.name)


def _unpacked_bytes(array: pa.Array) -> int:
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(_unpacked_bytes(member) for member in array.flatten())
    return _unpacked_bytes(array.values) if hasattr(array, "values") else array.nbytes
