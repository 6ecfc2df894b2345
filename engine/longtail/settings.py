"""RAHNet's settings. The values are in `recipes/`, and docs/methods.md explains them."""

from pathlib import Path
from typing import Literal

from engine.core.settings import Settings, choice, number

RECIPES = Path(__file__).parent / "recipes"


class RahnetSettings(Settings):
    encoder: Literal["sage", "edge"] = choice("edge", "encoder")
    width: int = number(64, 4, 512, "width")
    layers: int = number(2, 1, 6, "layers")
    dropout: float = number(0.25, 0, 0.95, "dropout")
    members: int = number(3, 1, 16, "members")
    # Retrieval
    retriever: Literal["structure", "attributes"] = choice("attributes", "retriever")
    retriever_steps: int = number(60, 0, 20000, "retriever steps")
    retrieved: int = number(10, 0, 50, "retrieved")
    shortlist: int = number(64, 1, 4096, "shortlist")
    aligned_edges: int = number(64, 4, 512, "aligned edges")
    vote: bool = choice(True, "vote")
    # Stage one
    steps: int = number(300, 1, 100000, "steps")
    batch_size: int = number(128, 2, 4096, "batch size")
    learning_rate: float = number(0.005, 1e-06, 1, "learning rate")
    weight_decay: float = number(0.2, 0, 10, "weight decay")
    anneal: bool = choice(True, "anneal")
    sampling: Literal["instance", "oversample", "augment_tail"] = choice("instance", "sampling")
    class_weights: bool = choice(False, "class weights")
    logit_adjustment: float = number(1.2, 0, 4, "logit adjustment")
    jitter: float = number(0.15, 0, 2, "jitter")
    warp: float = number(0.15, 0, 2, "warp")
    augment_rate: float = number(0.2, 0, 0.95, "augment rate")
    classify_views: bool = choice(True, "classify views")
    retrieval_weight: float = number(0.1, 0, 100, "retrieval weight")
    contrast: Literal["none", "plain", "balanced"] = choice("balanced", "contrast")
    contrast_weight: float = number(0.3, 0, 100, "contrast weight")
    temperature: float = number(0.2, 0.01, 10, "temperature")
    alpha: float = number(0.05, 0, 1, "alpha")
    # Stage two
    classifier_steps: int = number(100, 0, 20000, "classifier steps")
    classifier_decay: float = number(0.01, 0, 10, "classifier decay")
    max_norm: float = number(1.0, 0, 100, "max norm")
