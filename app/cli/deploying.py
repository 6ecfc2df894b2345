"""Creating or updating a Hugging Face Space from a checkout."""

import subprocess
from pathlib import Path, PurePosixPath

from engine.core.errors import InputError
from engine.store import hub

_TOP_FILES = ("app.py", "README.md", "requirements.txt")
_FOLDERS = {
    "app/": (".py", ".js", ".css"),
    "engine/": (".py", ".yaml"),
    "docs/": (".md", ".png"),
    "checkpoints/digits/": (".json", ".md", ".safetensors"),
    "checkpoints/digit-graphs/": (".json", ".md", ".safetensors"),
}


def checkout() -> Path:
    """The current folder if it is a checkout, or else the one that this code runs from."""
    for folder in (Path.cwd(), Path(__file__).parents[2]):
        if all((folder / name).is_file() for name in (*_TOP_FILES, "engine/__init__.py")):
            return folder
    raise InputError(
        "Deploying needs a checkout of Graphshot. Clone it, and run the command in that folder."
    )


def is_product(name: str) -> bool:
    path = PurePosixPath(name)
    inside = any(
        name.startswith(folder) and path.suffix in endings for folder, endings in _FOLDERS.items()
    )
    return name in _TOP_FILES or (inside and not any(part.startswith(".") for part in path.parts))


def product_files(root: Path) -> list[str]:
    """The files that a Space needs. In a git checkout only tracked files count, and a link never does."""
    if (root / ".git").exists():
        names = (
            subprocess.run(["git", "ls-files", "-z"], cwd=root, capture_output=True, check=True)
            .stdout.decode()
            .split("\0")
        )
    else:
        names = [
            *_TOP_FILES,
            *(
                path.relative_to(root).as_posix()
                for folder in _FOLDERS
                for path in (root / folder).rglob("*")
            ),
        ]
    real = root.resolve()
    return sorted(
        name
        for name in names
        if is_product(name) and (root / name).is_file() and (root / name).resolve() == real / name
    )


def deploy(root: Path, space: str, public: bool = False, hardware: str | None = None) -> str:
    """Upload the product in one commit, which also removes product files that it no longer has."""
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete

    space, names = hub.repository(space), product_files(root)
    with hub.client(space, None) as api:
        address = api.create_repo(
            space,
            repo_type="space",
            space_sdk="gradio",
            space_hardware=hardware,
            private=not public,
            exist_ok=True,
        )
        present = [file.rfilename for file in api.space_info(space).siblings or []]
        if "app.py" in present and "engine/fewshot/cola.py" not in present:
            raise InputError(
                f"{space} holds another app, which this would overwrite. Choose another name."
            )
        operations = [CommitOperationAdd(name, root / name) for name in names]
        stale = [
            CommitOperationDelete(name)
            for name in present
            if is_product(name) and name not in names
        ]
        api.create_commit(
            space, [*operations, *stale], commit_message="Deploy Graphshot", repo_type="space"
        )
    return str(address)
