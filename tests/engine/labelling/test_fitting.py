"""The parts of the classifier, against slow versions written from their equations."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from engine.labelling.blend import view_weights
from engine.labelling.examples import Examples
from engine.labelling.forest import Forest
from engine.labelling.settings import LabelerSettings
from engine.labelling.views import View, Views
from engine.numerics import rows


@given(sizes=st.lists(st.integers(1, 30), min_size=2, max_size=40), most=st.integers(8, 60))
def test_a_subset_keeps_several_examples_of_each_class_that_it_keeps(sizes, most):
    y = torch.arange(len(sizes)).repeat_interleave(torch.tensor(sizes))
    subset = Examples.of_labels(y[None, :, None].float(), y).subset(most)
    assert len(subset.y) == min(most, len(y))
    kept = torch.bincount(subset.z.flatten().long(), minlength=len(sizes))
    cut_short = (kept > 0) & (kept < torch.tensor(sizes).clamp(max=4))
    assert cut_short.sum() <= 1


def test_the_refined_weights_are_where_the_marginal_likelihood_is_flat():
    torch.manual_seed(0)
    y = torch.arange(3).repeat(40)
    parts = {
        name: View((signal * torch.randn(3, 8)[y] + torch.randn(120, 8)) / 4, prior=1)
        for name, signal in (("strong", 1.0), ("weak", 0.5))
    }
    views = Views.of(parts)
    examples = Examples.of_labels(views.rows(slice(None))[None], y)
    settings = LabelerSettings(evidence_rounds=100, evidence_pull=0.01)
    weights = view_weights(examples, views, settings)[0].double().requires_grad_()

    kernel = sum(w * (z @ z.T).double() for w, z in zip(weights, views.split(examples.z[0])))
    covariance, targets = kernel + torch.eye(120), examples.targets.double()
    misfit = (targets * torch.linalg.solve(covariance, targets)).sum()
    (120 * misfit.log() + covariance.logdet()).backward()  # with the noise at its best value
    assert (weights * weights.grad).abs().max() < 0.02
    assert weights[0] > weights[1] > 0


def test_the_forest_is_its_trees_mean_and_scores_no_label_by_itself():
    torch.manual_seed(0)
    columns, y = torch.randn(60, 4), torch.tensor([0, 2]).repeat(30)
    forest = Forest(columns, y, classes=3, trees=20, most_a_class=100)
    slow = np.mean([tree.predict_proba(columns) for tree in forest.trees], axis=0)
    assert forest.probabilities(columns)[:, [0, 2]].numpy() == pytest.approx(slow, abs=1e-6)
    assert (forest.probabilities(columns).argmax(dim=1) == y).float().mean() > 0.95
    assert (forest.left_out.argmax(dim=1) == y).float().mean() < 0.7  # the labels are noise


def test_nystroem_features_give_the_centred_gaussian_kernel():
    x = torch.randn(300, 3, generator=torch.Generator().manual_seed(0))
    centring = torch.eye(300) - 1 / 300
    exact = centring @ (-0.5 * torch.cdist(x, x).square() / 3).exp() @ centring
    z = rows.gaussian_features(x, 48, 0.5)
    assert (z @ z.T - exact / exact.diag().mean()).abs().mean() < 0.005


def test_the_shift_of_many_rows_is_close_to_the_exact_one(monkeypatch):
    torch.manual_seed(0)
    z = F.normalize(torch.randn(6, 16).repeat(400, 1) + 0.7 * torch.randn(2400, 16))
    exact = rows.mean_shifted(z, 50, 0.25)
    monkeypatch.setattr(rows, "_MOST_SHIFTED_EXACTLY", 0)
    assert F.cosine_similarity(rows.mean_shifted(z, 50, 0.25), exact).mean() > 0.98
