"""The training graphs that a model keeps, and the search among them."""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from engine.longtail.alignment import Index, Retriever
from engine.longtail.attribute_retriever import AttributeRetriever
from engine.longtail.batch import Encoded
from engine.longtail.isonet import StructureRetriever
from engine.longtail.pretraining import matching_set, pretrain
from engine.longtail.settings import RahnetSettings
from engine.training.progress import Progress, Steps
from engine.training.seeding import seeded

Pretrained = dict[
    tuple[int, int], dict[str, Tensor]
]  # structure retrievers, by their steps and size
_RARITY = 1.4  # a vote is divided by its class's size to this power; above 1, since few examples cover a class badly
_HANDICAP = 0.01  # a shortlist's bias against large classes, for each factor of e in size


@dataclass
class Matches:
    """Each query's retrieved graphs, nearest first."""

    rows: Tensor  # [queries, count], in the corpus
    distances: Tensor
    votes: Tensor  # each row sums to 1


class Corpus(nn.Module):
    def __init__(
        self, graphs: Encoded, ids: list[str], y: Tensor, settings: RahnetSettings
    ) -> None:
        super().__init__()
        self.graphs, self.ids, self.settings = graphs, ids, settings
        self.y = nn.Buffer(y)
        self.head_start = nn.Buffer(torch.zeros(len(ids)))
        self.retriever: Retriever = (
            StructureRetriever(settings.aligned_edges)
            if settings.retriever == "structure"
            else AttributeRetriever(
                settings.aligned_edges, graphs.x.shape[1], graphs.edge_x.shape[1]
            )
        )
        self._index: Index | None = None

    def arrays(self) -> dict[str, Tensor]:
        return {
            field.name: torch.from_numpy(getattr(self.graphs, field.name))
            for field in fields(self.graphs)
        }

    def learn(self, seed: int, pretrained: Pretrained) -> Steps[Matches]:
        """Train the retriever, and return what each training graph retrieves among the others."""
        s, retriever = self.settings, self.retriever
        if isinstance(retriever, StructureRetriever):
            key = (s.retriever_steps, s.aligned_edges)
            if key not in pretrained:
                pretrained[key] = yield from seeded(self._pretrain(seed), seed, self.y.device)
            retriever.load_state_dict(pretrained[key])
        yield Progress("Aligning the training graphs")
        retriever.eval()
        itself = torch.arange(len(self.ids), device=self.y.device)
        candidates, parts = self._search(self.index(), itself, s.retrieved)
        if isinstance(retriever, AttributeRetriever):
            yield from retriever.learn(candidates, parts, self.y, s.retriever_steps)
            self.head_start.copy_(retriever.head_start(parts).detach())
        return self._choose(candidates, parts, s.retrieved)

    def _pretrain(self, seed: int) -> Steps[dict[str, Tensor]]:
        """With a random stream of its own, so that the rest of training is the same whether or not it ran."""
        retriever = StructureRetriever(self.settings.aligned_edges).to(self.y.device)
        examples = yield from matching_set(self.graphs, np.random.default_rng(seed))
        yield from pretrain(retriever, examples, self.settings.retriever_steps)
        return retriever.state_dict()

    def index(self) -> Index:
        if self._index is None or self._index.vectors.device != self.y.device:
            self._index = self.retriever.index(self.graphs, self.y.device)
        return self._index

    def rest(self) -> None:
        """Hold nothing on a GPU."""
        self._index = None if self.y.is_cuda else self._index
        self.cpu()

    def find(self, graphs: Encoded, ids: list[str], count: int) -> Matches:
        """The `count` matches of each graph. A training graph is not among its own."""
        itself = torch.from_numpy(self._own_rows(graphs, ids)).to(self.y.device)
        return self._choose(
            *self._search(self.retriever.index(graphs, self.y.device), itself, count), count
        )

    def _own_rows(self, graphs: Encoded, ids: list[str]) -> np.ndarray:
        """An id alone proves nothing, since every list of graphs counts from 0."""
        rows = pd.Index(self.ids).get_indexer(ids)
        for row in np.flatnonzero(rows >= 0).tolist():
            if not all(map(np.array_equal, graphs.parts(row), self.graphs.parts(rows[row]))):
                rows[row] = -1
        return rows

    def _log_sizes(self) -> Tensor:
        """Of each training graph's class, where matches vote; otherwise classes play no part in retrieval."""
        return torch.bincount(self.y).log()[self.y] * isinstance(self.retriever, AttributeRetriever)

    def _search(self, queries: Index, itself: Tensor, count: int) -> tuple[Tensor, Tensor]:
        shortlist = max(count, self.settings.shortlist)
        return self.retriever.search(
            queries, self.index(), shortlist, itself, _HANDICAP * self._log_sizes()
        )

    @torch.no_grad()
    def _choose(self, candidates: Tensor, parts: Tensor, count: int) -> Matches:
        """The strongest votes. A class's vote is shared among its graphs, so a rare class is not outnumbered."""
        distances = self.retriever.distance(parts)
        strength, best = (
            (self.head_start - _RARITY * self._log_sizes())[candidates] - distances
        ).topk(min(count, distances.shape[1]))
        distances, order = distances.gather(1, best).sort(dim=1, stable=True)
        return Matches(
            candidates.gather(1, best.gather(1, order)),
            distances,
            strength.gather(1, order).softmax(1),
        )
