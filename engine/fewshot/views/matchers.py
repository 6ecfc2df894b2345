"""Comparing class names with the nodes' text: by meaning, or without a model, by their words."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor

from engine.features import sentences
from engine.features.tfidf import weighted
from engine.features.words import Words
from engine.fewshot.views.meaning import MEANING
from engine.labelling.names import Matches
from engine.training.devices import CPU
from engine.training.progress import finish

_FEWEST_TO_CENTRE = 3  # names; of fewer, their own mean is no guide to what all names share
_BEST = 10  # matches, whose mean cosine says whether a name is about this text at all
_LEAST_COSINE = 0.25


@dataclass
class WordMatcher:
    """Matches by the cosine of TF-IDF vectors.

    Attributes:
        words: The fitted step.
        bag: [nodes, words], what it makes of the nodes.
    """

    words: Words
    bag: sp.csr_array

    def match(self, texts: list[str], view: Callable[[str], Tensor]) -> Matches:
        """See `Matcher`."""
        queries = weighted(self.words.count(pd.Series(texts)), self.words.idf, "adaptive")
        scores = torch.from_numpy((self.bag @ queries.T).toarray())
        return Matches(scores, scores.any(dim=0), {})


@dataclass
class MeaningMatcher:
    """Matches by the cosine of sentence vectors.

    Attributes:
        model: The sentence model's name.
        sample: [nodes or fewer, d], sentence vectors as the model gave them.
        by_words: Takes over if the model cannot be had.
    """

    model: str
    sample: Tensor
    by_words: WordMatcher

    def match(self, texts: list[str], view: Callable[[str], Tensor]) -> Matches:
        """See `Matcher`. Names are centred among themselves, as the nodes are."""
        try:
            names = torch.from_numpy(finish(sentences.embed_steps(texts, self.model, CPU)))
        except sentences.ModelUnavailable as error:
            sentences.fall_back(error)
            return self.by_words.match(texts, view)
        cosines = self.sample @ names.T
        best = cosines.topk(max(1, min(_BEST, len(cosines) // _BEST)), dim=0).values
        is_found = best.mean(dim=0) >= _LEAST_COSINE
        enough = int(is_found.sum()) >= _FEWEST_TO_CENTRE
        centre = names[is_found].mean(dim=0) if enough else self.sample.mean(dim=0)
        names = F.normalize(names - centre, dim=1)
        return Matches(view(MEANING) @ names.T, is_found, {MEANING: names})
