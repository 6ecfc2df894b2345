"""A tab's job as the visitor sees it: their place in the queue, a bar, live curves, and Stop."""

from collections.abc import Callable, Iterator
from typing import Any

import gradio as gr

from app import environment
from app.figures.scores import curves
from app.jobs.queue import Job, queue
from app.jobs.work import Call
from app.state.workspace import Workspace
from app.tabs.page import Page
from app.widgets.components import panel, plots
from app.widgets.markup import Markup, note, problem, tag
from engine import InputError

_TICK = 0.3  # seconds


class JobView:
    """Create it where the buttons go, and call `place` where the progress goes."""

    def __init__(self, name: str, label: str) -> None:
        self.name = name
        self.start = gr.Button(
            label, variant="primary", scale=1, min_width=130, elem_id=f"{name}-start"
        )
        self.stop = gr.Button(
            "Stop", interactive=False, scale=1, min_width=80, elem_id=f"{name}-stop"
        )

    def place(self, with_curves: bool = True) -> None:
        self.status, self.with_curves = panel(f"{self.name}-status"), with_curves
        self.curves = plots(f"{self.name}-curves", "curves")

    def job(self, workspace: Workspace) -> Job | None:
        return workspace.transient.get(("job", self.name))

    def wire(
        self,
        page: Page,
        prepare: Callable[..., tuple[Call, Callable[[Any], object]]],
        inputs: list[Any],
        show: Callable[[Workspace], dict[Any, Any]],
        outputs: list[Any],
    ) -> None:
        """`prepare(workspace, *inputs)` gives the job and what keeps its result. `show` then redraws `outputs`."""

        def follow(workspace: Workspace, job: Job) -> Iterator[dict[Any, Any]]:
            seen, partial = None, None
            try:
                while not job.ended.is_set() and not job.stopped.is_set():
                    if seen != (seen := (queue().ahead_of(job), job.latest)):
                        yield self._updates(job, running=True)
                    if partial is not (partial := job.partial):
                        yield show(workspace)
                    job.ended.wait(_TICK)
            finally:
                if environment.on_zero_gpu():  # there a job belongs to its request
                    queue().stop(job)
            yield self._updates(job, running=False) | show(workspace)

        def start(workspace: Workspace, *values: Any) -> Iterator[dict[Any, Any]]:
            try:
                job = queue().submit(workspace, *prepare(workspace, *values))
            except InputError as error:
                yield {self.status: problem(error)}
                return
            workspace.transient["job", self.name] = job
            yield from follow(workspace, job)

        def resume(workspace: Workspace) -> Iterator[dict[Any, Any]]:
            job = self.job(workspace)
            if job and not job.ended.is_set():
                yield from follow(workspace, job)
            else:
                yield {self.status: problem(job.error) if job and job.error else ""}

        def stop(workspace: Workspace) -> None:
            if job := self.job(workspace):
                queue().stop(job)

        everything = [self.start, self.stop, self.status, self.curves, *outputs]
        page.on(self.start.click, start, inputs, everything, api_name=f"{self.name}_start")
        page.on(page.opened.then, resume, (), everything, api_name=f"{self.name}_resume")
        page.on(self.stop.click, stop, api_name=f"{self.name}_stop", queue=False)

    def _updates(self, job: Job, running: bool) -> dict[Any, Any]:
        return {
            self.start: gr.update(interactive=not running),
            self.stop: gr.update(interactive=running),
            self.status: _running(job) if running else _ended(job),
            self.curves: gr.update(
                figures=curves(job.curves) if self.with_curves and not job.stopped.is_set() else []
            ),
        }


def _running(job: Job) -> Markup:
    if ahead := queue().ahead_of(job):
        return tag(
            "div.gs-step",
            f"Waiting in the queue: you are number {ahead}.",
            tag("progress"),
            role="status",
        )
    record = job.latest
    done = f": {record.step:,} of {record.total:,}" if record.total else "…"
    bar = tag("progress", value=record.step, max=record.total) if record.total else tag("progress")
    return tag("div.gs-step", record.phase, done, bar, role="status")


def _ended(job: Job) -> Markup:
    if job.error:
        return problem(job.error)
    return note(
        "Stopped. What you had before is unchanged." if job.stopped.is_set() else "Finished."
    )
