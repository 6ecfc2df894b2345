"""Everything that RAHNet learns: its networks, its corpus, and how their answers are joined."""

from typing import cast

import torch
from torch import Tensor, nn

from engine.longtail.batch import Encoded
from engine.longtail.network import Network
from engine.longtail.retrieval.corpus import Corpus
from engine.longtail.settings import RahnetSettings


class Ensemble(nn.Module):
    """The trained state of a model.

    Args:
        graphs: The training graphs.
        ids: Their ids.
        y: [graphs], their class numbers.
        classes: The number of classes.
        settings: The recipe.

    Attributes:
        fusion_weights: [2], the weights of the networks and of the vote in an answer.
    """

    def __init__(
        self, graphs: Encoded, ids: list[str], y: Tensor, classes: int, settings: RahnetSettings
    ) -> None:
        super().__init__()
        self.settings = settings
        self.members = nn.ModuleList(
            Network(graphs, classes, settings) for _ in range(settings.members)
        )
        self.corpus = Corpus(graphs, ids, y, settings) if settings.retrieved else None
        self.fusion_weights = nn.Buffer(self.prior_weights())

    @property
    def networks(self) -> list[Network]:
        """The members, whose logits are averaged."""
        return cast(list[Network], list(self.members))

    def prior_weights(self) -> Tensor:
        """`fusion_weights` before any validation."""
        if not self.settings.vote:
            return torch.tensor([1.0, 0.0])
        return torch.tensor([self.settings.network_weight, self.settings.vote_weight])

    @torch.no_grad()
    def evidence(self, graphs: Encoded, ids: list[str], retrieval: bool = True) -> Tensor:
        """The log-probabilities [graphs, classes, 2] that the networks and the vote give.

        Args:
            graphs: What to classify.
            ids: Their ids, by which a training graph is kept from voting for itself.
            retrieval: Whether matches vote.
        """
        logits = [network.classify(network.embed(graphs)) for network in self.networks]
        of_networks = torch.stack(logits).mean(dim=0).log_softmax(dim=1)
        of_vote = torch.zeros_like(of_networks)
        if self.corpus and self.settings.vote and retrieval:
            matches = self.corpus.find(graphs, ids, self.settings.retrieved)
            shares = of_vote.scatter_add(1, self.corpus.y[matches.rows], matches.votes)
            of_vote = (shares + self.settings.vote_floor).log()
        return torch.stack([of_networks, of_vote], dim=2)

    def rest(self) -> None:
        """Hold nothing on a GPU."""
        if self.corpus:
            self.corpus.rest()
        self.cpu()
