"""One run of one method on a collection of graphs."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import torch

from engine.compare.baselines.forest import Forest
from engine.compare.plan import Method, Variant
from engine.compare.results import Run
from engine.data.collection import Graphs
from engine.longtail.corpus import Pretrained
from engine.longtail.evaluate import evaluate_graphs
from engine.longtail.rahnet import RAHNet
from engine.numerics.layout import lay_out
from engine.numerics.neighbours import sample_rows
from engine.training.progress import Steps

_RECIPES = ("graphsage", "oversampling", "augmentation", "class-balanced-loss", "logit-adjustment")
METHODS = {
    "rahnet": Method("default"),
    "rahnet-paper": Method("paper"),
    "rahnet-paper-stage-one": Method("paper-stage-one"),
    **{name: Method(name) for name in (*_RECIPES, "supcon")},
    "forest": Method(baseline=Forest),
}
_INSPECTED = 1_000  # training graphs behind the plots


@dataclass
class GraphTrial:
    """What all methods share in one run."""

    train: Graphs
    val: Graphs
    test: Graphs
    seed: int
    device: torch.device
    inspect: bool
    pretrained: Pretrained | None = field(default=None)

    def run(self, variant: Variant) -> Steps[Run]:
        model: RAHNet | Forest
        if variant.baseline:
            model = variant.baseline(self.seed).fit(self.train)
        else:
            model = RAHNet(str(variant.recipe), self.seed, self.device, **variant.settings)
            yield from model.fit_steps(self.train, self.val, self.pretrained)
        scores = evaluate_graphs(model, self.test)
        more = {f"{group}-shot": score for group, score in scores.by_shots.items()}
        run = Run(scores.balanced_accuracy, scores.per_class, more=more)
        if isinstance(model, RAHNet):
            run.settings = model.settings.model_dump()
            if model.settings.retrieved:
                found = model.retrieve(self.test, min(5, model.settings.retrieved))
                run.more["matches of the right class"] = (
                    100 * (found.match_label == found.id.map(self.test.labels)).mean()
                )
                if model.settings.vote:
                    run.more["without the vote"] = evaluate_graphs(
                        model, self.test, retrieval=False
                    ).balanced_accuracy
            if self.inspect:
                run.details = _inspect(model, self.train.labelled())
        return run


def _inspect(model: RAHNet, train: Graphs) -> dict[str, pd.DataFrame]:
    """What retrieval does to the class distribution and to the rarest class, and stage two to the weights."""
    details, classes = {}, model.classes
    if model.settings.classifier_steps:
        before, after = model.weight_norms()
        details["weight-norms"] = pd.DataFrame(
            {"class": classes, "before stage two": before, "after stage two": after}
        )
    if model.settings.retrieved:
        found = model.retrieve(
            train.take(sample_rows(len(train), _INSPECTED).numpy()), model.settings.retrieved
        )
        own = pd.Series(model.class_sizes) / len(train)
        retrieved = found.match_label.value_counts(normalize=True).reindex(classes, fill_value=0)
        after = (own + model.settings.retrieved * retrieved) / (1 + model.settings.retrieved)
        details["retrieval-shares"] = pd.DataFrame(
            {
                "class": classes,
                "before retrieval": 100 * own.to_numpy(),
                "after retrieval": 100 * after.to_numpy(),
            }
        )
        tail = train.targets(classes) == len(classes) - 1
        matched = np.isin(
            train.ids,
            model.retrieve(train.take(np.flatnonzero(tail)), model.settings.retrieved).match_id,
        )
        rows = np.union1d(
            sample_rows(len(train), _INSPECTED).numpy(), np.flatnonzero(tail | matched)
        )
        shown = train.take(rows)
        x, y = lay_out(model.embed(shown)).T
        role = np.select([tail[rows], matched[rows]], ["rarest class", "retrieved for it"], "other")
        details["tail-map"] = pd.DataFrame(
            {"x": x, "y": y, "class": list(shown.labels.values()), "role": role}
        )
    return details
