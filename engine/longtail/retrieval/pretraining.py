"""Teaching the structure retriever to rank the graphs that contain a query before the others."""

import numpy as np
import torch
from sklearn.metrics import average_precision_score
from torch import Tensor

from engine.longtail.retrieval.isonet import StructureRetriever
from engine.longtail.retrieval.sets import Sets
from engine.longtail.retrieval.subgraphs import MatchingSet
from engine.training.progress import Steps
from engine.training.trainer import Trainer

PHASE = "Pre-training the retriever"
_MARGIN = 0.5  # γ, as in ISONet
_RATE, _DECAY = 3e-3, 5e-4
_QUERIES_A_STEP = 16
_MATCHES_A_QUERY = 3  # graphs that contain it, and as many that do not


def hinge_loss(matching: Tensor, others: Tensor) -> Tensor:
    """The mean of relu(γ + d(q, c⊕) − d(q, c⊖)) over each query's pairs.

    Args:
        matching: [queries, count], the distances to graphs c⊕ that contain the query.
        others: [queries, count], those to graphs c⊖ that do not.
    """
    return (_MARGIN + matching[:, :, None] - others[:, None, :]).relu().mean()


def pretrain(retriever: StructureRetriever, data: MatchingSet, steps: int) -> Steps[None]:
    """Train `retriever` on `data` for `steps`. Graphs of one shape give no queries to learn."""
    if not data.queries or not steps:
        return
    device = retriever.start.device
    samples = _Samples(data, retriever)
    matches = torch.from_numpy(data.matches).to(device)
    corpus_size = len(data.corpus)
    # For each query, the corpus as rows of the samples, with its matches first.
    matches_first = (~matches).byte().argsort(dim=1, stable=True) + len(data.queries)
    match_counts = matches.sum(dim=1, keepdim=True)

    def losses() -> dict[str, Tensor]:
        queries = torch.randint(len(data.queries), (_QUERIES_A_STEP,), device=device)
        draws = torch.rand(2, _QUERIES_A_STEP, _MATCHES_A_QUERY, device=device)
        count = match_counts[queries]
        places = torch.cat([draws[0] * count, count + draws[1] * (corpus_size - count)], dim=1)
        picked = matches_first[queries].gather(1, places.long().clamp(max=corpus_size - 1))
        sets = samples.embed(torch.cat([queries[:, None], picked], dim=1))
        distances, _ = retriever.align(sets[:, :1], sets[:, 1:])
        return {"loss": hinge_loss(*distances.chunk(2, dim=1))}

    def fall_in_second_half(step: int) -> float:
        return min(1, 2 * (1 - step / steps))

    trainer = Trainer(retriever.train().parameters(), losses, _RATE, _DECAY)
    yield from trainer.run(PHASE, steps, fall_in_second_half)
    retriever.eval().zero_grad()


@torch.no_grad()
def mean_average_precision(retriever: StructureRetriever | None, data: MatchingSet) -> float:
    """How well `retriever` ranks each query's matches first. With `None`, the ranking is random."""
    if retriever is None:
        distances = np.random.default_rng(0).random(data.matches.shape)
    else:
        rows = torch.arange(len(data.queries) + len(data.corpus), device=retriever.start.device)
        sets = _Samples(data, retriever).embed(rows)
        queries, corpus = rows[: len(data.queries)], sets[rows[len(data.queries) :]]
        costs = [retriever.align(sets[query[None]], corpus)[0] for query in queries]
        distances = torch.stack(costs).cpu().numpy()
    precisions = [average_precision_score(*pair) for pair in zip(data.matches, -distances)]
    return float(np.mean(precisions))


class _Samples:
    """The queries and then the corpus, padded so that any choice of them has the same shape."""

    def __init__(self, data: MatchingSet, retriever: StructureRetriever) -> None:
        graphs = data.queries + data.corpus
        self.retriever = retriever
        self.nodes = max(len(graph) for graph in graphs)
        size = min(retriever.size, max(graph.num_edges() for graph in graphs))
        ends = np.zeros((len(graphs), size, 2), np.int64)
        mask = np.zeros((len(graphs), size), np.float32)
        for row, graph in enumerate(graphs):
            edges = np.array(graph.edge_list()).reshape(-1, 2)[:size]
            ends[row, : len(edges)] = edges
            mask[row, : len(edges)] = 1
        self.ends = torch.from_numpy(ends).to(retriever.start.device)
        self.mask = torch.from_numpy(mask).to(retriever.start.device)

    def embed(self, rows: Tensor) -> Sets:
        """The edge sets of the samples in `rows`, of any shape."""
        ends, mask = self.ends[rows], self.mask[rows]
        first_nodes = torch.arange(rows.numel(), device=rows.device) * self.nodes
        edges = (ends + first_nodes.view(*rows.shape, 1, 1)).view(-1, 2).T
        values = self.retriever.embed_edges(edges, mask.view(-1, 1), rows.numel() * self.nodes)
        return Sets(values.view(*mask.shape, -1), mask, ends)
