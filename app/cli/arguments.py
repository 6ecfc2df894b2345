"""The `graphshot` command's arguments.

An option that is left out is `None` or empty, so that a command can refuse one it cannot honour.
"""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable
from typing import Any


def parse(argv: list[str] | None) -> Namespace:
    """The arguments in `argv`. A mistake in them ends the process with a message."""
    top = parser()
    arguments, rest = top.parse_known_args(argv)
    # argparse gives a list of positional arguments only those that come before the next option.
    takes_data = hasattr(arguments, "data")
    unknown = [word for word in rest if word.startswith("-") or not takes_data]
    if unknown:
        top.error(f"unrecognized arguments: {' '.join(unknown)}")
    if takes_data:
        arguments.data = [*arguments.data, *rest]
        if not arguments.data and not arguments.nodes:
            top.error("give DATA, or a table of items with --nodes")
    return arguments


def parser() -> ArgumentParser:
    """The parser of every command."""
    top = ArgumentParser(
        prog="graphshot",
        description="Classify nodes and graphs when labels are scarce. "
        "With no command, serve the app.",
    )
    commands = top.add_subparsers(dest="command", metavar="COMMAND")
    for name, (about, add_arguments) in _COMMANDS.items():
        add_arguments(commands.add_parser(name, help=about, description=about))
    return top


def _label(command: ArgumentParser) -> None:
    _add_data(command)
    _add_predictions(command)
    _add_labeler(command)


def _suggest(command: ArgumentParser) -> None:
    _add_data(command)
    command.add_argument("--count", type=int, default=10, metavar="N", help="(default: 10)")
    _add_labeler(command)


def _train(command: ArgumentParser) -> None:
    _add_data(command)
    command.add_argument("--out", required=True, metavar="FOLDER", help="where the model goes")
    command.add_argument(
        "--all", action="store_true", help="train RAHNet on every graph, and hold none out to score"
    )
    _add_imbalance(command)
    _add_training(command)
    _add_settings(command, "change one setting of the recipe")


def _predict(command: ArgumentParser) -> None:
    command.add_argument(
        "model", metavar="MODEL", help="a model's folder or zip, or hf://owner/name"
    )
    _add_data(command)
    _add_predictions(command)
    command.add_argument("--matches", metavar="F", help="also write RAHNet's matches and votes")
    command.add_argument(
        "--rank", metavar="CLASS", help="sort a collection, with the likeliest of this class first"
    )
    _add_classes(command)
    _add_settings(command, "change one setting of the labeler")


def _benchmark(command: ArgumentParser) -> None:
    _add_data(command)
    command.add_argument(
        "--out",
        required=True,
        metavar="F.csv",
        help="the table; F.md, F.json and more go beside it",
    )
    command.add_argument("--methods", metavar="A,B", help="(default: all that fit the data)")
    command.add_argument(
        "--study",
        metavar="S",
        help="built-in studies or YAML files, with commas between; --recipe sets their base",
    )
    command.add_argument("--runs", type=int, metavar="N", help="(default: 3)")
    _add_imbalance(command)
    _add_training(command)
    tasks = command.add_argument_group("tasks on one graph")
    tasks.add_argument("--n-way", type=int, metavar="N", help="classes in a task (default: 2)")
    tasks.add_argument("--k-shot", type=int, metavar="K", help="labels a class (default: 5)")
    tasks.add_argument(
        "--tasks", dest="n_tasks", type=int, metavar="N", help="tasks a run (default: 100)"
    )
    tasks.add_argument("--protocol", metavar="P", help="all-classes (default) or class-split")


def _deploy(command: ArgumentParser) -> None:
    command.add_argument("space", metavar="OWNER/SPACE")
    command.add_argument("--dry-run", action="store_true", help="list the files, and upload none")
    command.add_argument(
        "--public", action="store_true", help="create a public Space, or update one that is"
    )
    command.add_argument(
        "--hardware", help="such as cpu-basic, or zero-a10g (ZeroGPU), which a free account needs"
    )


def _add_data(command: ArgumentParser) -> None:
    command.add_argument(
        "data",
        nargs="*",
        metavar="DATA",
        help="a catalog name, such as Cora, a path, or the paths of a table's parts",
    )
    command.add_argument("--device", help="cpu or cuda (default: cuda if there is one)")
    reading = command.add_argument_group("reading DATA")
    reading.add_argument(
        "--nodes",
        metavar="FILE",
        action="append",
        default=[],
        help="a table of node columns; without DATA, of items to link to those most like them",
    )
    reading.add_argument(
        "--labels", metavar="FILE", help="a table of ids and classes, in place of the data's own"
    )
    reading.add_argument("--label-column", metavar="NAME", help="the class column")
    reading.add_argument("--no-weights", action="store_true", help="ignore edge weights")
    _add_pairs(
        reading,
        "--role",
        "COLUMN=ROLE",
        "id, class, answer, name, number, date, category, text, molecule or ignore",
    )
    _add_pairs(
        reading,
        "--edge-role",
        "COLUMN=ROLE",
        "source, target, graph, weight, number, date, category or ignore",
    )
    reading.add_argument(
        "--shape",
        metavar="S",
        help="what the rows of DATA are: edges, items, adjacency-matrix, incidence-matrix, "
        "adjacency-list or edge-index",
    )
    reading.add_argument(
        "--header", action=BooleanOptionalAction, help="whether the first table has a header"
    )
    reading.add_argument(
        "--node-kinds",
        type=int,
        choices=(1, 2),
        help="2 if sources and targets are different kinds of node, such as users and films",
    )
    reading.add_argument(
        "--no-class",
        metavar="VALUE",
        action="append",
        help='a class value that means "not known", in place of the usual ones',
    )


def _add_predictions(command: ArgumentParser) -> None:
    command.add_argument(
        "--out",
        required=True,
        metavar="F",
        help=".csv, .tsv, .xlsx or .parquet; for nodes also .graphml or .gexf",
    )
    command.add_argument("--embeddings", metavar="F", help="also write the nodes' embeddings")


def _add_labeler(command: ArgumentParser) -> None:
    source = command.add_mutually_exclusive_group()
    source.add_argument("--model", metavar="M", help="a saved COLA model (default: train one)")
    source.add_argument("--training-free", action="store_true", help="use no model")
    _add_classes(command)
    _add_training(command)
    _add_settings(command, "change one setting of the recipe or the labeler")


def _add_classes(command: ArgumentParser) -> None:
    command.add_argument(
        "--classes",
        metavar="A,B",
        help="class names, which count as evidence where nodes have text, so that labels are "
        "optional; or a .txt with a name a line, or a table of names and descriptions",
    )


def _add_training(command: ArgumentParser) -> None:
    command.add_argument("--recipe", metavar="R", help="default, paper, or a YAML file")
    command.add_argument("--seed", type=int, metavar="N", help="(default: 0)")


def _add_settings(command: ArgumentParser, about: str) -> None:
    _add_pairs(command, "--set", "NAME=VALUE", f"{about}; docs/settings.md lists them")


def _add_imbalance(command: ArgumentParser) -> None:
    command.add_argument(
        "--imbalance",
        type=float,
        metavar="IF",
        help="simulate a long tail in a collection (default: the data's own)",
    )


def _add_pairs(group: Any, option: str, shape: str, about: str) -> None:
    def pair(text: str) -> tuple[str, str]:
        name, equals, value = text.rpartition("=")
        if not equals:
            raise ArgumentTypeError(f"'{text}' should be {shape}")
        return name, value

    group.add_argument(option, metavar=shape, type=pair, action="append", default=[], help=about)


_COMMANDS: dict[str, tuple[str, Callable[[ArgumentParser], None]]] = {
    "label": ("classify every node or graph from the labels given", _label),
    "suggest": ("print the ids of the nodes or graphs worth labelling next", _suggest),
    "train": ("train COLA on a graph, or RAHNet on a collection", _train),
    "predict": ("classify nodes or graphs with a saved model", _predict),
    "benchmark": ("compare methods, or run an ablation study", _benchmark),
    "deploy": ("create or update a Hugging Face Space from this checkout", _deploy),
}
