"""COLA's settings. The values are in `recipes/`, and docs/methods.md explains them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

RECIPES = Path(__file__).parent / "recipes"


@dataclass(frozen=True)
class Settings:
    scaling: Literal["adaptive", "row_sum"]
    components: int  # principal components that the encoder reads; 0 for the features themselves
    widths: list[int]
    dropout: float
    ways: int
    shots: int
    tasks: int  # a step
    steps: int
    epochs: int  # in place of `steps`, unless 0
    schedule_epochs: int  # length of the cosine schedule; 0 keeps the rate constant
    learning_rate: float
    weight_decay: float
    temperature: float
    momentum: float
    query_edge_drop: float
    query_feature_drop: float
    edge_drop: float
    feature_drop: float
    pool: int  # the most nodes that serve as queries and supports
    lookup_from: Literal["lookup", "query"]
    support_from: Literal["support", "query"]
    extra_negatives: int
    classifier: Literal["blend", "logistic"]
