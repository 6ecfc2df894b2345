"""The tables of docs/speed.md. On an idle machine: `python -m benchmarks.speed PART...`."""

import argparse
import importlib
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import scale
from benchmarks.inputs import SIZES
from benchmarks.timing import print_costs


def _reading() -> None:
    print_costs("Edges", scale.edge_table, [1_000_000, 10_000_000])
    print_costs("Columns", scale.wide_table, [500, 5_000])


def _through(interface: str, inputs: str) -> None:
    """Its module is imported only now, since the page needs Playwright and Python does not."""
    with tempfile.TemporaryDirectory() as scratch:
        getattr(importlib.import_module(f"benchmarks.{interface}"), inputs)(Path(scratch))


PARTS: dict[str, Callable[[], None]] = {
    "networks": partial(print_costs, "Nodes", scale.network, [10_000, 100_000, 1_000_000]),
    **{
        kind: partial(print_costs, kind.title(), partial(scale.table_of, kind), sizes)
        for kind, sizes in SIZES.items()
    },
    "arxiv": partial(print_costs, "arXiv 2023", scale.arxiv_titles, [33_868]),
    "collections": partial(print_costs, "Graphs", scale.collection, [1_000, 10_000]),
    "reading": _reading,
    "command-networks": partial(_through, "command_line", "networks"),
    "command-tables": partial(_through, "command_line", "tables"),
    "page-networks": partial(_through, "page", "networks"),
    "page-tables": partial(_through, "page", "tables"),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=list(PARTS))
    for part in parser.parse_args().parts:
        PARTS[part]()
