"""The trainer."""

import logging
import time
from collections.abc import Callable, Iterable

import torch
from torch import Tensor

from engine.training.progress import Progress, Steps

_WARM_UP_STEPS = 2
_REPORTS, _SILENCE = 30, 0.5


class Trainer:
    """Adam on a loss. On CUDA the whole step is captured in a graph and replayed.

    `losses` returns named scalars, of which "loss" is minimised. For capture it must keep its shapes,
    read nothing back to the host, and take whatever changes between steps from tensors changed in place.
    Where capture fails, the same step runs eagerly.
    """

    def __init__(
        self,
        parameters: Iterable[Tensor],
        losses: Callable[[], dict[str, Tensor]],
        learning_rate: float,
        weight_decay: float = 0.0,
        decoupled: bool = False,
        after: Callable[[], object] | None = None,
        capture: bool = True,
    ) -> None:
        weights = list(parameters)
        self.device = weights[0].device
        on_cuda = self.device.type == "cuda"
        self.base_rate = learning_rate
        self.rate = torch.tensor(learning_rate, device=self.device)
        adam = torch.optim.AdamW if decoupled else torch.optim.Adam
        self.optimiser = adam(
            weights, self.rate, weight_decay=weight_decay, fused=True, capturable=on_cuda
        )
        self.losses, self.after = losses, after
        self.capture = capture and on_cuda
        self.graph: torch.cuda.CUDAGraph | None = None
        self.stream = torch.cuda.Stream(self.device) if self.capture else None
        self.metrics: dict[str, Tensor] = {}

    def run(
        self,
        phase: str,
        steps: int,
        schedule: Callable[[int], float] | None = None,
        before: Callable[[int], object] | None = None,
    ) -> Steps[None]:
        """Take `steps` steps. `schedule` scales the rate, and `before` feeds each step from the host."""
        due = time.monotonic() + _SILENCE
        for step in range(steps):
            if schedule:
                self.rate.fill_(self.base_rate * schedule(step))
            if before:
                before(step)
            self._advance(step)
            if (
                (step + 1) % max(1, steps // _REPORTS) == 0
                or step + 1 == steps
                or time.monotonic() > due
            ):
                values = torch.stack(list(self.metrics.values())).tolist()
                yield Progress(phase, step + 1, steps, dict(zip(self.metrics, values)))
                due = time.monotonic() + _SILENCE

    def _step(self) -> None:
        self.optimiser.zero_grad()
        metrics = self.losses()
        metrics["loss"].backward()
        self.optimiser.step()
        self.metrics = {name: value.detach() for name, value in metrics.items()}
        if self.after:
            with torch.no_grad():
                self.after()

    def _advance(self, step: int) -> None:
        if self.stream and self.capture and self.graph is None:
            # Capture needs a side stream, and libraries must have set themselves up on that stream.
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                if step < _WARM_UP_STEPS:
                    self._step()
                else:
                    self._capture()
            torch.cuda.current_stream().wait_stream(self.stream)
            if step < _WARM_UP_STEPS:
                return
        if self.graph:
            self.graph.replay()
        else:
            self._step()

    def _capture(self) -> None:
        # Without `torch.cuda.graph`, whose garbage collection takes longer than a small training run.
        torch.cuda.synchronize(self.device)
        torch.cuda.empty_cache()
        graph = torch.cuda.CUDAGraph()
        generator = torch.cuda.default_generators[self.device.index]
        spare = generator.clone_state()
        try:
            graph.capture_begin()
            try:
                self._step()
            finally:
                graph.capture_end()
            self.graph = graph
        except RuntimeError as error:
            logging.getLogger(__name__).warning("Training without a CUDA graph: %s", error)
            generator.graphsafe_set_state(
                spare
            )  # a failed capture leaves the generator in capture mode
            self.capture = False
