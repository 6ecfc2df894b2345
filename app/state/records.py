"""What a workspace's JSON files hold. They may come from elsewhere, so every value is checked."""

from typing import Self

from pydantic import BaseModel, model_validator

from app.state.dataset import Dataset, Kind, Slug
from app.state.migrations import FORMAT
from engine.data import catalog

EXAMPLES: dict[Kind, str] = {"nodes": "Digits", "graphs": "Digit graphs"}


class Index(BaseModel):
    """`workspace.json`. `current` only says which datasets a new browser tab opens on."""

    format: int = FORMAT
    current: dict[Kind, Slug] = EXAMPLES
    datasets: dict[Slug, Dataset] = {}

    @model_validator(mode="after")
    def _check_datasets(self) -> Self:
        for key, dataset in self.datasets.items():
            if key != dataset.key or not (dataset.files or key in catalog.ENTRIES):
                raise ValueError("it lists a dataset that it lacks")
        return self


class Change(BaseModel):
    """One step of labelling.

    Attributes:
        classes: All the classes to have afterwards.
        labels: The labels to set. `None` removes one.
        skipped: The nodes to pass over (true), or to suggest again (false).
        checks: The answers of the spot-check to set. `None` removes one.
        ruled_out: For some nodes, all the classes that they are ruled out of afterwards.
        renamed: What `Labels.renamed` becomes, if the step changes it.
        descriptions: Likewise.
        names_count: Likewise.
    """

    classes: dict[str, int]
    labels: dict[str, str | None] = {}
    skipped: dict[str, bool] = {}
    checks: dict[str, str | None] = {}
    ruled_out: dict[str, list[str]] = {}
    renamed: dict[str, str] | None = None
    descriptions: dict[str, str] | None = None
    names_count: bool | None = None


class Labels(BaseModel):
    """`labels/<dataset>.json`.

    Attributes:
        classes: Each class's name, and the number of its colour.
        labels: Each labelled node's id, and its class.
        skipped: The ids that are not to be suggested again.
        checks: The class of each node that a spot-check drew. These are never trained on.
        ruled_out: The classes that a node was said not to have. Only a ranking uses these.
        descriptions: What a class is about, for those that have been described.
        names_count: Whether the classes' names and descriptions are evidence, where there is text.
        renamed: Each class that was renamed or merged away, and the class that it is now.
        undo: The steps that lead back, the latest last.
        redo: The steps that were taken back.
        revision: Counts the saves, so that a page can tell that it is out of date.
    """

    classes: dict[str, int] = {}
    labels: dict[str, str] = {}
    skipped: list[str] = []
    checks: dict[str, str] = {}
    ruled_out: dict[str, list[str]] = {}
    descriptions: dict[str, str] = {}
    names_count: bool = True
    renamed: dict[str, str] = {}
    undo: list[Change] = []
    redo: list[Change] = []
    revision: int = 0

    @model_validator(mode="after")
    def _check_classes(self) -> Self:
        if not {*self.labels.values(), *self.checks.values()} <= set(self.classes):
            raise ValueError("a label has no class")
        return self

    def current_name(self, name: str) -> str:
        """What the person now calls the class that the data calls `name`."""
        return self.renamed.get(name, name)
