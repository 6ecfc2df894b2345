"""What a workspace's JSON files hold. They may come from elsewhere, so every value is checked as it is read."""

from pydantic import BaseModel

from app.state.dataset import Dataset, Kind, Slug
from app.state.migrations import FORMAT


class Index(BaseModel):
    """`workspace.json`"""

    format: int = FORMAT
    current: dict[Kind, Slug] = {"nodes": "Digits", "graphs": "Digit graphs"}
    datasets: dict[Slug, Dataset] = {}


class Change(BaseModel):
    """The classes to have, and the labels to set. `None` removes a label."""

    classes: dict[str, int]
    labels: dict[str, str | None]


class Labels(BaseModel):
    """`labels/<dataset>.json`. `classes` maps each name to its colour's number."""

    classes: dict[str, int] = {}
    labels: dict[str, str] = {}
    skipped: list[str] = []
    undo: list[Change] = []
    redo: list[Change] = []
