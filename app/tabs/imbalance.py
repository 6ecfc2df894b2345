"""The choice of a simulated imbalance, and the imbalance that really comes of it."""

from collections.abc import Mapping

from engine import InputError

OWN = "own"
IMBALANCES = [(OWN, "The data's own")] + [
    (str(ratio), f"{ratio} to 1") for ratio in (5, 10, 15, 20, 25, 30, 50, 100)
]


def imbalance_of(choice: str) -> float | None:
    """The ratio that `choice` in the list stands for, or `None` for the data's own."""
    if choice not in dict(IMBALANCES):
        raise InputError("Choose an imbalance from the list.")
    return None if choice == OWN else float(choice)


def describe(sizes: Mapping[str, int], asked: float | None) -> str:
    """The training graphs that classes of these `sizes` have, when the imbalance `asked` was."""
    most, fewest = max(sizes.values()), min(sizes.values())
    real = round(most / fewest, 1)
    text = f"{most:,} down to {fewest:,} training graphs a class, an imbalance of {real:g} to 1"
    if asked is None or real == asked:
        return text
    return f"{text} (the nearest that whole graphs allow to the {asked:g} asked for)"
