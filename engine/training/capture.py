"""Repeating one GPU step by replaying a CUDA graph of it, which saves launching each kernel."""

import logging
from collections.abc import Callable

import torch

_WARM_UP_STEPS = 2  # libraries must have set themselves up on the side stream before a capture


class CapturedStep:
    """Calling it takes one step: eagerly at first, and then by replay.

    Where capture fails, the step goes on running eagerly.

    Args:
        step: Work that keeps its shapes, reads nothing back to the host, and takes whatever changes
            between steps from tensors changed in place.
        device: The GPU that it runs on.
    """

    def __init__(self, step: Callable[[], None], device: torch.device) -> None:
        self.step = step
        self.device = device
        self.graph: torch.cuda.CUDAGraph | None = None
        self._side_stream = torch.cuda.Stream(device)
        self._calls = 0

    def __call__(self) -> None:
        self._calls += 1
        if self._calls <= _WARM_UP_STEPS:
            self._on_side_stream(self.step)
            return
        if self._calls == _WARM_UP_STEPS + 1:
            self._on_side_stream(self._capture)  # records the step without running it
        if self.graph:
            self.graph.replay()
        else:
            self.step()

    def _on_side_stream(self, work: Callable[[], None]) -> None:
        self._side_stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._side_stream):
            work()
        torch.cuda.current_stream().wait_stream(self._side_stream)

    def _capture(self) -> None:
        # Not `torch.cuda.graph`, whose garbage collection takes longer than a small training run.
        torch.cuda.synchronize(self.device)
        torch.cuda.empty_cache()
        graph = torch.cuda.CUDAGraph()
        generator = torch.cuda.default_generators[self.device.index]
        spare_state = generator.clone_state()
        try:
            graph.capture_begin()
            try:
                self.step()
            finally:
                graph.capture_end()
            self.graph = graph
        except RuntimeError as error:
            logging.getLogger(__name__).warning("Training without a CUDA graph: %s", error)
            generator.graphsafe_set_state(spare_state)  # the failure left it in capture mode
