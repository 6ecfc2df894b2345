"""What the four tabs share: an action comes in, its handler runs, and the tab is drawn again."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, Generic

from pydantic import ValidationError

from app.state import shared, store
from app.state.dataset import Dataset, Kind
from app.tabs.events import Action, Event, Message, S, Shown
from app.tabs.messages import Question, explain
from app.templates import render
from engine import InputError

_BETWEEN_REDRAWS = 0.3  # seconds


def _toggle(event: Event) -> None:
    event.state.unfolded ^= {str(event.value("section"))}


_COMMON = {
    # The page has just been loaded, so it has none of what its stored state says was drawn.
    "open": Action(lambda event: event.state.drawn.clear(), on_dataset=False),
    "show": Action(lambda event: None, on_dataset=False),
    "tick": Action(lambda event: None, on_dataset=False),
    "toggle": Action(_toggle, on_dataset=False),
}


class Tab(ABC, Generic[S]):
    """A tab holds no visitor's data. What it draws follows from an event's state and workspace."""

    name: ClassVar[str]
    title: ClassVar[str]
    kinds: ClassVar[tuple[Kind, ...]]  # of the datasets that it can show
    state_type: type[S]
    own_actions: ClassVar[dict[str, Action]]

    @property
    def actions(self) -> dict[str, Action]:
        """All that the tab can do, by name."""
        return _COMMON | self.own_actions

    @abstractmethod
    def lay_out(self) -> None:
        """Create the tab's components."""

    @abstractmethod
    def draw_controls(self, event: Event[S]) -> Shown:
        """The parts that must work even if the dataset or its model cannot be read."""

    def draw_work(self, event: Event[S]) -> Shown:
        """The parts that need the dataset and its model."""
        return {}

    def blank_work(self) -> Shown:
        """Those same parts, empty."""
        return {}

    def respond(
        self, key: object, sent: object, files: tuple[Any, ...] = (), token: str | None = None
    ) -> Iterator[Shown]:
        """Carry out an action. Each item is what to show, and the last holds the "reply".

        Args:
            key: The workspace's id.
            sent: What channel.js sent.
            files: The values of the action's upload boxes.
            token: The visitor's Hugging Face token.
        """
        try:
            event = self._event(key, sent, files, token)
        except InputError as error:
            serial = sent.get("serial") if isinstance(sent, dict) else 0
            yield {"reply": {"serial": serial} | _notice(problems=[str(error)])}
            return
        problems, question = [], None
        with event.cleanup:
            try:
                yield from self._act(event)
            except Question as asked:
                question = asked
            except Exception as error:
                problems.append(explain(error))
                event.download = None
            shown = _changed(event, self._draw(event, problems))
            repairs, event.workspace.repairs = event.workspace.repairs, []
            reply = {
                "serial": event.message.serial,
                "state": event.state.model_dump_json(),
                "again": event.again,
                "download": event.download,
            }
            notice = _notice(problems, question, repairs, event.said, event.link)
            yield shown | {"reply": reply | notice}

    def _event(self, key: object, sent: object, files: tuple, token: str | None) -> Event[S]:
        try:
            message = Message.model_validate(sent)
        except ValidationError:
            raise InputError("The page sent something unexpected. Reload it.") from None
        try:
            state = self.state_type.model_validate_json(message.state)
        except ValidationError:  # a browser tab that was open across an upgrade
            state = self.state_type()
        return Event(self.name, store.get(key), state, message, files, token)

    def _act(self, event: Event[S]) -> Iterator[Shown]:
        action = self.actions.get(event.message.act)
        if action is None:
            raise InputError("The page sent something unexpected. Reload it.")
        change = self._catch_up(event)
        if change and action.on_dataset:
            raise InputError(f"{change} Nothing was done.")
        event.said = change
        if action.on_dataset and event.message.dataset != event.state.dataset:
            meant = event.workspace.dataset(event.message.dataset).title
            raise InputError(f"Nothing was done: that was meant for {meant}, which is not shown.")
        last = 0.0
        for interim in action.handler(event) or ():
            if time.monotonic() - last >= _BETWEEN_REDRAWS:
                last = time.monotonic()
                yield _changed(event, interim)

    def _catch_up(self, event: Event[S]) -> str:
        """Give the tab a dataset that it can show, and tell what became of the one that it had."""
        workspace, state = event.workspace, event.state
        key = state.dataset or event.message.dataset
        if not workspace.has_dataset(key) or not self.shows(workspace.dataset(key)):
            event.open(workspace.last_opened(self.kinds[0]))
            return "The dataset that was shown is not in this workspace any more." if key else ""
        dataset = workspace.dataset(key)
        if state.reading != shared.pair_key(dataset, None):
            event.open(dataset)
            return (
                f"The columns of {dataset.title} were changed elsewhere." if state.reading else ""
            )
        return ""

    def shows(self, dataset: Dataset) -> bool:
        """Whether `dataset` is of a kind for this tab."""
        return dataset.kind in self.kinds

    def _draw(self, event: Event[S], problems: list[str]) -> Shown:
        shown: Shown = {}
        try:
            shown |= self.draw_controls(event)
            shown |= self.draw_work(event) | event.results
        except Exception as error:
            problems.append(explain(error))
            event.state.drawn.clear()
            shown |= self.blank_work()
        return shown


def _changed(event: Event, shown: Shown) -> Shown:
    """`shown`, less the panels that the browser has already."""
    return {
        name: value
        for name, value in shown.items()
        if not isinstance(value, str) or event.needs(name, value)
    }


def _notice(
    problems: list[str],
    question: Question | None = None,
    repairs: list[str] | None = None,
    said: str = "",
    link: str = "",
) -> dict[str, Any]:
    distinct = list(dict.fromkeys(problems))
    html = render(
        "notice", problems=distinct, question=question, repairs=repairs or [], said=said, link=link
    )
    return {"notice": html, "problem": " ".join(distinct), "interrupts": bool(problems or question)}
