"""Correcting how an upload was read: its shape, its header and the roles of its columns."""

from dataclasses import dataclass
from functools import partial

from app.state import labelling, shared
from app.state.dataset import OPTIONS, Dataset
from app.state.records import Labels
from app.tabs.events import Event
from app.tabs.imports import asking
from app.tabs.imports.asking import Answers
from engine import Graph, Graphs, InputError
from engine.data.attributes import ROLES
from engine.data.edges import EDGE_ROLES
from engine.data.mapping import SHAPES, Mapping
from engine.data.mapping.report import Report

_MOST_COLUMNS = 200
_ONE_COLUMN_EACH = ("class", "id", "source", "target", "weight")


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
    node_roles = tuple(role for role in ROLES if role != "molecule")
    edge_roles = tuple(role for role in EDGE_ROLES if role != "graph" or dataset.kind == "graphs")
    found = [("Edge", report.edge_roles, edge_roles), ("Node", report.roles, node_roles)]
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


@dataclass
class TableLayout:
    """How the source table was read. `header` is None where its format settles that."""

    shape: str
    header: bool | None
    node_kinds: int


def layout_of(report: Report) -> TableLayout | None:
    """How the source of `report` was read, if it is a table that could be read in other ways."""
    sources = Mapping.model_validate(report.mapping or {}).sources
    table = sources[0].edges if sources else None
    if table is None or table.shape not in SHAPES:
        return None
    header = table.layout.has_header if table.layout else None
    return TableLayout(table.shape, header, len(set(table.kinds)) or 1)


def apply(event: Event) -> None:
    """Read the upload again as the editor says. The person's labels stay."""
    dataset = event.dataset
    if not dataset.files:
        raise InputError("The columns of an example are fixed.")
    report = shared.data(dataset).report
    answers = _other_layout(event, dataset, report) or _other_roles(event, dataset, report)
    if answers is None:
        event.state.unfolded.discard("roles")
        event.said = "No role was changed, so everything stays as it is."
        return
    _read_again(event, answers)


def apply_answers(event: Event) -> None:
    """Go on with a correction that raised a question."""
    _read_again(event, asking.answered(event))


def _other_layout(event: Event, dataset: Dataset, report: Report) -> Answers | None:
    """With another shape or header the columns are others too, so their roles are guessed anew."""
    layout = layout_of(report)
    if layout is None:
        return None
    shape = event.text("shape") or layout.shape
    header = {"yes": True, "no": False}.get(event.text("header"), layout.header)
    if (shape, header) == (layout.shape, layout.header):
        return None
    return Answers(
        weights=dataset.weights,
        shape=shape if shape != layout.shape else dataset.shape,
        header={"source": header} if header is not None else {},
    )


def _other_roles(event: Event, dataset: Dataset, report: Report) -> Answers | None:
    """The dataset's options with the editor's changes, or None if it has none."""
    layout = layout_of(report)
    roles, edge_roles = (
        _changes(event, "Node", report.roles),
        _changes(event, "Edge", report.edge_roles),
    )
    kinds = {"1": 1, "2": 2}.get(event.text("node kinds"))
    has_other_kinds = layout is not None and kinds not in (None, layout.node_kinds)
    if not (roles or edge_roles or has_other_kinds):
        return None
    answers = Answers.model_validate(dataset.model_dump(include=OPTIONS))
    if "class" in roles.values() or any(report.roles[column] == "class" for column in roles):
        answers.label_column = None
    # The ends and the id stay as they are shown, unless the person changes them.
    has_other_ends = bool({"source", "target"} & set(edge_roles.values()))
    kept = _holders(report.roles, () if has_other_ends else ("id",))
    answers.roles = _merged(answers.roles | kept, roles, report.roles)
    kept = _holders(report.edge_roles, ("source", "target"))
    answers.edge_roles = _merged(answers.edge_roles | kept, edge_roles, report.edge_roles)
    answers.weights = dataset.weights or "weight" in edge_roles.values()
    if layout:
        answers.shape = layout.shape
    if layout and layout.header is not None:
        answers.header["source"] = layout.header
    if has_other_kinds:
        answers.node_kinds = kinds
    elif layout and layout.shape == "edges" and dataset.kind == "nodes" and not has_other_ends:
        answers.node_kinds = layout.node_kinds
    return answers


def _changes(event: Event, table: str, roles: dict[str, str]) -> dict[str, str]:
    chosen = {column: event.text(f"{table}:{column}") for column in roles}
    return {column: role for column, role in chosen.items() if role not in ("", roles[column])}


def _holders(roles: dict[str, str], wanted: tuple[str, ...]) -> dict[str, str]:
    return {column: role for column, role in roles.items() if role in wanted}


def _merged(told: dict[str, str], changes: dict[str, str], shown: dict[str, str]) -> dict[str, str]:
    """Where only one column can have a role, choosing a new one leaves the old one out."""
    replaced = _holders(shown, tuple(set(changes.values()) & set(_ONE_COLUMN_EACH)))
    return told | dict.fromkeys(replaced, "ignore") | changes


def _read_again(event: Event, answers: Answers) -> None:
    workspace, dataset = event.workspace, event.dataset
    before, changed = shared.data(dataset), dataset.with_options(**answers.model_dump())
    with asking.kept_as_question(event, answers, is_correction=True):
        after = shared.data(changed)
    if event.state.asked:
        return
    changed = changed.with_mapping(after)
    with workspace.changing():
        record = workspace.own_labels(dataset)
        if record:
            _check_ids(record, after)
        if record and record.labels and after.ids != before.ids:
            event.ask(
                "Read this way, the nodes are others, and your labels stay with their ids. Go on?",
                "Read it this way",
            )
        workspace.save_dataset(changed)
        if record and after.labels != before.labels:
            workspace.edit_labels(changed, partial(_with_file_labels, after))
    event.open(changed)
    event.state.unfolded.add("report")
    model = workspace.model_for(dataset)
    if model:
        event.said = f"{model.name} learnt from the old roles, so it is no longer in use here."


def _check_ids(record: Labels, graph: Graph | Graphs) -> None:
    lost = {*record.labels, *record.checks} - set(graph.ids)
    if lost:
        raise InputError(
            f"With those ids, {len(lost):,} of your labels would lose their nodes. "
            "Upload the files again instead."
        )


def _with_file_labels(graph: Graph | Graphs, record: Labels) -> Labels:
    """A new class column gives starting labels, unless it holds all the answers."""
    if graph.fully_labelled:
        return labelling.label(record, {}, graph.labels.values())
    return labelling.label(record, graph.labels | record.labels)
