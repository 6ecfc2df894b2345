"""From a collection to what a model reads, and whether the two suit each other."""

from engine.core.errors import InputError, listing
from engine.data.attributes import FEATURE_ROLES
from engine.data.collection import Graphs
from engine.data.graph import Graph
from engine.features.pipeline import Features
from engine.longtail.batch import Encoded

# A model's fitted feature steps, for "nodes" and for "edges".
FeatureSets = dict[str, Features]


def fit_features(graphs: Graphs) -> tuple[FeatureSets, Encoded]:
    """Feature steps fitted to `graphs`, and `graphs` as they encode them."""
    features = {"nodes": Features("standard"), "edges": Features("standard")}
    x = features["nodes"].fit_transform(graphs.nodes)
    edge_x = features["edges"].fit_transform(graphs.edge_attributes)
    return features, Encoded.of(graphs, x, edge_x)


def encode(features: FeatureSets, graphs: Graphs) -> Encoded:
    """`graphs`, encoded as the training set of `features` was."""
    x = features["nodes"].transform(graphs.nodes)
    edge_x = features["edges"].transform(graphs.edge_attributes)
    return Encoded.of(graphs, x, edge_x)


def check_fits(features: FeatureSets, classes: list[str], data: Graph | Graphs) -> None:
    """Raise an `InputError` unless a model of these `features` and `classes` suits `data`."""
    if not isinstance(data, Graphs):
        raise InputError(
            f"This RAHNet model classifies a collection of graphs, and {data.name} is one graph. "
            "Use a COLA model to label its nodes."
        )
    check_features(features, data)
    unknown = {name: size for name, size in data.class_sizes().items() if name not in classes}
    # A few new classes are normal in a long tail. Mostly new ones mean other data.
    if sum(unknown.values()) > len(data.labels) / 2:
        raise InputError(
            f"{data.name} has classes that the model does not know: {listing(unknown)}. "
            f"It knows {listing(classes)}. Train a model on this data."
        )


def check_features(features: FeatureSets, graphs: Graphs) -> None:
    """Raise an `InputError` unless `graphs` have the features that `features` were fitted to."""
    nodes = graphs.nodes
    has_columns = nodes.matrix is not None or nodes.columns(*FEATURE_ROLES)
    if has_columns and not features["nodes"].size:
        # Columns that never vary give no features in training either.
        fitted = Features("standard")
        fitted.fit_transform(nodes)
        if fitted.size:
            raise InputError(
                "The model was trained on graphs without node features, and those of "
                f"{graphs.name} have some, which it would ignore. Train a model on this data."
            )
    encode(features, graphs.take([_first_with_edges(graphs)]))


def _first_with_edges(graphs: Graphs) -> int:
    """A graph on which every feature step has something to read."""
    sizes = graphs.edge_ptr if graphs.edge_ptr[-1] else graphs.node_ptr
    return int((sizes[1:] > 0).argmax())
