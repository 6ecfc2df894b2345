"""Split, train and score: what the command line and the app mean by training on a collection."""

from dataclasses import replace

from engine.data.collection import Graphs
from engine.longtail.evaluate import evaluate_graphs
from engine.longtail.rahnet import RAHNet
from engine.longtail.splits import split_for
from engine.training.progress import Steps, map_progress


def train_and_score(
    model: RAHNet, graphs: Graphs, imbalance: float | None, baseline: bool = False
) -> Steps[RAHNet]:
    """Train on a split, and record the split and its test scores in the model.

    With `baseline`, plain GraphSAGE is trained on the same split, and its per-class accuracy is kept too.
    """
    train, val, test = split_for(graphs, imbalance, model.seed)
    yield from model.fit_steps(train, val)
    model.experiment = {"data": graphs.fingerprint(), "imbalance": imbalance, "baseline": {}}
    if len(test):
        scores = evaluate_graphs(model, test)
        model.scores = {"balanced test accuracy, %": scores.balanced_accuracy}
        model.scores |= {
            f"{group}-shot classes, %": score for group, score in scores.by_shots.items()
        }
        if baseline:
            steps = RAHNet("graphsage", model.seed, model.device).fit_steps(train)
            plain = yield from map_progress(
                steps, lambda record: replace(record, phase="Plain GraphSAGE, to compare")
            )
            scores = evaluate_graphs(plain, test)
            model.experiment["baseline"] = scores.per_class.to_dict()
            model.scores["plain GraphSAGE, balanced, %"] = scores.balanced_accuracy
    return model


def held_out(model: RAHNet, graphs: Graphs) -> Graphs | None:
    """The test set of the model's own split, if these are the graphs that it was split from."""
    if model.experiment.get("data") != graphs.fingerprint():
        return None
    return split_for(graphs, model.experiment["imbalance"], model.seed)[2]
