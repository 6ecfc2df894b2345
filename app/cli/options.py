"""From parsed options to the engine's arguments. Each is honoured or refused, never ignored."""

from argparse import Namespace
from typing import Any

import engine
from app.cli.class_names import read_classes
from app.cli.outputs import say
from engine import Graph, Graphs, InputError
from engine.core.recipes import parse_assignments


def given(arguments: Namespace, *names: str) -> dict[str, Any]:
    """Those of the options `names` that were given, with their values."""
    values = {name: getattr(arguments, name, None) for name in names}
    return {name: value for name, value in values.items() if not _is_left_out(value)}


def refuse(arguments: Namespace, names: list[str], reason: str) -> None:
    """Refuse any of the options `names`. `reason` completes a sentence that begins with one."""
    for name in given(arguments, *names):
        raise InputError(f"--{name.replace('_', '-')} {reason}. Leave it out.")


def changes(arguments: Namespace) -> dict[str, Any]:
    """The settings that `--set` changes."""
    return parse_assignments(_by_name(arguments.set, "--set").items())


def classes(arguments: Namespace) -> dict[str, Any]:
    """The keyword that hands `--classes` to a labeler, if it was given."""
    return {} if arguments.classes is None else {"classes": read_classes(arguments.classes)}


def load(arguments: Namespace) -> Graph | Graphs:
    """The data that DATA and the options for reading it name. Its report is printed."""
    data = read(arguments, arguments.labels)
    say(data.report)
    return data


def labels_so_far(arguments: Namespace, data: Graph | Graphs) -> dict[str, str]:
    """The labels of `data`. Where its own classes are all known, labelling begins afresh."""
    starts_afresh = data.fully_labelled and not arguments.labels
    return {} if starts_afresh else data.labels


def read(arguments: Namespace, labels: str | None) -> Graph | Graphs:
    """DATA as the options say to read it, with the table `labels` in place of `--labels`."""
    return engine.load(
        _parts(arguments.data),
        _parts(arguments.nodes),
        labels,
        label_column=arguments.label_column,
        weights=not arguments.no_weights,
        roles=_by_name(arguments.role, "--role"),
        edge_roles=_by_name(arguments.edge_role, "--edge-role"),
        shape=arguments.shape,
        header=arguments.header,
        node_kinds=arguments.node_kinds,
        no_class=arguments.no_class,
    )


def _is_left_out(value: object) -> bool:
    return value is None or value is False or value == []  # but 0 is given


def _parts(names: list[str]) -> Any:
    """No table, one, or a list of the parts of one."""
    if len(names) > 1:
        return names
    return names[0] if names else None


def _by_name(pairs: list[tuple[str, str]], option: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in pairs:
        if values.setdefault(name, value) != value:
            raise InputError(f"{option} gives '{name}' two different values. Keep one.")
    return values
