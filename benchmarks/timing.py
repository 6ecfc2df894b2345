"""Timing the steps of a job at several sizes, each size in a process of its own."""

import multiprocessing
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import pandas as pd

from benchmarks.planted import planted_graph
from benchmarks.tables import print_table
from engine import COLA
from engine.compare.memory import Cost, measure
from engine.training.devices import pick_device

T = TypeVar("T")
_MB_A_GB = 1024


class Stopwatch:
    """Keeps the `costs` of the steps that it is called with, by name."""

    def __init__(self) -> None:
        self.costs: dict[str, Cost] = {}

    def __call__(self, name: str, work: Callable[[], T]) -> T:
        """Do `work`, and return its result."""
        with measure(pick_device(None)) as self.costs[name]:
            return work()

    def subtotal(self, name: str) -> None:
        """Add a step for all the steps so far."""
        costs = list(self.costs.values())
        self.costs[name] = Cost(
            seconds=sum(cost.seconds for cost in costs),
            memory_mb=max(cost.memory_mb for cost in costs),
            gpu_memory_mb=max(cost.gpu_memory_mb for cost in costs),
        )


# It gets a stopwatch, an empty folder and a size, and says how good its results were.
Job = Callable[[Stopwatch, Path, int], str]


def warm_up() -> None:
    """Start CUDA and load its libraries, so that no step pays for that."""
    COLA(steps=3).fit(planted_graph(300, 900))


def print_costs(title: str, job: Job, sizes: list[int]) -> None:
    """Print each step's seconds and peak gigabytes at each of `sizes`, and how the seconds grew."""
    columns: dict[str, pd.Series] = {}
    verdicts, seconds = [], []
    for size in sizes:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            costs, verdict = process.submit(_run, job, size).result()
        columns[f"{size:,}"] = pd.Series({name: _cell(cost) for name, cost in costs.items()})
        seconds.append(pd.Series({name: cost.seconds for name, cost in costs.items()}))
        verdicts.append(f"{size:,}: {verdict}")
    if len(sizes) > 1:
        columns["times as long"] = seconds[-1] / seconds[-2]
    table = pd.DataFrame(columns, seconds[0].index).reset_index(names="work")
    print_table(f"{title}. {'; '.join(verdicts)}", table)


def _run(job: Job, size: int) -> tuple[dict[str, Cost], str]:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GRAPHSHOT_HOME"] = scratch  # so that no sentence vector is cached
        warm_up()
        stopwatch = Stopwatch()
        return stopwatch.costs, job(stopwatch, Path(scratch), size)


def _cell(cost: Cost) -> str:
    """The memory is the GPU's where there is one, and otherwise the whole process's."""
    megabytes = cost.memory_mb if pd.isna(cost.gpu_memory_mb) else cost.gpu_memory_mb
    return f"{cost.seconds:.2f} ({megabytes / _MB_A_GB:.1f})"
