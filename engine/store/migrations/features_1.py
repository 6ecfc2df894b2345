"""Format 1 kept all kinds of column in one record. Format 2 has a step for each."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from engine.features.categories import Categories
from engine.features.counts import Counts
from engine.features.measurements import Measurements
from engine.features.numeric import NumericColumns
from engine.features.pipeline import Features
from engine.features.words import Words


def split_into_steps(config: dict[str, Any], tensors: dict[str, Tensor]) -> None:
    """Rewrite the features of each part ("nodes", "edges") in `config` and `tensors`."""
    for part, record in config["features"].items():
        prefix = f"features.{part}."
        names = [name for name in tensors if name.startswith(prefix)]
        old_arrays = {name.removeprefix(prefix): tensors.pop(name).numpy() for name in names}
        config["features"][part], arrays = _features(record, old_arrays).state()
        tensors.update({prefix + name: torch.from_numpy(array) for name, array in arrays.items()})


def _features(record: dict[str, Any], arrays: dict[str, np.ndarray]) -> Features:
    features = Features(record["scaling"])
    features.matrix_width = record["width"]
    is_count = arrays["counts"]
    if len(is_count) != record["width"] + len(record["numbers"]):
        raise ValueError("its feature steps do not match")
    numeric = NumericColumns(np.arange(record["width"]), record["numbers"])

    def idf(name: str, width: int) -> np.ndarray:
        return arrays.get(name, np.ones(width, np.float32))  # the paper's scaling stored none

    measured, counted = numeric.where(~is_count), numeric.where(is_count)
    if measured.width:
        is_flag = arrays.get("flags", np.zeros(measured.width, bool))
        features.steps["measurements"] = Measurements(
            measured.positions,
            measured.columns,
            arrays["mean"],
            arrays["spread"],
            is_flag,
            heavy=np.zeros(0, int),
            quantiles=np.zeros((0, 0)),
        )
    if record["categories"]:
        features.steps["categories"] = Categories(record["categories"])
    if counted.width:
        count_idf = idf("count_idf", counted.width)
        features.steps["counts"] = Counts(counted.positions, counted.columns, count_idf)
    if record["vocabulary"]:
        word_idf = idf("word_idf", len(record["vocabulary"]))
        features.steps["words"] = Words(record["texts"], record["vocabulary"], word_idf)
    features.weights = dict(zip(features.steps, arrays["weights"].tolist(), strict=True))
    return features
