"""Long work is a generator of `Progress` records, which every interface consumes alike."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """How far some work has come.

    Attributes:
        phase: What is being done, in words for a person.
        step: Steps of the phase that are done.
        total: Steps in the phase, or 0 where that is unknown.
        metrics: Values to plot against the step, such as losses.
        partial: A finished part of the result, such as the rows of a benchmark so far.
    """

    phase: str
    step: int = 0
    total: int = 0
    metrics: dict[str, float] = field(default_factory=dict)
    partial: Any = None


Steps = Generator[Progress, None, T]  # work that reports its progress and returns a T


def finish(steps: Steps[T], report: Callable[[Progress], object] | None = None) -> T:
    """Run `steps` to the end, pass each record to `report`, and return the result."""
    while True:
        try:
            record = next(steps)
        except StopIteration as done:
            return done.value
        if report:
            report(record)


def map_progress(steps: Steps[T], change: Callable[[Progress], Progress]) -> Steps[T]:
    """The same work as `steps`, with each record passed through `change`."""
    while True:
        try:
            record = next(steps)
        except StopIteration as done:
            return done.value
        yield change(record)


def in_turn(runs: list[Steps[T]]) -> Steps[list[T]]:
    """Several equally long `runs` of one phase, counted as one. Returns their results."""
    results: list[T] = []

    def overall(record: Progress) -> Progress:
        done_before = len(results) * record.total
        return replace(record, step=done_before + record.step, total=len(runs) * record.total)

    for run in runs:
        result = yield from map_progress(run, overall)
        results.append(result)
    return results


def finish_with_bars(steps: Steps[T]) -> T:
    """Run `steps` to the end, with a progress bar for each phase on standard error."""
    bars = _Bars()
    try:
        return finish(steps, bars.show)
    finally:
        bars.close()


class _Bars:
    def __init__(self) -> None:
        self.bar: tqdm | None = None

    def show(self, record: Progress) -> None:
        if self.bar is None or self.bar.desc != record.phase:
            self.close()
            layout = None if record.total else "{desc} [{elapsed}]"
            total = record.total or None
            self.bar = tqdm(desc=record.phase, total=total, bar_format=layout, unit="")
        self.bar.set_postfix(record.metrics, refresh=False)
        self.bar.update(record.step - self.bar.n)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
