"""Choosing the dataset that a tab shows, and the model that it is shown with."""

from collections.abc import Iterator
from pathlib import Path
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

from app.state import shared
from app.state.dataset import Dataset, Kind
from app.state.workspace import NO_MODEL, Workspace, ready_models
from app.tabs.events import Action, Event, Shown
from app.templates import render
from engine import COLA, InputError
from engine.api.saved_models import ready_folder
from engine.data import catalog
from engine.store import checkpoint

Choices = list[tuple[str, str]]  # each option's value and label
METHODS: dict[Kind, str] = {"nodes": "COLA", "graphs": "RAHNet"}
_MODELS_KNOWN = 10_000


def dataset_groups(workspace: Workspace, kind: Kind) -> dict[str, Choices]:
    """The datasets of one `kind` that `workspace` can open, under their headings."""
    return {
        "Your uploads": [(each.key, each.title) for each in workspace.uploads(kind)],
        "Examples": [(name, name) for name in catalog.names(kind)],
    }


@cached(LRUCache(_MODELS_KNOWN), key=lambda path: (path, path.stat().st_mtime_ns), lock=Lock())
def model_kind(folder: Path) -> Kind | None:
    """What the model in `folder` classifies, or `None` if it cannot be read."""
    try:
        method = checkpoint.read_config(folder).get("method")
    except InputError:
        return None
    return next((kind for kind in METHODS if METHODS[kind] == method), None)


def toolbar(event: Event, **more: Any) -> str:
    """The bar above a tab's work. `more` are the values that the tab's own template adds."""
    workspace, dataset = event.workspace, event.dataset
    in_use = workspace.model_for(dataset)
    own = workspace.models()
    models = {name: name for name in own if model_kind(own[name]) == dataset.kind}
    for folder in filter(None, (ready_folder(dataset.key), in_use)):
        is_ready = folder in ready_models().values()
        models[folder.name] = f"{folder.name} (built in)" if is_ready else folder.name
    return render(
        f"{event.tab}/toolbar",
        tab=event.tab,
        dataset=dataset,
        datasets=_listed(event),
        model=in_use.name if in_use else NO_MODEL,
        models=list(models.items()),
        no_model=NO_MODEL,
        method=METHODS[dataset.kind],
        unfolded=event.state.unfolded,
        **more,
    )


def _listed(event: Event) -> dict[str, Choices]:
    """Collections can be labelled too, so the first tab lists them after the single graphs."""
    collections = dataset_groups(event.workspace, "graphs")
    if event.tab == "graphs":
        return collections
    return dataset_groups(event.workspace, "nodes") | {
        f"{heading}: collections of graphs": choices for heading, choices in collections.items()
    }


def choose(event: Event) -> Iterator[Shown]:
    """Open the dataset that stands in the list. If it cannot be read, the one before stays."""
    dataset = event.workspace.dataset(event.text("dataset"))
    if event.tab == "graphs" and dataset.kind != "graphs":
        raise InputError(f"{dataset.title} belongs in the other tab. Choose one from the list.")
    for record in shared.download(dataset):
        yield {f"{event.tab}-status": render("downloading", title=dataset.title, record=record)}
    shared.data(dataset)
    event.open(dataset)
    if event.tab in METHODS:
        event.workspace.note_opened(dataset)


def use_model(workspace: Workspace, dataset: Dataset, name: str) -> None:
    """Let `dataset` use the model `name`, or `NO_MODEL`. One that does not fit is refused."""
    if name != NO_MODEL:
        model = shared.model(workspace.model_folder(name))
        if isinstance(model, COLA) != (dataset.kind == "nodes"):
            raise InputError(f"{dataset.title} needs a {METHODS[dataset.kind]} model, not {name}.")
        try:
            model.check_fits(shared.data(dataset))
        except InputError as error:
            raise InputError(f"{name} does not fit {dataset.title}. {error}") from error
    workspace.use_model(dataset, name)


def adopt_model(workspace: Workspace, dataset: Dataset, name: str) -> None:
    """Use the model `name`, which was trained on `dataset`, unless that has changed meanwhile."""
    with workspace.changing():
        if workspace.dataset(dataset.key).signature() != dataset.signature():
            raise InputError(
                f"The columns' roles changed during training, so {name} is saved but not in use."
            )
        workspace.use_model(dataset, name)


def model_name(event: Event) -> str | None:
    """The name of the model that the dataset of `event` is shown with."""
    folder = event.workspace.model_for(event.dataset)
    return folder.name if folder else None


def _choose_model(event: Event) -> None:
    use_model(event.workspace, event.dataset, event.text("model"))


CHOOSE = Action(choose, pool="data", on_dataset=False)
ACTIONS = {"choose": CHOOSE, "model": Action(_choose_model, pool="data")}
