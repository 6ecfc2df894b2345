"""What a click or a key does on the workbench."""

from typing import Any

from app.state import labelling
from app.state.records import Labels
from app.tabs.nodes.bench import Bench
from app.tabs.nodes.paint import colourings
from engine import InputError

_FOUND = 20


def act(bench: Bench, sent: dict[str, Any]) -> None:
    """Carry out what the browser sent. A change to the labels is on disk when this returns."""
    action, focus = sent.get("act"), bench.focus
    if action in ("pick", "lasso"):
        rows = _rows(bench, sent.get("values", [sent.get("row")]))
        focus.selected, focus.lasso = (rows[0], []) if action == "pick" else (None, rows)
    elif action == "next":
        focus.selected, focus.lasso = None, []
    elif action == "search":
        text = sent["fields"].get("search", "").strip()[:200]
        focus.found = bench.scene.search(text, _FOUND) if text else None
        focus.selected, focus.lasso = next(iter(focus.found or []), focus.selected), []
    elif action == "colour" and sent.get("by") in colourings(bench):
        focus.colouring = sent["by"]
    elif action == "edit":
        focus.editing = not focus.editing
    elif (record := _edited(bench, sent)) is not bench.record:
        bench.workspace.save_labels(bench.dataset, record)
    if action in ("label", "add", "skip", "unlabel"):
        # A node from the queue gives way to the next. One that was picked stays, to show what changed.
        focus.selected, focus.lasso = None if focus.selected in focus.queue else focus.selected, []


def _edited(bench: Bench, sent: dict[str, Any]) -> Labels:
    action, record, fields = sent.get("act"), bench.record, sent["fields"]
    rows = (
        bench.focus.lasso
        if sent.get("row") == "lasso"
        else _rows(bench, [sent["row"]])
        if "row" in sent
        else []
    )
    nodes = [bench.graph.ids[row] for row in rows]
    match action:
        case "label" | "add":
            name = (
                str(sent.get("name", "")) if action == "label" else fields.get("class", "").strip()
            )
            return labelling.label(record, dict.fromkeys(nodes, name), [name])
        case "unlabel":
            return labelling.label(record, dict.fromkeys(nodes))
        case "skip" if nodes:
            return labelling.skip(record, nodes[0])
        case "undo":
            return labelling.undo(record)
        case "redo":
            return labelling.redo(record)
        case "rename":
            return labelling.rename(record, fields.get("old", ""), fields.get("new", "").strip())
        case "merge":
            return labelling.rename(record, fields.get("old", ""), fields.get("into", ""))
        case "remove":
            return labelling.rename(record, fields.get("old", ""), None)
        case "clear":
            return labelling.replace(record, {})
    raise InputError("The page sent something unexpected. Reload it.")


def _rows(bench: Bench, values: object) -> list[int]:
    texts = [str(value) for value in values[:20_000]] if isinstance(values, list) else []
    if not texts or not all(
        text.isdecimal() and len(text) < 12 and int(text) < len(bench.graph) for text in texts
    ):
        raise InputError("That node is not in this graph. Reload the page.")
    return list(dict.fromkeys(map(int, texts)))
