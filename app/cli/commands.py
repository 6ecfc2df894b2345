"""What each command does. Results go to files or standard output, the rest to standard error."""

from argparse import Namespace
from pathlib import Path
from typing import Any, TypeVar

import engine
from app.cli import deploying, options, outputs
from app.cli import graphs as of_collections
from app.cli.outputs import mention_shielded, say
from engine import COLA, Graph, Graphs, InputError, Labeler, RAHNet
from engine.api.labeler import split_settings
from engine.compare.run import benchmark_steps
from engine.core.arguments import check_arguments
from engine.core.errors import listing
from engine.fewshot.views.settings import NodeLabelerSettings
from engine.longtail.experiment import train_and_score
from engine.store import checkpoint, hub
from engine.training.progress import finish_with_bars

M = TypeVar("M", COLA, RAHNet)

_BENCHMARK_OPTIONS = (
    *("study", "recipe", "runs", "seed", "device", "out", "imbalance"),
    *("n_way", "k_shot", "n_tasks", "protocol"),
)


def label(arguments: Namespace) -> None:
    """Classify every node, or every graph of a collection, from the labels given."""
    outputs.check_tables(arguments)
    data = _load(arguments)
    if isinstance(data, Graphs):
        outputs.check_table_of_graphs(arguments)
    _label_items(arguments, data, _saved_model(arguments))


def suggest(arguments: Namespace) -> None:
    """Print the ids of the nodes or graphs worth labelling next."""
    check_arguments(count=arguments.count)
    classes = options.classes(arguments)
    graph = _load(arguments)
    # On a dataset whose classes are all known, the question is where labelling would begin.
    starts_afresh = graph.fully_labelled and not arguments.labels
    labels = {} if starts_afresh else graph.labels
    labeler = _labeler(arguments, graph, _saved_model(arguments))
    for node in labeler.suggest(labels, arguments.count, **classes):
        print(node)


def train(arguments: Namespace) -> None:
    """Train and save COLA for one graph, or RAHNet for a collection."""
    checkpoint.check_target(Path(arguments.out))
    changes = options.changes(arguments)
    data = _load(arguments)
    model: COLA | RAHNet
    if isinstance(data, Graph):
        options.refuse(
            arguments, ["imbalance", "all"], "is for a collection, and this is one graph"
        )
        _, for_labeler = split_settings(changes)
        if for_labeler:
            raise InputError(
                f"{listing(for_labeler)} would not be saved with the model, being the labeler's. "
                "Give it to 'graphshot predict'."
            )
        model = finish_with_bars(_untrained(COLA, arguments, changes).fit_steps(data))
    elif arguments.all:
        options.refuse(
            arguments, ["imbalance"], "splits a collection, and --all trains on all of it"
        )
        model = finish_with_bars(_untrained(RAHNet, arguments, changes).fit_steps(data))
    else:
        untrained = _untrained(RAHNet, arguments, changes)
        model = finish_with_bars(train_and_score(untrained, data, arguments.imbalance))
        say(f"The split was {model.experiment['split']}.")
    model.save(arguments.out)
    for name, score in model.scores.items():
        print(f"{name}: {score:.1f}")
    say(f"Saved the model in {arguments.out}.")


def predict(arguments: Namespace) -> None:
    """Classify nodes or graphs with a saved model."""
    outputs.check_tables(arguments)
    model = engine.load_model(arguments.model, arguments.device)
    if isinstance(model, COLA):
        _predict_nodes(arguments, model)
    else:
        _predict_graphs(arguments, model)


def benchmark(arguments: Namespace) -> None:
    """Compare methods, or the variants of a study."""
    outputs.check_benchmark(arguments)
    chosen = options.given(arguments, *_BENCHMARK_OPTIONS)
    results = finish_with_bars(benchmark_steps(_load(arguments), arguments.methods, **chosen))
    print(results.markdown())


def deploy(arguments: Namespace) -> None:
    """Create or update a Space, and print its address."""
    root = deploying.checkout()
    if not arguments.dry_run:
        print(deploying.deploy(root, arguments.space, arguments.public, arguments.hardware))
        return
    space = hub.repository(arguments.space)
    deploying.check_hardware(arguments.hardware)
    visibility = "public" if arguments.public else "private"
    hardware = f" on {arguments.hardware}" if arguments.hardware else ""
    say(f"These files would go to {space}, a {visibility} Space{hardware}:")
    print(*deploying.product_files(root), sep="\n")


def _predict_nodes(arguments: Namespace, model: COLA) -> None:
    options.refuse(
        arguments, ["matches", "rank"], "is for a RAHNet model, and this is a COLA model"
    )
    graph = _load(arguments)
    if not isinstance(graph, Graph):
        raise InputError("This COLA model labels the nodes of one graph. It takes no collection.")
    _label_items(arguments, graph, model)


def _predict_graphs(arguments: Namespace, model: RAHNet) -> None:
    reason = "is for a COLA model, and this is a RAHNet model"
    options.refuse(arguments, ["embeddings", "labels", "classes", "set"], reason)
    outputs.check_table_of_graphs(arguments)
    graphs = _load(arguments)
    if not isinstance(graphs, Graphs):
        raise InputError("This RAHNet model classifies a collection. It takes no single graph.")
    of_collections.predict(arguments, model, graphs)


def _labeler(arguments: Namespace, graph: Graph | Graphs, model: COLA | None) -> Labeler:
    """The labeler with the saved `model`. Without one, a model is trained unless told not to."""
    if isinstance(graph, Graphs):
        return of_collections.labeler(arguments, graph)
    for_model, for_labeler = split_settings(options.changes(arguments))
    NodeLabelerSettings.checked(for_labeler)  # before training, which may be long
    if model is None and not arguments.training_free:
        untrained = _untrained(COLA, arguments, for_model)
        model = finish_with_bars(untrained.fit_steps(graph, watch=False))
    else:
        options.refuse(
            arguments, ["recipe", "seed"], "is for training, and nothing is trained here"
        )
        if for_model:
            raise InputError(
                f"Nothing is trained here, so --set cannot change {listing(for_model)}. "
                f"The labeler's settings are {listing(NodeLabelerSettings.model_fields, 100)}."
            )
    return Labeler(graph, model, arguments.device, **for_labeler)


def _saved_model(arguments: Namespace) -> Any:
    return engine.load_model(arguments.model, arguments.device) if arguments.model else None


def _untrained(kind: type[M], arguments: Namespace, changes: dict[str, Any]) -> M:
    return kind(**options.given(arguments, "recipe", "seed", "device"), **changes)


def _label_items(arguments: Namespace, graph: Graph | Graphs, model: COLA | None) -> None:
    classes = options.classes(arguments)
    if not classes:
        _require_labels(graph)
    labeler = _labeler(arguments, graph, model)
    predictions = labeler.predict(graph.labels, **classes)
    shielded = engine.export_predictions(graph, predictions, arguments.out)
    if arguments.embeddings:
        engine.export_embeddings(graph, labeler.embeddings(), arguments.embeddings)
    given = len(graph.labels)
    say(f"Wrote {given:,} given and {len(graph) - given:,} predicted labels to {arguments.out}.")
    mention_shielded(shielded)


def _require_labels(graph: Graph | Graphs) -> None:
    classes = len(set(graph.labels.values()))
    if classes < 2:
        raise InputError(
            f"Labels of at least two classes are needed, and {graph.name} has {classes}. "
            "Give them with --labels or --label-column, or name them with --classes. "
            "'graphshot suggest' says what to label first."
        )


def _load(arguments: Namespace) -> Graph | Graphs:
    data = options.load(arguments)
    say(data.report)
    return data
