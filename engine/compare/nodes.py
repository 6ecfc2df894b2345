"""One run of one method on one graph."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from engine.api.evaluate import score_episodes
from engine.api.labeler import Labeler
from engine.compare.baselines import nodes as baselines
from engine.compare.plan import Variant
from engine.compare.results import Run
from engine.core.errors import InputError
from engine.data.graph import Graph
from engine.fewshot.cola import COLA
from engine.labelling.episodes import Episodes, draw_episodes, split_classes
from engine.labelling.views import Views
from engine.training.progress import Progress, Steps, map_progress
from engine.training.seeding import seeded


@dataclass
class NodeTrial:
    """What all methods share in one run."""

    graph: Graph
    seed: int
    device: torch.device
    episodes: Episodes
    split: tuple[np.ndarray, np.ndarray, np.ndarray] | None

    @classmethod
    def draw(
        cls,
        graph: Graph,
        seed: int,
        device: torch.device,
        n_way: int,
        k_shot: int,
        n_tasks: int,
        protocol: str,
    ) -> "NodeTrial":
        split = split_classes(graph, n_way, seed) if protocol == "class-split" else None
        episodes = draw_episodes(
            graph, n_way, k_shot, 20, n_tasks, seed, split[2] if split else None
        )
        return cls(graph, seed, device, episodes, split)

    def run(self, variant: Variant) -> Steps[Run]:
        if variant.recipe:
            return (yield from self._cola(variant))
        return self._scored(
            (yield from seeded(self._baseline(variant.name), self.seed, self.device))
        )

    def _scored(self, ways: np.ndarray) -> Run:
        scores = score_episodes(self.graph, self.episodes, ways)
        return Run(scores.mean, scores.per_class, interval=scores.interval)

    def _classes(self, who: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if self.split is None:
            raise InputError(
                f"{who} needs classes set aside for training: use the class-split protocol."
            )
        return self.split

    def _cola(self, variant: Variant) -> Steps[Run]:
        settings, graph = dict(variant.settings), self.graph
        if (part := settings.pop("train_on", "all")) != "all":
            if part not in ("test-classes", "other-classes"):
                raise InputError(
                    f"train_on must be all, test-classes or other-classes, not '{part}'."
                )
            tested = np.isin(graph.targets()[0], self._classes("train_on")[2])
            graph = graph.subgraph(np.flatnonzero(tested == (part == "test-classes")))
        if (
            COLA(str(variant.recipe)).settings.classifier == "logistic"
        ):  # the paper trains on tasks like the test's
            settings = dict(zip(("ways", "shots"), self.episodes.support.shape[1:])) | settings
        model, curve = COLA(str(variant.recipe), self.seed, self.device, **settings), []

        def note(record: Progress) -> Progress:
            curve.append({"step": record.step, **record.metrics})
            return record

        yield from map_progress(model.fit_steps(graph), note)
        run = self._scored(Labeler(self.graph, model).solve(self.episodes))
        run.settings, run.details = (
            model.settings.model_dump(),
            {"training": pd.DataFrame(curve)},
        )
        run.more = {"true-label ratio": 100 * curve[-1].get("true-label ratio", np.nan)}
        return run

    def _baseline(self, name: str) -> Steps[np.ndarray]:
        graph, episodes = self.graph, self.episodes
        if name == "training-free":
            return Labeler(graph, device=self.device).solve(episodes)
        source = baselines.graph_input(graph, self.device)
        if name == "gcn":
            return (yield from baselines.supervised_gcn(source, episodes))
        if name == "label-propagation":
            return (yield from baselines.label_propagation(source, episodes))
        if name == "protonet":
            if len(classes := self._classes("protonet")[0]) < 2:
                raise InputError(
                    f"protonet needs two training classes besides the test classes, and has {len(classes)}."
                )
            return (yield from baselines.protonet(source, graph, episodes, classes, self.seed))
        embedding = yield from {"grace": baselines.grace, "sugrl": baselines.sugrl}[name](source)
        return Labeler.from_views(
            graph, Views.of({"embedding": embedding}, {"embedding": 1})
        ).solve(episodes)
