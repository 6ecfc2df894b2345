"""Views of what a node's text means, as a sentence model reads it."""

from engine.fewshot.views.basis import Basis
from engine.labelling.views import View
from engine.numerics.components import principal_components
from engine.numerics.rows import centred_unit_rows, unit_rows

MEANING = "meaning"


def meaning(basis: Basis) -> View | None:
    """The sentence vectors, smoothed. They keep the model's axes, so a name has a place in them."""
    if basis.meaning is None:
        return None
    settings = basis.settings
    smoothed = basis.edges.page_rank(
        basis.meaning, settings.meaning_teleport, settings.smoothing_steps
    )
    return View(centred_unit_rows(smoothed), _trust(basis))


def own_meaning(basis: Basis) -> View | None:
    """The principal components of a node's own sentence vector."""
    if basis.meaning is None:
        return None
    components = principal_components(basis.meaning, basis.settings.wide_width)
    vectors = unit_rows(components)
    return View(vectors, _trust(basis) * basis.prior(homophilous=0.1, heterophilous=0.4))


def _trust(basis: Basis) -> float:
    """The shorter the texts, the less their word counts say, and the more meaning is trusted."""
    settings = basis.settings
    ratio = settings.short_meaning_trust / settings.long_meaning_trust
    return settings.long_meaning_trust * ratio**basis.brevity
