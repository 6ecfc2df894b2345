"""Loading a model of either kind."""

import os
import tempfile
from pathlib import Path

from engine.core import files
from engine.core.errors import InputError
from engine.fewshot.cola import COLA
from engine.longtail.rahnet import RAHNet
from engine.store import checkpoint, hub
from engine.training.devices import Device

READY = Path(__file__).parents[2] / "checkpoints"


def load_model(
    source: str | os.PathLike[str], device: Device = None, token: str | bool | None = None
) -> COLA | RAHNet:
    """A model from a folder, a zip of one, or `hf://owner/name`. Only the last uses the network."""
    path, on_hub = Path(source).expanduser(), str(source).startswith(hub.PREFIX)
    if not on_hub and not (path.is_file() and files.suffix(path) == ".zip"):
        return _load(path, device)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, path.stem)
        if on_hub:
            hub.pull(str(source), folder, token)
        else:
            files.unpack(path, folder, flatten=True)
        return _load(folder, device)


def _load(folder: Path, device: Device) -> COLA | RAHNet:
    config = checkpoint.read_config(folder)
    if config.get("method") not in ("COLA", "RAHNet"):
        raise InputError(f"{folder.name} names no method that Graphshot has. {checkpoint.DAMAGED}")
    kind = COLA if config["method"] == "COLA" else RAHNet
    return kind.restore(config, checkpoint.read_tensors(folder, config), device)


def ready_folder(dataset: str) -> Path | None:
    """Where the model that ships for a built-in dataset is."""
    folder = READY / dataset.lower().replace(" ", "-")
    return folder if dataset in ("Digits", "Digit graphs") and folder.is_dir() else None
