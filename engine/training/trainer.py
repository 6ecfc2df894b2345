"""The one training loop: Adam on a loss, with progress."""

import math
import time
from collections.abc import Callable, Iterable

import torch
from torch import Tensor

from engine.core.errors import InputError
from engine.training.capture import CapturedStep
from engine.training.progress import Progress, Steps

# Reading a loss waits for the GPU, so a phase reports only so many times, or after a silence.
_REPORTS = 30
_LONGEST_SILENCE = 0.5  # seconds


class Trainer:
    """Adam on a loss. On CUDA the whole step is captured once and then replayed.

    Args:
        parameters: What is trained.
        losses: Returns named scalars, of which "loss" is minimised and all are reported. See
            `CapturedStep` for what capture asks of it.
        learning_rate: Adam's rate, before any schedule.
        weight_decay: The L2 penalty.
        decoupled: Whether the decay is AdamW's, applied apart from the gradient.
        after: Runs after each update, without gradients and as part of the captured step.
        capture: Whether to try a CUDA graph.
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
        self.parameters = list(parameters)
        self.losses = losses
        self.after = after
        self.metrics: dict[str, Tensor] = {}

        device = self.parameters[0].device
        on_cuda = device.type == "cuda"
        self.base_rate = learning_rate
        # A tensor, so that a schedule can change it under a captured step.
        self.rate = torch.tensor(learning_rate, dtype=torch.float32, device=device)
        adam = torch.optim.AdamW if decoupled else torch.optim.Adam
        self.optimiser = adam(
            self.parameters, self.rate, weight_decay=weight_decay, fused=True, capturable=on_cuda
        )
        self.captured = CapturedStep(self._step, device) if capture and on_cuda else None

    def run(
        self,
        phase: str,
        steps: int,
        schedule: Callable[[int], float] | None = None,
        before: Callable[[int], object] | None = None,
    ) -> Steps[None]:
        """Train.

        Args:
            phase: What progress records call this work.
            steps: How many updates to make.
            schedule: From a step's number to the share of the learning rate that it uses.
            before: Given a step's number, feeds that step from the host.

        Raises:
            InputError: If the loss or a weight stops being a finite number.
        """
        take_step = self.captured or self._step
        report_every = max(1, steps // _REPORTS)
        last_report = time.monotonic()
        for step in range(steps):
            if schedule:
                self.rate.fill_(self.base_rate * schedule(step))
            if before:
                before(step)
            take_step()

            done = step + 1
            overdue = time.monotonic() - last_report > _LONGEST_SILENCE
            if done % report_every == 0 or done == steps or overdue:
                yield Progress(phase, done, steps, self._read_metrics())
                last_report = time.monotonic()
        if not all(weights.isfinite().all() for weights in self.parameters):
            raise _diverged()

    def _step(self) -> None:
        self.optimiser.zero_grad()
        metrics = self.losses()
        metrics["loss"].backward()
        self.optimiser.step()
        self.metrics = {name: value.detach() for name, value in metrics.items()}
        if self.after:
            with torch.no_grad():
                self.after()

    def _read_metrics(self) -> dict[str, float]:
        values = torch.stack(list(self.metrics.values())).tolist()
        metrics = dict(zip(self.metrics, values))
        if not math.isfinite(metrics["loss"]):
            raise _diverged()
        return metrics


def _diverged() -> InputError:
    return InputError(
        "Training diverged: its loss is no longer a number, so no model was made. "
        "Lower the learning rate or the weight decay, or use the default recipe."
    )
