"""A checkpoint is a folder: `config.json`, the safetensors file that it names, and a model card.

The weights file is named after its hash and `config.json` is replaced last, so that a save which is cut off
at any point leaves either the old model or the new one.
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

FORMAT = 1
CONFIG, CARD, WEIGHTS = "config.json", "README.md", "weights-*.safetensors"
DAMAGED = "The checkpoint is damaged. Save, copy or download it again."


def write(folder: Path, config: dict[str, Any], tensors: dict[str, Tensor], card: str) -> None:
    payload = safetensors.torch.save(
        {name: tensor.contiguous().clone() for name, tensor in tensors.items()}
    )
    digest = hashlib.sha256(payload).hexdigest()
    text = json.dumps({"format": FORMAT, "sha256": digest, **config}, indent=1)

    def fill(target: Path) -> None:
        weights = target / _weights_name(digest)
        with files.atomic(weights) as draft:
            draft.write_bytes(payload)
        files.write_text(target / CONFIG, text)
        files.write_text(target / CARD, card)
        for old in target.glob(WEIGHTS):
            if old != weights:
                old.unlink()

    check_target(folder)
    if folder.exists():
        fill(folder)
    else:
        with files.atomic(folder) as draft:
            fill(draft)


def check_target(folder: Path) -> None:
    """Refuse a place where saving would overwrite something other than a model."""
    taken = (folder / CONFIG).exists() or (folder / CARD).exists()
    if folder.is_file() or (taken and not any(folder.glob(WEIGHTS))):
        raise InputError(
            f"{folder} holds something other than a Graphshot model. Save to a new folder."
        )


def read_config(folder: Path) -> dict[str, Any]:
    if not (folder / CONFIG).is_file():
        raise InputError(
            f"There is no model in '{folder}': it has no {CONFIG}. "
            "Give the folder that a model was saved to, or hf://owner/name for one on the Hub."
        )
    with unreadable(f"{folder.name}/{CONFIG}", DAMAGED):
        config = json.loads(files.read_bytes(folder / CONFIG))
        if "format" not in config:
            raise InputError(
                f"{folder.name} is not a Graphshot model: its {CONFIG} has no format version."
            )
        if config["format"] != FORMAT:
            raise InputError(
                f"{folder.name} is in checkpoint format {config['format']}, and this Graphshot reads format "
                f"{FORMAT}. Upgrade Graphshot."
            )
        if not re.fullmatch("[0-9a-f]{64}", config["sha256"]):
            raise ValueError("its hash is malformed")
    return config


def weights_path(folder: Path, config: dict[str, Any]) -> Path:
    return folder / _weights_name(config["sha256"])


def read_tensors(folder: Path, config: dict[str, Any]) -> dict[str, Tensor]:
    with unreadable(f"The weights of {folder.name}", DAMAGED):
        payload = weights_path(folder, config).read_bytes()
        if hashlib.sha256(payload).hexdigest() != config["sha256"]:
            raise ValueError("they differ from what was saved")
        return safetensors.torch.load(payload)


def under(prefix: str, tensors: dict[str, Any]) -> dict[str, Any]:
    """The entries named `prefix.*`, without the prefix."""
    return {
        name.removeprefix(f"{prefix}."): value
        for name, value in tensors.items()
        if name.startswith(f"{prefix}.")
    }


def _weights_name(digest: str) -> str:
    return WEIGHTS.replace("*", digest[:12])
