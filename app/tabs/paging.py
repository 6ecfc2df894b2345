"""A page of a long list."""

from dataclasses import dataclass

from app.tabs.events import Event


@dataclass
class Page:
    """The items from `start` up to `stop`, of `total`. `number` counts from 0."""

    number: int
    start: int
    stop: int
    total: int

    @classmethod
    def of(cls, total: int, size: int, number: int) -> "Page":
        """Page `number` of `total` items at `size` a page, or the last if there are fewer."""
        number = min(number, max(total - 1, 0) // size)
        return cls(number, number * size, min(total, (number + 1) * size), total)


def turned(event: Event, number: int) -> int:
    """The page that Previous or Next in `event` leads to from page `number`."""
    is_previous = str(event.value("by")) == "-1"
    return max(0, number - 1) if is_previous else number + 1
