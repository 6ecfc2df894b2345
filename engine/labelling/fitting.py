"""From labels and class names to a classifier: a ridge on blended views, and maybe a forest."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from engine.labelling.blend import view_weights
from engine.labelling.calibration import fit_sharpness, tail_share, tail_sharpness
from engine.labelling.examples import Examples
from engine.labelling.forest import Forest
from engine.labelling.linear import Linear
from engine.labelling.logistic import fit_logistic
from engine.labelling.posterior import posterior
from engine.labelling.ridge import fit_ridge, leave_one_out
from engine.labelling.settings import LabelerSettings
from engine.labelling.views import EMBEDDING, ROW_BLOCK, Views
from engine.numerics.neighbours import sample_rows

_FOREST_SHARES = torch.linspace(0, 1, 11)
_NAME_FACTORS = torch.tensor([0.02, 0.3, 1.0, 3.0])  # on `name_weight`; the first is next to none
_MOST_SCORED_CELLS = 100_000  # left-out labels × classes, enough for a share and a sharpness
_KNOWN_TO_TREES = 3  # labels of a class
_FEWEST_SCORED = 300
_TAIL_SAMPLE = 256  # items


@dataclass
class Scorer:
    """For each of several tasks, logits = linear(z) + forest_weight · forest(columns).

    Attributes:
        linear: The ridge, or the paper's logistic regression.
        forests: One for each task, or none.
        forest_weights: [tasks, classes].
        left_out: [labels, classes], for the first task's labels, the logits that each would get if
            it were not labelled; NaN where that is not known.
    """

    linear: Linear
    forests: list[Forest]
    forest_weights: Tensor
    left_out: Tensor

    def logits(self, views: Views, rows: Tensor) -> Tensor:
        """[tasks, count, classes], for each task's `rows` [tasks, count] of `views`."""
        blocks = rows.split(ROW_BLOCK, dim=1)
        return torch.cat([self._logits(views, block) for block in blocks], dim=1)

    def sharpened(self, sharpness: Tensor) -> "Scorer":
        """With each task's logits multiplied by its `sharpness` [tasks]."""
        factor = sharpness[:, None, None]
        linear = replace(
            self.linear, weight=self.linear.weight * factor, bias=self.linear.bias * factor
        )
        forest_weights = self.forest_weights * sharpness[:, None]
        return Scorer(linear, self.forests, forest_weights, self.left_out * sharpness[0])

    def _logits(self, views: Views, rows: Tensor) -> Tensor:
        logits = self.linear.logits(views.rows(rows))
        if self.forests and views.table:
            for task, forest in enumerate(self.forests):
                votes = forest.probabilities(views.table.values[rows[task]])
                logits[task] += self.forest_weights[task] * votes
        return logits


def fit_scorer(
    views: Views,
    rows: Tensor,
    y: Tensor,
    settings: LabelerSettings,
    names: tuple[Tensor, Tensor] | None = None,
) -> Scorer:
    """Fit every task's classifier.

    Args:
        views: The items'.
        rows: [tasks, labels], the labelled items.
        y: [labels], their classes, which all tasks share.
        settings: The labeler's.
        names: For a single task, the examples [names, d] of class names, and their classes.
    """
    tasks = len(rows)
    examples = Examples.of_labels(views.rows(rows), y)
    if EMBEDDING in views.widths:
        linear = fit_logistic(examples.z, y)
        unknown = torch.full((len(y), linear.weight.shape[2]), torch.nan)
        return Scorer(linear, [], torch.zeros(tasks, 1), unknown)

    if names:
        examples = examples.with_names(*names, settings.name_weight)
    weights = view_weights(examples, views, settings)
    scale = views.column_scale(weights)[:, None]
    examples = replace(examples, z=examples.z * scale)
    weights = weights / weights.sum(dim=1, keepdim=True)
    if names:
        examples = _with_earned_name_weight(examples, settings)
    penalties = examples.penalties(settings)
    ridge, left_out = fit_ridge(examples.z, examples.targets, penalties)
    left_out = left_out[:, : len(y)]

    classes = len(examples.class_sizes)
    can_be_scored = examples.scored[: len(y)]
    scored = can_be_scored.nonzero()[:, 0]
    scored = scored[sample_rows(len(scored), max(_FEWEST_SCORED, _MOST_SCORED_CELLS // classes))]
    forests = _grow_forests(views, rows, y, classes, settings)
    share = torch.zeros(tasks, 1, classes)
    if forests:
        votes = torch.stack([forest.left_out for forest in forests]) - 1 / classes
        expected = _expected_forest_share(views, weights, settings)
        share = _forest_share(left_out[:, scored], votes[:, scored], y[scored], expected, settings)
        share = share * _known_to_trees(y, classes)
        left_out = left_out.lerp(votes, share)

    linear = Linear(scale.mT * ridge * (1 - share), -share / classes, weights)
    first_left_out = left_out[0].masked_fill(~can_be_scored[:, None], torch.nan)
    scorer = Scorer(linear, forests, share[:, 0], first_left_out)
    sharpness = fit_sharpness(
        left_out[:, scored], y[scored], examples.class_sizes, views.caution, settings
    )
    tail = tail_share(examples, settings)
    if tail:
        sample = sample_rows(len(views), _TAIL_SAMPLE).expand(tasks, -1)
        by_tail = tail_sharpness(scorer.logits(views, sample), settings)
        sharpness = sharpness ** (1 - tail) * by_tail**tail
    return scorer.sharpened(sharpness)


def _with_earned_name_weight(examples: Examples, settings: LabelerSettings) -> Examples:
    """Names count for more where they help to predict the labels, and for less where they harm."""

    def reweighted(some: Examples, factor: Tensor) -> Examples:
        has_label = torch.isin(some.y, some.y[some.is_label])  # else the name is all that it has
        factors = torch.where(~some.is_label & has_label, factor, 1)
        return replace(some, weights=some.weights * factors)

    subset = examples.subset(settings.left_out_labels)
    kernel, scored = subset.z[0] @ subset.z[0].T, subset.scored
    candidates = []
    for factor in _NAME_FACTORS:
        penalties = reweighted(subset, factor).penalties(settings)
        candidates.append(leave_one_out(kernel, subset.targets, penalties)[scored])
    log_prior = -_NAME_FACTORS.log().abs().clamp(max=1)
    belief = posterior(
        torch.stack(candidates), subset.y[scored], log_prior, settings, tempered=True
    )
    return reweighted(examples, belief @ _NAME_FACTORS)


def _grow_forests(
    views: Views, rows: Tensor, y: Tensor, classes: int, settings: LabelerSettings
) -> list[Forest]:
    """A forest for each task, once there are labels enough for trees to help."""
    table = views.table
    if table is None or not table.for_trees or not settings.trees:
        return []
    fewest = settings.table_forest_from if table.is_native else settings.other_forest_from
    if len(y) < fewest * classes:
        return []
    return [
        Forest(table.values[labelled], y, classes, settings.trees, settings.tree_labels)
        for labelled in rows
    ]


def _known_to_trees(y: Tensor, classes: int) -> Tensor:
    """[classes], from 0 to 1. Trees give a class of one label next to nothing, so it needs more."""
    sizes = torch.bincount(y, minlength=classes)
    return ((sizes - 1) / (_KNOWN_TO_TREES - 1)).clamp(0, 1)


def _expected_forest_share(views: Views, weights: Tensor, settings: LabelerSettings) -> Tensor:
    """[tasks], before the trees are judged, given the views' `weights` [tasks, views]."""
    expected = torch.full((len(weights),), settings.other_forest_share)
    if views.table and views.table.is_native:
        expected.fill_(settings.table_forest_share)
        if views.table.rival in views.widths:
            expected *= 1 - weights[:, list(views.widths).index(str(views.table.rival))]
    return expected


def _forest_share(
    ridge: Tensor, forest: Tensor, y: Tensor, expected: Tensor, settings: LabelerSettings
) -> Tensor:
    """[tasks, 1, 1]: the posterior mean of m in (1 − m) · `ridge` + m · `forest`, both left out."""
    deviations = (_FOREST_SHARES - expected[:, None]) / settings.forest_share_spread
    mixtures = ridge[:, None].lerp(forest[:, None], _FOREST_SHARES[:, None, None])
    belief = posterior(mixtures, y, -0.5 * deviations.square(), settings, tempered=True)
    return (belief @ _FOREST_SHARES)[:, None, None]
