"""Examples of subgraph matching for the structure retriever: breadth-first samples, VF2 labels."""

from collections import defaultdict, deque
from dataclasses import dataclass

import numpy as np
import rustworkx as rx

from engine.longtail.batch import Encoded
from engine.training.progress import Progress, Steps

Range = tuple[int, int]

# ISONet's own numbers of graphs, and of nodes in them
_QUERIES, _CORPUS = 100, 800
_QUERY_NODES, _CORPUS_NODES = (6, 10), (12, 15)
# Where graphs are smaller: a query's nodes, as shares of those of a large graph
_QUERY_SHARES = (0.35, 0.6)
_LARGE_PERCENTILE = 95
_FEWEST_CORPUS_NODES = 4

_USEFUL_SHARES = (0.1, 0.3)  # of the corpus; a query that matches most of it teaches nothing
_FEWEST_USEFUL = 8
_DRAWS_A_QUERY, _SEARCHES_A_QUERY = 50, 6  # after so many, the data has no more to offer
_VF2_STEPS = 10_000


@dataclass
class MatchingSet:
    """Queries and a corpus. `matches` [queries, corpus] says which are induced subgraphs."""

    queries: list[rx.PyGraph]
    corpus: list[rx.PyGraph]
    matches: np.ndarray


def matching_set(
    graphs: Encoded, random: np.random.Generator, count: int = _QUERIES
) -> Steps[MatchingSet]:
    """Sample a corpus, and queries that match 10–30% of it. No two queries are isomorphic.

    Where the data has too few such queries, any that match some of the corpus and not all will do.

    Args:
        graphs: What to sample from.
        random: The source of every choice.
        count: The most queries.
    """
    query_nodes, corpus_nodes = _sample_sizes(graphs)
    corpus = [_sample_subgraph(graphs, corpus_nodes, random) for _ in range(_CORPUS)]
    seen = _Shapes()
    useful: list[tuple[rx.PyGraph, np.ndarray]] = []
    spare: list[tuple[rx.PyGraph, np.ndarray]] = []
    for _ in range(_DRAWS_A_QUERY * count):
        query = _sample_subgraph(graphs, query_nodes, random)
        if not query.num_edges() or not seen.add_if_new(query):
            continue
        matches = np.array([_contains(graph, query) for graph in corpus])
        if _USEFUL_SHARES[0] <= matches.mean() <= _USEFUL_SHARES[1]:
            useful.append((query, matches))
        elif 0 < matches.mean() < 1:
            spare.append((query, matches))
        yield Progress("Labelling subgraphs with VF2", len(useful), count)
        if len(useful) == count or len(useful) + len(spare) == _SEARCHES_A_QUERY * count:
            break
    chosen = useful if len(useful) >= _FEWEST_USEFUL else (useful + spare)[:count]
    queries = [query for query, _ in chosen]
    return MatchingSet(queries, corpus, np.array([matches for _, matches in chosen]))


class _Shapes:
    """Graphs up to isomorphism, filed by their degrees."""

    def __init__(self) -> None:
        self.by_degrees: dict[tuple[int, ...], list[rx.PyGraph]] = defaultdict(list)

    def add_if_new(self, graph: rx.PyGraph) -> bool:
        degrees = sorted(graph.degree(node) for node in graph.node_indices())
        alike = self.by_degrees[tuple(degrees)]
        if any(rx.is_isomorphic(graph, other) for other in alike):
            return False
        alike.append(graph)
        return True


def _contains(graph: rx.PyGraph, query: rx.PyGraph) -> bool:
    return rx.is_subgraph_isomorphic(graph, query, induced=True, call_limit=_VF2_STEPS)


def _sample_sizes(graphs: Encoded) -> tuple[Range, Range]:
    """The nodes in a query and in a corpus graph: ISONet's, or fewer where graphs are small."""
    large = np.percentile(np.diff(graphs.node_ptr), _LARGE_PERCENTILE) + 1
    if large >= _CORPUS_NODES[1]:
        return _QUERY_NODES, _CORPUS_NODES
    largest = max(int(large), _FEWEST_CORPUS_NODES)
    low, high = (round(share * largest) for share in _QUERY_SHARES)
    return (max(2, low), max(3, high)), (high, largest)


def _sample_subgraph(graphs: Encoded, nodes: Range, random: np.random.Generator) -> rx.PyGraph:
    """The graph induced by a breadth-first walk from a random node of a random graph."""
    x, edges = graphs.one(int(random.integers(len(graphs))))
    whole: rx.PyGraph = rx.PyGraph()
    whole.add_nodes_from(range(max(1, len(x))))
    whole.add_edges_from_no_data(list(zip(*edges.tolist())))
    size = random.integers(nodes[0], nodes[1] + 1)
    reached = [int(random.integers(len(whole)))]
    queue = deque(reached)
    while queue and len(reached) < size:
        unreached = sorted(set(whole.neighbors(queue.popleft())) - set(reached))
        added = random.permutation(unreached).tolist()[: size - len(reached)]
        reached += added
        queue += added
    return whole.subgraph(sorted(reached))
