"""The time and peak memory of a piece of work."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
import torch

from engine.core.limits import MB


@dataclass
class Cost:
    seconds: float = 0.0
    memory_mb: float = 0.0  # the whole process, sampled every 20 ms
    gpu_memory_mb: float = float("nan")


@contextmanager
def measure(device: torch.device) -> Iterator[Cost]:
    cost, process, done = Cost(), psutil.Process(), threading.Event()

    def watch() -> None:
        while True:
            cost.memory_mb = max(cost.memory_mb, process.memory_info().rss / MB)
            if done.wait(0.02):
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
    start = time.perf_counter()
    try:
        yield cost
    finally:
        if device.type == "cuda":
            torch.cuda.synchronize(device)
            cost.gpu_memory_mb = torch.cuda.max_memory_allocated(device) / MB
        cost.seconds = time.perf_counter() - start
        done.set()
        watcher.join()
