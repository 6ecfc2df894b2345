"""Using, deleting and moving models, and the workspace as one file."""

from pathlib import Path

from app.jobs.reading import read_model
from app.state import archive
from app.state.workspace import NO_MODEL
from app.tabs.datasets import use_model
from app.tabs.events import Action
from app.tabs.models.state import ModelsEvent
from app.templates import counted
from engine import InputError
from engine.core import files, limits

_TABS = {"nodes": "Label nodes", "graphs": "Rare classes"}


def _choose(event: ModelsEvent) -> None:
    event.state.model = str(event.value("name") or event.text("model"))


def _use(event: ModelsEvent) -> None:
    workspace, name = event.workspace, event.text("model")
    workspace.model_folder(name)
    dataset = workspace.dataset(event.text("target"))
    use_model(workspace, dataset, name)
    event.said = f"{name} is now in use for {dataset.title}, in {_TABS[dataset.kind]}."


def _stop_using(event: ModelsEvent) -> None:
    workspace, name = event.workspace, event.text("model")
    with workspace.changing():
        users = [each for each in workspace.index.datasets.values() if each.model == name]
        for dataset in users:
            workspace.use_model(dataset, NO_MODEL)
    event.said = f"{name} is not in use any more."


def _delete(event: ModelsEvent) -> None:
    name = event.text("model")
    event.workspace.model_folder(name)
    event.ask(f"Delete {name} for good?", "Delete")
    event.workspace.delete_model(name)
    event.said = f"Deleted {name}."


def _export(event: ModelsEvent) -> None:
    name = event.text("model")
    files.pack(event.workspace.model_folder(name), event.offer(name, ending=".zip"))


def _uploaded(event: ModelsEvent) -> Path:
    path = event.files[0] if event.files else None
    if not path:
        raise InputError("Choose a zip file first.")
    return Path(path)


def _add_model(event: ModelsEvent) -> None:
    path = _uploaded(event)
    limits.check_size("bytes after unpacking", path.stat().st_size, path.name)
    event.state.model = event.workspace.add_model(read_model(path))
    event.said = f"Added {path.name} as {event.state.model}."


def _export_workspace(event: ModelsEvent) -> None:
    archive.write(event.workspace, event.offer("graphshot workspace", ending=".zip"))


def _open_workspace(event: ModelsEvent) -> None:
    event.said = _describe(archive.merge(_uploaded(event), event.workspace))


def _describe(added: archive.Additions) -> str:
    counts = {"upload": len(added.uploads), "model": len(added.models), "label": added.new_labels}
    news = [counted(count, noun) for noun, count in counts.items() if count]
    sentences = [
        f"Added {', '.join(news)}." if news else "The file has no new upload, model or label."
    ]
    for theirs, here in added.models.items():
        if theirs != here:
            sentences.append(f"The file's {theirs} is called {here} here.")
    if added.conflicts:
        nodes = counted(added.conflicts, "node")
        sentences.append(f"For {nodes} the file has another class, and yours was kept.")
    return " ".join(sentences)


ACTIONS = {
    "choose": Action(_choose, on_dataset=False),
    "use": Action(_use, pool="data", on_dataset=False),
    "stop_using": Action(_stop_using, on_dataset=False),
    "delete": Action(_delete, on_dataset=False),
    "export": Action(_export, pool="data", on_dataset=False),
    "add_model": Action(_add_model, pool="data", files=("model-add",), on_dataset=False),
    "export_workspace": Action(_export_workspace, pool="data", on_dataset=False),
    "open_workspace": Action(_open_workspace, "data", ("workspace-open",), on_dataset=False),
}
