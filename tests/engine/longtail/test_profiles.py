"""Profiles and their classifiers, against slow versions."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine import RAHNet
from engine.longtail import inputs
from engine.longtail.profiles.composition import composition, composition_width
from engine.longtail.profiles.ridge import kernel_ridge
from engine.longtail.profiles.subtrees import subtree_counts
from tests.support.needs import QUICK_RAHNET

SEEDS = st.integers(0, 10_000)


def typed_graphs(seed):
    random = np.random.default_rng(seed)
    networks = [nx.gnp_random_graph(6, 0.4, seed + number) for number in range(3)]
    for network in networks:
        nx.set_node_attributes(network, {v: random.choice(["a", "b"]) for v in network}, "kind")
        nx.set_edge_attributes(
            network, {e: random.choice(["x", "y"]) for e in network.edges}, "bond"
        )
    return networks


@given(seed=SEEDS)
def test_subtree_counts_give_the_weisfeiler_lehman_kernel(seed):
    def slow(network):
        colours = dict(network.nodes(data="kind"))
        counts = Counter(colours.values())
        for _ in range(2):
            colours = {
                v: (colours[v], *sorted((edge["bond"], colours[u]) for u, edge in around.items()))
                for v, around in network.adjacency()
            }
            counts.update(colours.values())
        return counts

    networks = typed_graphs(seed)
    _, graphs = inputs.fit_features(engine.load_graphs(networks))
    flags = [np.ones(x.shape[1], bool) for x in (graphs.x, graphs.edge_x)]
    fast = subtree_counts(graphs, *flags, depth=2, bins=2**24)
    for row, network in enumerate(networks):
        assert sorted(fast[[row]].data) == sorted(slow(network).values())
    first, second = slow(networks[0]), slow(networks[1])
    assert fast[[0]].multiply(fast[[1]]).sum() == sum(first[key] * second[key] for key in first)


@given(seed=SEEDS)
def test_left_out_scores_are_those_of_a_fit_without_the_graph(seed):
    torch.manual_seed(seed)
    x, y = torch.randn(9, 3), torch.tensor([0, 0, 0, 0, 1, 1, 1, 2, 2])
    kernel = (-torch.cdist(x, x)).exp()
    _, left_out = kernel_ridge(kernel, y, penalty=0.3, rarity=0.5)
    weights = 3 / torch.bincount(y)[y]
    targets = (F.one_hot(y) - 1 / 3) * weights[:, None].sqrt()
    for row in range(9):
        rest = torch.arange(9) != row
        system = kernel[rest][:, rest] + 1 + torch.diag(0.3 / weights[rest])
        expected = (kernel[row, rest] + 1) @ torch.linalg.solve(system, targets[rest])
        torch.testing.assert_close(left_out[row], expected, atol=1e-3, rtol=1e-3)


def test_the_composition_of_a_path():
    path = nx.path_graph(3)
    nx.set_node_attributes(path, {0: 0.5, 1: 1.5, 2: 4.0}, "size")
    _, graphs = inputs.fit_features(engine.load_graphs([path]))
    graphs.x = np.array([[0.0], [1.0], [5.0]], np.float32)
    values = composition(graphs)[0]
    assert len(values) == composition_width(graphs)
    assert values[:12:2].tolist() == pytest.approx([6, 2, np.std([0, 1, 5]), 5, 0, 2.5])
    assert values[-2:].tolist() == [3, 2]


def test_a_large_set_is_thinned_in_its_largest_classes(parts):
    model = RAHNet(**QUICK_RAHNET | {"steps": 1}, profile_graphs=20).fit(parts[0])
    kept = model.network.corpus.y[model.network.profiles.supports]
    assert torch.bincount(kept).tolist() == [8, 8, 3, 1]
