"""The results of Compare, which a workspace keeps for each dataset and question."""

import hashlib
from pathlib import Path
from typing import Any, Self

import pandas as pd
from pydantic import BaseModel

from app.state.dataset import Dataset
from app.state.workspace import Workspace
from engine.compare.results import Results


class Table(BaseModel):
    """A data frame, with `None` in its gaps."""

    index: list[str | int]
    columns: list[str]
    data: list[list[str | int | float | None]]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        """The record of `frame`."""
        return cls.model_validate_json(frame.to_json(orient="split"))

    def frame(self) -> pd.DataFrame:
        """The data frame again."""
        cells = [[float("nan") if cell is None else cell for cell in row] for row in self.data]
        return pd.DataFrame(cells, index=self.index, columns=self.columns)


class Comparison(BaseModel):
    """`results/<dataset>/<question>.json`. `reading` tells how the dataset was read then."""

    reading: str = ""
    setup: dict[str, Any] = {}
    table: Table | None = None
    per_class: Table | None = None
    details: dict[str, Table] = {}

    def results(self) -> Results | None:
        """The results, or `None` if the file was damaged."""
        if self.table is None or self.per_class is None:
            return None
        details = {name: table.frame() for name, table in self.details.items()}
        return Results(self.setup, self.table.frame(), self.per_class.frame(), details)


def reading(dataset: Dataset) -> str:
    """Changes when the files of `dataset` are read in another way, and not when it moves."""
    anywhere = dataset.model_copy(update={"folder": Path()})
    return hashlib.sha256(anywhere.signature().encode()).hexdigest()[:16]


def save(workspace: Workspace, dataset: Dataset, question: str, results: Results) -> None:
    """Keep `results` in `workspace`, in place of earlier ones for this `dataset` and `question`."""
    record = Comparison(
        reading=reading(dataset),
        setup=results.setup,
        table=Table.of(results.table),
        per_class=Table.of(results.per_class),
        details={name: Table.of(table) for name, table in results.details.items()},
    )
    with workspace.changing():
        workspace.dataset(dataset.key)  # it may have been removed meanwhile
        workspace.update_index()
        workspace.write(_path(workspace, dataset, question), record)


def load(workspace: Workspace, dataset: Dataset, question: str) -> Comparison | None:
    """What `workspace` keeps for this `dataset` and `question`, if anything."""
    return workspace.read(
        _path(workspace, dataset, question),
        f"A comparison on {dataset.title}",
        Comparison.model_validate_json,
        lambda content: Comparison(),
    )


def _path(workspace: Workspace, dataset: Dataset, question: str) -> Path:
    return workspace.folder / "results" / dataset.key / f"{question}.json"
