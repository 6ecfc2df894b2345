"""What a browser tab sends, and the state that it owns.

The server keeps nothing about a tab. The browser holds the tab's state, sends it with each action,
and gets the next one back. All of it comes from the browser, so none of it is trusted.
"""

import hashlib
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from app.state import shared
from app.state.dataset import Dataset
from app.state.workspace import Workspace
from app.tabs.messages import Question
from engine import InputError

# What to show, by element id: a panel's HTML, or the `figures` and `paint` of a grid of plots.
Shown = dict[str, Any]


class TabState(BaseModel):
    """What one browser tab shows. Opening another dataset starts it afresh.

    Attributes:
        dataset: The key of the dataset.
        reading: Changes when that dataset's files are read in another way.
        unfolded: The sections that are open, such as "upload" or "curves".
        drawn: For each part of the page, a digest of what the browser has.
        asked: The open question about how to read an upload.
    """

    dataset: str | None = None
    reading: str = ""
    unfolded: set[str] = set()
    drawn: dict[str, str] = {}
    asked: dict[str, Any] | None = None


S = TypeVar("S", bound=TabState)


class Message(BaseModel):
    """One action, as channel.js sends it. The control's other `data-*` are its extra fields."""

    model_config = ConfigDict(extra="allow")

    act: str
    serial: int = 0
    state: str = "{}"
    dataset: str | None = None
    fields: dict[str, str] = {}
    confirmed: bool = False


@dataclass
class Event(Generic[S]):
    """An action on its way through the server: first its handler gets it, then the tab's `draw`.

    Attributes:
        tab: The tab's name, with which the ids of its panels start.
        workspace: The visitor's.
        state: The browser tab's, to be changed in place.
        message: What was sent.
        files: The paths of the uploads that the action takes, or `None` for each that is missing.
        token: The visitor's Hugging Face token, if they have signed in.
        said: What to tell the person, and `link` an address to go with it.
        results: What only the handler can draw, since it is not kept.
        download: A file to hand to the browser.
        again: After how many milliseconds the browser should ask again, or 0.
    """

    tab: str
    workspace: Workspace
    state: S
    message: Message
    files: tuple[str | None, ...] = ()
    token: str | None = None
    said: str = ""
    link: str = ""
    results: Shown = field(default_factory=dict)
    download: Path | None = None
    again: int = 0
    cleanup: ExitStack = field(default_factory=ExitStack)

    @property
    def dataset(self) -> Dataset:
        """The dataset that the browser tab shows."""
        return self.workspace.dataset(self.state.dataset)

    def open(self, dataset: Dataset) -> None:
        """Show `dataset` in this browser tab, with nothing left of the one before."""
        reading = shared.pair_key(dataset, None)
        self.state = type(self.state)(dataset=dataset.key, reading=reading)

    def value(self, name: str) -> Any:
        """The `data-<name>` of the control that was used, or `None`."""
        return (self.message.model_extra or {}).get(name)

    def text(self, name: str) -> str:
        """What stands in the tab's field `name`. A ticked box gives "on", and any other ""."""
        return self.message.fields.get(name, "")

    def number(self, name: str, label: str) -> int:
        """The whole number in the field `name`, which the page calls `label`."""
        text = self.text(name).strip()
        if not re.fullmatch(r"-?[0-9]{1,12}", text):
            raise InputError(f"Type a whole number for {label}.")
        return int(text)

    def ask(self, question: str, yes: str) -> None:
        """End the action with `question` and a button `yes`, unless that has been pressed."""
        if not self.message.confirmed:
            raise Question(question, yes)

    def offer(self, *parts: str, ending: str) -> Path:
        """Where to write a file for the browser. Its name joins the `parts` and the `ending`."""
        folder = self.cleanup.enter_context(tempfile.TemporaryDirectory())
        words = re.findall(r"\w+", " ".join(part[:50] for part in parts))
        self.download = Path(folder, "-".join(words) + ending)
        return self.download

    def needs(self, part: str, *inputs: object) -> bool:
        """Whether `part` of the page must be drawn, as the browser has it from other `inputs`."""
        digest = hashlib.sha256(repr(inputs).encode()).hexdigest()[:10]
        is_stale = self.state.drawn.get(part) != digest
        self.state.drawn[part] = digest
        return is_stale


@dataclass(frozen=True)
class Action:
    """What a control does.

    Attributes:
        handler: Takes the `Event`, changes its state or its workspace, or raises `InputError`.
            A generator yields what to show meanwhile.
        pool: "data" for work that takes much memory or time, and "hub" for work that waits on
            the network. Each runs only a few at once. An action with no pool runs at once.
        files: The element ids of the upload boxes that it reads.
        on_dataset: Whether it is refused unless it names the dataset that the tab shows.
    """

    handler: Callable[[Event[Any]], Iterator[Shown] | None]
    pool: str | None = None
    files: tuple[str, ...] = ()
    on_dataset: bool = True
