"""A checkpoint is a folder: `config.json`, the safetensors file that it names, and a model card.

The weights file is named after its hash, and `config.json` is replaced after it is written. So a
save that is cut off at any point leaves either the old model or the new one.
"""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

from engine.core import files
from engine.core.errors import InputError, unreadable
from engine.store.migrations import FORMAT, migrate

CONFIG = "config.json"
CARD = "README.md"
WEIGHTS = "weights-*.safetensors"
DAMAGED = "The checkpoint is damaged. Save, copy or download it again."
_HASH_IN_NAME = 12  # characters


def write(folder: Path, config: dict[str, Any], tensors: dict[str, Tensor], card: str) -> None:
    """Save a checkpoint, in place of any that `folder` holds.

    Args:
        folder: Where to save.
        config: JSON values. The format and the weights' hash are added.
        tensors: The weights and other arrays, by name.
        card: The model card, as Markdown.
    """
    unshared = {name: tensor.contiguous().clone() for name, tensor in tensors.items()}
    payload = safetensors.torch.save(unshared)
    config = {"format": FORMAT, "sha256": hashlib.sha256(payload).hexdigest(), **config}

    def fill(target: Path) -> None:
        weights = weights_path(target, config)
        with files.atomic(weights) as draft:
            draft.write_bytes(payload)
        files.write_text(target / CONFIG, json.dumps(config, indent=1))
        files.write_text(target / CARD, card)
        for old_weights in set(target.glob(WEIGHTS)) - {weights}:
            old_weights.unlink()

    check_target(folder)
    if folder.exists():
        fill(folder)
    else:
        with files.atomic(folder) as draft:
            fill(draft)


def check_target(folder: Path) -> None:
    """Refuse a `folder` in which saving would overwrite something other than a model."""
    names_are_taken = (folder / CONFIG).exists() or (folder / CARD).exists()
    holds_a_model = any(folder.glob(WEIGHTS))
    if folder.is_file() or (names_are_taken and not holds_a_model):
        raise InputError(
            f"{folder} holds something other than a Graphshot model. Save to a new folder."
        )


def read(folder: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The config and the tensors of the checkpoint in `folder`, in today's format."""
    config = read_config(folder)
    with unreadable(f"The weights of {folder.name}", DAMAGED):
        payload = weights_path(folder, config).read_bytes()
        if hashlib.sha256(payload).hexdigest() != config["sha256"]:
            raise ValueError("they differ from what was saved")
        tensors = safetensors.torch.load(payload)
    with unreadable(f"{folder.name}/{CONFIG}", DAMAGED):
        migrate(config, tensors)
    return config, tensors


def read_config(folder: Path) -> dict[str, Any]:
    """The config in `folder` as it was saved, which is enough to list a model or fetch it."""
    if not (folder / CONFIG).is_file():
        raise InputError(
            f"There is no model in '{folder.name}': it has no {CONFIG}. "
            "Give the folder that a model was saved to, or hf://owner/name for one on the Hub."
        )
    with unreadable(f"{folder.name}/{CONFIG}", DAMAGED):
        config = json.loads(files.read_bytes(folder / CONFIG))
        if "format" not in config:
            raise InputError(
                f"{folder.name} is not a Graphshot model: its {CONFIG} has no format version."
            )
        if config["format"] not in range(1, FORMAT + 1):
            raise InputError(
                f"{folder.name} is in checkpoint format {config['format']}, and this Graphshot "
                f"reads formats up to {FORMAT}. Upgrade Graphshot."
            )
        if not re.fullmatch("[0-9a-f]{64}", config["sha256"]):
            raise ValueError("its hash is malformed")
    return config


def weights_path(folder: Path, config: dict[str, Any]) -> Path:
    """The weights file in `folder` that `config` names."""
    return folder / WEIGHTS.replace("*", config["sha256"][:_HASH_IN_NAME])


def under(prefix: str, tensors: dict[str, Any]) -> dict[str, Any]:
    """The entries of `tensors` that are named `prefix.*`, without the prefix."""
    start = f"{prefix}."
    return {
        name.removeprefix(start): value for name, value in tensors.items() if name.startswith(start)
    }
