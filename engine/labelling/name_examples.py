"""The example that stands for a class's name: the name's own place, and its best matches."""

import threading

import torch
import torch.nn.functional as F
from cachetools import LRUCache, cached
from torch import Tensor

from engine.labelling.names import Matcher, class_text
from engine.labelling.settings import LabelerSettings
from engine.labelling.views import Views

_MOST_MATCHES = 500  # of one name, enough for their mean
_REMEMBERED = 32  # sets of classes, since each click asks about the same one again


class NameExamples:
    """Finds the examples of class names.

    Args:
        views: The items' views.
        matcher: Compares names with the items' text.
        settings: The labeler's.
    """

    def __init__(self, views: Views, matcher: Matcher, settings: LabelerSettings) -> None:
        self.views = views
        self.matcher = matcher
        self.settings = settings
        self._of_texts = cached(LRUCache(_REMEMBERED), lock=threading.Lock())(self._make)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return NameExamples, (self.views, self.matcher, self.settings)  # without the cache's lock

    def of(self, classes: dict[str, str]) -> dict[str, Tensor]:
        """The example [d] of each of `classes` whose name or description means something here."""
        texts = {name: class_text(name, about) for name, about in sorted(classes.items())}
        worded = {name: text for name, text in texts.items() if text}
        if not worded:
            return {}
        examples, is_found = self._of_texts(tuple(worded.values()))
        return {name: z for name, z, found in zip(worded, examples, is_found) if found}

    def _make(self, texts: tuple[str, ...]) -> tuple[Tensor, Tensor]:
        views, settings = self.views, self.settings
        matches = self.matcher.match(list(texts), views.__getitem__)
        means = self._means_of_best(matches.scores)
        parts = []
        for name, part in zip(views.widths, views.split(means)):
            if name in matches.vectors:
                part = F.normalize(part, dim=1).lerp(
                    matches.vectors[name], settings.name_text_share
                )
                part = F.normalize(part, dim=1)
            parts.append(part)
        return torch.cat(parts, dim=1), matches.is_found

    def _means_of_best(self, scores: Tensor) -> Tensor:
        """[texts, d], the mean views of the items with the best `scores` [items, texts]."""
        items, texts = scores.shape
        count = round(self.settings.name_match_share * items / max(2, texts))
        best_scores, best = scores.T.topk(max(1, min(count, _MOST_MATCHES)), dim=1)
        weights = F.normalize((best_scores > 0).float(), p=1, dim=1)
        return torch.stack([share @ self.views.rows(rows) for share, rows in zip(weights, best)])
