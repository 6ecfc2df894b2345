"""Views that pass features along edges, with COLA's embedding and without."""

import torch
from torch import Tensor

from engine.fewshot.views.basis import Basis
from engine.labelling.views import View
from engine.numerics.components import principal_components
from engine.numerics.rows import mean_shifted, unit_rows, whitened


def smoothed(basis: Basis) -> View:
    """Personalised PageRank of the features, or without any, of the graph's eigenvectors."""
    if not basis.has_features:
        return View(basis.smoothed, prior=1)
    return View(unit_rows(whitened(basis.smoothed, basis.settings.smoothed_whitening)), prior=0.5)


def learned_smoothed(basis: Basis) -> View | None:
    """`smoothed`, joined with COLA's embedding."""
    if basis.learned is None:
        return None
    if basis.has_features:
        vectors = unit_rows(whitened(basis.learned, basis.settings.smoothed_whitening))
    else:
        vectors = basis.learned
    return View(vectors, _learned_trust(basis), refines="smoothed")


def clusters(basis: Basis) -> View | None:
    """`smoothed`, with each node moved towards those most like it, and briefly smoothed again."""
    if not basis.has_features:
        return None
    return View(_tightened(basis.smoothed, basis), prior=1)


def learned_clusters(basis: Basis) -> View | None:
    """`clusters`, joined with COLA's embedding."""
    if basis.learned is None or not basis.has_features:
        return None
    return View(_tightened(basis.learned, basis), _learned_trust(basis), refines="clusters")


def wide_smoothed(basis: Basis) -> View | None:
    """Many more components than `smoothed` has, for many classes or many labels."""
    settings = basis.settings
    if not basis.has_features or basis.components.shape[1] <= settings.view_width:
        return None
    components = principal_components(
        basis.smooth(unit_rows(basis.components)), settings.wide_width
    )
    return View(unit_rows(whitened(components, settings.wide_smoothed_whitening)), prior=0.15)


def neighbours(basis: Basis) -> View | None:
    """The mean features one and two steps away, for graphs whose neighbours differ."""
    if not basis.has_features:
        return None
    two_steps_away = basis.edges.neighbour_mean(basis.around)
    vectors = basis.narrowed(torch.cat([basis.around, two_steps_away], dim=1))
    return View(vectors, basis.prior(homophilous=0.03, heterophilous=0.13))


def _learned_trust(basis: Basis) -> float:
    """COLA gains most on small graphs, whose principal components are poorly estimated."""
    settings = basis.settings
    trust = settings.learned_trust if basis.has_features else settings.featureless_learned_trust
    return trust * min(1, settings.learned_trust_nodes / len(basis.graph))


def _tightened(z: Tensor, basis: Basis) -> Tensor:
    settings = basis.settings
    start = unit_rows(whitened(z, settings.cluster_whitening))
    shifted = unit_rows(mean_shifted(start, settings.cluster_neighbours, settings.cluster_keep))
    return unit_rows(
        basis.edges.page_rank(shifted, settings.cluster_teleport, settings.cluster_steps)
    )
