"""More like these: a classifier from the labels of even one class."""

import torch
from torch import Tensor

from engine.labelling.classifier import Classifier
from engine.labelling.fitting import fit_scorer
from engine.labelling.settings import LabelerSettings
from engine.labelling.support import Support
from engine.labelling.views import Views
from engine.numerics.neighbours import sample_rows

_BACKGROUND = ""  # no label can have this name


def fit_ranker(
    views: Views, support: Support, unlabelled: Tensor, settings: LabelerSettings
) -> Classifier:
    """Fit the labelled classes against one more: a random sample of all the other items.

    Some of that sample are of the class sought. As they are a random part of it, that lowers all
    its scores alike and leaves their order (Elkan and Noto 2008).

    Args:
        views: The items'.
        support: The labels, of at least one class.
        unlabelled: [items], whether each has no label.
        settings: The labeler's.
    """
    free_rows = unlabelled.nonzero()[:, 0]
    background = free_rows[sample_rows(len(free_rows), settings.background_items)]
    rows = torch.cat([support.rows, background])
    y = torch.cat([support.y, torch.full_like(background, len(support.classes))])
    classes = [*support.classes, _BACKGROUND] if len(background) else support.classes
    bagged = settings.changed({"tree_labels": settings.ranking_tree_labels})
    scorer = fit_scorer(views, rows[None], y, bagged)
    # The sampled items are ranked too, each as if it had not been in the sample.
    left_out = scorer.left_out[len(support.y) :]
    is_known = left_out.isfinite().all(dim=1)
    stand_ins = background[is_known], left_out[is_known]
    return Classifier(Support(support.rows, support.y, classes), scorer, views, stand_ins)
