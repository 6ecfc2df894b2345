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
from engine.data.collection import Graphs, build_graphs
from engine.data.readers.tables import decode
from engine.data.report import Report

_INDICATOR = "_graph_indicator.txt"


def read_tu(path: Path, classes: dict[str, str] | None = None) -> Graphs:
    if path.is_file():
        with tempfile.TemporaryDirectory() as folder:
            files.unpack(path, Path(folder), flatten=True)
            return _read_folder(Path(folder), path.name, classes)
    return _read_folder(path, path.name, classes)


def _read_folder(folder: Path, source: str, classes: dict[str, str] | None) -> Graphs:
    for depth in ("*", "raw/*", "*/*", "*/raw/*"):
        found = [path for path in folder.glob(depth) if path.name.lower().endswith(_INDICATOR)]
        if found := [path for path in found if not path.name.startswith("._")]:
            break
    if len(found) != 1:
        holds = (
            f"several datasets ({listing(path.name for path in found)})"
            if found
            else f"no NAME{_INDICATOR}"
        )
        raise InputError(
            f"{source} holds {holds}. Give the folder or zip of one dataset in the TU format."
        )
    name = found[0].name[: -len(_INDICATOR)]
    paths = {path.name.lower(): path for path in found[0].parent.iterdir()}

    def read(part: str, kind: type, rows: int | None = None) -> np.ndarray | None:
        if (path := paths.get(f"{name}_{part}.txt".lower())) is None:
            return None
        values = _read_values(path, kind)
        if rows is not None and len(values) != rows:
            raise InputError(
                f"{path.name} has {len(values):,} lines where {rows:,} are needed. Export it again."
            )
        return values

    def attributes(what: str, rows: int) -> Attributes:
        result = Attributes.of(rows, read(f"{what}_attributes", np.float32, rows))
        if (types := read(f"{what}_labels", str, rows)) is not None:
            for i, column in enumerate(types.T):
                result.table[f"type {i + 1}" if i else "type"] = pd.Series(column, dtype="str")
            result.roles = dict.fromkeys(result.table.columns, "category")
        return result

    owner, ends, y = (
        read("graph_indicator", np.int64),
        read("A", np.int64),
        read("graph_labels", str),
    )
    assert owner is not None
    if ends is None or (ends.size and ends.shape[1] != 2):
        raise InputError(
            f"{source} needs {name}_A.txt, with the two node numbers of an edge on each line."
        )
    if not owner.size or owner.min() < 1:
        raise InputError(f"{found[0].name} should give each node's graph, counted from 1.")
    count = int(owner.max()) if y is None else len(y)
    limits.check_size("graphs", count, source)
    if owner.max() > count:
        raise InputError(
            f"{name}_graph_labels.txt has {count:,} lines for {owner.max():,} graphs. Add the rest."
        )
    ids = [str(row) for row in range(count)]
    if classes is None:
        readme = paths.get(f"{name}_label_readme.txt".lower())
        classes = _class_names(decode(files.read_bytes(readme), readme.name)) if readme else {}
    labels = (
        {}
        if y is None
        else {graph: classes.get(value, value) for graph, value in zip(ids, y[:, 0])}
    )
    limits.check_size("classes", len(set(labels.values())), source)
    nodes, edge_attributes = attributes("node", len(owner)), attributes("edge", len(ends))
    report = Report(roles=dict(nodes.roles), edge_roles=dict(edge_attributes.roles))
    edges = ends.reshape(-1, 2).T - 1
    return build_graphs(name, ids, labels, owner[:, 0] - 1, edges, nodes, edge_attributes, report)


def _read_values(path: Path, kind: type) -> np.ndarray:
    text = re.sub(r"[ \t]*[,;][ \t]*", " ", decode(files.read_bytes(path), path.name))
    if not text.strip():
        return np.zeros((0, 0), dtype=kind)
    with unreadable(
        path.name, "Each line should hold the same number of values, with commas between."
    ):
        return pd.read_csv(
            io.StringIO(text), sep=r"\s+", header=None, dtype=kind, na_filter=kind is not str
        ).to_numpy()


def _class_names(readme: str) -> dict[str, str]:
    """The map from class numbers to names that some archives include."""
    section = readme.partition("Class labels were converted")[2]
    names = dict(re.findall(r"^\s*(-?\d+)\t(\S+)\s*$", section, re.MULTILINE))
    return names if len(set(names.values())) == len(names) else {}
