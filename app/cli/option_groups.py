"""The options that several commands share. Each function adds some to a command's parser."""

import math
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from typing import Any


def add_data(command: ArgumentParser) -> None:
    """DATA, and how to read it."""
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


def add_predictions(command: ArgumentParser) -> None:
    """Where predictions go, and what is written beside them."""
    command.add_argument(
        "--out",
        required=True,
        metavar="F",
        help=".csv, .tsv, .xlsx or .parquet; for nodes also .graphml or .gexf",
    )
    command.add_argument("--embeddings", metavar="F", help="also write the nodes' embeddings")
    command.add_argument(
        "--probabilities", metavar="F", help="also write every class's probability"
    )
    command.add_argument(
        "--novelty-above",
        type=_from_0_to_1,
        metavar="X",
        help="give no class to items whose novelty, from 0 to 1, is above this",
    )
    command.add_argument("--previous", metavar="F", help="earlier predictions, for --changes")
    command.add_argument(
        "--changes", metavar="F", help="also write the items that are new or changed class"
    )


def add_labeler(command: ArgumentParser) -> None:
    """The model behind a labeler: saved, trained here, or none."""
    source = command.add_mutually_exclusive_group()
    source.add_argument("--model", metavar="M", help="a saved COLA model (default: train one)")
    source.add_argument("--training-free", action="store_true", help="use no model")
    add_training(command)
    add_settings(command, "change one setting of the recipe or the labeler")


def add_classes(command: ArgumentParser) -> None:
    """Class names as evidence."""
    command.add_argument(
        "--classes",
        metavar="A,B",
        help="class names, which count as evidence where nodes have text, so that labels are "
        "optional; or a .txt with a name a line, or a table of names and descriptions",
    )


def add_training(command: ArgumentParser) -> None:
    """The recipe and the seed."""
    command.add_argument("--recipe", metavar="R", help="default, paper, or a YAML file")
    command.add_argument("--seed", type=int, metavar="N", help="(default: 0)")


def add_settings(command: ArgumentParser, about: str) -> None:
    """`--set`, whose help begins with `about`."""
    _add_pairs(command, "--set", "NAME=VALUE", f"{about}; docs/settings.md lists them")


def add_imbalance(command: ArgumentParser) -> None:
    """A simulated long tail."""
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


def _from_0_to_1(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        raise ArgumentTypeError(f"'{text}' should be a number from 0 to 1")
    return value
