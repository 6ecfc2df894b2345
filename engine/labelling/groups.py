"""Groups of items that are like each other and unlike every label."""

from dataclasses import dataclass

import torch

from engine.labelling.novelty import class_centres
from engine.labelling.reasons import telling
from engine.labelling.settings import LabelerSettings
from engine.labelling.suggestions import uncovered_centres
from engine.labelling.support import Items, Support
from engine.labelling.views import Blend
from engine.numerics.neighbours import sample_rows

_SPARE_CENTRES = 2  # for each group asked for, so that a group need not take in its neighbours
_FEWEST_MEMBERS = 3


@dataclass
class Group:
    """Items that could be given one class.

    Attributes:
        ids: Its members, the most typical first.
        telling: The words, or the high and low columns, that set it apart. It may be empty.
    """

    ids: list[str]
    telling: list[str]

    @property
    def size(self) -> int:
        """How many members it has."""
        return len(self.ids)

    @property
    def typical(self) -> str:
        """The id of the member nearest its centre."""
        return self.ids[0]


def find_groups(
    items: Items, blend: Blend, support: Support, count: int, settings: LabelerSettings
) -> list[Group]:
    """Up to `count` groups, the largest first.

    Centres are found by k-means beside those of the labelled classes, which stay where they are.
    A centre near a class's is only a part of that class, and makes no group.

    Args:
        items: Their ids.
        blend: Says how alike they are.
        support: The labels. Without any, all items fall into `count` regions.
        count: The most groups to return.
        settings: The labeler's.
    """
    known = class_centres(blend, support)
    pool = blend[sample_rows(len(items), settings.suggestion_pool)]
    wanted = _SPARE_CENTRES * count if len(known) else count
    centres = uncovered_centres(pool, known, pool.any(dim=1).float(), min(wanted, len(pool)))
    if len(known):
        centres = centres[(centres @ known.T).amax(dim=1) < settings.familiar_likeness]
    if not len(centres):
        return []

    every_centre = torch.cat([centres, known])
    likeness, nearest = torch.cat([z @ every_centre.T for z in blend.blocks()]).max(dim=1)
    is_free = items.unlabelled(support) & (likeness > 0)
    members = [(is_free & (nearest == number)).nonzero()[:, 0] for number in range(len(centres))]
    groups = []
    for rows in sorted(members, key=len, reverse=True)[:count]:
        if len(rows) >= _FEWEST_MEMBERS:
            rows = rows[likeness[rows].argsort(descending=True, stable=True)]
            groups.append(Group(items.ids[rows.numpy()].tolist(), telling(blend.views, rows)))
    return groups
