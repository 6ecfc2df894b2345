"""More like these: the nodes that are likeliest to be of one class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from app.state.scene import Scene
from engine.labelling.classifier import Classifier


@dataclass
class Ranking:
    """The nodes with no answer yet, in order.

    Attributes:
        name: The class sought.
        ranker: Says why.
        scores: [nodes], from 0 to 1. They order the nodes, and are no probabilities.
        order: The rows of those with no answer, the likeliest first.
        ruled_out: How many unlabelled nodes were said not to be of the class.
    """

    name: str
    ranker: Classifier
    scores: np.ndarray
    order: np.ndarray
    ruled_out: int

    def best(self, count: int, passed_over: np.ndarray) -> list[int]:
        """The first `count` rows that are not among those `passed_over`."""
        first = self.order[: count + len(passed_over)]
        return first[~np.isin(first, passed_over)][:count].tolist()

    def table(self, ids: pd.Index) -> pd.DataFrame:
        """`id`, `rank` and `score`, indexed by row. `ids` are those of all nodes."""
        ranks = np.arange(1, len(self.order) + 1)
        columns = {"id": ids[self.order], "rank": ranks, "score": self.scores[self.order]}
        return pd.DataFrame(columns, index=self.order)


def rank(
    scene: Scene, labels: dict[str, str], ruled_out: dict[str, list[str]], name: str
) -> Ranking:
    """Rank the nodes of `scene` for the class `name`, as `Labeler.rank` does, and keep the ranker.

    Args:
        scene: The nodes.
        labels: By id. At least one is of the class.
        ruled_out: By id, the classes that a node does not have. Each is a label against `name`.
        name: The class sought.
    """
    refused = [node for node, names in ruled_out.items() if name in names and node in scene.index]
    answers = dict.fromkeys(refused, f"not {name}") | labels

    def make() -> Ranking:
        ranker = scene.labeler.fit_ranker(answers, name)
        every_row = torch.arange(len(scene.index))
        log_scores = ranker.log_probabilities(every_row)[:, ranker.classes.index(name)].double()
        order = log_scores.argsort(descending=True, stable=True).numpy()
        order = order[scene.labeler.items.unlabelled(ranker.support).numpy()[order]]
        return Ranking(name, ranker, log_scores.exp().numpy(), order, len(answers) - len(labels))

    return scene.recall(("ranking", name, hash(frozenset(answers.items()))), make)
