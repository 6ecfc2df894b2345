"""Which column is what, on what evidence; the record of those decisions; the import report."""

from engine.data.mapping.questions import AmbiguousInput, Question
from engine.data.mapping.record import SHAPES, Mapping

__all__ = ["SHAPES", "AmbiguousInput", "Mapping", "Question"]
