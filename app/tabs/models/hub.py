"""Pushing a model to the Hugging Face Hub, and pulling one."""

import os

import engine
from app.state import shared
from app.tabs.events import Action
from app.tabs.models.state import ModelsEvent
from engine import InputError
from engine.core import limits
from engine.store import hub


def has_sign_in() -> bool:
    """Whether the page has a sign-in button. Anywhere but on a Space, that button raises."""
    return bool(os.environ.get("SPACE_ID"))


def can_push() -> bool:
    """A shared host with no sign-in has no login of the visitor's to push with."""
    return has_sign_in() or not limits.hosted()


def token(visitors: str | None) -> hub.Token:
    """On a shared host the `visitors` own token or none at all, and never the owner's."""
    if visitors:
        return visitors
    return False if limits.hosted() else None


def _push(event: ModelsEvent) -> None:
    name, login = event.text("model"), token(event.token)
    model = shared.model(event.workspace.model_folder(name))
    if not can_push():
        raise InputError(
            "This server cannot push. Download the model, and push it from your machine."
        )
    if login is False:
        raise InputError("Sign in with Hugging Face first. A push is made with your own login.")
    repository, is_private = event.text("repository"), bool(event.text("private"))
    try:
        address = hub.push_model(model, repository, is_private, login, event.message.confirmed)
    except hub.WouldReplace as error:
        event.ask(f"{error.what} Replace it with {name}?", "Replace")
        raise
    event.said, event.link = f"Pushed {name} to", address


def _pull(event: ModelsEvent) -> None:
    repository = hub.repository(event.text("repository"))
    event.workspace.check_room_for_model()
    model = engine.load_model(hub.PREFIX + repository, "cpu", token(event.token))
    event.state.model = event.workspace.add_model(model)
    event.said = f"Pulled {repository} as {event.state.model}."


ACTIONS = {
    "push": Action(_push, pool="hub", on_dataset=False),
    "pull": Action(_pull, pool="hub", on_dataset=False),
}
