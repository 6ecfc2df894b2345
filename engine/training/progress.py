"""Long work is a generator of `Progress` records. Python, the command line and the app consume it alike."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """`step` of `total` in a phase is done. `total` is 0 where it is unknown."""

    phase: str
    step: int = 0
    total: int = 0
    metrics: dict[str, float] = field(default_factory=dict)
    partial: Any = None  # a finished part of the result, such as the rows of a benchmark so far


Steps = Generator[Progress, None, T]


def finish(steps: Steps[T], report: Callable[[Progress], object] | None = None) -> T:
    """Run to the end and return the result."""
    while True:
        try:
            record = next(steps)
        except StopIteration as done:
            return done.value
        if report:
            report(record)


def map_progress(steps: Steps[T], change: Callable[[Progress], Progress]) -> Steps[T]:
    """The same work, with each record passed through `change`."""
    while True:
        try:
            record = next(steps)
        except StopIteration as done:
            return done.value
        yield change(record)


def in_turn(runs: list[Steps[T]]) -> Steps[list[T]]:
    """Several equal runs of one phase, counted as one."""
    results: list[T] = []

    def overall(record: Progress) -> Progress:
        return replace(
            record, step=len(results) * record.total + record.step, total=len(runs) * record.total
        )

    for run in runs:
        results.append((yield from map_progress(run, overall)))
    return results


def finish_with_bars(steps: Steps[T]) -> T:
    """Run to the end with a progress bar a phase on standard error."""
    bars: list[tqdm] = []

    def report(record: Progress) -> None:
        if not bars or bars[0].desc != record.phase:
            if bars:
                bars.pop().close()
            shape = None if record.total else "{desc} [{elapsed}]"
            bars.append(
                tqdm(desc=record.phase, total=record.total or None, bar_format=shape, unit="")
            )
        bars[0].set_postfix(record.metrics, refresh=False)
        bars[0].update(record.step - bars[0].n)

    try:
        return finish(steps, report)
    finally:
        for bar in bars:
            bar.close()
