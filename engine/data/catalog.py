"""The public datasets: finding their files, downloading them, and reading them."""

import hashlib
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from engine.core import files, limits
from engine.core.errors import InputError, listing, unreadable
from engine.core.recipes import read_yaml
from engine.data.collection import Graphs
from engine.data.download import download
from engine.data.graph import Graph
from engine.data.published import READERS
from engine.data.readers.formats import WEB_PAGE, format_by_opening
from engine.training.progress import Steps


@dataclass(frozen=True)
class Entry:
    """One public dataset.

    Attributes:
        name: What it is called.
        kind: "nodes" for one graph, or "graphs" for a collection.
        reader: Its key in `published.READERS`.
        about: What it holds, in a line.
        credit: Who made it.
        base: What its addresses start with.
        files: The files that it is read from.
        urls: The rest of each address, where that is not a file's name.
        classes: What its class numbers stand for.
        folder: The name of its folder, where that is not its own.
        sha256: The hash of all its files end to end, where they are pickles.
        sizes: How much it has of what `limits` caps.
    """

    name: str
    kind: str
    reader: str
    about: str
    credit: str
    base: str = ""
    files: list[str] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    folder: str = ""
    sha256: str = ""
    sizes: dict[str, int] = field(default_factory=dict)


ENTRIES = {
    name: Entry(name, **values)
    for name, values in read_yaml(Path(__file__).with_suffix(".yaml")).items()
}


def find(name: str) -> Entry | None:
    """The entry called `name`, in any case and with any separators. `MNIST` alone will do."""

    def bare(text: str) -> str:
        return text.lower().translate(str.maketrans("", "", " -_")).removesuffix("superpixels")

    return next((entry for entry in ENTRIES.values() if bare(entry.name) == bare(name)), None)


def names(kind: str | None = None) -> list[str]:
    """The datasets of `kind`, or of both kinds, that the limits of this machine allow."""
    return [
        name
        for name, entry in ENTRIES.items()
        if kind in (entry.kind, None)
        and all(size <= limits.most(what) for what, size in entry.sizes.items())
    ]


def fetch(entry: Entry) -> Steps[Path]:
    """The folder with the files of `entry`: in `GRAPHSHOT_DATA`, or downloaded to the cache."""
    for what, size in entry.sizes.items():
        limits.check_size(what, size, entry.name)
    inner = Path(entry.folder or entry.name, "raw")
    cache = files.home() / "datasets" / inner
    shared = os.environ.get("GRAPHSHOT_DATA")
    if shared and not _missing(entry, Path(shared).expanduser() / inner):
        return Path(shared).expanduser() / inner
    if not _missing(entry, cache):
        return cache
    urls = [entry.base + url for url in entry.urls or entry.files]
    try:
        with files.atomic(cache) as draft:
            yield from _download_all(entry, urls, draft)
            shutil.rmtree(cache, ignore_errors=True)
    except (OSError, InputError) as error:
        raise InputError(
            f"{entry.name} could not be downloaded ({str(error)[:200]}). Try again, or fetch "
            f"{' and '.join(urls)} by hand and put {', '.join(entry.files)} in {cache}."
        ) from error
    return cache


def _missing(entry: Entry, folder: Path) -> list[str]:
    """The files that `folder` lacks. A web page under a file's name is not that file."""
    return [
        name
        for name in entry.files
        if not (folder / name).is_file() or format_by_opening(folder / name) == WEB_PAGE
    ]


def _download_all(entry: Entry, urls: list[str], folder: Path) -> Steps[None]:
    folder.mkdir()
    for url in urls:
        path = yield from download(url, folder)
        if path.suffix != ".gz" and format_by_opening(path) == WEB_PAGE:
            raise InputError(f"a web page came in place of {path.name}")
        if path.suffix == ".zip":
            files.unpack(path, folder, flatten=True)
            path.unlink()
    missing = _missing(entry, folder)
    if missing:
        raise InputError(f"the download lacks {listing(missing)}")
    _verify(entry, folder, "")
    # Only what can be read is cached.
    with unreadable("the download", ""):
        READERS[entry.reader](folder, entry.files, entry.classes)


def _verify(entry: Entry, folder: Path, fix: str) -> None:
    """Planetoid's files are pickles, so they are opened only if they are the published bytes."""
    if not entry.sha256:
        return
    content = b"".join((folder / name).read_bytes() for name in entry.files)
    if hashlib.sha256(content).hexdigest() != entry.sha256:
        raise InputError(f"The files of {entry.name} are not the published ones. {fix}".strip())


def read(entry: Entry, folder: Path) -> Graph | Graphs:
    """The dataset `entry`, from the `folder` that `fetch` gave."""
    fix = f"Delete {folder} to download it again."
    _verify(entry, folder, fix)
    with unreadable(entry.name, fix):
        data = READERS[entry.reader](folder, entry.files, entry.classes)
    data.name = entry.name
    data.report.summarise(repr(data), data.labels)
    data.report.notes.append(f"Credit: {entry.credit}.")
    if isinstance(data, Graph):
        data.catalog_name = entry.name
    return data
