"""Training RAHNet, classifying new graphs with it, and the downloads."""

from functools import partial

import pandas as pd

import engine
from app.state import shared
from app.state.dataset import Dataset
from app.tabs import jobs, recipes
from app.tabs.datasets import adopt_model, model_name, use_model
from app.tabs.events import Action
from app.tabs.exports import TABLE_FORMATS, chosen_format, report_shielded
from app.tabs.imbalance import imbalance_of
from app.tabs.rare.gallery import inspection_as_seen
from app.tabs.rare.inspection import Inspection
from app.tabs.rare.state import RareEvent
from app.tabs.rare.summary import FIRST_TAB, training_sizes
from app.tabs.rare.why import typed_molecule
from engine import Graphs, InputError, RAHNet
from engine.data.export import with_columns
from engine.data.mapping import AmbiguousInput
from engine.data.molecules import unreadable_rows
from engine.longtail.experiment import train_and_score

NEW_PARTS = ("source", "nodes")


def _choose_imbalance(event: RareEvent) -> None:
    imbalance_of(event.text("imbalance"))
    event.state.imbalance = event.text("imbalance")


def _train(event: RareEvent) -> None:
    workspace, dataset, choice = event.workspace, event.dataset, event.text("imbalance")
    model = recipes.untrained_model(RAHNet, event)
    workspace.check_room_for_model()
    graphs = engine.load_graphs(shared.data(dataset))
    if len(graphs.class_sizes()) < 2:
        raise InputError(
            f"Training needs graphs of two classes. Label some of {dataset.title} in the tab "
            f"“{FIRST_TAB}”, and train there."
        )
    training_sizes(dataset, choice)  # refuse now what cannot be split

    def keep(trained: RAHNet) -> str:
        name = workspace.add_model(trained)
        adopt_model(workspace, dataset, name)
        return name

    call = partial(train_and_score, model, graphs, imbalance_of(choice), baseline=True)
    jobs.start(event, "Training RAHNet", model_name(event), call, keep)
    event.state.imbalance = choice


def _classify(event: RareEvent) -> None:
    """New graphs become a dataset of their own, with the model that the tab showed."""
    workspace, name = event.workspace, inspection_as_seen(event).name
    dataset = _upload_new(event)
    try:
        use_model(workspace, dataset, name)
    except Exception:
        workspace.remove(dataset)
        raise
    event.open(dataset)
    event.state.gallery, event.state.view = "unlabelled", "ranked"
    if unreadable_rows(engine.load_graphs(shared.data(dataset))).any():
        event.state.unfolded.add("report")  # which has their numbers
    event.said = f"{name} has classified {dataset.title}, which is now among your uploads."


def _upload_new(event: RareEvent) -> Dataset:
    """Add the files. Their class column is only ever one named as in the dataset that is shown.

    A table of molecules often has other assays or a supplier, which must not pass for the answers.
    """
    workspace, files = event.workspace, dict(zip(NEW_PARTS, event.files))
    wanted = _class_columns(event.dataset)
    try:
        dataset = workspace.upload("graphs", files)
    except AmbiguousInput as error:
        if error.question.option != "label_column":
            raise
        candidates = error.question.candidates
    else:
        candidates = _class_columns(dataset)
        if candidates in ([], wanted):
            return dataset
        workspace.remove(dataset)
    roles = {column: "class" if column in wanted else "ignore" for column in candidates}
    return workspace.upload("graphs", files, roles=roles)


def _class_columns(dataset: Dataset) -> list[str]:
    return engine.load_graphs(shared.data(dataset)).attributes.columns("class")


def _classify_typed(event: RareEvent) -> None:
    smiles = event.text("smiles").strip()
    typed_molecule(inspection_as_seen(event), smiles)  # refuse now what cannot be classified
    event.state.smiles = smiles


def _table(found: Inspection, graphs: Graphs, what: str) -> pd.DataFrame:
    """The download `what`: "classes", "ranked" or "retrieved"."""
    answers = found.model.answer(graphs)
    if what == "retrieved":
        return answers.voters()
    table = answers.own_table()
    if found.seen is not None:
        table["seen_in_training"] = table["id"].isin(found.seen)
    if what == "classes":
        return with_columns(graphs, table)
    table.insert(0, "rank", table["id"].map(answers.ranked().set_index("id")["rank"]))
    return with_columns(graphs, table).sort_values("rank")


def _export(event: RareEvent, what: str) -> None:
    found, ending = inspection_as_seen(event), chosen_format(event, TABLE_FORMATS)
    table = _table(found, engine.load_graphs(shared.data(event.dataset)), what)
    path = event.offer(event.dataset.title, found.name, what, ending=ending)
    report_shielded(event, engine.write_table(table, path))


ACTIONS = {
    "imbalance": Action(_choose_imbalance),
    "train": Action(_train, pool="data"),
    "classify": Action(_classify, "data", tuple(f"classify-{part}" for part in NEW_PARTS)),
    "classify_typed": Action(_classify_typed, pool="data"),
    "export_classes": Action(partial(_export, what="classes"), pool="data"),
    "export_ranked": Action(partial(_export, what="ranked"), pool="data"),
    "export_retrieved": Action(partial(_export, what="retrieved"), pool="data"),
}
