"""Everything that RAHNet learns, and the evidence that each part gives for a graph."""

from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor, nn

from engine.longtail import fusion
from engine.longtail.batch import Encoded
from engine.longtail.network import Network
from engine.longtail.novelty import Familiarity
from engine.longtail.profiles.ridge import ProfileClassifiers
from engine.longtail.retrieval.corpus import Corpus, Matches, Pretrained
from engine.longtail.settings import RahnetSettings
from engine.numerics.neighbours import sample_rows
from engine.training.progress import Progress, Steps

NETWORKS, VOTE = "networks", "vote"
_LATE_SAMPLE = 300  # training graphs that set the scales of a model that was saved without them


@dataclass
class Evidence:
    """What the parts say of some graphs.

    Attributes:
        scores: [graphs, classes, parts], in the order of `Ensemble.parts`, before their weights.
        matches: The retrieved graphs, if there was a search.
        novelty: [graphs], if there was a search.
        likeness: [graphs, retrieved], each match's as a percentile, if there was a search.
    """

    scores: Tensor
    matches: Matches | None = None
    novelty: Tensor | None = None
    likeness: Tensor | None = None


class Ensemble(nn.Module):
    """The trained state of a model.

    Args:
        graphs: The training graphs.
        ids: Their ids.
        y: [graphs], their class numbers.
        classes: The number of classes.
        settings: The recipe.

    Attributes:
        parts: The names of the parts of an answer: the networks, the vote, and each profile.
        prior_weights: [parts], their weights without a validation set.
        fusion_weights: [parts], their weights in an answer.
    """

    def __init__(
        self, graphs: Encoded, ids: list[str], y: Tensor, classes: int, settings: RahnetSettings
    ) -> None:
        super().__init__()
        self.settings = settings
        self.classes = classes
        self.members = nn.ModuleList(
            Network(graphs, classes, settings) for _ in range(settings.members)
        )
        profiles = ProfileClassifiers(graphs, classes, settings)
        self.profiles = profiles if profiles.names else None
        self.corpus = (
            Corpus(graphs, ids, y, settings, self.profiles) if settings.retrieved else None
        )
        self.familiarity = Familiarity(1 + len(profiles.names)) if settings.retrieved else None

        weights = {NETWORKS: settings.network_weight, VOTE: 0.0}
        if settings.vote:
            weights[VOTE] = settings.vote_weight
        weights |= {name: settings.profile_weights[name] for name in profiles.names}
        if not settings.vote and not profiles.names:
            weights[NETWORKS] = 1.0
        self.parts = list(weights)
        self.prior_weights = nn.Buffer(torch.tensor(list(weights.values())))
        self.fusion_weights = nn.Buffer(self.prior_weights.clone())

    @property
    def networks(self) -> list[Network]:
        """The members, whose logits are averaged."""
        return cast(list[Network], list(self.members))

    def learn_corpus(self, seed: int, pretrained: Pretrained) -> Steps[Tensor | None]:
        """Learn all but the networks. Returns each training graph's matches [graphs, retrieved].

        The vote and the profiles can each answer for a training graph as if it were left out, so
        their weights need no validation set. The arguments are those of `Corpus.learn`.
        """
        if self.corpus is None:
            return None
        y = self.corpus.y
        rows = sample_rows(len(y), self.settings.profile_graphs).to(y.device)
        of_profiles = torch.zeros(len(rows), self.classes, 0, device=y.device)
        if self.profiles:
            yield Progress("Fitting the profiles")
            of_profiles = self.profiles.fit(y)
            rows = self.profiles.supports
        matches = yield from self.corpus.learn(seed, pretrained)
        self._set_scales(matches[rows])

        if self.settings.left_out_share:
            left_out = torch.cat([self._log_votes(matches[rows])[..., None], of_profiles], dim=2)
            has_company = torch.bincount(y)[y[rows]] > 1
            prior = self.prior_weights[1:] / self.settings.left_out_share
            alone = fusion.fit_weights(left_out[has_company], y[rows][has_company], prior)
            self.prior_weights[1:] = self.settings.left_out_share * alone.to(y.device)
            self.fusion_weights.copy_(self.prior_weights)
        return matches.rows

    @torch.no_grad()
    def evidence(self, graphs: Encoded, ids: list[str], search: bool = True) -> Evidence:
        """What each part says of `graphs`.

        Args:
            graphs: What to classify. Memory grows with their number, so give a thousand or so.
            ids: Their ids, by which a training graph is kept from voting for itself.
            search: Whether to search the corpus. Without that, the vote is even.
        """
        logits = [network.classify(network.embed(graphs)) for network in self.networks]
        scores = {NETWORKS: torch.stack(logits).mean(dim=0).log_softmax(dim=1)}
        scores[VOTE] = torch.zeros_like(scores[NETWORKS])
        if self.profiles:
            scores |= self.profiles.scores(graphs)
        if not (search and self.corpus and self.familiarity):
            return Evidence(torch.stack(list(scores.values()), dim=2))

        matches = self.corpus.find(graphs, ids, self.settings.retrieved)
        scores[VOTE] = self._log_votes(matches)
        by_profile = self.profiles.distances(graphs) if self.profiles else []
        nearest = torch.stack([matches.nearest, *(each.amin(dim=1) for each in by_profile)], dim=1)
        familiarity = self.scales()
        return Evidence(
            torch.stack(list(scores.values()), dim=2),
            matches,
            familiarity.novelty(nearest),
            familiarity.likeness(matches.distances),
        )

    def scales(self) -> Familiarity:
        """The scales of novelty and likeness, of a model with a corpus."""
        corpus, familiarity = cast(Corpus, self.corpus), cast(Familiarity, self.familiarity)
        if not familiarity.is_fitted:
            rows = sample_rows(len(corpus.ids), _LATE_SAMPLE).numpy()
            ids = [corpus.ids[row] for row in rows]
            self._set_scales(corpus.find(corpus.graphs.take(rows), ids, self.settings.retrieved))
        return familiarity

    def rest(self) -> None:
        """Hold nothing on a GPU."""
        for part in (self.corpus, self.profiles):
            if part:
                part.rest()
        self.cpu()

    def _log_votes(self, matches: Matches) -> Tensor:
        """[graphs, classes], the log of each class's share of the vote."""
        voters = cast(Corpus, self.corpus).y[matches.rows]
        shares = matches.votes.new_zeros(len(voters), self.classes)
        return (shares.scatter_add(1, voters, matches.votes) + self.settings.vote_floor).log()

    def _set_scales(self, matches: Matches) -> None:
        """From the `matches` of training graphs: the profiles' supports, if there are any."""
        nearest, typical = [matches.nearest], [matches.distances.mean()]
        for distances in self.profiles.distances() if self.profiles else []:
            typical.append(distances.mean())
            nearest.append(distances.fill_diagonal_(torch.inf).amin(dim=1))
        familiarity = cast(Familiarity, self.familiarity)
        familiarity.fit(torch.stack(nearest, dim=1), torch.stack(typical), matches.distances)
