"""What the page says when something fails, or needs a yes first."""

import os
import re
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import gradio as gr
from markupsafe import escape

from engine import InputError
from engine.core import files
from engine.core.errors import explain_failure

_EXPECTED = (InputError, OSError, MemoryError)


class Question(Exception):
    """Raised by an action that needs a yes. On yes it is sent again, with `confirmed` set.

    Args:
        text: The question.
        yes: The label of the button that goes ahead.
    """

    def __init__(self, text: str, yes: str) -> None:
        super().__init__(text)
        self.text, self.yes = text, yes


def explain(error: Exception) -> str:
    """What to tell the person about `error`. A fault of the program's own is also logged."""
    if not isinstance(error, _EXPECTED):
        traceback.print_exception(error)
    return without_folders(explain_failure(error))


def without_folders(message: str) -> str:
    """`message`, with each path on the server cut down to the name of its file."""
    folders = [files.home(), os.environ.get("GRADIO_TEMP_DIR"), tempfile.gettempdir()]
    starts = "|".join(re.escape(str(folder)) for folder in folders if folder)
    return re.sub(rf"(?:{starts})(?:[/\\][^/\\\s'\"]+)*[/\\]", "", message)


@contextmanager
def errors_as_messages() -> Iterator[None]:
    """Answer a caller of the HTTP API with a message, and not a traceback."""
    try:
        yield
    except _EXPECTED as error:
        raise gr.Error(str(escape(explain(error))), print_exception=False) from None
