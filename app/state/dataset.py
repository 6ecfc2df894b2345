"""A dataset in a workspace, and how its files are read."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

import engine
from engine import Graph, Graphs

OPTIONS = {
    "label_column",
    "weights",
    "roles",
    "edge_roles",
}  # the fields of a dataset that say how to read it
Kind = Literal["nodes", "graphs"]
Slug = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9 _-]{0,79}$")]
FileName = Annotated[str, Field(pattern=r"^[^./\\:\x00][^/\\:\x00]{0,199}$")]


class Dataset(BaseModel):
    """A catalog dataset, whose key is its name, or an upload with the way to read it."""

    key: Slug
    title: str
    kind: Kind
    files: dict[Literal["source", "nodes", "labels"], FileName] = {}
    label_column: str | None = None
    weights: bool = True
    roles: dict[str, str] = {}
    edge_roles: dict[str, str] = {}
    model: Slug | None = None
    folder: Path = Field(
        default=Path(), exclude=True
    )  # set by the workspace, never read from a file

    def signature(self) -> str:
        """Equal for datasets that read alike."""
        return (
            f"{self.folder}{self.model_dump_json(exclude={'model', 'title'})}"
            if self.files
            else self.key
        )

    def read(self) -> Graph | Graphs:
        if "source" not in self.files:
            raise engine.InputError(f"{self.title} has lost its files. Upload them again.")
        paths = {part: self.folder / part / name for part, name in self.files.items()}
        load = engine.load_graph if self.kind == "nodes" else engine.load_graphs
        options = self.model_dump(include=OPTIONS)
        return load(paths["source"], paths.get("nodes"), paths.get("labels"), **options)
