"""Views that pass features along edges."""

import torch

from engine.fewshot.views.basis import Basis
from engine.labelling.views import View
from engine.numerics.rows import centred_unit_rows, mean_shifted, unit_rows, whitened


def smoothed(basis: Basis) -> View:
    """Personalised PageRank of the features, or without any, of the graph's eigenvectors."""
    if basis.has_features:
        vectors = unit_rows(whitened(basis.smoothed, basis.settings.smoothed_whitening))
        return View(vectors, prior=0.5)
    parts = [centred_unit_rows(basis.smooth(centred_unit_rows(basis.spectral)))]
    if basis.learned is not None:
        parts.append(basis.learned)
    return View(centred_unit_rows(torch.cat(parts, dim=1)), prior=1)


def clusters(basis: Basis) -> View | None:
    """`smoothed`, with each node moved towards those most like it, and briefly smoothed again."""
    if not basis.has_features:
        return None
    settings = basis.settings
    start = unit_rows(whitened(basis.smoothed, settings.cluster_whitening))
    shifted = unit_rows(mean_shifted(start, settings.cluster_neighbours, settings.cluster_keep))
    vectors = basis.edges.page_rank(shifted, settings.cluster_teleport, settings.cluster_steps)
    return View(unit_rows(vectors), prior=1)


def neighbours(basis: Basis) -> View | None:
    """The mean features one and two steps away, for graphs whose neighbours differ."""
    if not basis.has_features:
        return None
    two_steps_away = basis.edges.neighbour_mean(basis.around)
    vectors = basis.narrowed(torch.cat([basis.around, two_steps_away], dim=1))
    return View(vectors, basis.prior(homophilous=0.03, heterophilous=0.13))
