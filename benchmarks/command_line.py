"""Each feature through the command line, from the start of the process to its end."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.inputs import SIZES, Files, tail_sizes, write_collection, write_graph, write_tables
from benchmarks.serving import ROOT
from benchmarks.tables import Row, print_table

_NETWORK_SIZES = {"small": (3_000, 15_000, 60), "large": (170_000, 1_200_000, 300)}
_NETWORK_COMMANDS = [
    "--help",
    "train graph.npz --out cola",
    "label graph.npz --labels labels.csv --out out.csv",
    "suggest graph.npz --model cola",
    "label edges.csv --labels labels.csv --training-free --out out.csv",
    "train tu --all --out rahnet",
    "predict rahnet tu --out out.csv --matches matches.csv",
]
_SAMPLE_SECONDS = 0.01


def networks(scratch: Path) -> None:
    """Time the commands on a small and a large graph, and on two collections."""
    rows: list[Row] = [{"graphshot": f"`{command}`"} for command in _NETWORK_COMMANDS]
    for size, (nodes, edges, graphs) in _NETWORK_SIZES.items():
        folder = scratch / size
        folder.mkdir()
        write_graph(folder, nodes, edges)
        write_collection(folder / "tu", tail_sizes(graphs), seed=0)
        for row, command in zip(rows, _NETWORK_COMMANDS):
            row[size] = _cost(command, folder)
    print_table("The command line on networks and collections, in seconds (GB)", rows)


def tables(scratch: Path) -> None:
    """Time the commands on each kind of planted table, at both its sizes."""
    rows = []
    for kind, sizes in SIZES.items():
        for size in sizes:
            folder = scratch / f"{kind}-{size}"
            folder.mkdir()
            commands = _table_commands(write_tables(kind, folder, size))
            costs = {name: _cost(command, folder) for name, command in commands.items()}
            rows.append({"input": f"{kind}, {size:,}"} | costs)
    print_table("The command line on tables, in seconds (GB)", rows)


def _table_commands(files: Files) -> dict[str, str]:
    def arguments(tables: dict[str, Path]) -> str:
        flags = {"source": "", "nodes": "--nodes "}
        return " ".join(f"{flags[part]}{path.name}" for part, path in tables.items())

    data = f"{arguments(files.now)} --labels labels.csv"
    commands = {
        "label": f"label {data} --out classes.csv",
        "rank": f"rank {data} --class {files.first_class} --out ranked.csv",
        "spot-check": f"spot-check {data} --out check.csv",
        "assess": f"assess {data}",
    }
    if files.later:
        changes = "--out now.csv --previous classes.csv --changes changes.csv"
        commands["label, with added data"] = f"label {arguments(files.later)} {data} {changes}"
    return commands


def _cost(command: str, folder: Path) -> str:
    """Run `command` in `folder`, which is also its home, so that nothing is cached at first."""
    environment = os.environ | {"PYTHONPATH": str(ROOT), "GRAPHSHOT_HOME": str(folder / "home")}
    began, peak = time.perf_counter(), 0
    with (folder / "log").open("w") as log:
        arguments = [sys.executable, "-m", "app", *command.split()]
        process = psutil.Popen(
            arguments, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=log
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(_SAMPLE_SECONDS)
    if process.returncode:
        raise RuntimeError(f"graphshot {command} failed: {(folder / 'log').read_text()}")
    return f"{time.perf_counter() - began:.1f} ({peak / 2**30:.1f})"
