"""The Hub's own client, given a time limit and with its failures told as what to do about them."""

import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.core import limits
from engine.core.errors import InputError

if TYPE_CHECKING:
    from huggingface_hub import HfApi

Token = str | bool | None

_RATE_LIMITED = "The Hub is limiting requests. Wait a minute and try again."


@dataclass
class _Wait:
    since: float | None = None  # when the oldest request that is still unanswered was sent


# Set only inside `client`, so that other users of the Hub's shared session are left alone.
_wait: ContextVar[_Wait | None] = ContextVar("wait", default=None)


@contextmanager
def client(name: str, token: Token, advice: Mapping[int, str] | None = None) -> Iterator["HfApi"]:
    """The Hub's client. Whatever fails inside the block is raised as an `InputError`.

    Args:
        name: The repository, for messages.
        token: A Hub token, `None` for this machine's login, or `False` for none.
        advice: Messages by HTTP status, in place of the general ones.
    """
    from huggingface_hub import HfApi, get_session  # slow to import, and most runs never need it

    # The client sends most requests with no timeout and has no argument for one, so hooks add it.
    hooks = get_session().event_hooks
    for event, hook in (("request", _limit_wait), ("response", _end_wait)):
        if hook not in hooks[event]:
            hooks[event].append(hook)
    outer = _wait.set(_Wait())
    try:
        yield HfApi(token=token)
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.filename:  # this machine's disk, not the Hub
            raise
        raise InputError(_explain(error, name, advice or {})) from error
    finally:
        _wait.reset(outer)


def read_file(
    api: "HfApi", name: str, file: str, revision: str | None, kind: str = "model"
) -> bytes:
    """The contents of a small `file` at `revision` of repository `name`, a model or a space."""
    with tempfile.TemporaryDirectory() as folder:
        path = api.hf_hub_download(name, file, repo_type=kind, revision=revision, local_dir=folder)
        return Path(path).read_bytes()


def _limit_wait(request: Any) -> None:
    """Let a request and the client's own retries of it wait `HUB_SECONDS` between them."""
    wait = _wait.get()
    if wait is None:
        return
    if wait.since is None:
        wait.since = time.monotonic()
    seconds_left = wait.since + limits.HUB_SECONDS - time.monotonic()
    if seconds_left <= 0:
        raise InputError(_no_answer())
    stages = ("connect", "write", "read", "pool")
    request.extensions["timeout"] = dict.fromkeys(stages, seconds_left)


def _end_wait(response: Any) -> None:
    wait = _wait.get()
    if wait is None:
        return
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
        raise InputError(_RATE_LIMITED)  # the client would sleep for as long as the Hub asks
    if not response.is_server_error:
        wait.since = None


def _no_answer() -> str:
    return f"The Hub gave no usable answer for {limits.HUB_SECONDS} seconds. Try again later."


def _explain(error: BaseException, name: str, advice: Mapping[int, str]) -> str:
    general: dict[int, str] = {
        HTTPStatus.UNAUTHORIZED: (
            f"The Hub does not know {name}, or you are not signed in. Check the name, and sign in."
        ),
        HTTPStatus.PAYMENT_REQUIRED: f"The Hub asks for a paid plan to do this to {name}.",
        HTTPStatus.FORBIDDEN: (
            f"Your login has no right to do this to {name}. "
            "Use a repository and a token of your own."
        ),
        HTTPStatus.NOT_FOUND: (
            f"The Hub has no {name}, or it is private. Check the name, and sign in."
        ),
        HTTPStatus.PRECONDITION_FAILED: (
            f"{name} changed in the meantime, so nothing was uploaded. Try again."
        ),
    }
    messages = {**general, **advice}
    cause: BaseException | None = error
    while cause is not None:  # a failed download wraps the failure of its request
        status = getattr(getattr(cause, "response", None), "status_code", None)
        if status is not None:
            return messages.get(status, f"The Hub failed or refused ({status}). Try again later.")
        if "Timeout" in type(cause).__name__:  # its class depends on the client's version
            return _no_answer()
        cause = cause.__cause__
    return (
        f"The Hub could not be reached ({type(error).__name__}). "
        "Check the connection, and try again."
    )
