"""The question that an ambiguous upload raises, with its first rows, and the person's answer."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel, ValidationError

from app.state.dataset import Part
from app.tabs.events import Event
from app.templates import render
from engine import InputError
from engine.data.mapping import SHAPES, AmbiguousInput, Question


class Answers(BaseModel):
    """What the person has said about the files. The fields are those of `Dataset`."""

    label_column: str | None = None
    weights: bool = True
    roles: dict[str, str] = {}
    edge_roles: dict[str, str] = {}
    shape: str | None = None
    header: dict[Part, bool] = {}
    node_kinds: int | None = None


class Asked(BaseModel):
    """An open question. The browser tab holds it.

    Attributes:
        question: What is asked. With no text, reading failed, and a wrong guess may be why.
        answers: What was said before it, since one answer can lead to the next question.
        is_correction: Whether it is about the dataset that is shown, and not a new upload.
    """

    question: Question
    answers: Answers
    is_correction: bool


@contextmanager
def kept_as_question(event: Event, answers: Answers, is_correction: bool) -> Iterator[None]:
    """Put the question that reading with `answers` raises, if any, into the state of `event`."""
    event.state.asked = None
    try:
        yield
    except AmbiguousInput as error:
        asked = Asked(question=error.question, answers=answers, is_correction=is_correction)
        event.state.asked = asked.model_dump()
    except InputError as error:
        preview = getattr(error, "preview", None)
        if preview and not is_correction and event.files[0]:
            question = Question(text="", option="edge_roles", candidates=[], preview=preview)
            asked = Asked(question=question, answers=Answers(), is_correction=False)
            event.state.asked = asked.model_dump()
        raise


def _asked(event: Event) -> Asked | None:
    try:
        return Asked.model_validate(event.state.asked)
    except ValidationError:
        return None


def draw(event: Event, is_correction: bool) -> str:
    """The open question of `event`, if it is one that `is_correction` or is not. Else nothing."""
    asked = _asked(event)
    if asked is None or asked.is_correction != is_correction:
        return ""
    act = "correct_as_answered" if is_correction else "load_as_answered"
    return render("imports/question", question=asked.question, shapes=SHAPES, act=act)


def answered(event: Event) -> Answers:
    """What was said before the open question of `event`, together with the answer to it."""
    asked = _asked(event)
    if asked is None:
        raise InputError("That question is no longer open. Load the files again.")
    question, answers = asked.question, asked.answers
    column = event.text("answer column")
    if question.option == "roles":
        others = {name: role for name, role in answers.roles.items() if role != "id"}
        answers.roles = others | {column: "id"}
    elif question.option == "label_column":
        answers.label_column = column
    elif question.option == "node_kinds":
        answers.node_kinds = 2 if event.text("answer kinds") == "2" else 1
    else:
        _add_layout(event, question, answers)
    return answers


def _add_layout(event: Event, question: Question, answers: Answers) -> None:
    answers.shape, answers.edge_roles = event.text("answer shape") or None, {}
    has_header = event.text("answer header") != "no"
    if has_header != question.preview.has_header:
        answers.header["source"] = has_header  # and the columns that were shown are gone
        return
    if answers.shape == "edges":
        source, target = event.text("answer source"), event.text("answer target")
        if source == target:
            raise InputError("Choose two different columns for the ends of an edge.")
        answers.edge_roles = {source: "source", target: "target"}
