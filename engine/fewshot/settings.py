"""COLA's settings. Their defaults are the default recipe, and `recipes/` holds the others."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from engine.core.errors import InputError
from engine.core.settings import Settings, choice, number
from engine.features.sentences import SENTENCE_MODEL
from engine.fewshot.encoders import ENCODERS

RECIPES = Path(__file__).parent / "recipes"
_MOST_DROPPED = 0.95
Width = Annotated[int, Field(ge=2, le=1_024)]


class ColaSettings(Settings):
    """How COLA's encoder is built and trained."""

    # The input
    scaling: Literal["adaptive", "row_sum"] = choice(
        "adaptive", "TF-IDF for counts and standard scores for the rest; or rows that sum to 1"
    )
    components: int = number(
        256, 0, 1_024, "Principal components that the encoder reads; 0 for the features themselves"
    )

    sentence_model: str | None = choice(
        SENTENCE_MODEL, "The model that reads text: a name on the Hub, a folder, or none"
    )
    relative_weights: bool = choice(
        True, "Whether edge weights count in proportion to their median, whatever their unit"
    )

    # The encoder
    encoder: Literal[*ENCODERS] = choice("gcn", "The kind of encoder")  # type: ignore[valid-type]
    widths: list[Width] = choice([128], "The width of each layer", min_length=1, max_length=6)
    dropout: float = number(0.0, 0, _MOST_DROPPED, "Dropout between layers")
    momentum: float = number(0.9, 0, 1, "The share of its weights that the momentum encoder keeps")

    # The tasks
    ways: int = number(32, 2, 256, "Random nodes that stand as the classes of a task")
    shots: int = number(20, 1, 100, "Supports looked up for each way")
    tasks: int = number(16, 1, 1_000, "Tasks in a step")
    pool: int = number(4_096, 128, 10_000_000, "The most nodes that serve as queries and supports")
    temperature: float = number(0.45, 0.01, 10, "τ of the contrastive loss")
    lookup_from: Literal["lookup", "query"] = choice(
        "lookup", "The embedding with which a way looks up its supports"
    )
    support_from: Literal["support", "query"] = choice(
        "support", "The embedding in which supports are found and scored"
    )
    extra_negatives: int = number(0, 0, 20_000, "Random nodes added to a task's negatives")

    # The augmentations
    query_edge_drop: float = number(0.9, 0, _MOST_DROPPED, "Edges dropped for the query embedding")
    query_feature_drop: float = number(
        0.25, 0, _MOST_DROPPED, "Feature columns dropped for the query embedding"
    )
    edge_drop: float = number(0.02, 0, _MOST_DROPPED, "Edges dropped for the other two embeddings")
    feature_drop: float = number(
        0.02, 0, _MOST_DROPPED, "Feature columns dropped for the other two embeddings"
    )

    # The optimiser
    steps: int = number(100, 1, 100_000, "Training steps. Giving them sets `epochs` to 0")
    epochs: int = number(0, 0, 500, "Passes over the pool, in place of `steps` unless 0")
    schedule_epochs: int = number(0, 0, 10_000, "Epochs of the cosine schedule; 0 for none")
    learning_rate: float = number(0.0035, 1e-6, 1, "Adam's learning rate")
    weight_decay: float = number(0.0015, 0, 10, "The L2 penalty")

    # The labeler
    classifier: Literal["blend", "logistic"] = choice(
        "blend", "Ridge on a blend of views; or the paper's logistic regression on the embedding"
    )

    unit_embedding: bool = choice(False, "Whether `embed` scales each row to unit length")

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """Of `steps` and `epochs`, the one given last decides how long training is."""
        if "steps" not in changes:
            return super().changed(changes)
        if changes.get("epochs"):
            raise InputError("Give steps or epochs, not both: each says how long to train.")
        return super().changed({**changes, "epochs": 0})
