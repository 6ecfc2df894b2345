"""The import report. It is open after an upload, and one line once it is accepted."""

from app.state import shared
from app.tabs.events import Action, Event, Shown
from app.tabs.imports import asking, roles
from app.tabs.messages import explain
from app.templates import render
from app.widgets.components import panel
from engine import InputError
from engine.data import catalog
from engine.data.mapping import SHAPES


def lay_out(tab: str) -> None:
    """Create the report of `tab`."""
    panel(f"{tab}-report")


def draw(event: Event) -> Shown:
    """The report on the dataset that the tab shows. An unreadable upload can still be removed."""
    dataset, unfolded = event.dataset, event.state.unfolded
    try:
        report = shared.data(dataset).report
        lines, tables = report.lines(), roles.tables(dataset, report)
        layout, preview = roles.layout_of(report), report.preview
    except InputError as error:
        lines, tables, unfolded = [explain(error)], [], {"report"}
        layout, preview = None, None
    html = render(
        "imports/report",
        dataset=dataset,
        entry=catalog.ENTRIES.get(dataset.key),
        lines=lines,
        tables=tables,
        layout=layout,
        preview=preview,
        shapes=SHAPES,
        question=asking.draw(event, is_correction=True),
        unfolded=unfolded,
    )
    question = asking.draw(event, is_correction=False)
    return {f"{event.tab}-report": html, f"{event.tab}-upload-question": question}


def _accept(event: Event) -> None:
    event.state.unfolded -= {"report", "roles"}
    event.state.asked = None


def _remove(event: Event) -> None:
    workspace, dataset = event.workspace, event.dataset
    if not dataset.files:
        raise InputError("Only an upload can be removed.")
    event.ask(f"Remove {dataset.title} and your labels on it for good?", "Remove")
    workspace.remove(dataset)
    event.open(workspace.last_opened(dataset.kind))
    event.said = f"Removed {dataset.title}."


ACTIONS = {
    "accept": Action(_accept),
    "roles": Action(roles.apply, pool="data"),
    "correct_as_answered": Action(roles.apply_answers, pool="data"),
    "remove_upload": Action(_remove, pool="data"),
}
