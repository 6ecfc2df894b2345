"""Split, train and score: what the command line and the app mean by training on a collection."""

from dataclasses import replace

import numpy as np

from engine.core.errors import InputError
from engine.data.collection import Graphs
from engine.longtail.evaluate import evaluate_graphs
from engine.longtail.rahnet import RAHNet
from engine.longtail.splits import split_for, split_kind
from engine.training.progress import Steps, map_progress


def train_and_score(
    model: RAHNet, graphs: Graphs, imbalance: float | None, baseline: bool = False
) -> Steps[RAHNet]:
    """Train on a split, and record the split and its test scores in the model.

    Args:
        model: What is trained. Its seed makes the split.
        graphs: The whole collection.
        imbalance: That of a simulated long tail, or `None` for the data's own.
        baseline: Whether to train plain GraphSAGE on the same split, and keep its scores too.
    """
    train, val, test = split_for(graphs, imbalance, model.seed)
    yield from model.fit_steps(train, val)
    model.experiment = {"data": graphs.fingerprint(), "imbalance": imbalance, "baseline": {}}
    model.experiment["split"] = split_kind(graphs, imbalance, model.seed)
    model.experiment["feature sums"] = _feature_sums(model, graphs).tolist()
    if not len(test):
        return model

    scores = evaluate_graphs(model, test)
    model.scores = {"balanced test accuracy, %": scores.balanced_accuracy}
    for group, score in scores.by_shots.items():
        model.scores[f"{group}-shot classes, %"] = score
    if scores.auc is not None and scores.average_precision is not None:
        model.scores["AUC, %"] = scores.auc
        model.scores[f"average precision of '{scores.positive}', %"] = scores.average_precision
    if baseline:
        # With its recipe's large batches, it would take several times as long as the model.
        rival = RAHNet("graphsage", model.seed, model.device, batch_size=model.settings.batch_size)
        steps = rival.fit_steps(train)
        phase = "Plain GraphSAGE, to compare"
        plain = yield from map_progress(steps, lambda record: replace(record, phase=phase))
        plain_scores = evaluate_graphs(plain, test)
        model.experiment["baseline"] = plain_scores.per_class.to_dict()
        model.scores["plain GraphSAGE, balanced, %"] = plain_scores.balanced_accuracy
    return model


def held_out(model: RAHNet, graphs: Graphs) -> Graphs | None:
    """The test set of the model's own split, if `graphs` are those that it was split from."""
    experiment = model.experiment
    fingerprints = [graphs.fingerprint()]
    if "feature sums" not in experiment:  # format 1, whose TU collections counted from 0
        fingerprints.append(graphs.renumbered(0).fingerprint())
    if experiment.get("data") not in fingerprints:
        return None
    train, _, test = split_for(graphs, experiment["imbalance"], model.seed)
    # The fingerprint covers ids, labels and edges. The features must be the same too.
    try:
        if "feature sums" in experiment:
            same = np.allclose(_feature_sums(model, graphs), experiment["feature sums"])
        else:
            same = _holds(model, train.labelled())
    except InputError:  # it has other columns altogether
        return None
    return test if same else None


def _feature_sums(model: RAHNet, graphs: Graphs) -> np.ndarray:
    """A checksum of the features that bears rounding, as a hash would not. Order counts."""
    sums = []
    for part, table in (("nodes", graphs.nodes), ("edges", graphs.edge_attributes)):
        values = model.features[part].transform(table)
        row_weights = 2 + np.sin(np.arange(len(values)))
        column_weights = 2 + np.sin(np.arange(values.shape[1], dtype=np.float32))
        sums.append(row_weights @ (np.square(1 + values) @ column_weights))
    return np.array(sums)


def _holds(model: RAHNet, train: Graphs) -> bool:
    """Whether the model's corpus is `train`. Format 1 recorded no more of its data's features."""
    with model.working(train) as (ensemble, encoded):
        if ensemble.corpus is None:
            return True
        kept = ensemble.corpus.graphs.x
        return kept.shape == encoded.x.shape and np.allclose(kept, encoded.x, atol=1e-4)
