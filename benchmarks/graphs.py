"""The graphs that the benchmarks use, by the names that the docs give them."""

import os
from pathlib import Path
from typing import Any

from sklearn import datasets

import engine
from benchmarks.planted import planted_graph

SAMPLES = Path(os.environ.get("GRAPHSHOT_SAMPLES", "samples"))
WIDE = Path(os.environ.get("GRAPHSHOT_WIDE", "wide"))


def _tables(folder: Path, stem: str, ending: str) -> dict[str, Path]:
    return {"source": folder / f"{stem}-edges{ending}", "nodes": folder / f"{stem}-nodes{ending}"}


_FILES: dict[str, dict[str, Any]] = {
    "Wisconsin": _tables(SAMPLES, "wisconsin", ".csv"),
    "LastFM": _tables(SAMPLES, "lastfm", ".csv"),
    "Cora text": _tables(SAMPLES, "cora-text", ".csv"),
    "BlogCatalog": {"source": SAMPLES / "blogcatalog.npz"},
    "USA airports": _tables(WIDE, "usa-airports", ".csv.gz"),
    "Twitch DE": _tables(WIDE, "twitch-de", ".csv.gz"),
    "Chameleon": {"source": WIDE / "chameleon.npz"},
    "Minesweeper": _tables(WIDE, "minesweeper", ".csv.gz"),
    "Tolokers": _tables(WIDE, "tolokers", ".csv.gz"),
    "arXiv 2023": _tables(WIDE, "arxiv-2023", ".csv.gz"),
    "Banking77": {"nodes": WIDE / "banking77.csv"},
    "Transfers": {"source": WIDE / "transfers.csv.gz", "labels": WIDE / "transfers-truth.csv.gz"},
}
_ITEM_TABLES = {"Breast cancer": datasets.load_breast_cancer, "Wine": datasets.load_wine}
_PLANTED: dict[str, dict[str, Any]] = {
    "planted, random edges": {"homophily": 0, "signal": 3},
    "planted, noise features": {"homophily": 0.7, "signal": 0},
    "planted, neighbours differ": {"homophily": 0.9, "shift": 1, "signal": 1.5},
    "planted, both weak": {"homophily": 0.4, "signal": 1.5},
}


def load(name: str, seed: int = 0) -> engine.Graph:
    """The graph `name`, or that of the catalog. `seed` draws a planted one."""
    if name in _FILES:
        return engine.load_graph(**_FILES[name])
    if name in _ITEM_TABLES:
        return engine.load_graph(nodes=_ITEM_TABLES[name](as_frame=True).frame)
    if name in _PLANTED:
        return engine.load_graph(planted_graph(3000, 15000, 64, 6, seed=seed, **_PLANTED[name]))
    return engine.load_graph(name)


def class_count(graph: engine.Graph) -> int:
    """How many classes `graph` has."""
    return len(set(graph.labels.values()))
