"""Seeding."""

from typing import TypeVar

import torch

from engine.training.progress import Steps

T = TypeVar("T")


def seeded(steps: Steps[T], seed: int, device: torch.device) -> Steps[T]:
    """Give `steps` a random stream of its own. The caller's is back in place at every yield."""
    generators = [torch.default_generator]
    if device.type == "cuda":
        torch.cuda.init()
        index = torch.cuda.current_device() if device.index is None else device.index
        generators.append(torch.cuda.default_generators[index])
    states = [torch.Generator(each.device).manual_seed(seed).get_state() for each in generators]

    def swap() -> None:
        for i, generator in enumerate(generators):
            state, states[i] = states[i], generator.get_state()
            generator.set_state(state)

    while True:
        swap()
        try:
            with torch.enable_grad():
                record = next(steps)
        except StopIteration as done:
            return done.value
        finally:
            swap()
        yield record
