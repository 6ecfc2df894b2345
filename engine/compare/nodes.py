"""One run of one method on one graph."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
import torch

from engine.api.labeler import Labeler, split_settings
from engine.compare.baselines.grace import grace
from engine.compare.baselines.label_propagation import label_propagation
from engine.compare.baselines.node_data import NodeData
from engine.compare.baselines.plain import degree_trees, feature_trees, ridge
from engine.compare.baselines.protonet import protonet
from engine.compare.baselines.sugrl import sugrl
from engine.compare.baselines.supervised_gcn import supervised_gcn
from engine.compare.plan import Method, Variant
from engine.compare.results import Run
from engine.core.errors import InputError, listing
from engine.data.graph import Graph
from engine.fewshot.cola import COLA
from engine.labelling.episodes import (
    PROTOCOLS,
    QUERIES,
    draw_episodes,
    draw_from_every_class,
    score_episodes,
    split_classes,
)
from engine.training.progress import Progress, Steps, map_progress
from engine.training.seeding import seeded

METHODS = {
    "cola": Method("default"),
    "cola-paper": Method("paper"),
    "cola-paper-equal-footing": Method("paper-equal-footing"),
    "training-free": Method(),
    "ridge-32": Method(baseline=partial(ridge, components=32, smoothed=False)),
    "ridge-64": Method(baseline=partial(ridge, components=64, smoothed=False)),
    "smoothed-ridge-32": Method(baseline=partial(ridge, components=32, smoothed=True)),
    "smoothed-ridge-64": Method(baseline=partial(ridge, components=64, smoothed=True)),
    "degree-trees": Method(baseline=degree_trees),
    "feature-trees": Method(baseline=feature_trees),
    "gcn": Method(baseline=supervised_gcn),
    "label-propagation": Method(baseline=label_propagation),
    "protonet": Method(baseline=protonet, needs_class_split=True),
    "grace": Method(baseline=grace),
    "sugrl": Method(baseline=sugrl),
}
EVERY_CLASS = "every-class"


@dataclass(frozen=True)
class Tasks:
    """The shape of a run's tasks. `benchmark` explains each."""

    n_way: int = 2
    k_shot: int = 5
    n_query: int = QUERIES
    n_tasks: int = 100
    protocol: str = "all-classes"

    @classmethod
    def of(cls, graph: Graph, protocol: str | None, shape: dict[str, Any]) -> Self:
        """Tasks on `graph` under `protocol`, with its defaults for what `shape` leaves out."""
        if protocol != EVERY_CLASS:
            tasks = cls(**shape, protocol=protocol or cls.protocol)
            if tasks.protocol not in PROTOCOLS:
                known = listing([*PROTOCOLS, EVERY_CLASS])
                raise InputError(f"The protocol must be one of {known}, not '{protocol}'.")
            return tasks
        if "n_way" in shape:
            raise InputError(f"The {EVERY_CLASS} protocol takes all classes. Leave the ways out.")
        defaults = {"n_way": len(set(graph.labels.values())), "n_query": 300, "n_tasks": 5}
        return cls(**defaults | shape, protocol=protocol)

    @property
    def measure(self) -> str:
        """What the mean over their queries is."""
        return "balanced accuracy" if self.protocol == EVERY_CLASS else "accuracy"


@dataclass
class NodeTrial:
    """What all methods share in one run."""

    data: NodeData

    @classmethod
    def draw(cls, graph: Graph, tasks: Tasks, seed: int, device: torch.device) -> Self:
        """Draw `tasks` from `graph` with the run's `seed`, to be solved on `device`."""
        if tasks.protocol == EVERY_CLASS:
            episodes = draw_from_every_class(
                graph, tasks.k_shot, tasks.n_query, tasks.n_tasks, seed
            )
            return cls(NodeData(graph, episodes, None, seed, device))
        split = None
        if tasks.protocol == "class-split":
            split = split_classes(graph, tasks.n_way, seed)
        tested = split.test if split else None
        episodes = draw_episodes(
            graph, tasks.n_way, tasks.k_shot, tasks.n_query, tasks.n_tasks, seed, tested
        )
        return cls(NodeData(graph, episodes, split, seed, device))

    def run(self, variant: Variant) -> Steps[Run]:
        """Train `variant`, and score it on the tasks."""
        if variant.recipe:
            return (yield from self._run_cola(variant))
        if variant.baseline is None:
            return self._run_labeler(Labeler(self.data.graph, device=self.data.device))
        data = replace(self.data)  # without cached features, so that each method pays for its own
        ways = yield from seeded(variant.baseline(data), data.seed, data.device)
        return self._scored(ways)

    def _run_cola(self, variant: Variant) -> Steps[Run]:
        data, recipe = self.data, str(variant.recipe)
        changes, labeler_changes = split_settings(variant.settings)
        training_graph = self._training_graph(changes.pop("train_on", "all"))
        if COLA(recipe).settings.classifier == "logistic":  # the paper trains on the test's shape
            _, ways, shots = data.episodes.support.shape
            changes = {"ways": ways, "shots": shots} | changes
        model = COLA(recipe, data.seed, data.device, **changes)
        curve: list[dict[str, Any]] = []

        def note(record: Progress) -> Progress:
            if record.metrics:
                curve.append({"step": record.step, **record.metrics})
            return record

        yield from map_progress(model.fit_steps(training_graph), note)
        run = self._run_labeler(Labeler(data.graph, model, **labeler_changes))
        run.settings = model.settings.model_dump() | labeler_changes
        run.details = {"training": pd.DataFrame(curve)}
        run.more |= {"true-label ratio": 100 * curve[-1].get("true-label ratio", np.nan)}
        return run

    def _run_labeler(self, labeler: Labeler) -> Run:
        ways, confidence = labeler.solve_with_confidence(self.data.episodes)
        run = self._scored(ways)
        run.more = {"mean confidence": 100 * float(confidence.mean())}
        return run

    def _training_graph(self, part: str) -> Graph:
        """The nodes that a study's `train_on` names."""
        graph = self.data.graph
        if part == "all":
            return graph
        if part not in ("test-classes", "other-classes"):
            raise InputError(f"train_on must be all, test-classes or other-classes, not '{part}'.")
        is_tested = np.isin(graph.targets()[0], self.data.class_split("train_on").test)
        return graph.subgraph(np.flatnonzero(is_tested if part == "test-classes" else ~is_tested))

    def _scored(self, ways: np.ndarray) -> Run:
        scores = score_episodes(self.data.graph, self.data.episodes, ways)
        return Run(scores.mean, scores.per_class, interval=scores.interval)
