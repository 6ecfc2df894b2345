"""A dataset in a workspace, and how its files are read."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

import engine
from app.state.format_one.mapping import format_one_mapping
from engine import Graph, Graphs
from engine.core.errors import unreadable
from engine.data.mapping.options import Options

# The fields of a dataset that are options of `engine.load`.
OPTIONS = {"label_column", "weights", "roles", "edge_roles", "shape", "header", "node_kinds"}
ADDED = "added-"  # begins the name of each folder of tables that were added later
Kind = Literal["nodes", "graphs"]
Part = Literal["source", "nodes", "labels"]
Slug = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9 _-]{0,79}$")]
FileName = Annotated[str, Field(pattern=r"^[^./\\:\x00][^/\\:\x00]{0,199}$")]


class Dataset(BaseModel):
    """A catalog dataset, whose key is its name, or an upload with the way to read it.

    Attributes:
        key: What it is stored under.
        title: What the page calls it.
        kind: Whether its nodes or its graphs are to be classified.
        files: The name of each uploaded file.
        added: The same for each later addition, by the name of its folder, oldest first.
        label_column: This and the other `OPTIONS` are what the person said about the files.
        mapping: Every decision of the first reading. Later ones follow it, so that the ids that
            the labels are keyed by never change.
        guessed_by: The workspace format whose rules decide, while there is no mapping.
        model: The name of the model that it is shown with.
        folder: Where its files are. The workspace sets it, and it is never read from a file.
    """

    key: Slug
    title: str
    kind: Kind
    files: dict[Part, FileName] = {}
    added: dict[Slug, dict[Part, FileName]] = {}
    label_column: str | None = None
    weights: bool = True
    roles: dict[str, str] = {}
    edge_roles: dict[str, str] = {}
    shape: str | None = None
    header: dict[Part, bool] = {}
    node_kinds: int | None = None
    mapping: dict[str, Any] | None = None
    guessed_by: Literal[1, 2] = 2
    model: Slug | None = None
    folder: Path = Field(default=Path(), exclude=True)

    def signature(self) -> str:
        """Equal for datasets that read alike."""
        if not self.files:
            return self.key
        return f"{self.folder}{self.model_dump_json(exclude={'model', 'title', 'mapping'})}"

    def with_mapping(self, data: Graph | Graphs) -> "Dataset":
        """This dataset, bound to the decisions by which `data` was read from it."""
        return self.model_copy(update={"mapping": data.report.mapping})

    def with_options(self, **options: Any) -> "Dataset":
        """This dataset, to be read afresh with other `options`. Its model no longer fits."""
        return self.model_copy(update=options | {"mapping": None, "guessed_by": 2, "model": None})

    def paths(self, part: Part | None = None) -> list[Path]:
        """The uploaded files within `folder`, oldest first: all, or those of one `part`."""
        return [
            Path(batch, each, name)
            for batch, names in {"": self.files, **self.added}.items()
            for each, name in names.items()
            if part in (each, None)
        ]

    def read(self) -> Graph | Graphs:
        """The data in the uploaded files, which must be of this dataset's kind."""
        return self._read(engine.load_graph if self.kind == "nodes" else engine.load_graphs)

    def read_either_kind(self) -> Graph | Graphs:
        """The data in the uploaded files, be it one graph or a collection."""
        return self._read(engine.load)

    def _read(self, load: Callable[..., Graph | Graphs]) -> Graph | Graphs:
        is_whole = all((self.folder / path).is_file() for path in self.paths())
        if not (is_whole and self.files.keys() & {"source", "nodes"}):
            raise engine.InputError(f"{self.title} has lost its files. Upload them again.")
        source, nodes, labels = (
            self._tables("source"),
            self._tables("nodes"),
            self._tables("labels"),
        )
        options = self.model_dump(include=OPTIONS)
        if self.mapping is not None:
            options = {"mapping": self.mapping}
        elif self.guessed_by == 1 and source and not self.added:
            with unreadable(self.title, "Upload it again."):
                options = {"mapping": format_one_mapping(source, nodes, labels, Options(**options))}
        return load(source, nodes, labels, **options)

    def _tables(self, part: Part) -> Any:
        """The files of `part` as `engine.load` takes them: none, one, or a list."""
        paths = [self.folder / path for path in self.paths(part)]
        return paths if len(paths) > 1 else next(iter(paths), None)
