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
_READY_FOLDERS = {"Digits": "digits", "Digit graphs": "digit-graphs"}
_METHODS: dict[str, type[COLA] | type[RAHNet]] = {"COLA": COLA, "RAHNet": RAHNet}


def load_model(
    source: str | os.PathLike[str], device: Device = None, token: str | bool | None = None
) -> COLA | RAHNet:
    """Load a model that this or any earlier release saved.

    Args:
        source: A folder, a zip of one, or "hf://owner/name". Only the last uses the network.
        device: Where the model works. `None` picks CUDA if there is one.
        token: For the Hub. `None` is this machine's login, and `False` is none at all.

    Returns:
        A `COLA` or a `RAHNet`, whichever was saved.

    Example:
        model = engine.load_model("my-model")
    """
    path = Path(source).expanduser()
    on_hub = str(source).startswith(hub.PREFIX)
    is_zip = path.is_file() and files.suffix(path) == ".zip"
    if not on_hub and not is_zip:
        return _load_folder(path, device)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, path.stem)
        if on_hub:
            hub.pull(str(source), folder, token)
        else:
            files.unpack(path, folder, flatten=True)
        return _load_folder(folder, device)


def ready_folder(dataset: str) -> Path | None:
    """Where the model is that ships for the catalog's `dataset`, if one does."""
    if dataset not in _READY_FOLDERS:
        return None
    folder = READY / _READY_FOLDERS[dataset]
    return folder if folder.is_dir() else None


def _load_folder(folder: Path, device: Device) -> COLA | RAHNet:
    config, tensors = checkpoint.read(folder)
    method = _METHODS.get(str(config.get("method")))
    if method is None:
        raise InputError(f"{folder.name} names no method that Graphshot has. {checkpoint.DAMAGED}")
    return method.restore(config, tensors, device)
