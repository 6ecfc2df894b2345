"""Views of a node's own features, whatever its edges are."""

from engine.fewshot.views.basis import Basis
from engine.labelling.views import View
from engine.numerics.rows import mean_shifted, unit_rows, whitened


def features(basis: Basis) -> View | None:
    """The top principal components."""
    if not basis.has_features:
        return None
    vectors = unit_rows(basis.components[:, : basis.settings.view_width])
    return View(vectors, basis.prior(homophilous=0.05, heterophilous=0.85))


def feature_clusters(basis: Basis) -> View | None:
    """`features`, with each node moved towards those most like it."""
    plain, settings = features(basis), basis.settings
    if plain is None:
        return None
    shifted = mean_shifted(plain.vectors, settings.cluster_neighbours, settings.cluster_keep)
    return View(unit_rows(shifted), basis.prior(homophilous=0.05, heterophilous=0.45))


def wide_features(basis: Basis) -> View | None:
    """Many more components than `features` has, for many classes or many labels."""
    settings = basis.settings
    if not basis.has_features or basis.components.shape[1] <= settings.view_width:
        return None
    vectors = unit_rows(whitened(basis.components, settings.wide_whitening))
    return View(vectors, basis.prior(homophilous=0.03, heterophilous=0.2))


def whitened_features(basis: Basis) -> View | None:
    """`features`, with every component counting the same."""
    if not basis.has_features:
        return None
    vectors = unit_rows(whitened(basis.components[:, : basis.settings.view_width], power=1))
    return View(vectors, basis.prior(homophilous=0.03, heterophilous=0.13))
