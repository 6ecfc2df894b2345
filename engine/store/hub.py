"""Models on the Hugging Face Hub.

`token=None` is the client's own login, as it should be on a person's machine. A shared host passes the
visitor's token, or `False` for none at all.
"""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from engine.core import limits
from engine.core.errors import InputError
from engine.store import checkpoint

PREFIX = "hf://"
Token = str | bool | None


def repository(name: str) -> str:
    bare = name.strip().removeprefix(PREFIX)
    if (
        not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,95}/[A-Za-z0-9][\w.-]{0,95}", bare, re.ASCII)
        or ".." in bare
    ):
        raise InputError(f"'{name[:100]}' is not a Hub repository. Write it as owner/name.")
    return bare


@contextmanager
def client(name: str, token: Token) -> Iterator[Any]:
    """The Hub's client, with its failures told as what to do about them."""
    from huggingface_hub import HfApi  # slow to import, and most runs never need it

    try:
        yield HfApi(token=token)
    except InputError:
        raise
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        advice = {
            401: f"The Hub does not know {name}, or you are not signed in. Check the name, and sign in.",
            403: f"Your login has no right to do this to {name}. Use a repository and a token of your own.",
            404: f"The Hub has no {name}, or it is private. Check the name, and sign in.",
            429: "The Hub is limiting requests. Wait a minute and try again.",
        }
        other = f"The Hub could not be reached or refused ({status or type(error).__name__}). Try again."
        raise InputError(advice.get(status or 0, other)) from error


def push_model(model: Any, name: str, private: bool = True, token: Token = None) -> str:
    """Upload a model in one commit, and return its address. A RAHNet model contains its training graphs."""
    name = repository(name)
    with tempfile.TemporaryDirectory() as folder, client(name, token) as api:
        model.save(folder)
        address = api.create_repo(name, private=private, exist_ok=True)
        about = api.model_info(name)
        if private and not about.private:
            raise InputError(
                f"{name} already exists and is public. Choose another name, or push it as public."
            )
        present = [file.rfilename for file in about.siblings or []]
        if checkpoint.CONFIG in present and not any(
            fnmatch(file, checkpoint.WEIGHTS) for file in present
        ):
            raise InputError(f"{name} holds a model that is not Graphshot's. Choose another name.")
        api.upload_folder(
            repo_id=name,
            folder_path=folder,
            delete_patterns=checkpoint.WEIGHTS,
            commit_message="Save the model",
        )
    return str(address)


def pull(name: str, folder: Path, token: Token = None) -> None:
    """Download a checkpoint's own files, of one commit, and nothing else that the repository holds."""
    name = repository(name)
    with client(name, token) as api:
        about = api.model_info(name, files_metadata=True)
        sizes = {file.rfilename: file.size or 0 for file in about.siblings or []}

        def fetch(file: str) -> None:
            if file not in sizes:
                raise InputError(f"{name} is not a Graphshot model: it has no {file}.")
            limits.check_size("bytes after unpacking", sizes[file], name)
            api.hf_hub_download(name, file, revision=about.sha, local_dir=folder)

        fetch(checkpoint.CONFIG)
        fetch(checkpoint.weights_path(folder, checkpoint.read_config(folder)).name)
