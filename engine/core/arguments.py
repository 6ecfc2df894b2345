"""The numeric arguments that several functions take, and their ranges."""

from typing import Any

from engine.core.settings import Settings, number


class Arguments(Settings):
    """Titles are in plain words, because the app shows the same messages."""

    seed: int = number(0, 0, 2**32 - 1, "Where random choices start", "The seed")
    count: int = number(10, 1, 1_000, "Items to suggest, check or retrieve", "The count")
    runs: int = number(3, 1, 50, "Repeats of a benchmark, a seed each", "The number of runs")
    n_way: int = number(2, 2, 1_000, "Classes in a task", "The number of ways")
    k_shot: int = number(5, 1, 1_000, "Labels a class in a task", "The number of shots")
    n_query: int = number(20, 1, 1_000, "Nodes scored a class in a task", "The number of queries")
    n_tasks: int = number(1_000, 1, 100_000, "Tasks to draw", "The number of tasks")
    splits: int = number(20, 1, 1_000, "Random sets of test classes", "The number of splits")
    imbalance: float = number(1, 1, 10_000, "The largest class over the smallest", "The imbalance")


def check_arguments(**values: Any) -> None:
    """Raise an `InputError` unless each of `values` is in the range that `Arguments` declares."""
    checked = Arguments.checked(values)
    for name, value in values.items():
        # Callers go on with their own value, so one that merely converts, such as "5", is refused.
        needs_whole = isinstance(getattr(checked, name), int)
        if isinstance(value, str) or (needs_whole and isinstance(value, float)):
            raise Arguments.refusal(name, repr(value))
