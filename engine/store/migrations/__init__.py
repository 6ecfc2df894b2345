"""Bringing a checkpoint up to today's format, as it is read. Its files are never changed.

A new setting needs no migration if its default leaves old models as they were.
"""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from engine.store.migrations import cola_1, features_1, rahnet_1

FORMAT = 2

# A migration changes a checkpoint's config and tensors in place.
Migration = Callable[[dict[str, Any], dict[str, Tensor]], None]

# What takes each format to the next.
_MIGRATIONS: dict[int, list[Migration]] = {
    1: [features_1.split_into_steps, cola_1.keep_its_inputs, rahnet_1.rename_and_declare]
}


def migrate(config: dict[str, Any], tensors: dict[str, Tensor]) -> None:
    """Change a checkpoint's `config` and `tensors`, in place, from their format to today's."""
    for version in range(config["format"], FORMAT):
        for migration in _MIGRATIONS[version]:
            migration(config, tensors)
    config["format"] = FORMAT
