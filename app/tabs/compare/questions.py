"""What Compare can be asked, and the benchmark that the form comes to."""

from functools import partial
from typing import Any

from app.jobs.work import Call
from app.state import shared
from app.tabs.events import Event, TabState
from app.tabs.imbalance import imbalance_of
from engine import InputError
from engine.compare import plan
from engine.compare.run import METHODS, benchmark_steps
from engine.core.arguments import check_arguments
from engine.labelling.episodes import PROTOCOLS

SIDE_BY_SIDE = "methods"  # the question that is no study
RECIPES = ("paper", "default")
TICKED = {"cola", "training-free", "gcn", "label-propagation"}
TICKED |= {"rahnet", "graphsage", "logit-adjustment", "forest"}
STUDIES = {name: plan.read_study(name) for name in plan.STUDIES}


class CompareState(TabState):
    """`question` is `SIDE_BY_SIDE` or a study's name."""

    question: str = SIDE_BY_SIDE


def questions(kind: str) -> dict[str, str]:
    """Each question about data of this `kind`, with its wording."""
    studies = {name: study.about for name, study in STUDIES.items() if study.kind == kind}
    return {SIDE_BY_SIDE: "Methods side by side"} | studies


def chosen_question(event: Event[CompareState]) -> str:
    """The question that stands in the list. It is a name, and never a path."""
    if event.text("question") not in questions(event.dataset.kind):
        raise InputError(f"That question is not for {event.dataset.title}. Choose another.")
    return event.text("question")


def benchmark(event: Event[CompareState], question: str) -> Call:
    """The job that answers `question`, with the rest of the form in `event`."""
    dataset, study = event.dataset, STUDIES.get(question)
    options: dict[str, Any] = {"runs": event.number("runs", "the runs")}
    if dataset.kind == "nodes":
        options["n_way"] = event.number("ways", "the ways")
        options["k_shot"] = event.number("shots", "the shots")
    check_arguments(**options)
    if dataset.kind == "graphs":
        options["imbalance"] = imbalance_of(event.text("imbalance"))
    elif not (study and study.protocol):
        options["protocol"] = _one_of(event, "protocol", PROTOCOLS)
    if study:
        recipe = _one_of(event, "recipe", RECIPES)
        is_too_slow = recipe == "paper" and dataset.kind == "nodes"
        options |= {"study": question, "recipe": "paper-quick" if is_too_slow else recipe}
    else:
        known = METHODS[dataset.kind]
        options["methods"] = [name for name in known if event.text(f"{dataset.kind}:{name}")]
        if not options["methods"]:
            raise InputError("Tick at least one method.")
    return partial(benchmark_steps, shared.data(dataset), **options)


def _one_of(event: Event, field: str, allowed: tuple[str, ...]) -> str:
    if event.text(field) not in allowed:
        raise InputError(f"Choose a {field} from the list.")
    return event.text(field)
