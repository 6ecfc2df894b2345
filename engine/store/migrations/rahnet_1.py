"""RAHNet's names and settings in format 1."""

from typing import Any

from torch import Tensor

_RENAMED = {
    "network.weights": "network.fusion_weights",
    "network.corpus.head_start": "network.corpus.hubness_correction",
}
# How a baseline was trained. That is not a setting of RAHNet now, and no answer depends on it.
_DROPPED_SETTINGS = ("sampling", "class_weights")
# What was fixed in the code, and is a setting now.
_FIXED = {
    "ensemble_limit": 2_000,
    "shortlist_rarity": 0.01,
    "vote_rarity": 1.4,
    "least_epochs": 12,
    "deals": 4,
    "classifier_batch": 256,
    "network_weight": 0.4,
    "vote_weight": 0.52,
    "vote_floor": 0.01,
}
_ROOM_A_GRAPH = 25_000 / 128  # nodes and edges in a batch, for each graph of the batch size


def rename_and_declare(config: dict[str, Any], tensors: dict[str, Tensor]) -> None:
    """Rewrite a RAHNet model's `config` and `tensors`, so that it answers as it did."""
    if config["method"] != "RAHNet":
        return
    for name in list(tensors):
        new_name = _RENAMED.get(name, name.replace(".first_norms", ".stage_one_norms"))
        tensors[new_name] = tensors.pop(name)

    settings = config["settings"]
    for name in _DROPPED_SETTINGS:
        del settings[name]
    settings.update(_FIXED)
    settings["batch_room"] = round(_ROOM_A_GRAPH * settings["batch_size"])
    # These two were silently off where they had nothing to work on.
    settings["vote"] = settings["vote"] and settings["retrieved"] > 0
    settings["classify_views"] = settings["classify_views"] and settings["contrast"] != "none"
