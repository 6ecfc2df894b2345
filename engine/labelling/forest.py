"""Extremely randomised trees (Geurts et al. 2006), which find the few columns that matter."""

import numpy as np
import sklearn
import torch
import torch.nn.functional as F
from sklearn.tree import ExtraTreeClassifier
from torch import Tensor

from engine.labelling.folds import stratified_folds

_FOLDS = 5
_MOST_CANDIDATES = 24  # columns tried at a split, if half of them is more


class Forest:
    """Class-balanced trees, each of which holds out a fifth of every class.

    Those are then predicted by the trees that did not see them. A bootstrap, as in scikit-learn's
    forests, would often leave a class of three labels out of a tree altogether.

    Args:
        columns: [labels, columns].
        y: [labels], class numbers.
        classes: How many classes there are, with labels or without.
        trees: How many to grow.
        most_a_class: The most labels of a class that one tree reads. It holds out the rest too.

    Attributes:
        left_out: [labels, classes], probabilities. A class's only label is never held out.
    """

    def __init__(
        self, columns: Tensor, y: Tensor, classes: int, trees: int, most_a_class: int
    ) -> None:
        x, labels = np.ascontiguousarray(columns.numpy()), y.numpy()
        random = np.random.RandomState(0)
        candidates = min(_MOST_CANDIDATES, max(1, x.shape[1] // 2))
        self.trees: list[ExtraTreeClassifier] = []
        held_out = np.zeros((len(labels), trees), bool)
        for number in range(trees):
            if number % _FOLDS == 0:
                folds = stratified_folds(labels, _FOLDS, random)
            seen = _at_most(most_a_class, labels, folds != number % _FOLDS, random)
            held_out[:, number] = ~seen
            weights = seen / np.bincount(labels, seen)[labels]  # the same for each class
            tree = ExtraTreeClassifier(max_features=candidates, random_state=random)
            with sklearn.config_context(skip_parameter_validation=True):  # half of a small fit
                self.trees.append(tree.fit(x, labels, weights, check_input=False))

        node_values = np.concatenate([tree.tree_.value[:, 0] for tree in self.trees])
        self._node_shares = torch.zeros(len(node_values), classes)
        self._node_shares[:, y.unique()] = torch.from_numpy(node_values).float()
        self._first_nodes = np.cumsum([0, *(tree.tree_.node_count for tree in self.trees[:-1])])

        votes = F.normalize(torch.from_numpy(held_out).float(), p=1, dim=1)
        self.left_out = F.embedding_bag(
            self._leaves(columns), self._node_shares, mode="sum", per_sample_weights=votes
        )

    def probabilities(self, columns: Tensor) -> Tensor:
        """[rows, classes], the mean over the trees, for `columns` [rows, columns]."""
        return F.embedding_bag(self._leaves(columns), self._node_shares, mode="mean")

    def importance(self) -> Tensor:
        """[columns], each one's mean share of the trees' gain in purity."""
        shares = [tree.tree_.compute_feature_importances() for tree in self.trees]
        return torch.from_numpy(np.mean(shares, axis=0)).float()

    def _leaves(self, columns: Tensor) -> Tensor:
        """[rows, trees], numbered through the whole forest."""
        x = np.ascontiguousarray(columns.numpy())
        leaves = np.stack([tree.tree_.apply(x) for tree in self.trees], axis=1)
        return torch.from_numpy(leaves + self._first_nodes)


def _at_most(
    most: int, y: np.ndarray, seen: np.ndarray, random: np.random.RandomState
) -> np.ndarray:
    """`seen` [labels], with no more than a random `most` of any class of `y`."""
    for number in np.flatnonzero(np.bincount(y, seen) > most):
        seen[random.permutation(np.flatnonzero(seen & (y == number)))[most:]] = False
    return seen
