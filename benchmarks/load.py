"""Many visitors on loopback, while others train or wait: `python -m benchmarks.load`."""

import argparse
import json
import random
import socket
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks import stalls
from benchmarks.serving import Server, Visitor
from benchmarks.tables import Row, print_table

_PAUSE = 2.0  # seconds between one visitor's clicks
_PATIENCE = 300  # seconds
_CORA_NODES, _CORA_CLASSES = 2_708, 7


def label(server: Server, number: int, clicks: int, ready: threading.Barrier) -> list[float]:
    """The seconds that each of visitor `number`'s `clicks` took, which begin once all are `ready`.

    Each visitor has class names of their own, so that a crossed label would show.
    """
    visitor, chance = Visitor(server), random.Random(number)
    given: dict[str, str] = {}
    waits = []
    visitor.choose("Cora")
    ready.wait(_PATIENCE)
    start = time.perf_counter() + chance.random() * _PAUSE
    for click, row in enumerate(chance.sample(range(_CORA_NODES), clicks)):
        time.sleep(max(0, start + click * _PAUSE - time.perf_counter()))
        name = f"visitor {number} class {click % _CORA_CLASSES}"
        began = time.perf_counter()
        visitor.act("Cora", "label", row=row, name=name)
        waits.append(time.perf_counter() - began)
        given[str(row)] = name
    stored = server.home / "workspaces" / str(visitor.key) / "labels" / "Cora.json"
    if json.loads(stored.read_text())["labels"] != given:
        raise RuntimeError(f"Visitor {number} lost a label, or got another's.")
    return waits


def run(server: Server, visitors: int, clicks: int) -> Row:
    """Time each of `visitors` giving that many `clicks` on Cora, while one more trains."""
    trainer, ready = Visitor(server), threading.Barrier(visitors + 1)
    trainer.choose("Cora")
    with ThreadPoolExecutor(visitors + 1) as pool:
        working = [pool.submit(label, server, number, clicks, ready) for number in range(visitors)]
        ready.wait(_PATIENCE)
        trainer.start("nodes", recipe="paper", changes="epochs: 500")
        peak = 0
        while not all(each.done() for each in working):
            peak = max(peak, _memory(server))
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
        "all processes, peak MB": peak / 2**20,
    }


def _memory(server: Server) -> int:
    total = 0
    for process in server.processes():
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def main(visitors: int = 20, clicks: int = 30) -> None:
    """Print the waits of `visitors` who each give `clicks` labels, and those of the stalls."""
    with tempfile.TemporaryDirectory() as scratch, socket.create_server(("127.0.0.1", 0)) as hub:
        folder = Path(scratch)
        hub.settimeout(_PATIENCE)
        unanswered: list[object] = []

        def accept_pulls() -> None:
            unanswered.extend(hub.accept() for _ in range(stalls.PULLS))

        silent_hub = f"http://127.0.0.1:{hub.getsockname()[1]}"
        with Server(folder / "home", GRAPHSHOT_HOSTED="1", HF_ENDPOINT=silent_hub) as server:
            labelling = run(server, visitors, clicks)
            print_table("Load: no error, and no label lost or crossed", [labelling], 0)
            waits = [
                stalls.api_calls_wait_for_training(server, folder),
                stalls.pulls_hang(server, folder, accept_pulls, then=lambda: None),
            ]
            print_table("Stalls: the others are served, and the pulls time out", waits, 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=20, choices=range(1, 51), metavar="1-50")
    parser.add_argument("--clicks", type=int, default=30, choices=range(1, 301), metavar="1-300")
    main(**vars(parser.parse_args()))
