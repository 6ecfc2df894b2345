"""Choosing where work runs."""

import torch

from engine.core.errors import InputError

Device = str | torch.device | None
CPU = torch.device("cpu")


def pick_device(device: Device) -> torch.device:
    """The device asked for, such as "cpu" or "cuda:1". `None` means CUDA where there is one."""
    if device is None:
        return torch.device("cuda") if torch.cuda.is_available() else CPU
    kind = str(device).partition(":")[0]
    if kind not in ("cpu", "cuda"):
        raise InputError(f"The device must be 'cpu' or 'cuda', not '{device}'.")
    if kind == "cuda" and not torch.cuda.is_available():
        raise InputError("No CUDA device is available. Leave the device out, or use 'cpu'.")
    return torch.device(device)
