"""Correcting the roles of an upload's columns."""

from dataclasses import dataclass
from functools import partial

from app.state import labelling, shared
from app.state.dataset import Dataset
from app.state.records import Labels
from app.tabs.events import Event
from engine import Graph, InputError
from engine.data.attributes import ROLES
from engine.data.edges import EDGE_ROLES
from engine.data.mapping.report import Report

_MOST_COLUMNS = 200
_ONE_COLUMN_EACH = ("class", "id")


@dataclass
class RoleTable:
    """The columns of one table, for the editor. Each one's field is `<name>:<column>`."""

    name: str
    roles: dict[str, str]
    options: tuple[str, ...]
    left_out: int


def tables(dataset: Dataset, report: Report) -> list[RoleTable]:
    """The tables of `dataset` whose roles, as its `report` gives them, can be changed."""
    if not dataset.files or dataset.files.get("source", "").lower().endswith(".zip"):
        return []
    found = [("Node", report.roles, tuple(ROLES))]
    if dataset.kind == "nodes":
        found.append(("Edge", report.edge_roles, tuple(EDGE_ROLES)))
    return [
        RoleTable(
            name,
            dict(list(roles.items())[:_MOST_COLUMNS]),
            options,
            left_out=max(0, len(roles) - _MOST_COLUMNS),
        )
        for name, roles, options in found
        if roles
    ]


def apply(event: Event) -> None:
    """Read the upload again with the editor's roles. The person's labels stay."""
    workspace, dataset = event.workspace, event.dataset
    if not dataset.files:
        raise InputError("The columns of an example are fixed.")
    before = shared.data(dataset)
    roles = _chosen(event, "Node", before.report.roles)
    edge_roles = _chosen(event, "Edge", before.report.edge_roles)
    if (roles, edge_roles) == (before.report.roles, before.report.edge_roles):
        event.state.unfolded.discard("roles")
        event.said = "No role was changed, so everything stays as it is."
        return
    changed = dataset.with_options(
        roles=_with_one_each(roles, before.report.roles),
        edge_roles=edge_roles,
        label_column=None,
        weights=dataset.weights or "weight" in edge_roles.values(),
    )
    after = shared.data(changed)
    changed = changed.with_mapping(after)
    with workspace.changing():
        record = workspace.own_labels(dataset)
        if record and isinstance(after, Graph):
            _check_ids(record, after)
        workspace.save_dataset(changed)
        if record and isinstance(after, Graph) and after.labels != before.labels:
            workspace.edit_labels(changed, partial(_with_file_labels, after))
    event.open(changed)
    event.state.unfolded.add("report")
    model = workspace.model_for(dataset)
    if model:
        event.said = f"{model.name} learnt from the old roles, so it is no longer in use here."


def _chosen(event: Event, table: str, roles: dict[str, str]) -> dict[str, str]:
    return {column: event.text(f"{table}:{column}") or role for column, role in roles.items()}


def _with_one_each(roles: dict[str, str], before: dict[str, str]) -> dict[str, str]:
    """Choosing a new class or id column is enough: the old one is then left out."""
    roles = dict(roles)
    for role in _ONE_COLUMN_EACH:
        holders = [column for column in roles if roles[column] == role]
        old = [column for column in holders if before[column] == role]
        if len(old) < len(holders):
            roles |= dict.fromkeys(old, "ignore")
    return roles


def _check_ids(record: Labels, graph: Graph) -> None:
    lost = record.labels.keys() - set(graph.ids)
    if lost:
        raise InputError(
            f"With those ids, {len(lost):,} of your labels would lose their nodes. "
            "Upload the files again instead."
        )


def _with_file_labels(graph: Graph, record: Labels) -> Labels:
    """A new class column gives starting labels, unless it holds all the answers."""
    if graph.fully_labelled:
        return labelling.label(record, {}, graph.labels.values())
    return labelling.label(record, graph.labels | record.labels)
