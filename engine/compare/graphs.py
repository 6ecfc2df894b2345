"""The methods for a collection of graphs, and one run of one of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from engine.compare.baselines import rebalancing
from engine.compare.baselines.forest import Forest
from engine.compare.baselines.subtree_kernel import SubtreeKernel
from engine.compare.plan import Method, Variant
from engine.compare.results import Run
from engine.data.collection import Graphs
from engine.longtail.ensemble import NETWORKS, VOTE
from engine.longtail.evaluate import evaluate_graphs
from engine.longtail.rahnet import RAHNet
from engine.longtail.retrieval.corpus import Pretrained
from engine.numerics.layout import lay_out
from engine.numerics.neighbours import sample_rows
from engine.training.progress import Steps

# A baseline is called with a seed and a device, and gives a model that is yet to be fitted.
METHODS: dict[str, Method] = {
    "rahnet": Method("default"),
    "rahnet-paper": Method("paper"),
    "rahnet-paper-stage-one": Method("paper-stage-one"),
    "graphsage": Method("graphsage"),
    **{name: Method(baseline=baseline) for name, baseline in rebalancing.BASELINES.items()},
    "forest": Method(baseline=Forest),
    "subtree-kernel": Method(baseline=SubtreeKernel),
}
_INSPECTED = 1_000  # training graphs behind the plots
_JUDGED_MATCHES = 5


@dataclass
class GraphTrial:
    """What all methods share in one run.

    Attributes:
        train: What they learn from.
        val: What RAHNet and the baselines on GraphSAGE calibrate on.
        test: What they are scored on.
        seed: Of every model.
        device: Where networks train.
        inspect: Whether to keep the tables behind the plots.
        pretrained: Structure retrievers for the variants of a study to share.
    """

    train: Graphs
    val: Graphs
    test: Graphs
    seed: int
    device: torch.device
    inspect: bool
    pretrained: Pretrained | None = None

    def run(self, variant: Variant) -> Steps[Run]:
        """Train `variant`, and score it by balanced accuracy."""
        if variant.baseline:
            model = variant.baseline(self.seed, self.device)
        else:
            model = RAHNet(str(variant.recipe), self.seed, self.device, **variant.settings)
        if isinstance(model, RAHNet):
            yield from model.fit_steps(self.train, self.val, self.pretrained)
        else:
            model.fit(self.train)

        scores = evaluate_graphs(model, self.test)
        by_shots = {f"{group}-shot": score for group, score in scores.by_shots.items()}
        run = Run(scores.balanced_accuracy, scores.per_class, more=scores.ranking() | by_shots)
        if isinstance(model, RAHNet):
            run.settings = model.settings.model_dump()
            run.more |= _part_scores(model, self.test)
            if self.inspect:
                run.details = _details(model, self.train.labelled())
        return run


def _part_scores(model: RAHNet, test: Graphs) -> dict[str, float]:
    """How good the matches are, and the balanced accuracy with parts of the answer left out."""
    if not model.settings.retrieved:
        return {}
    answers = model.answer(test)
    voters = answers.voters()
    nearest = voters[voters["rank"] <= _JUDGED_MATCHES]
    is_right = nearest["match_label"] == nearest["id"].map(test.labels)
    scores = {"matches of the right class": 100 * is_right.mean()}

    parts = set(answers.points)
    choices = {
        "without the vote": parts - {VOTE},
        "without the profiles": parts & {NETWORKS, VOTE},
        "networks alone": {NETWORKS},
    }
    y = test.targets(model.classes)
    for name, kept in choices.items():
        if kept != parts:
            predicted = np.sum([answers.points[part] for part in kept], axis=0).argmax(axis=1)
            scores[name] = 100 * pd.Series(predicted == y).groupby(y).mean().mean()
    return scores


def _details(model: RAHNet, train: Graphs) -> dict[str, pd.DataFrame]:
    details = {}
    if model.settings.classifier_steps:
        before, after = model.weight_norms()
        norms = {"class": model.classes, "before stage two": before, "after stage two": after}
        details["weight-norms"] = pd.DataFrame(norms)
    if model.settings.retrieved:
        details["retrieval-shares"] = _retrieval_shares(model, train)
        details["tail-map"] = _tail_map(model, train)
    return details


def _retrieval_shares(model: RAHNet, train: Graphs) -> pd.DataFrame:
    """Each class's share of the training graphs, alone and with their matches."""
    count = model.settings.retrieved
    found = model.retrieve(train.take(sample_rows(len(train), _INSPECTED).numpy()), count)
    of_matches = found["match_label"].value_counts(normalize=True)
    before = pd.Series(model.class_sizes) / len(train)
    after = (before + count * of_matches.reindex(model.classes, fill_value=0)) / (1 + count)
    shares = pd.DataFrame({"before retrieval": 100 * before, "after retrieval": 100 * after})
    return shares.reset_index(names="class")


def _tail_map(model: RAHNet, train: Graphs) -> pd.DataFrame:
    """A map of training graphs, with the rarest class and what is retrieved for it."""
    is_rarest = train.targets(model.classes) == len(model.classes) - 1
    found = model.retrieve(train.take(np.flatnonzero(is_rarest)), model.settings.retrieved)
    is_match = np.isin(train.ids, found["match_id"])
    sample = sample_rows(len(train), _INSPECTED).numpy()
    rows = np.union1d(sample, np.flatnonzero(is_rarest | is_match))

    shown = train.take(rows)
    x, y = lay_out(model.embed(shown)).T
    roles = {"rarest class": is_rarest[rows], "retrieved for it": is_match[rows]}
    role = np.select(list(roles.values()), list(roles), "other")
    return pd.DataFrame({"x": x, "y": y, "class": list(shown.labels.values()), "role": role})
