"""Models on the Hugging Face Hub.

`token=None` is the client's own login, as it should be on a person's machine. A shared host passes
the visitor's token, or `False` for none at all.
"""

import re
import tempfile
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.core import limits
from engine.core.errors import InputError
from engine.store import checkpoint
from engine.store.hub_client import Token, client, read_file

if TYPE_CHECKING:
    from huggingface_hub import HfApi, ModelInfo

__all__ = ["PREFIX", "Token", "WouldReplace", "pull", "push_model", "repository"]

PREFIX = "hf://"
_NAME_PART = r"[A-Za-z0-9][\w.-]{0,95}"


class WouldReplace(InputError):
    """A push stopped before it replaced something, which `replace=True` would allow.

    Args:
        what: What is in the way, as a sentence that a question can follow.
    """

    def __init__(self, what: str) -> None:
        super().__init__(what)
        self.what = what

    def __str__(self) -> str:
        return f"{self.what} Choose another name, or pass replace=True."


def repository(name: str) -> str:
    """The `owner/name` in `name`, which may start with `hf://`. Anything else is refused."""
    bare = name.strip().removeprefix(PREFIX)
    if not bare:
        raise InputError("Name the Hub repository, as owner/name.")
    if ".." in bare or not re.fullmatch(f"{_NAME_PART}/{_NAME_PART}", bare, re.ASCII):
        raise InputError(f"'{name[:100]}' is not a Hub repository. Write it as owner/name.")
    return bare


def push_model(
    model: Any, name: str, private: bool = True, token: Token = None, replace: bool = False
) -> str:
    """Upload a model in one commit. A RAHNet model contains its training graphs.

    Args:
        model: A trained `COLA` or `RAHNet`.
        name: The repository, as `owner/name`. It is created if it does not exist.
        private: Who may see it. An existing repository that differs in this is refused.
        token: A Hub token. `None` is this machine's login.
        replace: Whether a different Graphshot model or model card there may be replaced.
            Another library's model never is.

    Returns:
        The repository's address.

    Example:
        >>> engine.push_model(model, "owner/name")
        'https://huggingface.co/owner/name'
    """
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete

    name = repository(name)
    with tempfile.TemporaryDirectory() as scratch:
        model.save(scratch)
        saved = {path.name: path for path in Path(scratch).iterdir()}
        with client(name, token) as api:
            address = api.create_repo(name, private=private, exist_ok=True)
            about = api.model_info(name)
            _check_visibility(name, bool(about.private), private)
            present = {file.rfilename for file in about.siblings or []}
            weights = {file for file in present if fnmatch(file, checkpoint.WEIGHTS)}
            old_weights = weights - saved.keys()
            if checkpoint.CONFIG in present and not weights:
                raise InputError(
                    f"{name} holds a model that is not Graphshot's. Choose another name."
                )
            if old_weights and not replace:
                raise WouldReplace(f"{name} already holds a different model.")
            if checkpoint.CARD in present and not replace:
                _check_same_card(api, about, saved[checkpoint.CARD])
            additions = [CommitOperationAdd(file, path) for file, path in saved.items()]
            deletions = [CommitOperationDelete(file) for file in old_weights]
            api.create_commit(
                name,
                [*additions, *deletions],
                commit_message="Save the model",
                parent_commit=about.sha,  # refused if the repository changed after these checks
            )
    return str(address)


def _check_visibility(name: str, is_private: bool, asked_private: bool) -> None:
    if asked_private and not is_private:
        raise InputError(
            f"{name} already exists and is public. Choose another name, or push it as public."
        )
    if is_private and not asked_private:
        raise InputError(
            f"{name} already exists and is private. Push it as private, or first make it public "
            "in its settings on the Hub, which also shows everything that it held before."
        )


def _check_same_card(api: "HfApi", about: "ModelInfo", card: Path) -> None:
    if read_file(api, about.id, checkpoint.CARD, about.sha) != card.read_bytes():
        raise WouldReplace(f"{about.id} already has a different model card ({checkpoint.CARD}).")


def pull(name: str, folder: Path, token: Token = None) -> None:
    """Download a checkpoint's own files, of one commit, and nothing else in the repository.

    Args:
        name: The repository, as `owner/name`.
        folder: Where the files go.
        token: A Hub token, `None` for this machine's login, or `False` for none.
    """
    name = repository(name)
    with client(name, token) as api:
        about = api.model_info(name, files_metadata=True, timeout=limits.HUB_SECONDS)
        sizes = {file.rfilename: file.size or 0 for file in about.siblings or []}

        def fetch(file: str) -> None:
            if file not in sizes:
                raise InputError(f"{name} is not a Graphshot model: it has no {file}.")
            limits.check_size("bytes after unpacking", sizes[file], name)
            api.hf_hub_download(name, file, revision=about.sha, local_dir=folder)

        fetch(checkpoint.CONFIG)
        config = checkpoint.read_config(folder)
        fetch(checkpoint.weights_path(folder, config).name)
