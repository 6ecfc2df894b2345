"""Results as files for spreadsheets, Gephi and other programs."""

import os
import re
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse as sp
from torch import Tensor

from engine.core import files
from engine.core.errors import InputError
from engine.data.attributes import as_text
from engine.data.cells import parse_numbers, shield
from engine.data.graph import Graph

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
TABLE_FORMATS, GRAPH_FORMATS = (".csv", ".tsv", ".txt", ".parquet", ""), (".graphml", ".gexf")


def check_format(path: Path, formats: tuple[str, ...]) -> None:
    if files.suffix(path) not in formats or path.is_dir():
        raise InputError(
            f"Cannot write {path}. Give a file name that ends in {', '.join(filter(None, formats))}."
        )


def write_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write CSV, TSV or Parquet. In text files, no cell is one that a spreadsheet would run."""
    path = Path(path)
    check_format(path, TABLE_FORMATS)
    with files.atomic(path) as draft:
        if files.suffix(path) == ".parquet":
            table.to_parquet(draft, index=False)
            return
        safe = table.copy()
        for column in safe.select_dtypes(exclude="number"):
            safe[column] = shield(as_text(safe[column]))
        safe.columns = shield(pd.Series(safe.columns, dtype="str"))
        # Excel needs the byte-order mark to read anything beyond ASCII.
        plain = all(
            as_text(safe[column]).str.isascii().all()
            for column in safe.select_dtypes(exclude="number")
        )
        encoding = "utf-8" if plain and "".join(safe.columns).isascii() else "utf-8-sig"
        safe.to_csv(
            draft, sep="\t" if files.suffix(path) == ".tsv" else ",", index=False, encoding=encoding
        )


def with_columns(graph: Graph, predictions: pd.DataFrame) -> pd.DataFrame:
    """Predictions beside the user's own columns. A column whose name is taken gets `original_` before it."""
    own = graph.attributes.table.drop(columns=graph.attributes.columns("id"))
    taken = {name.lower() for name in predictions.columns}
    names = []
    for name in own.columns:
        while name.lower() in taken:
            name = f"original_{name}"
        taken.add(name.lower())
        names.append(name)
    return pd.concat([predictions.round({"confidence": 4}), own.set_axis(names, axis=1)], axis=1)


def export_predictions(
    graph: Graph, predictions: pd.DataFrame, path: str | os.PathLike[str]
) -> None:
    """Write a labeler's predictions as a table, or as GraphML or GEXF with the edges, by the file's ending."""
    path, table = Path(path), with_columns(graph, predictions)
    check_format(path, TABLE_FORMATS + GRAPH_FORMATS)
    if files.suffix(path) not in GRAPH_FORMATS:
        write_table(table, path)
        return
    # Gephi shows `label` as a node's name, so the class goes by `class`.
    table = table.rename(columns={"class": "original_class"}).rename(columns={"label": "class"})
    columns: dict[str, list] = {}
    for name, own_name in zip(
        table.columns,
        [
            *predictions.columns,
            *graph.attributes.table.columns.drop(graph.attributes.columns("id")),
        ],
    ):
        if name == "confidence" or (
            name not in predictions and graph.attributes.roles.get(own_name) == "number"
        ):
            columns[name] = [
                None if np.isnan(value) else value for value in parse_numbers(table[name]).tolist()
            ]
        else:
            columns[name] = [_NOT_XML.sub(" ", text) or None for text in as_text(table[name])]
    if (shown := graph.attributes.names()) is not None:
        columns["label"] = [_NOT_XML.sub(" ", text) or None for text in shown]
    ids = columns.pop("id")
    network = nx.Graph()
    for row, node in enumerate(ids):
        network.add_nodes_from(
            [
                (
                    node,
                    {name: cells[row] for name, cells in columns.items() if cells[row] is not None},
                )
            ]
        )
    edges = sp.triu(graph.adjacency, format="coo")
    weights = edges.data.astype(str).astype(float).tolist()  # 0.1, and not float32's 0.10000000149
    network.add_weighted_edges_from(
        (ids[u], ids[v], w) for u, v, w in zip(edges.row, edges.col, weights)
    )
    with files.atomic(path) as draft:
        (nx.write_gexf if files.suffix(path) == ".gexf" else nx.write_graphml_xml)(network, draft)


def export_embeddings(graph: Graph, embeddings: Tensor, path: str | os.PathLike[str]) -> None:
    table = pd.DataFrame(embeddings.numpy().round(5)).add_prefix("dim_")
    table.insert(0, "id", graph.index)
    write_table(table, path)
