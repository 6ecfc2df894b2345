"""Write docs/settings.md from the declarations of the settings: `make settings`."""

import json
from pathlib import Path
from typing import Any

from engine import COLA, RAHNet
from engine.core.settings import Settings, allowed_values
from engine.fewshot.views.settings import NodeLabelerSettings
from engine.labelling.settings import LabelerSettings
from engine.longtail.views.settings import GraphLabelerSettings

PAGE = Path(__file__).with_suffix(".md")
_INTRODUCTION = """\
# Settings

Every setting, with its default and what it may be. Most people need none of them. `make settings`
writes this page from their declarations.

| To change | In Python | On the command line | In the app |
| --- | --- | --- | --- |
| COLA or RAHNet | `COLA(steps=200)` | `--set steps=200` | *Training settings* |
| The labeler | `Labeler(graph, model, trees=0)` | `--set trees=0` | |

A recipe is `default`, `paper`, or a YAML file of changes to one of those. The `paper` column is
empty where that recipe keeps the default. [Methods](methods.md) and [RAHNet](rahnet.md) explain the
terms.
"""


def page() -> str:
    """The whole page, as Markdown."""
    shared = set(LabelerSettings.model_fields)
    sections = [
        _section("COLA", COLA().settings, paper=COLA("paper").settings),
        _section("RAHNet", RAHNet().settings, paper=RAHNet("paper").settings),
        _section("The labeler", LabelerSettings()),
        _section("Its views of nodes", NodeLabelerSettings(), without=shared),
        _section("Its views of whole graphs", GraphLabelerSettings(), without=shared),
    ]
    return "\n".join([_INTRODUCTION, *sections])


def _section(
    title: str, default: Settings, paper: Settings | None = None, without: set[str] | None = None
) -> str:
    headings = ["Setting", "Default", *(["`paper`"] if paper else []), "May be", "Meaning"]
    rows = [headings, ["---"] * len(headings)]
    for name, field in type(default).model_fields.items():
        if without and name in without:
            continue
        values = [_shown(getattr(default, name))]
        if paper:
            differs = getattr(paper, name) != getattr(default, name)
            values.append(_shown(getattr(paper, name)) if differs else "")
        rows.append([f"`{name}`", *values, allowed_values(field), str(field.description)])
    return f"## {title}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _shown(value: Any) -> str:
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
