"""Folds for cross-validation among very few labels."""

import numpy as np


def stratified_folds(y: np.ndarray, folds: int, random: np.random.RandomState) -> np.ndarray:
    """Deal each class's labels over the folds at random, one class after another.

    scikit-learn's StratifiedKFold refuses classes that are smaller than the number of folds.

    Args:
        y: [labels], class numbers.
        folds: How many folds.
        random: Shuffles each class.

    Returns:
        [labels], each one's fold. A class's only label is in none, and gets -1.
    """
    by_class = np.lexsort((random.rand(len(y)), y))
    fold = np.empty(len(y), int)
    fold[by_class] = np.arange(len(y)) % folds
    fold[np.bincount(y)[y] == 1] = -1
    return fold
