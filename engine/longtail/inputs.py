"""From a collection to what a model reads, and whether the two suit each other."""

import numpy as np

from engine.core.errors import InputError, listing
from engine.data.attributes import Attributes
from engine.data.collection import Graphs
from engine.data.graph import Graph
from engine.features.pipeline import Features
from engine.longtail.batch import Encoded

# A model's fitted feature steps, for "nodes", for "edges" and for whole "graphs".
FeatureSets = dict[str, Features]


def fit_features(graphs: Graphs) -> tuple[FeatureSets, Encoded]:
    """Feature steps fitted to `graphs`, and `graphs` as they encode them."""
    tables = _tables(graphs)
    features = {part: Features("standard") for part in tables}
    matrices = [features[part].fit_transform(table) for part, table in tables.items()]
    return features, Encoded.of(graphs, *matrices)


def encode(features: FeatureSets, graphs: Graphs) -> Encoded:
    """`graphs`, encoded as the training set of `features` was."""
    # Whole graphs come first: that data holds no molecules says more than that its widths differ.
    tables = reversed(_tables(graphs).items())
    graph_x, edge_x, x = (features[part].transform(table) for part, table in tables)
    return Encoded.of(graphs, x, edge_x, graph_x)


def no_graphs(features: FeatureSets) -> Encoded:
    """An empty collection with the widths of `features`."""
    matrices = [np.zeros((0, features[part].size)) for part in ("nodes", "edges", "graphs")]
    start = np.zeros(1, np.int64)
    return Encoded(*matrices, np.zeros((2, 0), np.int64), start, start)  # type: ignore[call-arg]


def _tables(graphs: Graphs) -> dict[str, Attributes]:
    return {"nodes": graphs.nodes, "edges": graphs.edge_attributes, "graphs": graphs.attributes}


def check_fits(features: FeatureSets, classes: list[str], data: Graph | Graphs) -> None:
    """Raise an `InputError` unless a model of these `features` and `classes` suits `data`."""
    if not isinstance(data, Graphs):
        raise InputError(
            f"This RAHNet model classifies a collection of graphs, and {data.name} is one graph. "
            "Use a COLA model to label its nodes."
        )
    features["graphs"].transform(data.attributes.take(np.arange(1)))
    features["nodes"].check_fits(data.nodes)
    # Edge columns that a model was trained without are harmless, as its encoder may read none.
    features["edges"].transform(data.edge_attributes.take(np.arange(min(1, data.edge_ptr[-1]))))
    unknown = {name: size for name, size in data.class_sizes().items() if name not in classes}
    # A few new classes are normal in a long tail. Mostly new ones mean other data.
    if sum(unknown.values()) > len(data.labels) / 2:
        raise InputError(
            f"{data.name} has classes that the model does not know: {listing(unknown)}. "
            f"It knows {listing(classes)}. Train a model on this data."
        )
