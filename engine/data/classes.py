"""Class values."""

import re
from collections.abc import Iterable


def class_order(names: Iterable[str]) -> list[str]:
    """The distinct names in natural order, so that "2" comes before "10"."""

    def key(name: str) -> tuple[list[str], str]:
        return [
            part.zfill(20) if part.isdigit() else part.lower() for part in re.split(r"(\d+)", name)
        ], name

    return sorted(set(names), key=key)
