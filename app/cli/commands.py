"""What each command does. Results go to files or standard output, the rest to standard error."""

from argparse import Namespace
from pathlib import Path

import engine
from app.cli import (
    assessment,
    deploying,
    labelers,
    options,
    outputs,
    predictions,
    ranking,
    spot_checks,
)
from app.cli import graphs as of_collections
from app.cli.outputs import say
from engine import COLA, Graph, Graphs, InputError, RAHNet
from engine.api.labeler import items_of, split_settings
from engine.compare.run import benchmark_steps
from engine.core.arguments import check_arguments
from engine.core.errors import listing
from engine.longtail.experiment import train_and_score
from engine.store import checkpoint, hub
from engine.training.progress import finish_with_bars

_BENCHMARK_OPTIONS = (
    *("study", "recipe", "runs", "seed", "device", "out", "imbalance"),
    *("n_way", "k_shot", "n_tasks", "protocol"),
)
_LABELER_OPTIONS = [
    *("embeddings", "labels", "classes", "set"),
    *("probabilities", "novelty_above", "previous", "changes"),
]


def label(arguments: Namespace) -> None:
    """Classify every node, or every graph of a collection, from the labels given."""
    outputs.check_tables(arguments)
    data = options.load(arguments)
    if isinstance(data, Graphs):
        outputs.check_out_is_table(arguments)
    predictions.write(arguments, data, labelers.saved_model(arguments))


def suggest(arguments: Namespace) -> None:
    """Print the ids of the nodes or graphs worth labelling next."""
    check_arguments(count=arguments.count)
    classes = options.classes(arguments)
    data = options.load(arguments)
    labels = options.labels_so_far(arguments, data)
    labeler = labelers.build(arguments, data, labelers.saved_model(arguments))
    for item in labeler.suggest(labels, arguments.count, **classes):
        print(item)


def rank(arguments: Namespace) -> None:
    """Write the unlabelled nodes or graphs, those likeliest to be of one class first."""
    outputs.check_out_is_table(arguments)
    outputs.check_tables(arguments)
    ranking.write(arguments, ranking.load(arguments))


def spot_check(arguments: Namespace) -> None:
    """Draw unlabelled nodes or graphs at random: as ids, or as a table to fill in."""
    check_arguments(count=arguments.count, seed=arguments.seed)
    if arguments.out:
        outputs.check_out_is_table(arguments)
        outputs.check_tables(arguments)
        spot_checks.refuse_if_filled_in(Path(arguments.out))
    data = options.load(arguments)
    labels = options.labels_so_far(arguments, data)
    ids = items_of(data).draw_unlabelled(labels, arguments.count, arguments.seed)
    if arguments.out:
        spot_checks.write_form(data, ids, arguments.out)
    else:
        print(*ids, sep="\n")


def assess(arguments: Namespace) -> None:
    """Print how far the predictions can be trusted, and what the labels miss."""
    classes = options.classes(arguments)
    data = options.load(arguments)
    if not classes:
        labelers.require_two_classes(data)
    checked = spot_checks.read_answers(arguments, data) if arguments.checked else None
    labeler = labelers.build(arguments, data, labelers.saved_model(arguments))
    print(assessment.in_words(labeler, data.labels, checked, **classes))


def train(arguments: Namespace) -> None:
    """Train and save COLA for one graph, or RAHNet for a collection."""
    checkpoint.check_target(Path(arguments.out))
    changes = options.changes(arguments)
    data = options.load(arguments)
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
        model = finish_with_bars(labelers.untrained(COLA, arguments, changes).fit_steps(data))
        labelers.say_notes(model)
    elif arguments.all:
        options.refuse(
            arguments, ["imbalance"], "splits a collection, and --all trains on all of it"
        )
        model = finish_with_bars(labelers.untrained(RAHNet, arguments, changes).fit_steps(data))
    else:
        untrained = labelers.untrained(RAHNet, arguments, changes)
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
    results = finish_with_bars(
        benchmark_steps(options.load(arguments), arguments.methods, **chosen)
    )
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
    graph = options.load(arguments)
    if not isinstance(graph, Graph):
        raise InputError("This COLA model labels the nodes of one graph. It takes no collection.")
    predictions.write(arguments, graph, model)


def _predict_graphs(arguments: Namespace, model: RAHNet) -> None:
    reason = "is for a COLA model, and this is a RAHNet model"
    options.refuse(arguments, _LABELER_OPTIONS, reason)
    outputs.check_out_is_table(arguments)
    graphs = options.load(arguments)
    if not isinstance(graphs, Graphs):
        raise InputError("This RAHNet model classifies a collection. It takes no single graph.")
    of_collections.predict(arguments, model, graphs)
