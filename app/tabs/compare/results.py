"""A comparison's results, shown with the setup that they record and never with the form's."""

from dataclasses import dataclass

import pandas as pd

from app.state import comparisons
from app.tabs.compare.questions import CompareState, questions
from app.tabs.events import Event
from app.templates import render
from engine.compare.results import Results

_HEADINGS = {
    "interval": "± (95%)",
    "seconds": "seconds a run",
    "memory_mb": "peak MB",
    "gpu_memory_mb": "peak GPU MB",
}


@dataclass
class Found:
    """Results, and whether they are `unfinished` or from before the data was read another way."""

    results: Results
    unfinished: bool = False
    outdated: bool = False

    @property
    def measure(self) -> str:
        """What the table's scores are."""
        return str(self.results.setup["measure"])


def find(event: Event[CompareState]) -> Found | None:
    """The results for the dataset and question of `event`.

    A running job shows its rows as they come. Stopped, it gives way to the last finished table.
    """
    dataset, question = event.dataset, event.state.question
    run = event.workspace.jobs.get((event.tab, dataset.key))
    rows_so_far = run.job.partial if run and run.subject == question else None
    if run and rows_so_far and run.is_running:
        return Found(rows_so_far, unfinished=True)
    stored = comparisons.load(event.workspace, dataset, question)
    results = stored.results() if stored else None
    if stored and results:
        return Found(results, outdated=stored.reading != comparisons.reading(dataset))
    return Found(rows_so_far, unfinished=True) if rows_so_far else None


def table(event: Event[CompareState], found: Found | None) -> str:
    """The table of `found`, with all that produced it."""
    dataset = event.dataset
    question = questions(dataset.kind)[event.state.question]
    if found is None:
        return render("compare/empty", dataset=dataset)
    rows = found.results.table
    if not rows["note"].any():
        rows = rows.drop(columns="note")
    rows = rows.rename(columns=_HEADINGS | {"accuracy": f"{found.measure}, %"})
    return render(
        "compare/results",
        dataset=dataset,
        question=question,
        found=found,
        setup=found.results.setup,
        headings=list(rows.columns),
        numeric=list(rows.select_dtypes("number").columns),
        rows=[list(map(_cell, row)) for row in rows.itertuples(index=False)],
    )


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    return f"{value:,.1f}" if isinstance(value, float) else str(value)
