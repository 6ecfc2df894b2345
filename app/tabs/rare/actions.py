"""Training RAHNet, classifying new graphs with it, and the downloads."""

from functools import partial

import engine
from app.state import shared
from app.tabs import jobs, recipes
from app.tabs.datasets import adopt_model, model_name, use_model
from app.tabs.events import Action
from app.tabs.exports import TABLE_FORMATS, chosen_format, report_shielded
from app.tabs.imbalance import imbalance_of
from app.tabs.rare.gallery import inspection_as_seen
from app.tabs.rare.state import RareEvent
from app.tabs.rare.summary import training_sizes
from engine import RAHNet
from engine.longtail.experiment import train_and_score

NEW_PARTS = ("source", "nodes")


def _choose_imbalance(event: RareEvent) -> None:
    imbalance_of(event.text("imbalance"))
    event.state.imbalance = event.text("imbalance")


def _train(event: RareEvent) -> None:
    workspace, dataset, choice = event.workspace, event.dataset, event.text("imbalance")
    model = recipes.untrained_model(RAHNet, event)
    workspace.check_room_for_model()
    training_sizes(dataset, choice)  # refuse now what cannot be split

    def keep(trained: RAHNet) -> str:
        name = workspace.add_model(trained)
        adopt_model(workspace, dataset, name)
        return name

    graphs = engine.load_graphs(shared.data(dataset))
    call = partial(train_and_score, model, graphs, imbalance_of(choice), baseline=True)
    jobs.start(event, "Training RAHNet", model_name(event), call, keep)
    event.state.imbalance = choice


def _classify(event: RareEvent) -> None:
    """New graphs become a dataset of their own, with the model that the tab showed."""
    workspace, name = event.workspace, inspection_as_seen(event).name
    dataset = workspace.upload("graphs", dict(zip(NEW_PARTS, event.files)))
    try:
        use_model(workspace, dataset, name)
    except Exception:
        workspace.remove(dataset)
        raise
    event.open(dataset)
    event.state.gallery = "unlabelled"
    event.said = f"{name} has classified {dataset.title}, which is now among your uploads."


def _export(event: RareEvent, what: str) -> None:
    found, ending = inspection_as_seen(event), chosen_format(event, TABLE_FORMATS)
    graphs = engine.load_graphs(shared.data(event.dataset))
    answers = found.model.answer(graphs)
    table = answers.table() if what == "classes" else answers.voters()
    path = event.offer(event.dataset.title, found.name, what, ending=ending)
    report_shielded(event, engine.write_table(table, path))


ACTIONS = {
    "imbalance": Action(_choose_imbalance),
    "train": Action(_train, pool="data"),
    "classify": Action(_classify, "data", tuple(f"classify-{part}" for part in NEW_PARTS)),
    "export_classes": Action(partial(_export, what="classes"), pool="data"),
    "export_retrieved": Action(partial(_export, what="retrieved"), pool="data"),
}
