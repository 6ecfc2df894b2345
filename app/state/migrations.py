"""Bringing a stored workspace up to today's format. Only its index is read, and nothing written."""

from pathlib import Path
from typing import Any

from engine import InputError

FORMAT = 2


def upgraded(stored: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The contents of `workspace.json` in today's format. `folder` is the workspace's own."""
    if stored["format"] == 1:
        stored = _from_format_one(stored)
    if stored["format"] != FORMAT:
        raise InputError(
            f"This workspace is in format {stored['format']}. Upgrade Graphshot to open it."
        )
    return stored


def _from_format_one(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept no mappings. Each upload gets one from `format_one` when it is read."""
    datasets = {
        key: record | {"guessed_by": 1} if isinstance(record, dict) else record
        for key, record in stored.get("datasets", {}).items()
    }
    return stored | {"format": 2, "datasets": datasets}
