"""RAHNet's training, from a labelled collection to an ensemble."""

import numpy as np
import torch

from engine.data.collection import Graphs
from engine.longtail import budget, inputs
from engine.longtail.batch import flag_columns
from engine.longtail.ensemble import Ensemble
from engine.longtail.retrieval.corpus import Pretrained
from engine.longtail.settings import RahnetSettings
from engine.longtail.splits import require_classes
from engine.longtail.stage_one import StageOne, TrainingSet
from engine.longtail.stage_two import train_classifier
from engine.training.progress import Progress, Steps, in_turn


def train_ensemble(
    train: Graphs,
    settings: RahnetSettings,
    stage_one: type[StageOne],
    seed: int,
    device: torch.device,
    pretrained: Pretrained,
) -> Steps[tuple[Ensemble, inputs.FeatureSets]]:
    """Fit the features, then the profiles and the retriever, and then the networks in two stages.

    Args:
        train: Graphs that all have a class.
        settings: The recipe, before it is adapted to the data.
        stage_one: RAHNet's own, or a baseline's.
        seed: Of the structure retriever's pre-training.
        device: Where to train. The result is on the CPU.
        pretrained: As for `Corpus.learn`.
    """
    classes = require_classes(train)
    yield Progress("Reading the features")
    features, graphs = inputs.fit_features(train)
    patches = budget.without_giants(graphs)
    settings = budget.adapted(settings, patches, len(classes))
    y = torch.from_numpy(train.targets(classes)).to(device)

    ensemble = Ensemble(graphs, train.ids, y, len(classes), settings).to(device)
    matches = yield from ensemble.learn_corpus(seed, pretrained)

    measured = torch.from_numpy(np.flatnonzero(~flag_columns(graphs.x))).to(device)
    data = TrainingSet(patches, y, measured, matches)
    networks = ensemble.networks
    yield from in_turn([stage_one(network, data, settings).run() for network in networks])
    if settings.classifier_steps:
        yield from in_turn([train_classifier(network, data, settings) for network in networks])
    ensemble.rest()
    return ensemble.eval(), features
