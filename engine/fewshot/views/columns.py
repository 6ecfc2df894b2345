"""Views of ranked columns through a Gaussian kernel, for classes with curved boundaries."""

from torch import Tensor

from engine.fewshot.views.basis import Basis
from engine.fewshot.views.ranked import Block
from engine.labelling.views import View
from engine.numerics.rows import gaussian_features


def roles(basis: Basis) -> View | None:
    """What a node does, wherever it is: its degrees, those around it, and its edges' columns."""
    if not basis.ranked.has_real_edges or not basis.ranked.roles.names:
        return None
    prior = basis.prior(homophilous=0.01, heterophilous=0.15) if basis.has_features else 0.3
    if basis.ranked.has_edge_columns:
        prior *= basis.settings.edge_column_trust
    return View(_curved(basis.ranked.roles, basis), prior)


def columns(basis: Basis) -> View | None:
    """A table's own columns."""
    if not basis.ranked.is_table:
        return None
    return View(_curved(basis.ranked.own, basis), basis.prior(homophilous=0.1, heterophilous=1.1))


def columns_in_context(basis: Basis) -> View | None:
    """A table's own columns, with their means among the neighbours and the node's own edges."""
    ranked = basis.ranked
    if not (ranked.is_table and ranked.has_real_edges):
        return None
    together = Block.joined([ranked.own, ranked.around, ranked.summaries])
    return View(_curved(together, basis), basis.prior(homophilous=0.1, heterophilous=1.1))


def _curved(block: Block, basis: Basis) -> Tensor:
    values, settings = block.values.to(basis.device), basis.settings
    return gaussian_features(values, settings.kernel_width, settings.kernel_narrowness)
