"""Teaching the structure retriever subgraph matching: breadth-first samples, VF2 labels and a hinge loss."""

from collections import deque
from dataclasses import dataclass

import numpy as np
import rustworkx as rx
import torch
from sklearn.metrics import average_precision_score
from torch import Tensor

from engine.longtail.alignment import Sets
from engine.longtail.batch import Encoded
from engine.longtail.isonet import StructureRetriever
from engine.training.progress import Progress, Steps
from engine.training.trainer import Trainer

PHASE = "Pre-training the retriever"
_QUERIES, _CORPUS, _MARGIN = 100, 800, 0.5
_MATCH_SHARE = (0.1, 0.3)  # a query that matches most of the corpus teaches nothing
_VF2_STEPS = 10_000
_STEP_QUERIES, _STEP_MATCHES = 16, 3  # each with so many matching graphs, and as many others


@dataclass
class MatchingSet:
    queries: list[rx.PyGraph]
    corpus: list[rx.PyGraph]
    matches: np.ndarray  # [queries, corpus]: whether the query is an induced subgraph


def sample_sizes(graphs: Encoded) -> tuple[tuple[int, int], tuple[int, int]]:
    """Nodes in a query and in a corpus graph: ISONet's 6–10 and 12–15, or fewer where the graphs are small."""
    largest = int(np.clip(np.percentile(np.diff(graphs.node_ptr), 95) + 1, 4, 15))
    if largest == 15:
        return (6, 10), (12, 15)
    return (max(2, round(0.35 * largest)), max(3, round(0.6 * largest))), (
        round(0.6 * largest),
        largest,
    )


def sample_subgraph(
    graphs: Encoded, sizes: tuple[int, int], random: np.random.Generator
) -> rx.PyGraph:
    """The graph induced by a breadth-first walk from a random node of a random graph."""
    x, edges = graphs.parts(int(random.integers(len(graphs))))
    whole = rx.PyGraph()
    whole.add_nodes_from(range(max(1, len(x))))
    whole.add_edges_from_no_data(list(zip(*edges.tolist())))
    size, reached = random.integers(sizes[0], sizes[1] + 1), [int(random.integers(len(whole)))]
    queue = deque(reached)
    while queue and len(reached) < size:
        fresh = sorted(set(whole.neighbors(queue.popleft())) - set(reached))
        fresh = random.permutation(fresh).tolist()[: size - len(reached)]
        reached += fresh
        queue += fresh
    return whole.subgraph(sorted(reached))


def matching_set(
    graphs: Encoded, random: np.random.Generator, queries: int = _QUERIES
) -> Steps[MatchingSet]:
    """Sample a corpus and queries, no two of them isomorphic, that match 10–30% of it.

    Where the data has too few such queries, any that match some of the corpus and not all will do.
    """
    query_sizes, corpus_sizes = sample_sizes(graphs)
    corpus = [sample_subgraph(graphs, corpus_sizes, random) for _ in range(_CORPUS)]
    seen: dict[tuple[int, ...], list[rx.PyGraph]] = {}
    found: list[tuple[rx.PyGraph, np.ndarray]] = []
    spare: list[tuple[rx.PyGraph, np.ndarray]] = []
    for _ in range(50 * queries):
        query = sample_subgraph(graphs, query_sizes, random)
        alike = seen.setdefault(
            tuple(sorted(query.degree(node) for node in query.node_indices())), []
        )
        if not query.num_edges() or any(rx.is_isomorphic(query, other) for other in alike):
            continue
        alike.append(query)
        row = np.array(
            [
                rx.is_subgraph_isomorphic(g, query, induced=True, call_limit=_VF2_STEPS)
                for g in corpus
            ]
        )
        if 0 < row.mean() < 1:
            (found if _MATCH_SHARE[0] <= row.mean() <= _MATCH_SHARE[1] else spare).append(
                (query, row)
            )
        yield Progress("Labelling subgraphs with VF2", len(found), queries)
        if len(found) == queries or len(found) + len(spare) == 6 * queries:
            break
    found = found if len(found) >= 8 else (found + spare)[:queries]
    return MatchingSet([query for query, _ in found], corpus, np.array([row for _, row in found]))


class _Samples:
    """Subgraphs padded to one number of nodes and edges, so that any choice of them has the same shape."""

    def __init__(self, graphs: list[rx.PyGraph], most_edges: int, device: torch.device) -> None:
        self.nodes = max(len(graph) for graph in graphs)
        size = min(most_edges, max(graph.num_edges() for graph in graphs))
        ends, mask = (
            np.zeros((len(graphs), size, 2), np.int64),
            np.zeros((len(graphs), size), np.float32),
        )
        for row, graph in enumerate(graphs):
            edges = np.array(graph.edge_list()).reshape(-1, 2)[:size]
            ends[row, : len(edges)], mask[row, : len(edges)] = edges, 1
        self.ends, self.mask = torch.from_numpy(ends).to(device), torch.from_numpy(mask).to(device)

    def embed(self, retriever: StructureRetriever, rows: Tensor) -> Sets:
        ends, mask = self.ends[rows], self.mask[rows]
        starts = torch.arange(rows.numel(), device=rows.device).view(*rows.shape, 1, 1) * self.nodes
        values = retriever.embed_edges(
            (ends + starts).view(-1, 2).T, mask.view(-1, 1), rows.numel() * self.nodes
        )
        return Sets(values.view(*mask.shape, -1), mask, ends)


def hinge_loss(matching: Tensor, others: Tensor) -> Tensor:
    """The mean of relu(γ + d(q, c⊕) − d(q, c⊖)) over each query's pairs. Both are [queries, count]."""
    return (_MARGIN + matching[:, :, None] - others[:, None, :]).relu().mean()


def pretrain(retriever: StructureRetriever, data: MatchingSet, steps: int) -> Steps[None]:
    if (
        not data.queries or not steps
    ):  # without edges, or with all subgraphs alike, there is nothing to learn
        return
    device, count = retriever.start.device, len(data.queries)
    samples = _Samples(data.queries + data.corpus, retriever.size, device)
    matches = torch.from_numpy(data.matches).to(device)
    ranked = (~matches).byte().argsort(
        dim=1, stable=True
    ) + count  # each query's matches come first
    hits = matches.sum(1, keepdim=True)

    def losses() -> dict[str, Tensor]:
        queries = torch.randint(count, (_STEP_QUERIES,), device=device)
        draws, split = torch.rand(2, _STEP_QUERIES, _STEP_MATCHES, device=device), hits[queries]
        places = torch.cat([draws[0] * split, split + draws[1] * (len(data.corpus) - split)], dim=1)
        picked = ranked[queries].gather(1, places.long().clamp(max=len(data.corpus) - 1))
        sets = samples.embed(retriever, torch.cat([queries[:, None], picked], dim=1))
        query, corpus = (
            Sets(sets.values[:, part], sets.mask[:, part], sets.ends)
            for part in (slice(1), slice(1, None))
        )
        return {"loss": hinge_loss(*retriever.align(query, corpus)[0].chunk(2, dim=1))}

    trainer = Trainer(retriever.train().parameters(), losses, 3e-3, 5e-4)
    yield from trainer.run(PHASE, steps, lambda step: min(1, 2 * (1 - step / steps)))
    retriever.eval().zero_grad()


@torch.no_grad()
def mean_average_precision(retriever: StructureRetriever | None, data: MatchingSet) -> float:
    """How well each query's matches are ranked first. With no retriever, the ranking is random."""
    if retriever is None:
        distances = np.random.default_rng(0).random(data.matches.shape)
    else:
        device, count = retriever.start.device, len(data.queries)
        samples = _Samples(data.queries + data.corpus, retriever.size, device)
        rows = torch.arange(len(samples.mask), device=device)
        sets = samples.embed(retriever, rows)
        corpus = sets[rows[count:]]
        distances = (
            torch.stack([retriever.align(sets[row[None]], corpus)[0] for row in rows[:count]])
            .cpu()
            .numpy()
        )
    return float(
        np.mean([average_precision_score(row, -d) for row, d in zip(data.matches, distances)])
    )
