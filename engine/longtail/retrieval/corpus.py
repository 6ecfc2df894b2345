"""The training graphs that a model keeps, and the search among them."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from engine.longtail.batch import Encoded, flag_columns
from engine.longtail.profiles.ridge import ProfileClassifiers
from engine.longtail.retrieval.attributes import AttributeRetriever
from engine.longtail.retrieval.isonet import StructureRetriever
from engine.longtail.retrieval.pretraining import pretrain
from engine.longtail.retrieval.retriever import Index, Retriever, with_sketches
from engine.longtail.retrieval.subgraphs import matching_set
from engine.longtail.settings import RahnetSettings
from engine.training.progress import Progress, Steps
from engine.training.seeding import seeded

# The weights of structure retrievers, by their steps and their size.
Pretrained = dict[tuple[int, int], dict[str, Tensor]]
_MOST_REMEMBERED, _MOST_SEARCHES = 1_000_000, 200  # matches, at 16 bytes each, and their searches


@dataclass
class Matches:
    """Each query's retrieved graphs, nearest first.

    Attributes:
        rows: [queries, count], their rows in the corpus.
        distances: [queries, count], the retriever's distances to them.
        votes: [queries, count], their shares of the query's vote, which sum to 1.
        nearest: [queries], the least distance to any candidate, retrieved or not.
    """

    rows: Tensor
    distances: Tensor
    votes: Tensor
    nearest: Tensor

    def __getitem__(self, queries: Tensor) -> "Matches":
        return Matches(*(values[queries] for values in vars(self).values()))


class Corpus(nn.Module):
    """The training graphs with their retriever.

    A match j of class size n_j, at the distance d_j, has the strength

        s_j = hubness correction_j − d_j − vote_rarity · log n_j

    The strongest are retrieved, and share the vote as softmax(s). Under the structure retriever,
    which knows nothing of classes, s_j = −d_j.

    Args:
        graphs: The training graphs.
        ids: Their ids.
        y: [graphs], their class numbers.
        settings: Those of retrieval.
        profiles: Each adds a term to the attribute retriever's distance.
    """

    def __init__(
        self,
        graphs: Encoded,
        ids: list[str],
        y: Tensor,
        settings: RahnetSettings,
        profiles: ProfileClassifiers | None = None,
    ) -> None:
        super().__init__()
        self.graphs = graphs
        self.ids = ids
        self.settings = settings
        self.y = nn.Buffer(y)
        self.hubness_correction = nn.Buffer(torch.zeros(len(ids)))
        # In format 1 a TU collection's ids counted from 0, and now they count from 1.
        self.ids_may_lag = nn.Buffer(torch.tensor(False))
        self.retriever: Retriever
        self._sketches: Callable[[Encoded], list[Tensor]] | None = None
        if settings.retriever == "structure":
            self.retriever = StructureRetriever(settings.aligned_edges)
        else:
            widths = graphs.x.shape[1], graphs.edge_x.shape[1]
            further_terms = len(profiles.names) if profiles else 0
            self.retriever = AttributeRetriever(settings.aligned_edges, *widths, further_terms)
            self._sketches = profiles.sketches if profiles else None
        self._has_types_alone = bool(flag_columns(graphs.x).all())
        self._index: Index | None = None
        self._remembered: dict[bytes, Matches] = {}

    def learn(self, seed: int, pretrained: Pretrained) -> Steps[Matches]:
        """Train the retriever, and return what each training graph retrieves among the others.

        Args:
            seed: Of the structure retriever's pre-training.
            pretrained: Pre-trainings on these graphs with this seed. A new one is added.
        """
        settings, retriever = self.settings, self.retriever
        if isinstance(retriever, StructureRetriever):
            key = (settings.retriever_steps, settings.aligned_edges)
            if key not in pretrained:
                # On a stream of its own, so that the rest is the same whether or not it ran.
                pretrained[key] = yield from seeded(self._pretrain(seed), seed, self.y.device)
            retriever.load_state_dict(pretrained[key])

        yield Progress("Aligning the training graphs")
        retriever.eval()
        itself = torch.arange(len(self.ids), device=self.y.device)
        candidates, terms = self._search(self.index(), itself, settings.retrieved)
        if isinstance(retriever, AttributeRetriever):
            yield from retriever.learn(candidates, terms, self.y, settings.retriever_steps)
            self.hubness_correction.copy_(retriever.hubness_correction(terms).detach())
        return self._strongest(candidates, terms, settings.retrieved)

    def find(self, graphs: Encoded, ids: list[str], count: int) -> Matches:
        """`count` matches for each of `graphs`. With its own id in `ids`, none matches itself.

        Recent searches are remembered, since answers and their matches are often asked in turn.
        """
        own_rows = self._own_rows(graphs, ids)
        key = _digest(*vars(graphs).values(), own_rows, np.array(count))
        matches = self._remembered.get(key)
        if matches is None:
            itself = torch.from_numpy(own_rows).to(self.y.device)
            candidates, terms = self._search(self.describe(graphs), itself, count)
            matches = self._strongest(candidates, terms, count)
            remembered = sum(each.rows.numel() for each in list(self._remembered.values()))
            if remembered > _MOST_REMEMBERED or len(self._remembered) > _MOST_SEARCHES:
                self._remembered = {}
            self._remembered[key] = matches
        return matches

    def describe(self, graphs: Encoded) -> Index:
        """The index of `graphs`."""
        index = self.retriever.index(graphs, self.y.device)
        if self._sketches is None:
            return index
        return with_sketches(index, self._sketches(graphs), self._has_types_alone)

    def index(self) -> Index:
        """The training graphs' index, which is made when first needed."""
        if self._index is None or self._index.vectors.device != self.y.device:
            self._index = self.describe(self.graphs)
        return self._index

    def rest(self) -> None:
        """Hold nothing on a GPU, once the module is moved."""
        if self.y.is_cuda:
            self._index, self._remembered = None, {}

    def _pretrain(self, seed: int) -> Steps[dict[str, Tensor]]:
        retriever = StructureRetriever(self.settings.aligned_edges).to(self.y.device)
        examples = yield from matching_set(self.graphs, np.random.default_rng(seed))
        yield from pretrain(retriever, examples, self.settings.retriever_steps)
        return retriever.state_dict()

    def _own_rows(self, graphs: Encoded, ids: list[str]) -> np.ndarray:
        """Each graph's row here, or -1. An id alone proves nothing: every list counts from 0."""
        spellings = [ids]
        if self.ids_may_lag:
            spellings.append([str(int(each) - 1) if each.isdecimal() else each for each in ids])
        own_rows = np.full(len(ids), -1)
        for spelling in spellings:
            candidates = pd.Index(self.ids).get_indexer(spelling)
            for row in np.flatnonzero((candidates >= 0) & (own_rows < 0)).tolist():
                pairs = zip(graphs.one(row), self.graphs.one(candidates[row]))
                if all(np.array_equal(asked, kept) for asked, kept in pairs):
                    own_rows[row] = candidates[row]
        return own_rows

    def _log_class_sizes(self) -> Tensor:
        """[corpus], for each training graph."""
        if isinstance(self.retriever, StructureRetriever):
            return torch.zeros_like(self.hubness_correction)
        return torch.bincount(self.y).log()[self.y]

    def _search(self, queries: Index, itself: Tensor, count: int) -> tuple[Tensor, Tensor]:
        shortlist = max(count, self.settings.shortlist)
        handicap = self.settings.shortlist_rarity * self._log_class_sizes()
        return self.retriever.search(queries, self.index(), shortlist, itself, handicap)

    @torch.no_grad()
    def _strongest(self, candidates: Tensor, terms: Tensor, count: int) -> Matches:
        distances = self.retriever.distance(terms)
        bias = self.hubness_correction - self.settings.vote_rarity * self._log_class_sizes()
        strengths, chosen = (bias[candidates] - distances).topk(min(count, distances.shape[1]))
        nearest = distances.amin(dim=1)
        distances, nearest_first = distances.gather(1, chosen).sort(dim=1, stable=True)
        rows = candidates.gather(1, chosen).gather(1, nearest_first)
        return Matches(rows, distances, strengths.gather(1, nearest_first).softmax(dim=1), nearest)


def _digest(*arrays: np.ndarray) -> bytes:
    digest = hashlib.sha256(repr([array.shape for array in arrays]).encode())
    for array in arrays:
        digest.update(array.tobytes())
    return digest.digest()
