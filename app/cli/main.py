"""The `graphshot` command's arguments. The engine is imported only after they parse, so that help is instant."""

import argparse
import sys
from typing import Any

from app import environment


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{text}' should be NAME=VALUE")
    return name, value


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="graphshot",
        description="Classify nodes and graphs when labels are scarce. With no command, serve the app.",
    )
    commands = top.add_subparsers(dest="command", metavar="COMMAND")

    def command(
        name: str, about: str, model: bool = False, trains: bool = True
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=about, description=about)
        if model:
            sub.add_argument(
                "model", metavar="MODEL", help="a model's folder or zip, or hf://owner/name"
            )
        sub.add_argument("data", metavar="DATA", help="a catalog name, such as Cora, or a path")
        data = sub.add_argument_group("reading DATA")
        data.add_argument(
            "--nodes", metavar="FILE", help="a table of node columns, beside an edge table"
        )
        data.add_argument(
            "--labels",
            metavar="FILE",
            help="a table of ids and classes, in place of the data's own",
        )
        data.add_argument(
            "--label-column", metavar="NAME", help="the class column (default: a guess)"
        )
        data.add_argument("--no-weights", action="store_true", help="ignore edge weights")
        pairs: dict[str, Any] = {"type": _pair, "action": "append", "default": []}
        data.add_argument(
            "--role",
            metavar="COLUMN=ROLE",
            help="id, class, name, number, date, category, text or ignore",
            **pairs,
        )
        data.add_argument(
            "--edge-role", metavar="COLUMN=ROLE", help="source, target, weight or ignore", **pairs
        )
        sub.add_argument("--device", help="cpu or cuda (default: cuda if there is one)")
        if trains:
            sub.add_argument("--recipe", metavar="R", help="default, paper, or a YAML file")
            sub.add_argument("--seed", type=int, default=0)
        if trains and name != "benchmark":
            sub.add_argument(
                "--set", metavar="NAME=VALUE", help="override one setting of the recipe", **pairs
            )
        return sub

    label = command("label", "classify every node from the labels given")
    suggest = command("suggest", "print the ids of the nodes worth labelling next")
    suggest.add_argument("--count", type=int, default=10, metavar="N")
    for sub in (label, suggest):
        source = sub.add_mutually_exclusive_group()
        source.add_argument(
            "--model", metavar="M", help="a saved COLA model (default: train one first)"
        )
        source.add_argument("--training-free", action="store_true", help="use no model")

    train = command("train", "train COLA on a graph, or RAHNet on a collection")
    train.add_argument("--out", required=True, metavar="FOLDER")
    train.add_argument(
        "--all",
        action="store_true",
        help="train RAHNet on every graph, with none held out to score it",
    )

    predict = command(
        "predict", "classify nodes or graphs with a saved model", model=True, trains=False
    )
    predict.add_argument(
        "--matches", metavar="F", help="also write the graphs that RAHNet retrieved"
    )
    for sub in (label, predict):
        sub.add_argument(
            "--out",
            required=True,
            metavar="F",
            help=".csv, .tsv or .parquet; for nodes also .graphml or .gexf",
        )
        sub.add_argument("--embeddings", metavar="F", help="also write the nodes' embeddings")

    benchmark = command("benchmark", "compare methods, or run an ablation study")
    benchmark.add_argument("--methods", metavar="A,B", help="default: all that fit the data")
    benchmark.add_argument(
        "--study",
        metavar="S",
        help="built-in studies or YAML files, with commas between; --recipe sets their base",
    )
    benchmark.add_argument("--runs", type=int, default=3, metavar="N")
    benchmark.add_argument("--n-way", type=int, default=2, metavar="N")
    benchmark.add_argument("--k-shot", type=int, default=5, metavar="K")
    benchmark.add_argument("--tasks", type=int, default=100, metavar="N", help="tasks a run")
    benchmark.add_argument("--protocol", metavar="P", help="all-classes (default) or class-split")
    benchmark.add_argument("--out", required=True, metavar="F.csv")
    for sub in (train, benchmark):
        sub.add_argument(
            "--imbalance",
            type=float,
            metavar="IF",
            help="simulate a long tail (default: the data's own)",
        )

    deploy = commands.add_parser(
        "deploy", help="create or update a Hugging Face Space from this checkout"
    )
    deploy.add_argument("space", metavar="OWNER/SPACE")
    deploy.add_argument("--dry-run", action="store_true", help="list the files, and upload nothing")
    deploy.add_argument("--public", action="store_true", help="make a new Space public")
    deploy.add_argument(
        "--hardware", help="for a new Space, such as cpu-basic or zero-a10g (ZeroGPU)"
    )
    return top


def main(argv: list[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    environment.prepare(serving=arguments.command is None)
    if arguments.command is None:
        from app import server

        server.launch(server.build())
        return 0
    from app.cli import commands
    from engine.core.errors import InputError, explain_failure

    try:
        getattr(commands, arguments.command)(arguments)
    except (InputError, OSError, MemoryError) as error:
        print(f"graphshot: {explain_failure(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
