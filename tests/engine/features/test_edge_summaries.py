import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from engine.data.attributes import Attributes
from engine.data.edges import Edges
from engine.features.edge_summaries import directed_links, edge_summaries
from engine.features.ranks import fit_quantiles, ranks, standard_ranks
from engine.numerics import neighbours


def test_edges_in_and_out_are_summarised_apart():
    table = pd.DataFrame({"amount": [10.0, 30.0, -5.0, 7.0], "kind": ["card", "cash", "card", ""]})
    columns = Attributes(table, {"amount": "number", "kind": "category"})
    summaries = edge_summaries(Edges.of(np.array([[0, 0, 0, 1], [1, 1, 2, 2]]), columns), 4)
    assert summaries.loc[0].filter(like=" out").round(2).to_dict() == {
        "partners out": 2,
        "edges out": 3,
        "mean amount out": 11.67,
        "least amount out": -5,
        "greatest amount out": 30,
        "spread of amount out": 14.34,
        "share with negative amount out": 0.33,
        "share with kind card out": 0.67,
        "share with kind cash out": 0.33,
    }
    assert summaries["mean amount in"].tolist() == pytest.approx(
        [np.nan, 20, 1, np.nan], nan_ok=True
    )


@pytest.mark.parametrize("listing", ["in row order", "either way round", "both ways", "cited"])
def test_only_a_real_direction_is_taken_for_one(listing):
    random = np.random.default_rng(0)
    ends = np.sort(np.array(nx.barabasi_albert_graph(300, 4, seed=0).edges).T, axis=0)
    listed = {
        "in row order": ends,
        "either way round": random.permuted(ends, axis=0),
        "both ways": np.hstack([ends, ends[::-1]]),
        "cited": random.permutation(300)[ends],
    }
    assert (directed_links(Edges.of(listed[listing]), 300) is not None) == (listing == "cited")


@given(seed=st.integers(0, 999), levels=st.integers(2, 500))
def test_ranks_are_mean_ranks_whatever_the_unit(seed, levels):
    values = np.random.default_rng(seed).integers(levels, size=(400, 1)).astype(float)
    exact = (rankdata(values, axis=0) - 0.5) / len(values)
    assert ranks(values, fit_quantiles(values)) == pytest.approx(exact, abs=0.01)
    assert standard_ranks(values**3 * 1e9) == pytest.approx(standard_ranks(values), abs=0.03)


def test_the_approximate_search_finds_the_exact_neighbours_and_survives_copies(monkeypatch):
    points = torch.randn(600, 8, generator=torch.Generator().manual_seed(0))
    exact = neighbours.nearest_others(points, 5)
    monkeypatch.setattr(neighbours, "_MOST_EXACT", 0)
    found = neighbours.nearest_others(points, 5)
    assert (found[:, :, None] == exact[:, None]).any(dim=2).float().mean() > 0.97
    for distinct in (1, 3):
        assert neighbours.nearest_others(points[:distinct].repeat(20, 1), 5).max() < 20 * distinct
