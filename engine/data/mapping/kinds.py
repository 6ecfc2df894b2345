"""Whether the two ends of an edge are two kinds of node, such as users and films."""

import re
from pathlib import Path

import pandas as pd

from engine.data import headers
from engine.data.attributes import as_text, is_among
from engine.data.mapping.names import are_paired, subject
from engine.data.mapping.questions import ask
from engine.data.readers.contents import Table

_ID_SPACE = re.compile(r":(?:START_|END_)?ID\((.+)\)", re.IGNORECASE)
_HEAD_ROWS = 100_000


def kinds_in_comments(comments: list[str]) -> list[str]:
    """KONECT opens a bipartite network with `% bip`, and counts each side from 1."""
    return ["left", "right"] if comments and re.match(r"%\s*bip\b", comments[0]) else []


def id_space(column: str) -> str | None:
    """Neo4j's `:START_ID(Cook)` counts cooks apart from all else."""
    found = _ID_SPACE.search(column)
    return found[1] if found else None


def find_end_kinds(
    table: Table, ends: list[str], ids: list[pd.Series], told: int | None, one_node_table: bool
) -> list[str]:
    """The kind of node at each end of an edge, or nothing if there is only one kind.

    Args:
        table: The edge table.
        ends: Its source and target columns.
        ids: The distinct ids in each of them.
        told: How many kinds the user says that there are.
        one_node_table: Whether one table lists the nodes of both ends.
    """
    if told == 1:
        return []
    spaces = [space for space in map(id_space, ends) if space]
    if table.kinds or len(spaces) == 2:
        return table.kinds or spaces
    names = [" ".join(subject(end)) for end in ends]
    is_unnamed = headers.are_made_up(ends) or not all(names) or names[0] == names[1]
    if told == 2:
        return ["source", "target"] if is_unnamed else names
    is_pair = headers.find_pair(ends, headers.ENDPOINTS + headers.LOOSE_ENDPOINTS)
    if is_unnamed or is_pair or _name_one_kind(*ends):
        return []
    shared = ids[0][is_among(ids[0], ids[1])]
    if shared.empty:
        return names if len(table.frame) > 1 else []
    if not shared.str.fullmatch(r"\d+(?:\.0)?").all():  # two kinds share numbers, but not names
        return []
    nouns = [name.split()[-1] for name in names]
    are_things = [noun in headers.THINGS for noun in nouns]
    are_actors = [noun in headers.ACTORS for noun in nouns]
    if any(are_things) and (any(are_actors) or all(map(headers.names_an_id, ends))):
        return names
    if one_node_table or not all(map(headers.names_an_id, ends)) or _is_mutual(table, ends):
        return []
    text = (
        f"Do '{ends[0]}' and '{ends[1]}' in {table.name} name one kind of node or two? Both "
        f"columns hold '{shared.iloc[0]}', which is one node if they are of one kind."
    )
    raise ask(text, "node_kinds", ends, table)


def _name_one_kind(first: str, second: str) -> bool:
    one, other = set(subject(first)), set(subject(second))
    is_relation = (one | other) & set(headers.RELATIONS)
    return bool(
        one & other or is_relation or are_paired(first, second) or are_paired(second, first)
    )


def _is_mutual(table: Table, ends: list[str]) -> bool:
    """Whether most edges are listed both ways round, which needs one kind of node."""
    sources, targets = (as_text(table.frame[end].head(_HEAD_ROWS)) for end in ends)
    forward, backward = sources + "\n" + targets, targets + "\n" + sources
    return bool((is_among(forward, backward) & (sources != targets)).mean() > 0.9)


def find_table_kind(
    table: Table, key: str | None, ids: pd.Series, ids_by_kind: dict[str, pd.Series]
) -> list[str]:
    """The one kind of node that a table of nodes or labels lists, or nothing if it has no one kind.

    Args:
        table: The table.
        key: Its id column.
        ids: The distinct ids in that.
        ids_by_kind: The distinct ids that each kind has in the edges.
    """
    space = id_space(key or "")
    if table.kinds or space:
        return table.kinds or [str(space)]
    if len(ids_by_kind) < 2:
        return []
    if all(ids.str.startswith(tuple(f"{kind}:" for kind in ids_by_kind))):
        return []
    for name in (" ".join(subject(key or "")), Path(table.name).stem.lower()):
        named = [kind for kind in ids_by_kind if name and kind.lower() in name]
        if len(named) == 1:
            return named
    found = {kind: is_among(ids, own) for kind, own in ids_by_kind.items()}
    holding = [kind for kind in found if found[kind].any()]
    is_in_several = pd.DataFrame(found).sum(axis=1) > 1
    if not is_in_several.any():
        return holding if len(holding) == 1 else []
    exact = [kind for kind in holding if found[kind].all() and len(ids_by_kind[kind]) == len(ids)]
    complete = exact or [kind for kind in holding if found[kind].all()]
    if len(complete) == 1:
        return complete
    kinds = " or ".join(f"'{kind}'" for kind in holding)
    text = (
        f"Which kind of node does {table.name} list: {kinds}? Name its column '{key}' as the edge "
        "table names that kind, or read both ends as one kind."
    )
    raise ask(text, "node_kinds", [key or ""], table)
