"""Each batched or closed-form piece against a slow version from its equation."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from benchmarks import reference
from engine.compare.baselines.grace import grace_loss
from engine.fewshot import meta_tasks
from engine.fewshot.encoders.gcn import GCN
from engine.fewshot.propagation import Propagation
from engine.fewshot.spectral import spectral_features
from engine.labelling.logistic import fit_logistic
from engine.labelling.ridge import fit_ridge, leave_one_out
from engine.numerics import neighbours
from engine.numerics.components import principal_axes
from engine.numerics.sparse import Sparse, to_device
from engine.training.devices import CPU

SEEDS = st.integers(0, 10_000)


@given(seed=SEEDS, tasks=st.integers(1, 3), ways=st.integers(2, 4), shots=st.integers(1, 4))
def test_the_batched_loss_is_equation_2(seed, tasks, ways, shots):
    torch.manual_seed(seed)
    query, lookup, support = F.normalize(torch.randn(3, 20, 6), dim=2)
    nodes = torch.randperm(20)[: tasks * ways].view(tasks, ways)
    fast = meta_tasks.task_loss(
        query[nodes], support[meta_tasks.find_supports(lookup[nodes], support, shots)], 0.7
    )
    slow = torch.stack(
        [reference.task_loss(task, query, lookup, support, shots, 0.7) for task in nodes]
    ).mean()
    assert float(fast) == pytest.approx(float(slow), abs=1e-5)


def test_true_label_ratio_counts_known_pairs():
    y = torch.tensor([0, 0, 1, -1])
    assert (
        meta_tasks.true_label_ratio(
            y, torch.tensor([[0, 3]]), torch.tensor([[[1, 2, 3], [0, 1, 2]]])
        )
        == 0.5
    )


def random_graph(seed, size=12):
    upper = sp.triu(sp.random_array((size, size), density=0.3, rng=seed, dtype=np.float32), 1)
    return sp.random_array((size, 7), density=0.5, rng=seed, format="csr", dtype=np.float32), (
        upper + upper.T
    ).tocsr()


@given(seed=SEEDS, sparse=st.booleans())
def test_the_encoder_and_its_gradient_are_pygs(seed, sparse):
    torch.manual_seed(seed)
    x, adjacency = random_graph(seed)
    fast, slow = GCN(7, [9, 4]), reference.PlainGCN(7, [9, 4])
    for weight, conv in zip(fast.weights, slow.convs):
        conv.lin.weight.data = weight.data.T.clone()
    edges = adjacency.tocoo()
    ours = fast(to_device(x if sparse else x.toarray(), CPU), Propagation(adjacency, CPU))
    theirs = slow(
        torch.tensor(x.toarray()),
        torch.tensor(np.stack(edges.coords)).long(),
        torch.tensor(edges.data),
    )
    (ours.sin().sum() + theirs.sin().sum()).backward()
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-3)
    torch.testing.assert_close(
        fast.weights[0].grad, slow.convs[0].lin.weight.grad.T, atol=2e-3, rtol=1e-3
    )


@given(seed=SEEDS)
def test_a_product_with_other_values_has_the_right_gradient(seed):
    matrix = Sparse.from_scipy(random_graph(seed)[0], CPU)
    values, right, weights = (
        torch.rand(len(matrix.values)),
        torch.randn(7, 3, requires_grad=True),
        torch.randn(12, 3),
    )
    (matrix.times(right, values) * weights).sum().backward()
    dense = torch.zeros(12, 7).index_put((matrix.rows, matrix.columns), values)
    torch.testing.assert_close(right.grad, dense.T @ weights)


@given(seed=SEEDS)
def test_one_layer_on_a_pools_neighbourhood_is_the_layer_on_the_whole_graph(seed):
    (x, adjacency), pool, layer = random_graph(seed), np.array([1, 4, 5]), GCN(7, [3])
    part, sources = Propagation.into(pool, adjacency, CPU)
    whole = layer(to_device(x, CPU), Propagation(adjacency, CPU))
    torch.testing.assert_close(layer(to_device(x[sources], CPU), part), whole[pool])


def test_dropping_edges_keeps_the_loops(graph):
    edges = Propagation(graph.adjacency, CPU)
    kept = edges.normalised(0.7) > 0
    assert kept[edges.is_loop].all()
    assert float(kept[~edges.is_loop].float().mean()) == pytest.approx(0.3, abs=0.04)


@given(seed=SEEDS, labels=st.integers(2, 8))
def test_leave_one_out_is_ridge_refitted_without_each_label(seed, labels):
    torch.manual_seed(seed)
    z, targets, penalties = torch.randn(labels, 4), torch.randn(labels, 3), torch.rand(labels) + 0.5
    by_kernel = leave_one_out(z @ z.T, targets, penalties)
    by_fit = fit_ridge(z[None], targets, penalties)[1][0]  # in either form, by the count of labels
    for i in range(labels):
        others = torch.arange(labels) != i
        weight = fit_ridge(z[None, others], targets[others], penalties[others])[0][0]
        torch.testing.assert_close(by_kernel[i], z[i] @ weight, atol=1e-3, rtol=1e-3)
        torch.testing.assert_close(by_fit[i], z[i] @ weight, atol=1e-3, rtol=1e-3)


def test_search_in_blocks_is_exact(monkeypatch):
    monkeypatch.setattr(neighbours, "_CPU_BLOCK", 1)
    points = torch.randn(200, 5, generator=torch.Generator().manual_seed(0))
    assert torch.equal(
        neighbours.nearest(points, points[:50], 3)[1],
        torch.cdist(points, points[:50]).topk(3, largest=False)[1],
    )


def test_principal_axes_are_those_of_an_svd():
    x = (
        torch.randn(300, 60, generator=torch.Generator().manual_seed(0)) * 0.8 ** torch.arange(60)
        + 5
    )
    exact = torch.linalg.svd(x - x.mean(0), full_matrices=False)[2][:4]
    assert (exact @ principal_axes(x, 4)).diag().abs().min() > 0.999


def test_spectral_features_are_the_top_eigenvectors(graph):
    dense = torch.tensor(graph.adjacency.toarray())
    scale = (dense.sum(1) + dense.sum(1).mean()).rsqrt()
    values, vectors = torch.linalg.eigh(scale[:, None] * dense * scale)
    exact, fast = (
        F.normalize(vectors[:, -32:] * values[-32:].square(), dim=1),
        spectral_features(graph.adjacency, CPU),
    )
    assert (
        torch.corrcoef(torch.stack([(exact @ exact.T).flatten(), (fast @ fast.T).flatten()]))[0, 1]
        > 0.98
    )


@pytest.mark.parametrize("classes", [2, 4])
def test_batched_logistic_regression_is_scikit_learns(classes):
    z, y = (
        2 * torch.randn(5, 3 * classes, 20, generator=torch.Generator().manual_seed(0)) + 1,
        torch.arange(classes).repeat(3),
    )
    for task, chances in zip(z, fit_logistic(z, y).logits(z.flip(2)).softmax(2)):
        expected = (
            LogisticRegression(tol=1e-8, max_iter=1000)
            .fit(task.double(), y)
            .predict_proba(task.flip(1).double())
        )
        assert chances.numpy() == pytest.approx(expected, abs=5e-3)


@pytest.mark.parametrize("labels", [4, 30])
def test_ridge_is_weighted_least_squares_in_both_forms(labels):
    torch.manual_seed(0)
    z, targets, penalties = (
        torch.randn(1, labels, 10),
        torch.randn(labels, 3),
        torch.rand(labels) + 0.5,
    )
    weight = fit_ridge(z, targets, penalties)[0][0].requires_grad_()
    (
        ((z[0] @ weight - targets).square().sum(1) / penalties).sum() + weight.square().sum()
    ).backward()
    assert weight.grad.abs().max() < 1e-3


def test_graces_loss_is_infonce_with_negatives_from_both_views():
    a, b = F.normalize(torch.randn(2, 4, 3, generator=torch.Generator().manual_seed(0)), dim=2)
    terms = [
        -(
            (u[i] @ v[i] / 0.5).exp()
            / ((v @ u[i] / 0.5).exp().sum() + (u @ u[i] / 0.5).exp().sum() - np.exp(2))
        ).log()
        for u, v in ((a, b), (b, a))
        for i in range(4)
    ]
    assert float(grace_loss(a, b, 0.5)) == pytest.approx(float(torch.stack(terms).mean()), abs=1e-4)
