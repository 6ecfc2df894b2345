"""Every stated limit. docs/hosting.md lists them for users."""

import os

from engine.core.errors import InputError

MB = 2**20

# What is limited: (on a person's own machine, on a shared host).
SIZES = {
    "bytes in an upload": (200 * MB, 200 * MB),
    "bytes after unpacking": (4096 * MB, 500 * MB),
    "files in an archive": (1_000, 1_000),
    "bytes of memory to read an upload": (16_384 * MB, 2048 * MB),
    "seconds to read an upload": (1_800, 60),
    "bytes in a workspace": (65_536 * MB, 1024 * MB),
    "files in a workspace": (50_000, 1_000),
    "nodes": (10_000_000, 1_000_000),
    "edges": (100_000_000, 5_000_000),
    "graphs": (500_000, 100_000),
    "features": (500_000, 50_000),
    "values in a dense matrix": (2_000_000_000, 50_000_000),
    "columns": (20_000, 5_000),
    "classes": (1_000, 200),
    "characters in a class name": (200, 200),
    "models in a workspace": (10_000, 20),
    "waiting jobs": (20, 20),
    "api calls that wait for training": (4, 4),
    "nodes drawn on a map": (5_000, 5_000),
    "uploads in a workspace": (1_000, 10),
    "bytes of data kept in memory": (4096 * MB, 1024 * MB),
}

HOSTED_WORKSPACE_DAYS = 7
HOSTED_JOB_MINUTES = 10
HUB_SECONDS = 30  # that the Hub may take to answer one request, retries included
IDLE_MINUTES = 15
WORKSPACES_IN_MEMORY = 64


def hosted() -> bool:
    """Whether strangers share this machine."""
    return bool(os.environ.get("SPACE_ID") or os.environ.get("GRAPHSHOT_HOSTED"))


def most(what: str) -> int:
    """The limit here on `what`, a key of `SIZES`."""
    return SIZES[what][hosted()]


def check_size(what: str, size: int, source: str) -> None:
    """Refuse `source`, a name for the message, if its `size` is over the limit on `what`."""
    if size > most(what):
        fix = "Use less, or run Graphshot on your own machine." if hosted() else "Use less."
        raise InputError(f"{source} has {size:,} {what}, over the limit of {most(what):,}. {fix}")
