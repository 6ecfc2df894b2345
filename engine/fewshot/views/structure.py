"""The view of a node's community, from edges alone."""

import torch.nn.functional as F

from engine.fewshot.views.basis import Basis
from engine.labelling.views import View


def structure(basis: Basis) -> View:
    """The graph's top eigenvectors, briefly smoothed."""
    settings = basis.settings
    smoothed = basis.edges.page_rank(
        basis.spectral, settings.structure_teleport, settings.structure_steps
    )
    if not basis.has_features:
        prior = 0.5
    elif (
        basis.ranked.is_table and basis.ranked.has_real_edges
    ):  # columns have more views to its one
        prior = basis.prior(homophilous=0.1, heterophilous=2.4)
    else:
        prior = basis.prior(homophilous=0.05, heterophilous=1.05)
    return View(F.normalize(smoothed, dim=1), prior)
