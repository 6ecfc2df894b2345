"""Training COLA on the graph that the tab shows."""

from functools import partial
from typing import Any

import engine
from app.jobs import work
from app.state import shared
from app.tabs import jobs, recipes
from app.tabs.datasets import adopt_model, model_name
from app.tabs.events import Action
from app.tabs.nodes.actions import NodesEvent
from engine import COLA


def _train(event: NodesEvent) -> None:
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
