"""A tab's job as the visitor sees it: a slim strip with Stop, and curves on request.

The browser asks again and again while a job runs, but only once it has drawn the last answer. So
progress cannot pile up, and a job is seen again after a reload or in a second browser tab.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from app.figures.curves import curves
from app.jobs.queue import Job, queue
from app.jobs.work import Call
from app.state.dataset import Dataset
from app.tabs.events import Action, Event, Shown
from app.tabs.messages import without_folders
from app.templates import render
from app.widgets.components import panel, plots

# Each question takes the browser and the server a tenth of a second, and on a laptop the job loses
# more than that. So the older a job is, the less often it is asked about.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 500, 1_500  # milliseconds
_PAUSE_A_SECOND = 200  # milliseconds, for each second of the job's age


@dataclass(eq=False)
class Run:
    """A job, with what it is about.

    Attributes:
        title: What it does, such as "Training COLA".
        dataset: What it works on.
        subject: Its outcome is shown only beside this: a model's name, or Compare's question.
    """

    title: str
    dataset: Dataset
    subject: str | None
    job: Job
    began: float = field(default_factory=time.monotonic)

    @property
    def is_running(self) -> bool:
        """Whether it is waiting or at work."""
        return not self.job.ended.is_set() and not self.job.stopped.is_set()

    @property
    def pause(self) -> int:
        """The milliseconds after which the browser should ask about it again."""
        by_age = int(_PAUSE_A_SECOND * (time.monotonic() - self.began))
        return min(max(by_age, _SHORTEST_PAUSE), _LONGEST_PAUSE)


def lay_out(tab: str) -> None:
    """Create the strip and the curves of `tab`."""
    panel(f"{tab}-status")
    plots(f"{tab}-curves", "curves")


def start(
    event: Event, title: str, subject: str | None, call: Call, keep: Callable[[Any], str | None]
) -> None:
    """Queue a job on the dataset that the tab shows.

    Args:
        event: The action that asks for it.
        title: What it does.
        subject: What is shown now, beside which a failure or a stop is reported.
        call: The work, for the training process.
        keep: Stores its result, and returns the subject beside which it is reported as finished.
    """
    workspace, dataset = event.workspace, event.dataset
    workspace.update_index()  # refuse now if the result could not be stored

    def finish(result: Any) -> None:
        new_subject = keep(result)
        with workspace.changing():
            run.subject = new_subject

    with workspace.changing():
        run = Run(title, dataset, subject, queue().submit(workspace, call, finish))
        workspace.jobs[event.tab, dataset.key] = run
    event.state.unfolded -= {"report", "roles", "settings", "upload", "add"}


def running(event: Event) -> Run | None:
    """The visitor's job in this tab that has not ended, on whichever dataset."""
    runs = [run for (tab, _), run in list(event.workspace.jobs.items()) if tab == event.tab]
    return next((run for run in runs if run.is_running), None)


def draw(event: Event, subject: str | None, with_curves: bool = True) -> Shown:
    """The strip, `with_curves` or without. `subject` is what the tab shows, as in `Run`."""
    active = running(event)
    own = event.workspace.jobs.get((event.tab, event.dataset.key))
    if own and own is not active and own.subject != subject:
        own = None
    run = active or own
    if active:
        event.again = active.pause
    records = []
    if own is not None and active in (None, own) and not own.job.stopped.is_set():
        records = own.job.curves
    strip = render(
        "status",
        run=run,
        is_running=active is not None,
        ahead=queue().ahead_of(active.job) if active else 0,
        error=without_folders(run.job.error or "") if run else "",
        has_curves=with_curves and bool(records),
        unfolded=event.state.unfolded,
    )
    shown: Shown = {f"{event.tab}-status": strip}
    wanted = records if "curves" in event.state.unfolded else []
    if with_curves and event.needs("curves", len(wanted), wanted[-1:]):
        shown[f"{event.tab}-curves"] = {"figures": curves(wanted)}
    return shown


def _stop(event: Event) -> None:
    run = running(event)
    if run and event.value("job") in (None, run.dataset.key):
        queue().stop(run.job)


def _dismiss(event: Event) -> None:
    if not running(event):
        event.workspace.jobs.pop((event.tab, event.dataset.key), None)


ACTIONS = {"stop": Action(_stop, on_dataset=False), "dismiss": Action(_dismiss)}
