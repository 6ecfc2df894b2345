"""Training COLA on the graph that the tab shows, or RAHNet on the labels of its collection."""

from functools import partial
from typing import Any

import engine
from app.jobs import work
from app.state import shared
from app.tabs import jobs, recipes
from app.tabs.datasets import adopt_model, model_name
from app.tabs.events import Action
from app.tabs.nodes.actions import NodesEvent, check_seen
from app.tabs.nodes.view import View
from engine import COLA, InputError, RAHNet


def _train(event: NodesEvent) -> None:
    if event.dataset.kind == "nodes":
        _train_cola(event)
    else:
        _train_rahnet(event)


def _train_rahnet(event: NodesEvent) -> None:
    """It learns from the person's labels alone: no check, and none of the file's answers."""
    workspace, dataset, view = event.workspace, event.dataset, View(event)
    model = recipes.untrained_model(RAHNet, event)
    workspace.check_room_for_model()
    check_seen(event, view.record)
    if len(set(view.labels.values())) < 2:
        raise InputError("RAHNet learns from your labels. Label graphs of two classes first.")

    def keep(trained: RAHNet) -> str:
        name = workspace.add_model(trained)
        adopt_model(workspace, dataset, name)
        workspace.note_opened(dataset)
        return name

    call = partial(work.train_on_own_labels, model, view.labeler.graph, dict(view.labels))
    jobs.start(event, "Training RAHNet", model_name(event), call, keep)


def _train_cola(event: NodesEvent) -> None:
    workspace, dataset = event.workspace, event.dataset
    model = recipes.untrained_model(COLA, event)
    workspace.check_room_for_model()

    def keep(result: Any) -> str:
        trained, views, positions = result
        name = workspace.add_model(trained)
        shared.scene(dataset, workspace.model_folder(name), (views, positions))
        adopt_model(workspace, dataset, name)
        return name

    call = partial(work.train_nodes, model, engine.load_graph(shared.data(dataset)))
    jobs.start(event, "Training COLA", model_name(event), call, keep)


ACTIONS = {"train": Action(_train, pool="data")}
