"""RAHNet's settings. The values are in `recipes/`, and docs/methods.md explains them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

RECIPES = Path(__file__).parent / "recipes"


@dataclass(frozen=True)
class Settings:
    encoder: Literal["sage", "edge"]
    width: int
    layers: int
    dropout: float
    members: int  # networks whose answers are averaged
    # Retrieval
    retriever: Literal["structure", "attributes"]
    retriever_steps: int
    retrieved: int  # 0 turns retrieval off
    shortlist: int
    aligned_edges: int
    vote: bool
    # Stage one
    steps: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    anneal: bool
    sampling: Literal["instance", "oversample", "augment_tail"]
    class_weights: bool
    logit_adjustment: float
    jitter: float
    warp: float
    augment_rate: float
    classify_views: bool  # whether L_base also sees the augmented view
    retrieval_weight: float
    contrast: Literal["none", "plain", "balanced"]
    contrast_weight: float
    temperature: float
    alpha: float
    # Stage two
    classifier_steps: int  # 0 skips it
    classifier_decay: float
    max_norm: float  # 0 leaves the norms free
