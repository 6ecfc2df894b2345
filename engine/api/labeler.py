"""From a few labelled nodes to a class and a confidence for every node."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from engine.core import limits
from engine.core.errors import InputError, listing
from engine.data.classes import class_order
from engine.data.graph import Graph
from engine.fewshot.cola import COLA
from engine.fewshot.space import build_space
from engine.labelling.classifier import Classifier, Support
from engine.labelling.episodes import Episodes
from engine.labelling.linear import JUDGES, Linear, fit_blend, fit_logistic
from engine.labelling.suggestions import representatives
from engine.labelling.views import Views
from engine.loading.load import load_graph
from engine.numerics.neighbours import sample_rows
from engine.training.devices import Device, pick_device

Labels = Mapping[Any, Any]
_SUGGESTION_POOL = 2_500
_TASK_BLOCK = 2**23  # values gathered at a time when many tasks are solved
_FOLDS = 5


class Labeler:
    """Classifies a graph's nodes from the labels passed in, and never from `graph.labels`.

    With no model it is the training-free method. The work that no label affects is done here, once, so
    that each call afterwards is quick. `device` is for that work; with a model, the model's own is used.
    """

    def __init__(self, graph: Graph, model: COLA | None = None, device: Device = None) -> None:
        if model is not None and not isinstance(model, COLA):
            raise InputError(
                f"A {type(model).__name__} model cannot label nodes. Give a COLA model, or none."
            )
        self.graph, self.model = load_graph(graph), model
        self.space = build_space(self.graph, model, pick_device(model.device if model else device))

    @classmethod
    def from_views(cls, graph: Graph, space: Views, model: COLA | None = None) -> "Labeler":
        """A labeler on views that were built elsewhere."""
        labeler = cls.__new__(cls)
        labeler.graph, labeler.model, labeler.space = graph, model, space
        return labeler

    @property
    def views(self) -> Views:
        return self.space

    def embeddings(self) -> Tensor:
        """A row a node: the model's embedding, or without one, the view that the labeler trusts most."""
        if self.model:
            return self.model.embed(self.graph)
        views = dict(
            zip(self.space.widths, self.space.z.split(list(self.space.widths.values()), dim=1))
        )
        return views[max(views, key=self.space.prior.__getitem__)]

    def fit(self, labels: Labels) -> Classifier:
        support = self._support(labels)
        if len(support.classes) < 2:
            have = f"only {listing(support.classes)}" if support.classes else "none"
            raise InputError(
                f"Labels of at least two classes are needed, and there are {have}. Label a second class."
            )
        return Classifier(support, self._classifier(support.rows[None], support.y), self.space)

    def predict_proba(self, labels: Labels) -> pd.DataFrame:
        """A row a node, indexed by id, and a column a class."""
        fitted = self.fit(labels)
        chances = fitted.probabilities().double().numpy()
        return pd.DataFrame(
            chances, index=self.graph.index.rename("id"), columns=fitted.support.classes
        )

    def predict(self, labels: Labels) -> pd.DataFrame:
        """`id`, `label`, `confidence` and `source` ("given" or "predicted"), in node order."""
        fitted = self.fit(labels)
        confidence, best = fitted.probabilities().max(1)
        given = np.zeros(len(best), int)
        given[fitted.support.rows.numpy()] = 1
        return pd.DataFrame(
            {
                "id": self.graph.index.array,
                "label": pd.array(fitted.support.classes, dtype="str").take(best.numpy()),
                "confidence": confidence.double().numpy(),
                "source": pd.array(["predicted", "given"], dtype="str").take(given),
            }
        )

    def suggest(
        self, labels: Labels | None = None, count: int = 10, skip: Iterable[str] = ()
    ) -> list[str]:
        """Unlabelled nodes worth labelling next, best first. Those in `skip` are passed over.

        They stand for the largest parts of the graph that no label covers. Once every class has a few labels,
        parts where the prediction is unsure count for more.
        """
        limits.check_setting("count", count)
        support = self._support(labels if labels is not None else {})
        free = torch.ones(len(self.graph), dtype=torch.bool)
        free[support.rows] = False
        free[self.graph.rows([str(node) for node in skip])] = False
        pool = sample_rows(len(free), _SUGGESTION_POOL)
        if free[pool].sum() < 2 * count:
            pool = free.nonzero()[:, 0][sample_rows(int(free.sum()), _SUGGESTION_POOL)]
        if not len(pool):
            return []
        weights, views = torch.ones(len(pool)), None
        if len(support.classes) > 1:
            fitted = Classifier(
                support, self._classifier(support.rows[None], support.y), self.space
            )
            first, second = fitted.probabilities(pool).topk(2)[0].T
            weights = (1.01 - first + second) ** min(
                1.0, max(0.0, len(support.y) / len(support.classes) - 2)
            )
            views = fitted.linear.views[0]
        points, fixed = (self.space.blended(rows, views) for rows in (pool, support.rows))
        chosen = representatives(
            points, fixed, weights * points.any(1), free[pool], min(count, int(free[pool].sum()))
        )
        return [self.graph.ids[row] for row in pool[chosen].tolist()]

    def estimate_accuracy(self, labels: Labels) -> float | None:
        """The percent of the given labels that the others predict, by cross-validation. It is rough.

        `None` until two classes have two labels each. Suggested nodes are typical ones, which flatters it.
        """
        support = self._support(labels)
        sizes = torch.bincount(support.y)
        if (sizes > 1).sum() < 2:
            return None
        turn = torch.empty_like(support.y)
        turn[support.y.argsort(stable=True)] = torch.arange(len(turn)) % _FOLDS
        turn[sizes[support.y] == 1] = -1
        right = []
        for out in (turn == fold for fold in turn[turn >= 0].unique()):
            linear = self._classifier(support.rows[None, ~out], support.y[~out])
            right.append(
                linear.logits(self.space.z[support.rows[out]])[0].argmax(1) == support.y[out]
            )
        return 100 * float(torch.cat(right).float().mean())

    def solve(self, episodes: Episodes) -> np.ndarray:
        """The way [tasks, ways, queries] that each query gets. Each is classified alone, as in `predict`."""
        support, query = torch.from_numpy(episodes.support), torch.from_numpy(episodes.query)
        y = torch.arange(support.shape[1]).repeat_interleave(support.shape[2])
        size = (len(y) + query[0].numel()) * self.space.z.shape[1] + 40 * min(len(y), JUDGES) ** 2
        blocks = zip(
            *(rows.flatten(1).split(max(1, _TASK_BLOCK // size)) for rows in (support, query))
        )
        ways = [
            self._classifier(rows, y).logits(F.embedding(asked, self.space.z)).argmax(2)
            for rows, asked in blocks
        ]
        return torch.cat(ways).view(query.shape).numpy()

    def _classifier(self, rows: Tensor, y: Tensor) -> Linear:
        z = F.embedding(rows, self.space.z)
        return (
            fit_logistic(z, y) if "embedding" in self.space.widths else fit_blend(z, y, self.space)
        )

    def _support(self, labels: Labels) -> Support:
        if not hasattr(labels, "items"):
            raise InputError("Labels must map node ids to class names, as in {'12': 'Theory'}.")
        named = {
            str(node): str(name)
            for node, name in labels.items()
            if not pd.isna(name) and str(name) != ""
        }
        classes = class_order(named.values())
        limits.check_size("classes", len(classes), "The labelling")
        numbers = {name: number for number, name in enumerate(classes)}
        rows, order = torch.from_numpy(self.graph.rows(list(named))).sort()
        return Support(
            rows,
            torch.tensor([numbers[name] for name in named.values()], dtype=torch.long)[order],
            classes,
        )
