"""What each command does. Results go to files or standard output, and everything else to standard error."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any, TypeVar

import yaml

import engine
from app.cli import deploying
from engine import COLA, Graph, Graphs, InputError, Labeler, RAHNet
from engine.compare.run import benchmark_steps
from engine.core import limits
from engine.core.errors import unreadable
from engine.data.export import GRAPH_FORMATS, TABLE_FORMATS, check_format
from engine.longtail.experiment import train_and_score
from engine.store import checkpoint
from engine.training.progress import finish_with_bars

M = TypeVar("M", COLA, RAHNet)


def label(arguments: Namespace) -> None:
    _check_outputs(arguments)
    graph = _one_graph(arguments)
    _require_labels(graph)
    _write_nodes(arguments, graph, _encoder(arguments, graph))


def suggest(arguments: Namespace) -> None:
    limits.check_setting("count", arguments.count)
    graph = _one_graph(arguments)
    # On a dataset whose classes are all known, the question is where labelling would begin.
    labels = graph.labels if arguments.labels or not graph.fully_labelled else {}
    for node in Labeler(graph, _encoder(arguments, graph), arguments.device).suggest(
        labels, arguments.count
    ):
        print(node)


def train(arguments: Namespace) -> None:
    checkpoint.check_target(Path(arguments.out))
    data = _load(arguments)
    model: COLA | RAHNet
    if arguments.imbalance is not None and (isinstance(data, Graph) or arguments.all):
        raise InputError(
            "--imbalance splits a collection of graphs. Leave it out for one graph, and with --all."
        )
    if isinstance(data, Graph):
        model = finish_with_bars(_untrained(COLA, arguments).fit_steps(data))
    elif arguments.all:
        model = finish_with_bars(_untrained(RAHNet, arguments).fit_steps(data))
    else:
        model = finish_with_bars(
            train_and_score(_untrained(RAHNet, arguments), data, arguments.imbalance)
        )
    model.save(arguments.out)
    for name, score in model.scores.items():
        print(f"{name}: {score:.1f}")
    _say(f"Saved the model in {arguments.out}.")


def predict(arguments: Namespace) -> None:
    _check_outputs(arguments)
    model, data = engine.load_model(arguments.model, arguments.device), _load(arguments)
    if isinstance(model, COLA) and isinstance(data, Graph) and not arguments.matches:
        _require_labels(data)
        _write_nodes(arguments, data, model)
    elif isinstance(model, RAHNet) and isinstance(data, Graphs) and not arguments.embeddings:
        engine.write_table(finish_with_bars(model.predict_steps(data)), arguments.out)
        if arguments.matches:
            engine.write_table(model.retrieve(data), arguments.matches)
        _say(f"Wrote {len(data):,} graphs to {arguments.out}.")
    elif isinstance(model, COLA):
        raise InputError(
            "This COLA model labels the nodes of one graph. It takes no collection, and no --matches."
        )
    else:
        raise InputError(
            "This RAHNet model classifies a collection. It takes no single graph, and no --embeddings."
        )


def benchmark(arguments: Namespace) -> None:
    _check_outputs(arguments)
    names = (
        "study",
        "recipe",
        "runs",
        "n_way",
        "k_shot",
        "protocol",
        "imbalance",
        "seed",
        "device",
        "out",
    )
    options = {name: getattr(arguments, name) for name in names}
    results = finish_with_bars(
        benchmark_steps(_load(arguments), arguments.methods, n_tasks=arguments.tasks, **options)
    )
    print(results.markdown())


def deploy(arguments: Namespace) -> None:
    if arguments.dry_run:
        engine.store.hub.repository(arguments.space)
        print(*deploying.product_files(deploying.checkout()), sep="\n")
    else:
        print(
            deploying.deploy(
                deploying.checkout(), arguments.space, arguments.public, arguments.hardware
            )
        )


def _say(text: object) -> None:
    print(text, file=sys.stderr)


def _load(arguments: Namespace) -> Graph | Graphs:
    data = engine.load(
        arguments.data,
        arguments.nodes,
        arguments.labels,
        label_column=arguments.label_column,
        weights=not arguments.no_weights,
        roles=dict(arguments.role),
        edge_roles=dict(arguments.edge_role),
    )
    _say(data.report)
    return data


def _one_graph(arguments: Namespace) -> Graph:
    data = _load(arguments)
    if not isinstance(data, Graph):
        raise InputError(
            f"{data.name} is a collection of graphs. Use 'graphshot train' and 'graphshot predict'."
        )
    return data


def _check_outputs(arguments: Namespace) -> None:
    """Before any long work, and so that no result replaces an input."""
    inputs = [Path(path) for path in (arguments.data, arguments.nodes, arguments.labels) if path]
    for name, formats in (
        ("out", TABLE_FORMATS + GRAPH_FORMATS),
        ("embeddings", TABLE_FORMATS),
        ("matches", TABLE_FORMATS),
    ):
        if target := getattr(arguments, name, None):
            check_format(Path(target), formats)
            if any(Path(target).resolve() == path.resolve() for path in inputs):
                raise InputError(
                    f"--{name} would overwrite {target}, which this command also uses. Choose another name."
                )
            inputs.append(Path(target))


def _require_labels(graph: Graph) -> None:
    if (classes := len(set(graph.labels.values()))) < 2:
        raise InputError(
            f"Labels of at least two classes are needed, and {graph.name} has {classes}. Give them with --labels "
            "or --label-column. 'graphshot suggest' says which nodes to label first."
        )


def _untrained(kind: type[M], arguments: Namespace) -> M:
    with unreadable("--set", "Write NAME=VALUE, as in steps=200."):
        settings: dict[str, Any] = {name: yaml.safe_load(value) for name, value in arguments.set}
    if reserved := settings.keys() & {"recipe", "seed", "device"}:
        raise InputError(f"Use --{reserved.pop()} for that, not --set.")
    return kind(arguments.recipe or "default", arguments.seed, arguments.device, **settings)


def _encoder(arguments: Namespace, graph: Graph) -> Any:
    if arguments.model:
        return engine.load_model(arguments.model, arguments.device)
    return (
        None
        if arguments.training_free
        else finish_with_bars(_untrained(COLA, arguments).fit_steps(graph, watch=False))
    )


def _write_nodes(arguments: Namespace, graph: Graph, model: COLA | None) -> None:
    labeler = Labeler(graph, model, arguments.device)
    engine.export_predictions(graph, labeler.predict(graph.labels), arguments.out)
    if arguments.embeddings:
        engine.export_embeddings(graph, labeler.embeddings(), arguments.embeddings)
    _say(
        f"Wrote {len(graph.labels):,} given and {len(graph) - len(graph.labels):,} predicted labels to {arguments.out}."
    )
