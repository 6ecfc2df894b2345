"""The public datasets: finding their files, downloading them, and reading them."""

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import requests
import scipy.sparse as sp
import torch
from torch_geometric.data import Data
from torch_geometric.io import read_planetoid_data

from engine.core import files, limits
from engine.core.errors import InputError, listing, unreadable
from engine.core.recipes import read_yaml
from engine.data import digits
from engine.data.attributes import Attributes
from engine.data.collection import Graphs
from engine.data.edges import Edges
from engine.data.graph import Graph, build_graph
from engine.data.readers import arrays
from engine.data.readers.tu import read_tu
from engine.data.report import Report
from engine.training.progress import Progress, Steps


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str  # "nodes" or "graphs"
    reader: str
    about: str
    credit: str
    base: str = ""
    files: list[str] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    folder: str = ""
    sha256: str = ""  # of all files end to end, where they are pickles


ENTRIES = {
    name: Entry(name, **values)
    for name, values in read_yaml(Path(__file__).with_suffix(".yaml")).items()
}


def find(name: str) -> Entry | None:
    """The entry of that name, in any case and with any separators. `MNIST` will do for its superpixels."""

    def bare(text: str) -> str:
        return text.lower().translate(str.maketrans("", "", " -_")).removesuffix("superpixels")

    return next((entry for entry in ENTRIES.values() if bare(entry.name) == bare(name)), None)


def names(kind: str) -> list[str]:
    return [name for name, entry in ENTRIES.items() if entry.kind == kind]


def fetch(entry: Entry) -> Steps[Path]:
    """The folder with an entry's files: in `GRAPHSHOT_DATA`, or else in the cache, downloaded if need be."""
    inner = Path(entry.folder or entry.name, "raw")
    cache = files.home() / "datasets" / inner
    shared = (
        [Path(os.environ["GRAPHSHOT_DATA"]).expanduser() / inner]
        if os.environ.get("GRAPHSHOT_DATA")
        else []
    )
    for folder in [*shared, cache]:
        if all((folder / name).is_file() for name in entry.files):
            return folder
    urls = [entry.base + url for url in entry.urls or entry.files]
    try:
        with files.atomic(cache) as draft:
            draft.mkdir()
            for url in urls:
                target = draft / url.rpartition("/")[2]
                yield from _download(url, target)
                if target.suffix == ".zip":
                    files.unpack(target, draft, flatten=True)
                    target.unlink()
            if missing := [name for name in entry.files if not (draft / name).is_file()]:
                raise InputError(f"the download lacks {listing(missing)}")
            _verify(entry, draft)
    except (OSError, InputError) as error:  # the errors of requests are OSErrors
        cause = (
            type(error).__name__
            if isinstance(error, requests.ConnectionError)
            else str(error)[:200]
        )
        raise InputError(
            f"{entry.name} could not be downloaded ({cause}). Try again, or fetch {' and '.join(urls)} by hand "
            f"and put {', '.join(entry.files)} in {cache}."
        ) from error
    return cache


def _download(url: str, target: Path) -> Steps[None]:
    with requests.get(
        url, stream=True, timeout=30, headers={"Accept-Encoding": "identity"}
    ) as response:
        response.raise_for_status()
        total, done = int(response.headers.get("Content-Length", 0)), 0
        with target.open("wb") as file:
            for block in response.iter_content(limits.MB // 4):
                done += file.write(block)
                limits.check_size("bytes after unpacking", done, target.name)
                yield Progress(f"Downloading {target.name} (kB)", done // 1000, total // 1000)


def _verify(entry: Entry, folder: Path) -> None:
    """Planetoid's files are pickles, so they are opened only if they are the published bytes."""
    if entry.sha256:
        digest = hashlib.sha256(
            b"".join((folder / name).read_bytes() for name in entry.files)
        ).hexdigest()
        if digest != entry.sha256:
            raise InputError(
                f"The files of {entry.name} in {folder} are not the published ones. Delete them."
            )


def read(entry: Entry, folder: Path) -> Graph | Graphs:
    _verify(entry, folder)
    with unreadable(entry.name, f"Delete {folder} to download it again."):
        data = _READERS[entry.reader](entry, folder)
    data.report.summary = entry.name + data.report.summary.removeprefix(data.name)
    data.report.notes.append(f"Credit: {entry.credit}.")
    data.name = entry.name
    if isinstance(data, Graph):
        data.catalog_name = entry.name
    return data


def _planetoid(entry: Entry, folder: Path) -> Graph:
    data = read_planetoid_data(str(folder), entry.name)
    data.y[data.x.sum(1) == 0] = -1  # CiteSeer's placeholders carry a false class
    data.x = data.x.to_sparse()
    return arrays.from_pyg(data, classes=entry.classes)


def _ogb(entry: Entry, folder: Path) -> Graph:
    edges, x, y = (
        pd.read_csv(folder / name, header=None).to_numpy(copy=True) for name in entry.files
    )
    mapping = [*folder.glob("labelidx2*.csv.gz"), *folder.parent.glob("mapping/labelidx2*.csv.gz")]
    classes = pd.read_csv(mapping[0]).iloc[:, 1].tolist() if mapping else None
    data = Data(torch.from_numpy(x), torch.from_numpy(edges.T), y=torch.from_numpy(y))
    return arrays.from_pyg(data, classes=classes)


def _musae(entry: Entry, folder: Path) -> Graph:
    edges = pd.read_csv(folder / entry.files[0]).to_numpy().T
    pages = pd.read_csv(folder / entry.files[1], dtype="str", na_filter=False)
    words = json.loads((folder / entry.files[2]).read_bytes())
    rows = [sorted(set(words[page])) for page in pages["id"]]
    pointers = np.cumsum([0, *map(len, rows)])
    x = sp.csr_array((np.ones(pointers[-1], np.float32), np.concatenate(rows), pointers))
    attributes = Attributes(pages[["page_name"]], {"page_name": "name"}, x)
    labels = dict(zip(pages["id"], pages["page_type"]))
    return build_graph(
        entry.name,
        pages["id"].tolist(),
        Edges.of(edges, directed=False),
        None,
        attributes,
        labels,
        Report(),
    )


def _superpixels(entry: Entry, folder: Path) -> Graphs:
    parts = torch.load(folder / entry.files[0], weights_only=True)
    # Position goes first, where drawings look for coordinates.
    items = [
        Data(torch.cat([item["pos"], item["x"]], 1), item["edge_index"], y=item["y"])
        for part in parts
        for item in part
    ]
    return arrays.from_pyg_list(items)


_READERS: dict[str, Callable[[Entry, Path], Graph | Graphs]] = {
    "digits": lambda entry, folder: digits.digits_graph(),
    "digit_graphs": lambda entry, folder: digits.digit_graphs(),
    "planetoid": _planetoid,
    "npz": lambda entry, folder: arrays.read_npz(
        folder / entry.files[0], False, entry.classes or None
    ),
    "ogb": _ogb,
    "musae": _musae,
    "tu": lambda entry, folder: read_tu(
        folder, {str(i): name for i, name in enumerate(entry.classes)}
    ),
    "superpixels": _superpixels,
}
