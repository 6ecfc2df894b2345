"""Losses, layers, alignment and augmentations, against slow versions and their own definitions."""

import itertools

import networkx as nx
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from torch_geometric.nn import SAGEConv, global_mean_pool

import engine
from engine.longtail import augment as augmentations
from engine.longtail.batch import Encoded
from engine.longtail.encoders import ENCODERS
from engine.longtail.encoders.sage import SageEncoder
from engine.longtail.losses import contrastive_loss
from engine.longtail.retrieval import pretraining, subgraphs
from engine.longtail.retrieval.attributes import AttributeRetriever
from engine.longtail.retrieval.isonet import StructureRetriever, sinkhorn
from engine.longtail.retrieval.transport import transport
from engine.training.devices import CPU
from engine.training.progress import finish

SEEDS = st.integers(0, 10_000)


@pytest.fixture(scope="module")
def encoded(parts):
    return Encoded.of(parts[0], parts[0].nodes.matrix)


@given(seed=SEEDS, graphs=st.integers(2, 6), balanced=st.booleans())
def test_the_contrastive_loss_is_its_equation(seed, graphs, balanced):
    torch.manual_seed(seed)
    z, y, centres = (
        F.normalize(torch.randn(2 * graphs, 4)),
        torch.randint(3, (graphs,)),
        torch.randn(graphs, 3),
    )
    alpha = 0.05 if balanced else 1.0
    fast = contrastive_loss(z, y, 0.2, centres if balanced else None, alpha)
    for i in range(graphs):
        others = {k: torch.exp(z[i] @ z[k] / 0.2) for k in range(2 * graphs) if k != i}
        total = sum(others.values()) + balanced * torch.exp(centres[i] / 0.2).sum()
        positives = [torch.log(others[k] / total) for k in others if y[k % graphs] == y[i]]
        own = torch.log(torch.exp(centres[i, y[i]] / 0.2) / total)
        assert float(fast[i]) == pytest.approx(
            float(-(balanced * own + alpha * sum(positives)) / (balanced + alpha * len(positives))),
            abs=1e-3,
        )


def test_the_balanced_loss_has_the_optimum_that_the_paper_states():
    torch.manual_seed(0)
    y, alpha, positives = torch.tensor([0, 0, 0, 1]), 0.2, 5
    z, centres = torch.randn(8, 8, requires_grad=True), torch.zeros(4, 2, requires_grad=True)
    optimiser = torch.optim.Adam([z, centres], 0.05)
    for _ in range(400):
        optimiser.zero_grad()
        contrastive_loss(z, y, 1.0, centres, alpha)[0].backward()
        optimiser.step()
    p = torch.cat([z[1:] @ z[0], centres[0]]).softmax(0).detach()
    assert float(p[-2]) == pytest.approx(1 / (1 + alpha * positives), abs=0.01)
    assert float(p[0]) == pytest.approx(alpha / (1 + alpha * positives), abs=0.01)


def test_the_sage_encoder_is_pygs(encoded):
    batch, ours, conv = encoded.batch(np.arange(5)), SageEncoder(3, 0, 8, 1), SAGEConv(3, 8)
    conv.lin_r.weight.data, conv.lin_l.weight.data = ours.layers[0].weight.data.split(3, dim=1)
    conv.lin_l.bias.data = ours.layers[0].bias.data
    torch.testing.assert_close(
        ours(batch),
        global_mean_pool(conv(batch.x, torch.stack(batch.directed())).relu(), batch.graph),
    )


@pytest.mark.parametrize("name", ENCODERS)
def test_padding_and_company_change_no_embedding(encoded, name):
    encoder = ENCODERS[name](3, 0, 8, 2)
    alone = torch.cat([encoder.eval()(encoded.batch(np.array([row]))) for row in range(4)])
    torch.testing.assert_close(
        encoder(encoded.batch(np.arange(4), 500, 500)), alone, atol=1e-4, rtol=1e-4
    )


@pytest.mark.parametrize("kind", range(4))
@given(seed=SEEDS)
def test_each_augmentation_changes_its_share_within_each_graph(kind, seed):
    torch.manual_seed(seed)
    rings = engine.load_graphs([nx.cycle_graph(10)] * 30)
    batch = Encoded.of(rings, np.ones((300, 1), np.float32)).batch(np.arange(30), 320, 320)
    view = augmentations.augment(batch, 0.2, torch.full((30,), kind))
    live = view.edges[:, view.edge_mask[:, 0] > 0]
    assert torch.equal(view.graph[live[0]], view.graph[live[1]])
    assert view.node_mask[live].all()
    assert (view.per_graph(view.node_mask) == (8 if kind >= augmentations.NODES else 10)).all()
    assert (view.per_graph(view.x) == (8 if kind == augmentations.ATTRIBUTES else 10)).all()
    moved = int((view.edges != batch.edges).any(0)[:300].sum())
    assert 20 < moved < 90 if kind == augmentations.EDGES else moved == 0
    if kind == augmentations.SUBGRAPH:  # a connected part of a ring is a path
        assert live.shape[1] == 7 * 30


@given(seed=SEEDS)
def test_sinkhorn_finds_a_planted_permutation(seed):
    torch.manual_seed(seed)
    planted = torch.eye(6)[torch.randperm(6)]
    torch.testing.assert_close(
        sinkhorn(2 * planted + 0.3 * torch.rand(6, 6), 0.1, 20),
        planted,
        atol=1e-3,
        rtol=0,
    )


@given(seed=SEEDS)
def test_transport_is_near_the_best_assignment_and_ignores_padding(seed):
    cost = torch.rand(5, 5, generator=torch.Generator().manual_seed(seed))
    value = transport(cost, torch.ones(5), torch.ones(5))[0]
    assert float(value) == pytest.approx(float(cost[linear_sum_assignment(cost)].mean()), abs=0.08)
    mask = torch.arange(8).lt(5).float()
    assert float(transport(F.pad(cost, (0, 3, 0, 3)), mask, mask)[0]) == pytest.approx(
        float(value), abs=1e-5
    )


def test_the_structure_distance_is_its_equation(encoded):
    retriever = StructureRetriever(64).eval()
    sets = retriever.index(encoded, CPU).edges
    query, match = sets[torch.tensor(0)], sets[torch.tensor(1)]
    scores = (retriever.match(query.values) * query.mask[:, None]) @ (
        retriever.match(match.values) * match.mask[:, None]
    ).T
    plan = (scores.detach().double() / 0.1).exp()
    for _ in range(20):
        plan = plan / plan.sum(1, keepdim=True)
        plan = plan / plan.sum(0, keepdim=True)
    expected = (query.values - plan.float() @ match.values).relu().sum()
    assert float(retriever.align(query, match)[0].detach()) == pytest.approx(
        float(expected), rel=1e-3
    )


def test_the_attribute_distance_is_symmetric_and_blind_to_node_order(parts):
    items = list(parts[0])[:6]
    reversed_first = items[0].subgraph(torch.arange(items[0].num_nodes).flip(0))
    graphs = engine.load_graphs([*items, reversed_first])
    retriever = AttributeRetriever(8, 3, 0)
    index, rows = retriever.index(Encoded.of(graphs, graphs.nodes.matrix), CPU), torch.arange(7)
    distances = retriever.distance(
        retriever.compare(index, rows, index, rows.expand(7, 7))
    ).detach()
    torch.testing.assert_close(distances, distances.T, atol=0.05, rtol=0.1)
    torch.testing.assert_close(distances[0], distances[6], atol=1e-2, rtol=1e-3)


def test_hinge_loss():
    assert pretraining.hinge_loss(
        torch.tensor([[1.0]]), torch.tensor([[1.2, 3.0]])
    ) == pytest.approx(0.15)


def test_pretraining_labels_are_induced_matches_and_can_be_learned(encoded):
    torch.manual_seed(0)
    data = finish(subgraphs.matching_set(encoded, np.random.default_rng(0), 12))

    def plain(graph):
        network = nx.empty_graph(len(graph))
        network.add_edges_from(graph.edge_list())
        return network

    for q, c in itertools.product(range(3), range(20)):
        assert (
            data.matches[q, c]
            == nx.isomorphism.GraphMatcher(
                plain(data.corpus[c]), plain(data.queries[q])
            ).subgraph_is_isomorphic()
        )
    assert not any(
        nx.is_isomorphic(plain(a), plain(b)) for a, b in itertools.combinations(data.queries, 2)
    )
    retriever = StructureRetriever(64)
    finish(pretraining.pretrain(retriever, data, 200))
    assert (
        pretraining.mean_average_precision(retriever, data)
        > pretraining.mean_average_precision(None, data) + 0.2
    )
