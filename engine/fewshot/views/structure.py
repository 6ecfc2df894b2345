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
    prior = basis.prior(homophilous=0.05, heterophilous=1.05) if basis.has_features else 0.5
    return View(F.normalize(smoothed, dim=1), prior)
