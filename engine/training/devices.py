"""Choosing a device, seeding work on it, and repeating a training step fast."""

from typing import TypeVar

import torch

from engine.core.errors import InputError

T = TypeVar("T")
Device = str | torch.device | None
CPU = torch.device("cpu")
_WARM_UP_STEPS = 2
# Reading a loss waits for the GPU, so a phase reports only so many times, or after so many seconds of silence.
_REPORTS, _SILENCE = 30, 0.5


def pick_device(device: Device) -> torch.device:
    """`None` means CUDA where there is one."""
    if device is None:
        return torch.device("cuda") if torch.cuda.is_available() else CPU
    if str(device).partition(":")[0] not in ("cpu", "cuda"):
        raise InputError(f"The device must be 'cpu' or 'cuda', not '{device}'.")
    if str(device) != "cpu" and not torch.cuda.is_available():
        raise InputError("No CUDA device is available. Leave the device out, or use 'cpu'.")
    return torch.device(device)
