"""Format 1's COLA read no sentences, and took edge weights as they came."""

from typing import Any

from torch import Tensor


def keep_its_inputs(config: dict[str, Any], tensors: dict[str, Tensor]) -> None:
    """Record that in `config`, so that the model embeds as it did. `tensors` stay as they are."""
    if config.get("method") == "COLA":
        config["settings"] |= {"sentence_model": None, "relative_weights": False}
        config["sentence_model"] = None
