"""Predicting each label from the others, with everything that labels choose chosen afresh."""

import numpy as np
import pandas as pd
import torch

from engine.labelling.folds import stratified_folds
from engine.labelling.predictor import Predictor
from engine.labelling.support import Support

_FOLDS = 5
_FOLDS_OF_MANY = 3  # with many labels, a third can be spared and the fits cost more
_MANY_LABELS = 150


def held_out_probabilities(
    predictor: Predictor, support: Support, classes: dict[str, str]
) -> pd.DataFrame:
    """A row for each label of `support`, and a column a class. NaN for a class's only label.

    Args:
        predictor: Fits the classifiers.
        support: The labels.
        classes: Class names with their descriptions.
    """
    y = support.y.numpy()
    count = _FOLDS_OF_MANY if len(y) > _MANY_LABELS else _FOLDS
    folds = stratified_folds(y, count, np.random.RandomState(0))
    parts = [pd.DataFrame(columns=support.classes, dtype=float)]
    for fold in np.unique(folds[folds >= 0]):
        held = torch.from_numpy(folds == fold)
        rest = Support(support.rows[~held], support.y[~held], support.classes)
        classifier = predictor.fit_support(rest, classes)
        if classifier:
            probabilities = classifier.probabilities(support.rows[held]).double().numpy()
            parts.append(pd.DataFrame(probabilities, np.flatnonzero(held), classifier.classes))
    return pd.concat(parts).reindex(range(len(y)))
