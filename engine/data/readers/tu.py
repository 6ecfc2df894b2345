"""The TUDataset format (Morris et al. 2020): a folder or zip of `NAME_A.txt` and its companions."""

import io
import re
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from engine.core import files, limits
from engine.core.errors import InputError, listing, unreadable
from engine.data.attributes import Attributes
from engine.data.classes import class_column
from engine.data.readers.contents import Contents, Dialect, Network, numbered_ids
from engine.data.readers.text import read_rows, read_text

_INDICATOR = "_graph_indicator.txt"
_FIX = "Each line should hold the same number of values, with commas between."


def read_tu(path: Path, dialect: Dialect | None = None) -> Contents:
    """The collection in the folder or zip at `path`. Graphs go by its own numbers, from 1.

    In the form "first label", only the first of several values on a line of labels counts.
    """
    dialect = dialect or Dialect()
    if path.is_dir():
        return _read(_Folder(path, path.name), dialect)
    with tempfile.TemporaryDirectory() as folder:
        files.unpack(path, Path(folder), flatten=True)
        return _read(_Folder(Path(folder), path.name), dialect)


def find_indicators(folder: Path) -> list[Path]:
    """The `NAME_graph_indicator.txt` files nearest the top of `folder`."""
    for depth in ("*", "raw/*", "*/*", "*/raw/*"):
        found = [
            path
            for path in folder.glob(depth)
            if path.name.lower().endswith(_INDICATOR) and not path.name.startswith("._")
        ]
        if found:
            return found
    return []


class _Folder:
    """The files of one dataset, by the part of their name after the dataset's."""

    def __init__(self, folder: Path, source: str) -> None:
        found = find_indicators(folder)
        if len(found) != 1:
            several = f"several datasets ({listing(path.name for path in found)})"
            raise InputError(
                f"{source} holds {several if found else f'no NAME{_INDICATOR}'}. Give the folder "
                "or zip of one dataset in the TU format. Give tables as files of their own."
            )
        self.source, self.name = source, found[0].name[: -len(_INDICATOR)]
        self._paths = {path.name.lower(): path for path in found[0].parent.iterdir()}

    def path(self, part: str) -> Path | None:
        return self._paths.get(f"{self.name}_{part}.txt".lower())

    def values(self, part: str, kind: type, rows: int | None = None) -> np.ndarray | None:
        path = self.path(part)
        if path is None:
            return None
        values = _read_values(path, kind)
        if rows is not None and len(values) != rows:
            raise InputError(
                f"{path.name} has {len(values):,} lines where {rows:,} are needed. Export it again."
            )
        return values

    def attributes(self, what: str, rows: int) -> Attributes:
        attributes = Attributes.of(rows, self.values(f"{what}_attributes", np.float32, rows))
        types = self.values(f"{what}_labels", str, rows)
        for number, column in enumerate([] if types is None else types.T, start=1):
            name = "type" if number == 1 else f"type {number}"
            attributes.table[name] = pd.Series(column, dtype="str")
            attributes.roles[name] = "category"
        return attributes


def _read(folder: _Folder, dialect: Dialect) -> Contents:
    name = folder.name
    owners, ends = folder.values("graph_indicator", np.int64), folder.values("A", np.int64)
    y = folder.values("graph_labels", str)
    if ends is None or (ends.size and ends.shape[1] != 2):
        raise InputError(
            f"{folder.source} needs {name}_A.txt, with an edge's two node numbers on each line."
        )
    if owners is None or not owners.size or owners.min() < 1:
        raise InputError(f"{name}{_INDICATOR} should give each node's graph, counted from 1.")
    count = int(owners.max()) if y is None else len(y)
    limits.check_size("graphs", count, folder.source)
    if owners.max() > count:
        raise InputError(
            f"{name}_graph_labels.txt has {count:,} lines for {owners.max():,} graphs. "
            "Add the rest."
        )
    network = Network(
        name,
        ids=numbered_ids(count, dialect.first_id),
        edge_index=ends.reshape(-1, 2).T - 1,
        nodes=folder.attributes("node", len(owners)),
        edges=folder.attributes("edge", len(ends)),
        graph_of_node=owners[:, 0] - 1,
    )
    if y is not None:
        y = y[:, :1] if dialect.form == "first label" else y
        labels_name = f"{name}_graph_labels.txt"
        with unreadable(labels_name, _FIX):
            network.classes = class_column(y if y.shape[1] == 1 else y.astype(float), labels_name)
    readme = folder.path("label_readme")
    if readme:
        network.class_names = _class_names(read_text(readme))
    contents = Contents(network=network, dialect=dialect)
    if folder.path("graph_attributes"):
        contents.notes.append(
            f"{name}_graph_attributes.txt holds regression targets, which are numbers and not "
            "classes, so it was left out."
        )
    return contents


def _read_values(path: Path, kind: type) -> np.ndarray:
    text = read_rows(path)
    if ";" in text and kind is np.float32:  # then a comma is the decimal mark
        text = text.replace(",", ".")
    text = text.replace(",", " ").replace(";", " ")
    if not text.strip():
        return np.zeros((0, 0), dtype=kind)
    with unreadable(path.name, _FIX):
        frame = pd.read_csv(
            io.StringIO(text), sep=r"\s+", header=None, dtype=kind, na_filter=kind is not str
        )
    return frame.to_numpy()


def _class_names(readme: str) -> dict[str, str]:
    """The map from class numbers to names that some archives include."""
    section = readme.partition("Class labels were converted")[2]
    names = dict(re.findall(r"^\s*(-?\d+)\t(\S+)\s*$", section, re.MULTILINE))
    return names if len(set(names.values())) == len(names) else {}
