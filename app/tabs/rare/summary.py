"""A model's scores, each with what produced it, and the class sizes that training would have."""

import pandas as pd

import engine
from app.figures import scores
from app.figures.drawings import thumbnail
from app.figures.theme import Figure
from app.state import shared
from app.state.cache import remember
from app.state.dataset import Dataset
from app.tabs import imbalance
from app.tabs.nodes.tab import NodesTab
from app.tabs.rare.gallery import THUMBNAILS
from app.tabs.rare.inspection import Inspection
from app.templates import render
from engine import InputError
from engine.longtail.evaluate import FEW, MANY
from engine.longtail.explain import draw_graph
from engine.longtail.splits import split_for

FIRST_TAB = NodesTab.title
_FEW_LABELS = 10  # a class on average, below which a split leaves too little to score on
_GROUPS = {"many": f"over {MANY}", "medium": f"{FEW + 1} to {MANY}", "few": f"up to {FEW}"}
_BYTES_A_CLASS = 200


def training_sizes(dataset: Dataset, choice: str) -> dict[str, int]:
    """Training graphs a class, if `dataset` is split at the imbalance `choice` with seed 0."""

    def count() -> dict[str, int]:
        graphs = engine.load_graphs(shared.data(dataset))
        return split_for(graphs, imbalance.imbalance_of(choice), 0)[0].class_sizes()

    key = ("training sizes", dataset.signature(), choice)
    return remember(key, count, lambda sizes: _BYTES_A_CLASS * len(sizes))


def trained_choice(found: Inspection | None) -> str:
    """The entry in the list of imbalances that the model in `found` was trained at."""
    asked = found.model.experiment.get("imbalance") if found else None
    choice = f"{asked or 0:g}"
    return choice if choice in dict(imbalance.IMBALANCES) else imbalance.OWN


def plan(dataset: Dataset, choice: str, has_model: bool) -> tuple[str, list[Figure]]:
    """What training `dataset` at `choice` would see: a line, and bars unless it `has_model`."""
    graphs = engine.load_graphs(shared.data(dataset))
    classes = len(graphs.class_sizes())
    has_few = len(graphs.labels) < _FEW_LABELS * classes and not graphs.fully_labelled
    if not has_model and (classes < 2 or has_few):
        rows = range(min(len(graphs), THUMBNAILS))
        pictures = [thumbnail(draw_graph(None, graphs, row)) for row in rows]
        values = {"dataset": dataset, "graphs": graphs, "pictures": pictures, "tab": FIRST_TAB}
        return render("graphs/unlabelled", **values), []
    try:
        sizes = training_sizes(dataset, choice)
    except InputError as error:
        return render("graphs/plan", problem=str(error)), []
    described = imbalance.describe(sizes, imbalance.imbalance_of(choice))
    line = render("graphs/plan", problem=None, described=described, has_model=has_model)
    slots = {name: slot for slot, name in enumerate(sizes)}
    title = f"Training graphs a class that {dataset.title} would give"
    return line, [scores.class_bars({"graphs": pd.Series(sizes)}, title, "graphs", slots)]


def tiles(dataset: Dataset, found: Inspection) -> str:
    """The scores in `found`, and all that they depend on."""
    model = found.model
    return render(
        "graphs/summary",
        dataset=dataset,
        found=found,
        groups=_GROUPS,
        scored=len(found.scores.predictions) if found.scores else 0,
        trained_on=model.trained_on.split(":")[0],
        sizes=imbalance.describe(model.class_sizes, model.experiment.get("imbalance")),
    )


def bars(dataset: Dataset, found: Inspection) -> list[Figure]:
    """The model's own training counts, and its accuracy by class on `dataset`."""
    sizes, slots = pd.Series(found.model.class_sizes), found.slots
    counts = scores.class_bars({"graphs": sizes}, "Training graphs a class", "graphs", slots)
    figures = [counts | {"notes": [f"What {found.name} was trained on."], "clickable": True}]
    if not found.scores:
        return figures
    names = list(dict.fromkeys([*sizes.index, *found.scores.per_class.index]))
    series = {"RAHNet": found.scores.per_class.reindex(names)}
    note = f"{found.name} on {dataset.title}. Click a bar to see the class's graphs."
    if found.baseline is not None:
        series["GraphSAGE"] = found.baseline
        note += " Plain GraphSAGE is in grey."
    accuracy = scores.class_bars(series, "Accuracy by class, head to tail", "%", slots)
    return [*figures, accuracy | {"notes": [note], "clickable": True}]
