"""What a benchmark runs: methods by name, or the variants of a study."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from engine.core.errors import InputError, listing, unreadable
from engine.core.recipes import DEFAULT, read_yaml

STUDIES = {path.stem: path for path in sorted((Path(__file__).parent / "studies").glob("*.yaml"))}
_STUDY_FIX = "A study needs 'kind' (nodes or graphs), and 'variants', each a name with settings."


@dataclass(frozen=True)
class Method:
    """A recipe of COLA or RAHNet, a baseline with code of its own, or the labeler with neither.

    Attributes:
        recipe: The name of the recipe.
        baseline: What the kind of data's trial calls in place of the model.
        needs_class_split: Whether it trains on classes that the tasks leave out.
    """

    recipe: str | None = None
    baseline: Callable[..., Any] | None = None
    needs_class_split: bool = False


@dataclass(frozen=True)
class Variant:
    """One row of a benchmark: a `Method` under a name, with changes to its recipe."""

    name: str
    recipe: str | None
    settings: dict[str, Any] = field(default_factory=dict)
    baseline: Callable[..., Any] | None = None


@dataclass(frozen=True)
class Study:
    """Variants of one recipe.

    Attributes:
        kind: "nodes" or "graphs".
        about: Its question, in one line.
        protocol: The protocol that it needs, if any.
        variants: The rows.
    """

    kind: str
    about: str
    protocol: str | None
    variants: list[Variant]


def choose_methods(
    known: Mapping[str, Method],
    names: Sequence[str] | str | None,
    recipe: str | None,
    has_class_split: bool,
) -> list[Variant]:
    """The variants for a comparison of methods.

    Args:
        known: The methods for this kind of data.
        names: Those asked for, as a list or with commas between. `None` is all that can run.
        recipe: Takes the place of the default recipe.
        has_class_split: Whether the protocol sets classes aside.
    """
    if isinstance(names, str):
        names = [name.strip() for name in names.split(",")]
    if not names:
        names = [name for name in known if has_class_split or not known[name].needs_class_split]
    unknown = [name for name in names if name not in known]
    if unknown:
        raise InputError(
            f"There is no method {listing(unknown)} for this data. "
            f"Choose from {listing(known, len(known))}."
        )
    chosen = {name: known[name] for name in names}
    if recipe is not None:
        takers = [name for name, method in known.items() if method == Method(DEFAULT)]
        if not chosen.keys() & takers:
            raise InputError(
                f"A recipe changes a study or the method {listing(takers)}, and neither was "
                "asked for. Leave the recipe out."
            )
        chosen |= {name: Method(recipe) for name in takers if name in chosen}
    return [Variant(name, each.recipe, baseline=each.baseline) for name, each in chosen.items()]


def read_studies(names: str, recipe: str | None = None) -> Study:
    """`read_study` for `names` with commas between, as one. Each variant names its own study."""
    studies = {Path(name).stem: read_study(name.strip(), recipe) for name in names.split(",")}
    first, *others = studies.values()
    if not others:
        return first
    if any((other.kind, other.protocol) != (first.kind, first.protocol) for other in others):
        raise InputError(
            f"The studies {listing(studies)} differ in their kind of data or protocol. "
            "Run them apart."
        )
    variants = [
        replace(variant, name=f"{name}: {variant.name}")
        for name, study in studies.items()
        for variant in study.variants
    ]
    return replace(first, variants=variants)


def read_study(name: str, recipe: str | None = None) -> Study:
    """The built-in study `name`, or the one in that YAML file, with its variants on `recipe`."""
    path = STUDIES.get(name, Path(name))
    if not path.is_file():
        known = listing(STUDIES, len(STUDIES))
        raise InputError(f"There is no study '{name}'. Give one of {known}, or a YAML file.")
    values = read_yaml(path)
    with unreadable(name, _STUDY_FIX):
        base = recipe or values.get("recipe", "paper")
        variants = [
            Variant(str(label), base, dict(changes or {}))
            for label, changes in values["variants"].items()
        ]
        return Study(values["kind"], values.get("about", ""), values.get("protocol"), variants)
