"""Class names as evidence: each name that means something becomes one more example."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from torch import Tensor

from engine.core import limits
from engine.core.errors import InputError
from engine.data.classes import class_name

Classes = Iterable[Any] | Mapping[Any, str | None]  # names, or names with their descriptions

_CODE = re.compile(r"\S*[^\W\d_]\.[^\W\d_]\S*")  # such as cs.RO
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_WORD = re.compile(r"[^\W\d_]{2,}")
_EMPTY_WORDS = {
    *("class", "label", "group", "type", "cluster", "category", "cat", "topic", "kind", "level"),
    *("yes", "no", "true", "false", "other", "others", "misc", "none", "unknown", "rest"),
    *("one", "two", "three", "four", "five", "ii", "iii", "iv", "vi"),
}


@dataclass
class Matches:
    """How well some texts describe each item.

    Attributes:
        scores: [items, texts].
        is_found: [texts], whether any item is about it at all.
        vectors: For the views in which a text has a place of its own, [texts, width] by view.
    """

    scores: Tensor
    is_found: Tensor
    vectors: dict[str, Tensor]


class Matcher(Protocol):
    """Compares texts with the items' own."""

    def match(self, texts: list[str], view: Callable[[str], Tensor]) -> Matches:
        """The matches of `texts`, given `view`, which finds the items' vectors by name."""


def read_classes(classes: Classes | None) -> dict[str, str]:
    """From each name in `classes` to its description, which may be empty."""
    if classes is None:
        return {}
    if isinstance(classes, str) or not isinstance(classes, Iterable):
        raise InputError("Give the classes as a list of names, or as {name: description}.")
    pairs = classes.items() if hasattr(classes, "items") else ((name, None) for name in classes)
    described = {class_name(name): class_name(about) or "" for name, about in pairs}
    limits.check_size("classes", len(described), "The list of classes")
    return {name: about for name, about in described.items() if name is not None}


def class_text(name: str, description: str) -> str | None:
    """What a class is about, in words; `None` if it has only a name like "0" or "cs.RO"."""
    spaced = _CAMEL_HUMP.sub(" ", _CODE.sub(" ", name)).replace("_", " ")
    words = {word.lower() for word in _WORD.findall(spaced)}
    parts = [" ".join(spaced.split())] if words - _EMPTY_WORDS else []
    if description:
        parts.append(description)
    return ": ".join(parts) or None
