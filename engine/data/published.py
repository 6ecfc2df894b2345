"""Reading the catalog's datasets from the files in which they are published."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch

from engine.data import digits
from engine.data.assembly.collection import finish_graphs
from engine.data.assembly.graph import finish_graph
from engine.data.attributes import Attributes
from engine.data.collection import Graphs
from engine.data.graph import Graph
from engine.data.mapping.options import Options, Reading
from engine.data.mapping.report import Report
from engine.data.molecules import molecule_graphs
from engine.data.readers.arrays import read_npz
from engine.data.readers.contents import Contents, Network, numbered_ids
from engine.data.readers.pyg import from_pyg, from_pyg_list
from engine.data.readers.tu import read_tu

# Takes the folder, the names of its files, and what the class numbers stand for.
Reader = Callable[[Path, list[str], list[str]], Graph | Graphs]


def _finished(contents: Contents, classes: list[str]) -> Graph | Graphs:
    network, reading = contents.network, Reading(Options(weights=False))
    assert network is not None
    network.class_names = network.class_names or classes
    if network.graph_of_node is None:
        return finish_graph(network, None, False, reading)
    return finish_graphs(network, None, reading)


def _planetoid(folder: Path, names: list[str], classes: list[str]) -> Graph | Graphs:
    from torch_geometric.io import read_planetoid_data

    data = read_planetoid_data(str(folder), names[0].split(".")[1])
    data.y[data.x.sum(1) == 0] = -1  # CiteSeer's placeholders carry a false class
    data.x = data.x.to_sparse()
    return _finished(from_pyg(data), classes)


def _npz(folder: Path, names: list[str], classes: list[str]) -> Graph | Graphs:
    contents = read_npz(folder / names[0])
    assert contents.network is not None
    contents.network.edges = Attributes.of(len(contents.network.edges))  # the papers use no weights
    return _finished(contents, classes)


def _ogb(folder: Path, names: list[str], classes: list[str]) -> Graph | Graphs:
    edges, x, y = (pd.read_csv(folder / name, header=None).to_numpy(copy=True) for name in names)
    tables = [*folder.glob("labelidx2*.csv.gz"), *folder.parent.glob("mapping/labelidx2*.csv.gz")]
    if tables:
        classes = pd.read_csv(tables[0]).iloc[:, 1].tolist()
    nodes = Attributes.of(len(x), x)
    network = Network("graph", numbered_ids(len(x)), edges.T, nodes, Attributes.of(len(edges)))
    network.classes, network.numbered = pd.Series(y.ravel(), name="y"), True
    return _finished(Contents(network=network), classes)


def _musae(folder: Path, names: list[str], classes: list[str]) -> Graph | Graphs:
    edges = pd.read_csv(folder / names[0]).to_numpy()
    pages = pd.read_csv(folder / names[1], dtype="str", na_filter=False)
    words = json.loads((folder / names[2]).read_bytes())
    rows = [sorted(set(words[page])) for page in pages["id"]]
    pointers = np.cumsum([0, *map(len, rows)])
    x = sp.csr_array((np.ones(pointers[-1], np.float32), np.concatenate(rows), pointers))
    nodes = Attributes(pages[["page_name"]], {"page_name": "name"}, x)
    network = Network("graph", pd.Index(pages["id"]), edges.T, nodes, Attributes.of(len(edges)))
    network.classes, network.directed = pages["page_type"], False
    return _finished(Contents(network=network), classes)


def _superpixels(folder: Path, names: list[str], classes: list[str]) -> Graph | Graphs:
    from torch_geometric.data import Data

    parts = torch.load(folder / names[0], weights_only=True)
    # Position goes first, where drawings look for coordinates.
    items = [
        Data(torch.cat([item["pos"], item["x"]], 1), item["edge_index"], y=item["y"])
        for part in parts
        for item in part
    ]
    return _finished(from_pyg_list(items), classes)


def _tu(folder: Path, names: list[str], classes: list[str]) -> Graph | Graphs:
    contents = read_tu(folder)
    assert contents.network is not None
    contents.network.class_names = classes
    return _finished(contents, classes)


def _molecule_net(folder: Path, names: list[str], classes: list[str]) -> Graph | Graphs:
    """One assay of MoleculeNet, whose last column besides the SMILES is the class number."""
    table = pd.read_csv(folder / names[0], dtype="str", na_filter=False)
    column = table.columns.drop("smiles")[-1]
    table[column] = table[column].map(lambda number: classes[int(number)])
    roles = {"name": "name", column: "class", "smiles": "molecule"}
    attributes = Attributes(table, {name: roles.get(name, "ignore") for name in table})
    ids = numbered_ids(len(table)).tolist()
    smiles = table["smiles"].set_axis(table.index + 2)  # the file's rows, after its header
    labels, report = dict(zip(ids, table[column])), Report(roles=dict(attributes.roles))
    return molecule_graphs(smiles, ids, labels, attributes, names[0], report)


READERS: dict[str, Reader] = {
    "digits": lambda folder, names, classes: digits.digits_graph(),
    "digit_graphs": lambda folder, names, classes: digits.digit_graphs(),
    "planetoid": _planetoid,
    "npz": _npz,
    "ogb": _ogb,
    "musae": _musae,
    "tu": _tu,
    "molecule_net": _molecule_net,
    "superpixels": _superpixels,
}
