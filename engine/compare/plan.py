"""What a benchmark runs: methods by name, or the variants of a study."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from engine.core.errors import InputError, listing, unreadable
from engine.core.recipes import read_yaml

STUDIES = {path.stem: path for path in sorted((Path(__file__).parent / "studies").glob("*.yaml"))}
# Each method's recipe. One without a recipe has code of its own.
METHODS: dict[str, dict[str, str | None]] = {
    "nodes": {
        "cola": "default",
        "cola-paper": "paper",
        **dict.fromkeys(
            ["training-free", "gcn", "label-propagation", "protonet", "grace", "sugrl"]
        ),
    },
    "graphs": {
        "rahnet": "default",
        "rahnet-paper": "paper",
        "rahnet-paper-stage-one": "paper-stage-one",
        **{
            name: name
            for name in ("graphsage", "oversampling", "augmentation", "class-balanced-loss")
        },
        **{name: name for name in ("logit-adjustment", "supcon")},
        "forest": None,
    },
}


@dataclass(frozen=True)
class Variant:
    name: str
    recipe: str | None
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    kind: str
    about: str
    protocol: str | None
    variants: list[Variant]


def methods(kind: str, names: Sequence[str] | str | None, protocol: str) -> list[Variant]:
    known = METHODS[kind]
    names = [name.strip() for name in names.split(",")] if isinstance(names, str) else names
    if not names:
        names = [name for name in known if name != "protonet" or protocol == "class-split"]
    if unknown := [name for name in names if name not in known]:
        raise InputError(
            f"There is no method {listing(unknown)} for {kind}. Choose from {listing(known, 20)}."
        )
    return [Variant(name, known[name]) for name in dict.fromkeys(names)]


def read_studies(names: str, recipe: str | None = None) -> Study:
    """One study, or several with commas between as one, each variant named after its own."""
    studies = {Path(name).stem: read_study(name.strip(), recipe) for name in names.split(",")}
    first, *others = studies.values()
    if any((other.kind, other.protocol) != (first.kind, first.protocol) for other in others):
        raise InputError(
            f"The studies {listing(studies)} differ in their kind of data or protocol. Run them apart."
        )
    variants = [
        replace(each, name=f"{name}: {each.name}")
        for name, study in studies.items()
        for each in study.variants
    ]
    return replace(first, variants=variants) if others else first


def read_study(name: str, recipe: str | None = None) -> Study:
    """A built-in study or a YAML file of one. `recipe` replaces the recipe that its variants change."""
    if name not in STUDIES and not Path(name).is_file():
        raise InputError(
            f"There is no study '{name}'. Give one of {listing(STUDIES, 20)}, or a YAML file."
        )
    values = read_yaml(STUDIES.get(name, Path(name)))
    with unreadable(
        name,
        "A study needs 'kind' (nodes or graphs), and 'variants', each a name with its settings.",
    ):
        base = recipe or values.get("recipe", "paper")
        variants = [
            Variant(str(label), base, dict(changes or {}))
            for label, changes in values["variants"].items()
        ]
        return Study(values["kind"], values.get("about", ""), values.get("protocol"), variants)
