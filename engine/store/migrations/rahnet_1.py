"""RAHNet's names and settings in format 1."""

from typing import Any

import torch
from torch import Tensor

from engine.features.pipeline import Features

_RENAMED = {
    "network.weights": "network.fusion_weights",
    "network.corpus.head_start": "network.corpus.hubness_correction",
}
# How a baseline was trained. That is not a setting of RAHNet now, and no answer depends on it.
_DROPPED_SETTINGS = ("sampling", "class_weights")
# What was fixed in the code, and is a setting now.
_FIXED = {
    "shortlist_rarity": 0.01,
    "vote_rarity": 1.4,
    "least_epochs": 12,
    "deals": 4,
    "classifier_batch": 256,
    "network_weight": 0.4,
    "vote_weight": 0.52,
    "vote_floor": 0.01,
}
# What did not exist, and so is off.
_ABSENT = (
    "ensemble_room",
    "batch_per_class",
    "shortlist_per_class",
    "composition_weight",
    "subtree_weight",
    "column_weight",
    "left_out_share",
    "classifier_adjustment",
    "borrowed_spread",
    "novelty_damping",
)
_PERCENTILES = 101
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
    settings.update(_FIXED | dict.fromkeys(_ABSENT, 0))
    settings["classifier_rate"] = settings["learning_rate"]
    settings["batch_room"] = round(_ROOM_A_GRAPH * settings["batch_size"])
    # These two were silently off where they had nothing to work on.
    settings["vote"] = settings["vote"] and settings["retrieved"] > 0
    settings["classify_views"] = settings["classify_views"] and settings["contrast"] != "none"

    prior = [_FIXED["network_weight"], _FIXED["vote_weight"]] if settings["vote"] else [1.0, 0.0]
    tensors["network.prior_weights"] = torch.tensor(prior)
    config["corpus_smiles"] = []
    config["features"]["graphs"], _ = Features("standard").state()
    if settings["retrieved"]:
        tensors["corpus.graph_x"] = torch.zeros(len(config["corpus_ids"]), 0)
        tensors["network.corpus.ids_may_lag"] = torch.tensor(True)
        # Zeros stand for scales that are measured when they are first needed.
        tensors["network.familiarity.units"] = torch.zeros(1)
        tensors["network.familiarity.match_percentiles"] = torch.zeros(_PERCENTILES)
