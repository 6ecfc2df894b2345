"""The `graphshot` command's arguments.

An option that is left out is `None` or empty, so that a command can refuse one it cannot honour.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from app.cli import option_groups as groups

_TABLES = ".csv, .tsv, .xlsx or .parquet"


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
    groups.add_data(command)
    groups.add_predictions(command)
    groups.add_classes(command)
    groups.add_labeler(command)


def _suggest(command: ArgumentParser) -> None:
    groups.add_data(command)
    command.add_argument("--count", type=int, default=10, metavar="N", help="(default: 10)")
    groups.add_classes(command)
    groups.add_labeler(command)


def _rank(command: ArgumentParser) -> None:
    groups.add_data(command)
    command.add_argument(
        "--class",
        dest="target",
        metavar="NAME",
        help="the class to find more of (default: the only one); --labels may be a list of ids",
    )
    command.add_argument("--out", required=True, metavar="F", help=_TABLES)
    groups.add_labeler(command)


def _spot_check(command: ArgumentParser) -> None:
    groups.add_data(command)
    command.add_argument("--count", type=int, default=40, metavar="N", help="(default: 40)")
    command.add_argument("--seed", type=int, default=0, metavar="N", help="(default: 0)")
    command.add_argument(
        "--out", metavar="F", help=f"a table to fill in: {_TABLES} (default: print the ids)"
    )


def _assess(command: ArgumentParser) -> None:
    groups.add_data(command)
    command.add_argument(
        "--checked",
        metavar="F",
        help="the table from spot-check, filled in; it is scored, and never trained on",
    )
    groups.add_classes(command)
    groups.add_labeler(command)


def _train(command: ArgumentParser) -> None:
    groups.add_data(command)
    command.add_argument("--out", required=True, metavar="FOLDER", help="where the model goes")
    command.add_argument(
        "--all", action="store_true", help="train RAHNet on every graph, and hold none out to score"
    )
    groups.add_imbalance(command)
    groups.add_training(command)
    groups.add_settings(command, "change one setting of the recipe")


def _predict(command: ArgumentParser) -> None:
    command.add_argument(
        "model", metavar="MODEL", help="a model's folder or zip, or hf://owner/name"
    )
    groups.add_data(command)
    groups.add_predictions(command)
    command.add_argument("--matches", metavar="F", help="also write RAHNet's matches and votes")
    command.add_argument(
        "--rank", metavar="CLASS", help="sort a collection, with the likeliest of this class first"
    )
    groups.add_classes(command)
    groups.add_settings(command, "change one setting of the labeler")


def _benchmark(command: ArgumentParser) -> None:
    groups.add_data(command)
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
    groups.add_imbalance(command)
    groups.add_training(command)
    tasks = command.add_argument_group("tasks on one graph")
    tasks.add_argument("--n-way", type=int, metavar="N", help="classes in a task (default: 2)")
    tasks.add_argument("--k-shot", type=int, metavar="K", help="labels a class (default: 5)")
    tasks.add_argument(
        "--tasks", dest="n_tasks", type=int, metavar="N", help="tasks a run (default: 100)"
    )
    tasks.add_argument(
        "--protocol", metavar="P", help="all-classes (default), class-split or every-class"
    )


def _deploy(command: ArgumentParser) -> None:
    command.add_argument("space", metavar="OWNER/SPACE")
    command.add_argument("--dry-run", action="store_true", help="list the files, and upload none")
    command.add_argument(
        "--public", action="store_true", help="create a public Space, or update one that is"
    )
    command.add_argument(
        "--hardware", help="such as cpu-basic, or zero-a10g (ZeroGPU), which a free account needs"
    )


_COMMANDS: dict[str, tuple[str, Callable[[ArgumentParser], None]]] = {
    "label": ("classify every node or graph from the labels given", _label),
    "suggest": ("print the ids of the nodes or graphs worth labelling next", _suggest),
    "rank": ("list the unlabelled nodes or graphs, the likeliest of one class first", _rank),
    "spot-check": ("draw nodes or graphs at random, to score the predictions on", _spot_check),
    "assess": ("say how far the predictions can be trusted, and what no label covers", _assess),
    "train": ("train COLA on a graph, or RAHNet on a collection", _train),
    "predict": ("classify nodes or graphs with a saved model", _predict),
    "benchmark": ("compare methods, or run an ablation study", _benchmark),
    "deploy": ("create or update a Hugging Face Space from this checkout", _deploy),
}
