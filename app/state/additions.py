"""Further edge and node tables for an uploaded graph. The nodes that it has keep their ids."""

import filecmp
import secrets
import shutil
from collections.abc import Iterator
from collections.abc import Mapping as Names
from contextlib import contextmanager
from pathlib import Path

from app.jobs.reading import read_upload
from app.state import shared
from app.state.dataset import ADDED, Dataset, Part
from app.state.uploads import staged
from app.state.workspace import Workspace
from engine import Graph, InputError
from engine.data.attributes import FEATURE_ROLES
from engine.data.mapping import SHAPES, Mapping
from engine.data.mapping.record import TableMapping


@contextmanager
def extended(
    workspace: Workspace, dataset: Dataset, sources: Names[Part, str | None]
) -> Iterator[Dataset]:
    """`dataset` with more tables, for the block to store. Unless it does, their files go again.

    Args:
        workspace: Holds the dataset.
        dataset: An uploaded graph.
        sources: The paths of a "source" of edges and of a table of "nodes". One may be `None`.
    """
    before = shared.data(dataset)
    if not dataset.files or not isinstance(before, Graph):
        raise InputError("Data can be added only to a graph or a table that you have uploaded.")
    paths = _by_part(dataset, before, sources)
    _check_new(dataset, paths)
    workspace.check_room([Path(path) for path in paths.values()])
    batch = f"{ADDED}{len(dataset.added) + 1:04}-{secrets.token_hex(4)}"
    try:
        names = staged(dataset.kind, paths, dataset.folder / batch).files
        larger = dataset.model_copy(update={"added": dataset.added | {batch: names}})
        larger.mapping = _joint_mapping(larger, before)
        lost = set(before.ids).difference(shared.data(larger).ids)
        if lost:
            raise InputError(
                f"With these tables, {len(lost):,} of the earlier ids would be read in another "
                f"way, such as '{min(lost)}'. Write the ids as they are in the earlier tables."
            )
        yield larger
    finally:
        stored = workspace.index.datasets.get(dataset.key)
        if stored is None or batch not in stored.added:
            shutil.rmtree(dataset.folder / batch, ignore_errors=True)


def _by_part(dataset: Dataset, before: Graph, sources: Names[Part, str | None]) -> dict[str, str]:
    """More rows for a table without edges go where that table went, whichever box they were in."""
    paths: dict[str, str] = {part: path for part, path in sources.items() if path}
    if not paths:
        raise InputError("Choose a table of edges or of nodes first.")
    if not before.linked_by_likeness:
        return paths
    if len(paths) > 1:
        raise InputError(f"{dataset.title} has no edges. Give one table, of more rows.")
    return {"source" if "source" in dataset.files else "nodes": next(iter(paths.values()))}


def _check_new(dataset: Dataset, paths: Names[str, str]) -> None:
    for path in map(Path, paths.values()):
        if any(filecmp.cmp(path, dataset.folder / old, shallow=False) for old in dataset.paths()):
            raise InputError(f"{path.name} is in {dataset.title} already, so nothing was added.")


def _joint_mapping(larger: Dataset, before: Graph) -> dict:
    """Every decision that `before` was read by, and new ones only for the new tables."""
    old = Mapping.model_validate(before.report.mapping)
    new = Mapping.model_validate(read_upload(_as_decided(larger, old)).report.mapping)
    if new.prefixed_ids != old.prefixed_ids:
        raise InputError(
            "The new tables use one id for nodes of two kinds, which the earlier ones did not. "
            "Give such nodes different ids, or upload all the data anew."
        )
    sources = old.sources + new.sources[len(old.sources) :]
    nodes = old.nodes + new.nodes[len(old.nodes) :]
    _key_alike([each.edges for each in sources if each.edges], old.edge_roles | old.roles)
    _key_alike([each.nodes for each in nodes if each.nodes], old.roles)
    classes = old.classes or new.classes
    if old.classes and new.classes and old.classes.column == new.classes.column:
        spellings = new.classes.spellings | old.classes.spellings
        classes = old.classes.model_copy(update={"spellings": spellings})
    joint = {
        "sources": sources,
        "nodes": nodes,
        "whole_ids": old.whole_ids or new.whole_ids,
        "roles": new.roles | old.roles,
        "edge_roles": new.edge_roles | old.edge_roles,
        "classes": classes,
    }
    return old.model_copy(update=joint).model_dump(mode="json")


def _as_decided(larger: Dataset, old: Mapping) -> Dataset:
    """`larger`, to be read afresh, with the shape and the kinds of node that `old` settled."""
    table = old.sources[0].edges if old.sources else None
    settled: dict[str, object] = {}
    if table and table.shape in SHAPES:
        settled["shape"] = table.shape
    if table and table.shape == "edges":
        settled["node_kinds"] = len(set(table.kinds)) or 1
    if old.classes and old.classes.column and not larger.label_column:
        settled["label_column"] = old.classes.column
    return larger.with_options(**settled)


def _key_alike(tables: list[TableMapping], roles: dict[str, str]) -> None:
    """Key each later table as the first is keyed, whatever a guess at its few rows gave.

    Args:
        tables: All tables of one part, to be changed in place.
        roles: Those of the earlier tables' columns.
    """
    for table in tables[1:]:
        first = tables[0]
        if table.layout and set(first.keys.values()) <= set(table.layout.columns.values()):
            table.keys = dict(first.keys)
        other_keys = set(table.keys.values()) - set(first.keys.values())
        is_feature = any(roles.get(column) in FEATURE_ROLES for column in other_keys)
        if table.keys.keys() != first.keys.keys() or is_feature:
            raise InputError(
                "The new table's ids are not in the same columns as the earlier one's. "
                "Give it the same columns."
            )
