"""What the tabs share: the visitor's workspace, safe handlers, uploads, downloads and jobs."""

import functools
import inspect
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr

from app.state import store
from app.state.workspace import Workspace
from app.widgets.markup import escape
from engine import InputError
from engine.core.errors import explain_failure
from engine.training.progress import Progress

_SAVE = """(file) => {
  if (file) Object.assign(document.createElement("a"), { href: file.url, download: file.orig_name }).click();
}"""


@contextmanager
def told_plainly() -> Iterator[None]:
    """Show a user's mistake, a full disk or a lack of memory as a message."""
    try:
        yield
    except (InputError, OSError, MemoryError) as error:
        raise gr.Error(
            escape(explain_failure(error)),
            title="That did not work",
            duration=20,
            print_exception=False,
        ) from None


def with_workspace(handler: Callable[..., Any]) -> Callable[..., Any]:
    """Give a handler the workspace whose id the browser sent as the first input."""

    def once(key: object, *values: Any) -> Any:
        if key is None:  # a tab is selected as the page mounts, before the browser has an id
            return gr.skip()
        with told_plainly():
            return handler(store.get(key), *values)

    def repeatedly(key: object, *values: Any) -> Iterator[Any]:
        with told_plainly():
            yield from handler(store.get(key), *values)

    return functools.wraps(handler)(repeatedly if inspect.isgeneratorfunction(handler) else once)


def payload(event: gr.EventData) -> dict[str, Any]:
    """What a panel or a plot sent. It comes from the browser, so nothing in it is trusted."""
    sent = event._data if isinstance(event._data, dict) else {}
    fields = sent.get("fields") if isinstance(sent.get("fields"), dict) else {}
    return sent | {"fields": {str(name): str(value) for name, value in (fields or {}).items()}}


def reporter(progress: gr.Progress) -> Callable[[Progress], None]:
    return lambda record: progress((record.step, record.total or None), record.phase, unit="kB")


@dataclass
class Page:
    key: gr.BrowserState
    opened: Any  # the event after which the key is known
    file: gr.File  # hidden; downloads pass through it

    def on(
        self,
        trigger: Callable[..., Any],
        handler: Callable[..., Any],
        inputs: Any = (),
        outputs: Any = (),
        **options: Any,
    ) -> Any:
        """Run `handler(workspace, *inputs)`. Visitors do not wait for each other."""
        defaults = {
            "show_progress": "hidden",
            "api_visibility": "private",
            "concurrency_limit": None,
            "api_name": handler.__name__,
        }
        return trigger(
            with_workspace(handler), [self.key, *inputs], list(outputs), **defaults | options
        )

    def heavy(self, *arguments: Any, **options: Any) -> Any:
        """`on`, for work that may take much memory or time. Only a few such run at once."""
        return self.on(*arguments, concurrency_limit=3, concurrency_id="heavy", **options)

    def on_download(
        self, trigger: Callable[..., Any], write: Callable[..., Path], inputs: Any = ()
    ) -> None:
        """Hand the browser the file that `write(workspace, folder, *inputs)` makes in `folder`."""

        def download(workspace: Workspace, *values: Any) -> str | None:
            with tempfile.TemporaryDirectory() as folder:
                return self.file.move_resource_to_block_cache(
                    write(workspace, Path(folder), *values)
                )

        made = self.heavy(trigger, download, inputs, [self.file], api_name=write.__name__)
        made.success(None, self.file, js=_SAVE)
