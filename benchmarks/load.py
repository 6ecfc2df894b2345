"""Visitors labelling Cora on loopback while another trains: `python -m benchmarks.load`."""

import argparse
import json
import random
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.serving import Server, Visitor
from benchmarks.tables import Row, print_table

_PAUSE = 2.0  # seconds between one visitor's clicks


def label(server: Server, number: int, clicks: int, ready: threading.Barrier) -> list[float]:
    """Each visitor has class names of their own, so that a crossed label would show."""
    visitor, chance, given, waits = Visitor(server), random.Random(number), {}, []
    visitor.choose("Cora")
    ready.wait(300)
    start = time.perf_counter() + chance.random() * _PAUSE
    for click, row in enumerate(chance.sample(range(2708), clicks)):
        time.sleep(max(0, start + click * _PAUSE - time.perf_counter()))
        given[str(row)], began = f"visitor {number} class {click % 7}", time.perf_counter()
        visitor.act("Cora", "label", row=row, name=given[str(row)])
        waits.append(time.perf_counter() - began)
    stored = json.loads(
        (server.home / "workspaces" / str(visitor.key) / "labels" / "Cora.json").read_text()
    )
    if stored["labels"] != given:
        raise RuntimeError(f"Visitor {number} lost a label, or got another's.")
    return waits


def run(server: Server, visitors: int, clicks: int) -> Row:
    trainer, ready = Visitor(server), threading.Barrier(visitors + 1)
    trainer.choose("Cora")
    with ThreadPoolExecutor(visitors + 1) as pool:
        working = [pool.submit(label, server, number, clicks, ready) for number in range(visitors)]
        ready.wait(300)
        trainer.start("nodes", recipe="paper", changes="epochs: 500")
        peak = 0
        while not all(each.done() for each in working):
            peak = max(peak, sum(process.memory_info().rss for process in server.processes()))
            time.sleep(0.25)
        if not trainer.is_running("nodes"):
            raise RuntimeError(f"Training ended early: {trainer.shown['nodes-status']}")
        began = time.perf_counter()
        trainer.send("nodes", "stop")
        trainer.wait("nodes")
        stopping = time.perf_counter() - began
    waits = 1000 * np.concatenate([each.result() for each in working])
    return {
        "visitors": visitors,
        "clicks": len(waits),
        **{
            f"{title}, ms": float(np.percentile(waits, share))
            for title, share in (("median", 50), ("95%", 95), ("slowest", 100))
        },
        "Stop, ms": 1000 * stopping,
        "server and worker, peak MB": peak / 2**20,
    }


def main(visitors: int = 20, clicks: int = 30) -> None:
    with tempfile.TemporaryDirectory() as home, Server(Path(home), GRAPHSHOT_HOSTED="1") as server:
        print_table(
            "Load: no error, and no label lost or crossed", [run(server, visitors, clicks)], 0
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=20, choices=range(1, 51), metavar="1-50")
    parser.add_argument("--clicks", type=int, default=30, choices=range(1, 301), metavar="1-300")
    main(**vars(parser.parse_args()))
