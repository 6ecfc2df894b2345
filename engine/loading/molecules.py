"""A table with a column of SMILES, in which each row is a graph."""

from typing import Any

from engine.data.collection import Graphs
from engine.data.mapping.options import Reading
from engine.data.mapping.questions import ask
from engine.data.readers.contents import Network


def finish_molecules(network: Network, labels: Any, reading: Reading) -> Graphs:
    """The molecules in the rows of `network`. `labels` is a table of labels, or None."""
    table, column = network.table("nodes"), network.nodes.columns("molecule")[0]
    text = (
        f"Column '{column}' of {table.name} holds molecules as SMILES, which Graphshot does not "
        "read. Export them as a zip in the TU format, or read the table as items."
    )
    raise ask(text, "shape", [column], table)
