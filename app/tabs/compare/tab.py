"""The Compare tab: its layout, its actions, and what is drawn when."""

from app.figures.compare import comparison
from app.state import comparisons
from app.tabs import datasets, jobs
from app.tabs.compare import questions, results
from app.tabs.compare.questions import CompareState
from app.tabs.events import Action, Event, Shown
from app.tabs.imbalance import IMBALANCES
from app.tabs.tab import Tab
from app.templates import render
from app.widgets.components import panel, plots
from engine import InputError
from engine.compare.results import Results
from engine.compare.run import METHODS
from engine.core import files
from engine.labelling.episodes import PROTOCOLS

_KINDS = {"nodes": "one graph", "graphs": "many graphs"}


def _choose_question(event: Event[CompareState]) -> None:
    event.state.question = questions.chosen_question(event)


def _run(event: Event[CompareState]) -> None:
    workspace, dataset = event.workspace, event.dataset
    question = event.state.question = questions.chosen_question(event)

    def keep(finished: Results) -> str:
        comparisons.save(workspace, dataset, question, finished)
        return question

    jobs.start(event, "Comparing", question, questions.benchmark(event, question), keep)


def _export(event: Event[CompareState]) -> None:
    found = results.find(event)
    if found is None:
        raise InputError("There are no results yet. Run a comparison first.")
    path = event.offer(event.dataset.title, event.state.question, "results", ending=".zip")
    found.results.save(path.parent / "results" / "results.csv")
    files.pack(path.parent / "results", path)


class CompareTab(Tab[CompareState]):
    """Methods side by side, or one of the papers' studies, on any labelled dataset."""

    name = "compare"
    title = "Compare"
    kinds = ("nodes", "graphs")
    state_type = CompareState
    own_actions = jobs.ACTIONS | {
        "choose": datasets.CHOOSE,
        "question": Action(_choose_question),
        "train": Action(_run, pool="data"),
        "export": Action(_export, pool="data"),
    }

    def lay_out(self) -> None:
        panel("compare-form")
        panel("compare-status")
        panel("compare-table")
        plots("compare-plots")

    def draw_controls(self, event: Event[CompareState]) -> Shown:
        dataset, state = event.dataset, event.state
        offered = questions.questions(dataset.kind)
        if state.question not in offered:
            state.question = questions.SIDE_BY_SIDE
        groups = {
            f"{heading}: {_KINDS[kind]}": choices
            for kind in self.kinds
            for heading, choices in datasets.dataset_groups(event.workspace, kind).items()
        }
        shown = jobs.draw(event, state.question, with_curves=False)
        shown["compare-form"] = render(
            "compare/form",
            dataset=dataset,
            datasets=groups,
            questions=list(offered.items()),
            question=state.question,
            study=questions.STUDIES.get(state.question),
            methods=METHODS,
            ticked=questions.TICKED,
            protocols=PROTOCOLS,
            imbalances=IMBALANCES,
            recipes=questions.RECIPES,
            is_running=bool(jobs.running(event)),
        )
        return shown

    def draw_work(self, event: Event[CompareState]) -> Shown:
        found = results.find(event)
        table = results.table(event, found)
        shown: Shown = {"compare-table": table}
        if event.needs("figures", table):
            figures = comparison(found.results, found.measure) if found else []
            shown["compare-plots"] = {"figures": figures}
        return shown

    def blank_work(self) -> Shown:
        return {"compare-table": "", "compare-plots": {"figures": []}}
