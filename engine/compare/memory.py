"""The time and peak memory of a piece of work."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
import torch

from engine.core.limits import MB

_SAMPLE_SECONDS = 0.02


@dataclass
class Cost:
    """What some work took.

    Attributes:
        seconds: By the clock.
        memory_mb: The sampled peak of the whole process.
        gpu_memory_mb: The peak that PyTorch allocated, or NaN on a CPU.
    """

    seconds: float = 0.0
    memory_mb: float = 0.0
    gpu_memory_mb: float = float("nan")


@contextmanager
def measure(device: torch.device) -> Iterator[Cost]:
    """Yield a `Cost`, which is complete once the block's work on `device` has ended."""
    cost = Cost()
    process = psutil.Process()
    done = threading.Event()

    def watch_memory() -> None:
        while True:
            cost.memory_mb = max(cost.memory_mb, process.memory_info().rss / MB)
            if done.wait(_SAMPLE_SECONDS):
                return

    watcher = threading.Thread(target=watch_memory, daemon=True)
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
