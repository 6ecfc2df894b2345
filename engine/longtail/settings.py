"""RAHNet's settings. Their defaults are the default recipe, and `recipes/` holds the others."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from engine.core.errors import InputError
from engine.core.settings import Settings, choice, number
from engine.longtail.encoders import ENCODERS

RECIPES = Path(__file__).parent / "recipes"
if TYPE_CHECKING:
    EncoderName = str
else:
    EncoderName = Literal[*ENCODERS]

# The second of each pair adapts the first to the data. To give only the first turns that off.
_ADAPTED_BY = [
    ("members", "ensemble_room"),
    ("steps", "least_epochs"),
    ("batch_size", "batch_room"),
    ("batch_size", "batch_per_class"),
    ("shortlist", "shortlist_per_class"),
]
_PROFILE_WEIGHTS = {
    "composition": "composition_weight",
    "subtrees": "subtree_weight",
    "columns": "column_weight",
}
# These need the training graphs, which a model without retrieval does not keep.
_OFF_WITHOUT_RETRIEVAL = {
    "vote": False,
    "novelty_damping": 0.0,
    "borrowed_spread": 0.0,
    **dict.fromkeys(_PROFILE_WEIGHTS.values(), 0.0),
}


class RahnetSettings(Settings):
    """How RAHNet is built and trained, and how it answers. docs/rahnet.md has the equations."""

    # The networks
    encoder: EncoderName = choice("edge", "The kind of graph encoder")
    width: int = number(64, 4, 512, "The width of the encoder's layers")
    layers: int = number(2, 1, 6, "Rounds of message passing")
    dropout: float = number(0.25, 0, 0.95, "Dropout before the classifier")
    members: int = number(
        3, 1, 16, "Networks whose logits are averaged. Giving it sets `ensemble_room` to 0"
    )
    ensemble_room: int = number(
        330_000, 0, 10**12, "Nodes and edges, for each class, that all members may visit; 0 for any"
    )

    # Retrieval
    retrieved: int = number(10, 0, 50, "q, the training graphs retrieved for a graph; 0 for none")
    retriever: Literal["structure", "attributes"] = choice(
        "attributes", "The paper's subgraph distance; or a symmetric one that sees features"
    )
    retriever_steps: int = number(60, 0, 20_000, "Steps in which the retriever learns")
    shortlist: int = number(64, 1, 4_096, "Candidates from a vector search that are then aligned")
    shortlist_per_class: int = number(
        8, 0, 4_096, "The most candidates for each class; 0, as when `shortlist` is given, for any"
    )
    aligned_edges: int = number(64, 4, 512, "The most edges, and nodes, of a graph to be aligned")
    shortlist_rarity: float = number(
        0.01, 0, 1, "The shortlist's bias against a class, for each factor of e in its size"
    )
    vote_rarity: float = number(
        1.4, 0, 4, "A match's strength is divided by the size of its class to this power"
    )

    # Stage one
    steps: int = number(300, 1, 100_000, "Steps of stage one. Giving it sets `least_epochs` to 0")
    least_epochs: int = number(
        12, 0, 1_000, "A large training set gets up to ten times the steps, to be seen this often"
    )
    batch_size: int = number(128, 2, 4_096, "Graphs in a batch. Giving it sets the next two to 0")
    batch_per_class: int = number(10, 0, 4_096, "The most graphs for each class; 0 for any")
    batch_room: int = number(
        5_000, 0, 10_000_000, "Nodes and edges in a batch of large graphs; 0 for no limit"
    )
    deals: int = number(4, 1, 100, "The most times that batches are dealt before they are replayed")
    learning_rate: float = number(0.005, 1e-6, 1, "Adam's learning rate in stage one")
    weight_decay: float = number(0.2, 0, 10, "AdamW's decay in stage one")
    anneal: bool = choice(True, "Whether the rate warms up and then falls on a cosine")
    logit_adjustment: float = number(
        1.2, 0, 4, "The multiple of each class's log size that is added to its logit in training"
    )
    jitter: float = number(0.15, 0, 2, "Noise on each node's measurements, in standard deviations")
    warp: float = number(0.15, 0, 2, "The strength of a random affine map of those, one a graph")
    augment_rate: float = number(
        0.2, 0, 0.95, "The share of a graph that its augmented copy changes"
    )
    classify_views: bool = choice(True, "Whether the classifier also learns from augmented copies")
    retrieval_weight: float = number(0.1, 0, 100, "η_ret, the weight of the retrieval loss")
    contrast: Literal["none", "plain", "balanced"] = choice(
        "balanced", "No contrastive loss; supervised contrast; or that with class centres"
    )
    contrast_weight: float = number(0.3, 0, 100, "η_con, the weight of the contrastive loss")
    temperature: float = number(0.2, 0.01, 10, "τ of the contrastive loss")
    alpha: float = number(0.05, 0, 1, "α, the weight of a graph beside its class's centre")

    # Stage two
    classifier_steps: int = number(60, 0, 20_000, "Steps of stage two; 0 for none")
    classifier_batch: int = number(256, 2, 65_536, "Graphs drawn for a step of stage two")
    classifier_rate: float = number(0.002, 1e-6, 1, "Adam's learning rate in stage two")
    classifier_adjustment: float = number(
        0.3, 0, 4, "The logit adjustment of stage two, on top of its balanced sampling"
    )
    borrowed_spread: float = number(
        2.0, 0, 10, "The multiple of a match's deviation from its class that a drawn graph is given"
    )
    classifier_decay: float = number(0.0, 0, 10, "The L2 penalty in stage two")
    max_norm: float = number(0.0, 0, 100, "δ, the longest that a class's weights get; 0 for any")

    # The profiles
    composition_weight: float = number(
        1.0, 0, 100, "The starting weight of the classifier on pooled features; 0 for none"
    )
    subtree_weight: float = number(0.4, 0, 100, "That of the one on subtree counts; 0 for none")
    column_weight: float = number(1.0, 0, 100, "That of the one on whole-graph columns; 0 for none")
    profile_graphs: int = number(
        3_000, 2, 20_000, "The most graphs that they are fitted on. Large classes are thinned"
    )
    profile_penalty: float = number(0.3, 1e-3, 1e3, "λ of their kernel ridge regression")
    profile_rarity: float = number(0.5, 0, 2, "γ, the power of a class's rarity in their targets")

    # The answer
    vote: bool = choice(True, "Whether the retrieved graphs vote on the answer")
    vote_weight: float = number(0.3, 0.01, 10, "The starting weight of the vote")
    vote_floor: float = number(0.01, 1e-6, 1, "The share of the vote that any class is granted")
    network_weight: float = number(0.4, 0.01, 10, "The networks' weight beside the other parts")
    left_out_share: float = number(
        0.7,
        0,
        1,
        "Scales the weights that left-out training graphs give; 0 keeps the starting ones",
    )
    novelty_damping: float = number(
        20.0, 0, 1e4, "How fast confidence falls as novelty passes 1; 0 for not at all"
    )

    @property
    def profile_weights(self) -> dict[str, float]:
        """The starting weight of each profile, by its name."""
        return {name: getattr(self, setting) for name, setting in _PROFILE_WEIGHTS.items()}

    @property
    def has_second_view(self) -> bool:
        """Whether any loss reads an augmented copy of each graph."""
        return self.classify_views or self.contrast != "none"

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """These settings with `changes`, of which each is honoured or refused.

        Raises:
            InputError: For a change to a part that is switched off, or a value out of range.
        """
        implied: dict[str, Any] = {adapter: 0 for name, adapter in _ADAPTED_BY if name in changes}
        result = super().changed({**implied, **changes})
        if not result.retrieved:
            for name in _OFF_WITHOUT_RETRIEVAL:
                if name in changes and getattr(result, name):
                    raise InputError(
                        f"{name} needs the training graphs, which a model with retrieved: 0 does "
                        "not keep. Leave one of them out."
                    )
            result = result.model_copy(update=_OFF_WITHOUT_RETRIEVAL)
        if result.shortlist < result.retrieved:
            raise InputError(
                f"A shortlist of {result.shortlist} cannot hold the {result.retrieved} graphs to "
                "be retrieved. Raise shortlist, or lower retrieved."
            )
        for name, reason in result._without_effect().items():
            if name in changes and getattr(result, name) != getattr(self, name):
                raise InputError(f"{name} has no effect with {reason}. Leave one of them out.")
        return result

    def _without_effect(self) -> dict[str, str]:
        """The settings that nothing reads, each with the reason."""
        unread: dict[str, str] = {}

        def unless(is_read: object, reason: str, *names: str) -> None:
            if not is_read:
                unread.update(dict.fromkeys(names, reason))

        by_class = ("shortlist_rarity", "vote_rarity")
        unless(self.retriever == "attributes", "retriever: structure", *by_class)
        unless(self.vote, "vote: false", "vote_weight", "vote_floor")
        has_profiles = any(self.profile_weights.values())
        unless(has_profiles, "no profile", "profile_penalty", "profile_rarity")
        fused = ("network_weight", "left_out_share", "profile_graphs")
        unless(self.vote or has_profiles, "neither the vote nor a profile", *fused)
        retrieval = (
            "retriever",
            "retriever_steps",
            "shortlist",
            "shortlist_per_class",
            "aligned_edges",
            *by_class,
        )
        unless(self.retrieved, "retrieved: 0", *retrieval, "retrieval_weight")
        unless(self.contrast == "balanced", f"contrast: {self.contrast}", "alpha")
        unless(self.contrast != "none", "contrast: none", "contrast_weight", "temperature")
        unless(self.has_second_view, "neither contrast nor classify_views", "augment_rate")
        stage_two = (
            "classifier_batch",
            "classifier_rate",
            "classifier_adjustment",
            "borrowed_spread",
            "classifier_decay",
            "max_norm",
        )
        unless(self.classifier_steps, "classifier_steps: 0", *stage_two)
        return unread
