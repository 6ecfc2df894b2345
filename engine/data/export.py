"""Results as files for spreadsheets, Gephi and other programs."""

import os
from pathlib import Path

import networkx as nx
import pandas as pd
import scipy.sparse as sp
from torch import Tensor

from engine.core import files
from engine.data.attributes import Attributes, as_text
from engine.data.cells import are_codes, parse_numbers
from engine.data.collection import Graphs
from engine.data.graph import Graph
from engine.data.mapping.class_column import is_export, model_columns
from engine.data.readers.contents import Table
from engine.data.writers import NOT_XML, TABLE_FORMATS, check_format, write_table

__all__ = [
    "GRAPH_FORMATS",
    "TABLE_FORMATS",
    "check_format",
    "export_embeddings",
    "export_predictions",
    "with_columns",
    "write_table",
]

GRAPH_FORMATS = (".graphml", ".gexf")


def with_columns(
    graph: Graph | Graphs, predictions: pd.DataFrame, typed: bool = False
) -> pd.DataFrame:
    """Predictions beside the user's own columns.

    Args:
        graph: The graph whose node columns are added, or the collection whose graphs' columns are.
            One whose name is taken gets `original_` before it.
        predictions: A row for each node, in the graph's order.
        typed: Whether columns of numbers become floats, for a format that has types. Codes such as
            the zip code `01000` stay text.
    """
    attributes = graph.attributes
    # Read back, a `novelty` in this place would be taken for the model's.
    taken = {"novelty", *(name.lower() for name in predictions.columns)}
    left_out = [*attributes.columns("id"), *_earlier_model_columns(attributes)]
    own = {}
    for column, values in attributes.table.drop(columns=left_out).items():
        name = str(column)
        while name.lower() in taken:
            name = f"original_{name}"
        taken.add(name.lower())
        is_number = attributes.roles.get(column) == "number"
        own[name] = (
            parse_numbers(values) if typed and is_number and not are_codes(values) else values
        )
    rounded = predictions.round({"confidence": 4})
    return pd.concat([rounded, pd.DataFrame(own, index=attributes.table.index)], axis=1)


def _earlier_model_columns(attributes: Attributes) -> list[str]:
    """Where the data is itself an export, the columns that the new predictions replace."""
    table = Table("", attributes.table)
    return model_columns(table) if is_export(table) else []


def export_predictions(
    graph: Graph | Graphs, predictions: pd.DataFrame, path: str | os.PathLike[str]
) -> int:
    """Write a labeler's predictions with the graph's own columns.

    Args:
        graph: The graph or the collection that was labelled.
        predictions: What `Labeler.predict` gave.
        path: A table (`.csv`, `.tsv`, `.xlsx`, `.parquet`), or a graph with its edges (`.graphml`,
            `.gexf`).

    Returns:
        How many cells of a CSV or TSV were shielded from spreadsheets, as in `write_table`.

    Example:
        >>> engine.export_predictions(graph, labeler.predict(labels), "labelled.gexf")
        0
    """
    path = Path(path)
    check_format(path, TABLE_FORMATS + GRAPH_FORMATS if isinstance(graph, Graph) else TABLE_FORMATS)
    ending = files.suffix(path)
    table = with_columns(graph, predictions, typed=ending in (".xlsx", *GRAPH_FORMATS))
    if ending not in GRAPH_FORMATS or isinstance(graph, Graphs):
        return write_table(table, path)
    write = nx.write_gexf if ending == ".gexf" else nx.write_graphml_xml
    with files.atomic(path) as draft:
        write(_network(graph, table), draft)
    return 0


def _network(graph: Graph, table: pd.DataFrame) -> nx.Graph:
    """The graph's links, with the columns of `table` on its nodes."""
    # Gephi shows `label` as a node's name, so the class goes by `class`.
    table = table.rename(columns={"class": "original_class"}).rename(columns={"label": "class"})
    shown = graph.attributes.names()
    if shown is not None:
        table = table.assign(label=shown)
    columns = {str(name): _cells(values) for name, values in table.items()}
    ids = columns.pop("id")
    network = nx.Graph()
    network.add_nodes_from(
        (node, {name: cells[row] for name, cells in columns.items() if cells[row] is not None})
        for row, node in enumerate(ids)
    )
    links = sp.triu(graph.adjacency, format="coo")
    weights = links.data.astype(str).astype(float).tolist()  # 0.1, and not float32's 0.10000000149
    network.add_weighted_edges_from(
        (ids[u], ids[v], weight) for u, v, weight in zip(links.row, links.col, weights)
    )
    return network


def _cells(values: pd.Series) -> list[float | str | None]:
    """A column as values that XML can hold, with None for gaps."""
    if pd.api.types.is_float_dtype(values):
        return [None if pd.isna(value) else float(value) for value in values]
    return [NOT_XML.sub(" ", text) or None for text in as_text(values)]


def export_embeddings(
    graph: Graph | Graphs, embeddings: Tensor, path: str | os.PathLike[str]
) -> int:
    """Write each node's id and vector as a table.

    Args:
        graph: The graph that was embedded.
        embeddings: A vector for each node [nodes, width].
        path: A file that ends in `.csv`, `.tsv`, `.xlsx` or `.parquet`.

    Returns:
        How many ids were shielded from spreadsheets, as in `write_table`.

    Example:
        >>> engine.export_embeddings(graph, model.embed(graph), "embeddings.csv")
        0
    """
    table = pd.DataFrame(embeddings.numpy().round(5)).add_prefix("dim_")
    table.insert(0, "id", graph.ids)
    return write_table(table, path)
