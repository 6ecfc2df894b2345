"""Creating or updating a Hugging Face Space from a checkout."""

import re
import subprocess
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from engine.core.errors import InputError, listing
from engine.store import hub, hub_client

if TYPE_CHECKING:
    from huggingface_hub import HfApi, SpaceInfo

ZERO_GPU = "zero-a10g"

_README = "README.md"
_TOP_FILES = ("app.py", _README, "requirements.txt")
_ENDINGS_BY_FOLDER = {
    "app/": (".py", ".js", ".css", ".html", ".jinja"),
    "engine/": (".py", ".yaml", ".jinja"),
    "docs/": (".md", ".png"),
    "checkpoints/digits/": (".json", ".md", ".safetensors"),
    "checkpoints/digit-graphs/": (".json", ".md", ".safetensors"),
}
_SIGN_OF_GRAPHSHOT = "engine/fewshot/cola.py"
_FILES_OF_A_NEW_SPACE = {".gitattributes", _README}
# The Hub starts a Space's README with front matter and one line that points to its manual.
_NEW_README = re.compile(
    rb"(---\n(?:(?!---).*\n)*---)?\s*(Check out the configuration reference at \S+)?\s*"
)


def checkout() -> Path:
    """The current folder if it is a checkout, or else the one that this code runs from."""
    for folder in (Path.cwd(), Path(__file__).parents[2]):
        if all((folder / name).is_file() for name in (*_TOP_FILES, _SIGN_OF_GRAPHSHOT)):
            return folder
    raise InputError(
        "Deploying needs a checkout of Graphshot. Clone it, and run the command in that folder."
    )


def is_product(name: str) -> bool:
    """Whether a Space needs the file `name`, a path from the checkout's root."""
    path = PurePosixPath(name)
    if name in _TOP_FILES:
        return True
    if any(part.startswith(".") for part in path.parts):
        return False
    return any(
        name.startswith(folder) and path.suffix in endings
        for folder, endings in _ENDINGS_BY_FOLDER.items()
    )


def product_files(root: Path) -> list[str]:
    """The files under `root` that a Space needs: no link, and from git only tracked files."""
    real_root = root.resolve()

    def is_plain_file(name: str) -> bool:
        path = root / name
        return path.is_file() and path.resolve() == real_root / name

    return sorted(name for name in _candidates(root) if is_product(name) and is_plain_file(name))


def _candidates(root: Path) -> list[str]:
    if (root / ".git").exists():
        listed = subprocess.run(["git", "ls-files", "-z"], cwd=root, capture_output=True)
        if listed.returncode:
            raise InputError(f"git cannot list the files: {listed.stderr.decode().strip()}")
        return listed.stdout.decode().split("\0")
    paths = [path for folder in _ENDINGS_BY_FOLDER for path in (root / folder).rglob("*")]
    return [*_TOP_FILES, *(path.relative_to(root).as_posix() for path in paths)]


def check_hardware(hardware: str | None) -> None:
    """Refuse a name of `hardware` that the Hub's client does not know."""
    from huggingface_hub import SpaceHardware

    known = [each.value for each in SpaceHardware]
    if hardware is not None and hardware not in known:
        raise InputError(f"There is no hardware '{hardware}'. Give one of {listing(known, 40)}.")


def deploy(root: Path, space: str, public: bool = False, hardware: Any = None) -> str:
    """Upload the product in one commit, which also removes product files that it no longer has.

    Args:
        root: The checkout.
        space: The Space, as `owner/name`. It must be new, empty or Graphshot's.
        public: Who may see it. An existing Space that differs in this is refused.
        hardware: The hardware to ask for. `None` leaves it to the Hub, or as it is.

    Returns:
        The Space's address.
    """
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete

    space = hub.repository(space)
    check_hardware(hardware)
    names = product_files(root)
    with hub_client.client(space, None, _advice_on_creating(space, hardware)) as api:
        # Asked first, since a free account is refused the creation even of a Space that it has.
        if not api.repo_exists(space, repo_type="space"):
            api.create_repo(
                space,
                repo_type="space",
                space_sdk="gradio",
                space_hardware=hardware,
                private=not public,
            )
        about = api.space_info(space)
        present = {file.rfilename for file in about.siblings or []}
        _check_contents(api, about, present)
        _check_visibility(about, public)
        current_hardware = about.runtime.requested_hardware if about.runtime else None
        if hardware is not None and hardware != current_hardware:
            api.request_space_hardware(space, hardware)

    additions = [CommitOperationAdd(name, root / name) for name in names]
    deletions = [CommitOperationDelete(name) for name in present - set(names) if is_product(name)]
    with hub_client.client(space, None) as api:
        api.create_commit(
            space,
            [*additions, *deletions],
            commit_message="Deploy Graphshot",
            repo_type="space",
            parent_commit=about.sha,  # refused if the Space changed after these checks
        )
    return f"{api.endpoint}/spaces/{space}"


def _advice_on_creating(space: str, hardware: str | None) -> dict[int, str]:
    """The Hub answers 402 or 403 to hardware that the account's plan does not include."""
    if hardware == ZERO_GPU:
        fix = "Check on the Hub that the account may have a ZeroGPU Space, or one more."
    else:
        fix = f"A free account can host this app only on ZeroGPU: add --hardware {ZERO_GPU}."
    return {
        HTTPStatus.PAYMENT_REQUIRED: f"The Hub asks for a paid plan for {space}. {fix}",
        HTTPStatus.FORBIDDEN: (
            f"The Hub refused {space}. {fix} "
            "Otherwise your login has no right to it: use a name and a write token of your own."
        ),
    }


def _check_contents(api: "HfApi", about: "SpaceInfo", present: set[str]) -> None:
    """Refuse a Space that is neither Graphshot's nor as the Hub created it."""
    if about.sdk not in (None, "gradio"):
        in_the_way = f"a {about.sdk} app"
    elif _SIGN_OF_GRAPHSHOT in present:
        return
    elif present - _FILES_OF_A_NEW_SPACE:
        in_the_way = f"another app ({listing(sorted(present - _FILES_OF_A_NEW_SPACE), 3)})"
    elif _README in present and not _has_new_readme(api, about):
        in_the_way = f"a {_README} that someone wrote"
    else:
        return
    raise InputError(
        f"{about.id} holds {in_the_way}, which this would overwrite. Choose another name."
    )


def _has_new_readme(api: "HfApi", about: "SpaceInfo") -> bool:
    readme = hub_client.read_file(api, about.id, _README, about.sha, "space")
    return _NEW_README.fullmatch(readme) is not None


def _check_visibility(about: "SpaceInfo", public: bool) -> None:
    if not about.private and not public:
        raise InputError(
            f"{about.id} already exists and is public. "
            "Add --public to update it, or choose another name."
        )
    if about.private and public:
        raise InputError(
            f"{about.id} already exists and is private. Leave out --public, or first make it "
            "public in its settings on the Hub, which also shows everything that it held before."
        )
