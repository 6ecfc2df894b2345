"""Bringing a stored workspace up to today's format."""

from pathlib import Path
from typing import Any

from engine import InputError

FORMAT = 1


def upgraded(stored: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The contents of `workspace.json` in today's format. `folder` is the workspace's own."""
    if stored["format"] != FORMAT:
        raise InputError(
            f"This workspace is in format {stored['format']}. Upgrade Graphshot to open it."
        )
    return stored
