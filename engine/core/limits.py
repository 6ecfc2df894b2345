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

# The inclusive range of every numeric setting of a recipe or a run.
_SHARE, _WEIGHT = (0, 0.95), (0, 100)
SETTINGS: dict[str, tuple[float, float]] = {
    "seed": (0, 2**32 - 1),
    "steps": (1, 100_000),
    "epochs": (0, 500),
    "schedule_epochs": (0, 10_000),
    "learning_rate": (1e-6, 1),
    "weight_decay": (0, 10),
    "widths": (2, 1024),
    "width": (4, 512),
    "layers": (1, 6),
    "components": (0, 1024),
    "dropout": _SHARE,
    "temperature": (0.01, 10),
    "momentum": (0, 1),
    "ways": (2, 256),
    "shots": (1, 100),
    "tasks": (1, 1_000),
    "pool": (128, 10_000_000),
    "extra_negatives": (0, 20_000),
    "query_edge_drop": _SHARE,
    "query_feature_drop": _SHARE,
    "edge_drop": _SHARE,
    "feature_drop": _SHARE,
    "members": (1, 16),
    "batch_size": (2, 4_096),
    "augment_rate": _SHARE,
    "jitter": (0, 2),
    "warp": (0, 2),
    "logit_adjustment": (0, 4),
    "retrieved": (0, 50),
    "shortlist": (1, 4_096),
    "aligned_edges": (4, 512),
    "retriever_steps": (0, 20_000),
    "retrieval_weight": _WEIGHT,
    "contrast_weight": _WEIGHT,
    "alpha": (0, 1),
    "classifier_steps": (0, 20_000),
    "classifier_decay": (0, 10),
    "max_norm": (0, 100),
    "imbalance": (1, 10_000),
    "runs": (1, 50),
    "n_way": (2, 1_000),
    "k_shot": (1, 1_000),
    "n_query": (1, 1_000),
    "n_tasks": (1, 100_000),
    "count": (1, 1_000),
}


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


def check_setting(name: str, value: object, whole: bool = True) -> None:
    low, high = SETTINGS[name]
    fits = isinstance(value, int if whole else (int, float)) and not isinstance(value, bool)
    if not (fits and low <= value <= high):  # type: ignore[operator]
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {kind} from {low:,} to {high:,}, not {str(value)[:40]}.")
