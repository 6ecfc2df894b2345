"""Random streams that belong to one piece of work, and leave the caller's alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch

from engine.training.progress import Steps

T = TypeVar("T")


def fixed_generator(seed: int = 0) -> torch.Generator:
    """A CPU generator for choices that must fall alike in every run and on every device."""
    return torch.Generator().manual_seed(seed)


def seeded(steps: Steps[T], seed: int, device: torch.device) -> Steps[T]:
    """Run `steps` on a random stream of its own. The caller's is back in place at every yield.

    Args:
        steps: Work that draws from PyTorch's global generators.
        seed: Where its stream starts.
        device: Where it runs. A GPU has a generator besides the CPU's.
    """
    stream = _RandomStream(seed, device)
    while True:
        try:
            with stream.in_use(), torch.enable_grad():
                record = next(steps)
        except StopIteration as done:
            return done.value
        yield record


class _RandomStream:
    def __init__(self, seed: int, device: torch.device) -> None:
        self.generators = [torch.default_generator]
        if device.type == "cuda":
            torch.cuda.init()
            index = torch.cuda.current_device() if device.index is None else device.index
            self.generators.append(torch.cuda.default_generators[index])
        self.set_aside = [
            torch.Generator(generator.device).manual_seed(seed).get_state()
            for generator in self.generators
        ]

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def _swap(self) -> None:
        current = [generator.get_state() for generator in self.generators]
        for generator, state in zip(self.generators, self.set_aside):
            generator.set_state(state)
        self.set_aside = current
