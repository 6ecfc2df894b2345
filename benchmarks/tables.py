"""Running the parts of a benchmark, and printing their results as Markdown."""

import argparse
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from engine.compare.results import markdown

Row = dict[str, Any]


@dataclass
class Options:
    """What the command line asked for: the `seeds`, and `only` some datasets if it names any."""

    seeds: list[int]
    only: list[str]

    def among(self, names: Iterable[str]) -> list[str]:
        """Those of `names` that are wanted."""
        return [name for name in names if not self.only or name in self.only]


def print_table(title: str, table: pd.DataFrame | list[Row], digits: int = 1) -> None:
    """Print `table` under `title`, rounded to `digits`."""
    print(f"\n### {title}\n\n{markdown(pd.DataFrame(table), digits)}", flush=True)


def run_parts(parts: list[Callable[[Options], Iterator[Row]]], about: str | None) -> None:
    """Run those of `parts` that the command line names. Rows that share their text are averaged."""
    by_name = {part.__name__.replace("_", "-"): part for part in parts}
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("parts", nargs="+", choices=list(by_name))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME")
    arguments = parser.parse_args()
    for name in arguments.parts:
        table = pd.DataFrame(by_name[name](Options(arguments.seeds, arguments.only)))
        text_columns = list(table.select_dtypes(exclude="number"))
        means = table.groupby(text_columns, sort=False).mean().reset_index()
        print_table(f"{name}, seeds {arguments.seeds}", means)
