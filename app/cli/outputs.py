"""What a command says, and checks on where it writes. Those come before any long work."""

import sys
from argparse import Namespace
from pathlib import Path

from engine.compare.results import output_paths
from engine.core.errors import InputError
from engine.data.export import GRAPH_FORMATS, TABLE_FORMATS, check_format

_FORMATS_BY_OPTION = {
    "out": TABLE_FORMATS + GRAPH_FORMATS,
    "embeddings": TABLE_FORMATS,
    "matches": TABLE_FORMATS,
    "probabilities": TABLE_FORMATS,
    "changes": TABLE_FORMATS,
}


def check_tables(arguments: Namespace) -> None:
    """Refuse an output in `arguments` that is of no known format, an input, or another output."""
    in_use = _inputs(arguments)
    for option, formats in _FORMATS_BY_OPTION.items():
        name = getattr(arguments, option, None)
        if name is not None:
            check_format(Path(name), formats)
            _refuse_if_in_use(option, Path(name), in_use)
            in_use.append(Path(name))


def check_out_is_table(arguments: Namespace) -> None:
    """Refuse an `--out` in a graph's format, where the result is only a table."""
    check_format(Path(arguments.out), TABLE_FORMATS)


def check_benchmark(arguments: Namespace) -> None:
    """Refuse an `--out` whose files would replace an input."""
    out = Path(arguments.out)
    check_format(out, (".csv",))
    in_use = _inputs(arguments)
    for target in output_paths(out):
        _refuse_if_in_use("out", target, in_use)


def say(text: object) -> None:
    """Print `text` on standard error, which leaves standard output to results."""
    print(text, file=sys.stderr)


def mention_shielded(cells: int) -> None:
    """Say so, if `write_table` had to shield any `cells`."""
    if cells:
        say(
            f"{cells:,} cells got a leading ' so that no spreadsheet runs them as formulas. "
            "An .xlsx or .parquet file keeps them as typed."
        )


def _inputs(arguments: Namespace) -> list[Path]:
    """Every file or folder that the options may name."""
    given = vars(arguments)
    names = [*arguments.data, *arguments.nodes]
    names += [given.get(option) for option in ("labels", "recipe", "classes", "previous")]
    names += [study.strip() for study in (given.get("study") or "").split(",")]
    return [Path(name).expanduser() for name in names if name]


def _refuse_if_in_use(option: str, target: Path, in_use: list[Path]) -> None:
    if any(_would_replace(target, path) for path in in_use):
        raise InputError(
            f"--{option} would overwrite {target}, which this command also uses. "
            "Choose another name."
        )


def _would_replace(target: Path, path: Path) -> bool:
    if not (target.is_file() and path.exists()):
        return target.resolve() == path.resolve()
    # By identity, since a disk may ignore letter case. A folder stands for each file in it.
    target = target.resolve()
    return any(path.samefile(place) for place in (target, *target.parents))
