"""The one exception for a user's mistake, and the wording of failures."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

OUT_OF_MEMORY = (
    "This ran out of memory. Use the default recipe, fewer columns or less data, "
    "or a larger machine."
)
_MEMORY_SIGNS = ("out of memory", "allocate memory")  # in PyTorch's RuntimeErrors
_LONGEST_VALUE = 60  # characters quoted of a user's value
_LONGEST_CAUSE = 200  # characters quoted of a library's message


class InputError(ValueError):
    """Something the user supplied cannot be used. The message says how to fix it.

    Example:
        try:
            engine.load_graph("edges.csv")
        except engine.InputError as error:
            print(error)
    """


def listing(values: Iterable[object], most: int = 8) -> str:
    """Quote the first `most` of `values` for a message."""
    shown = [repr(str(value)[:_LONGEST_VALUE]) for value in islice(values, most + 1)]
    if len(shown) > most:
        shown[most] = "…"
    return ", ".join(shown)


@contextmanager
def unreadable(name: str, fix: str) -> Iterator[None]:
    """Report whatever a parser raises as an `InputError`.

    Args:
        name: What was being read, as the user knows it.
        fix: A sentence that says what to do.
    """
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"{name} cannot be read ({_cause(error)}). {fix}") from error


def explain_failure(error: BaseException) -> str:
    """What to tell a person about work that ended in `error`."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError) or any(sign in str(error) for sign in _MEMORY_SIGNS):
        return OUT_OF_MEMORY
    if isinstance(error, OSError) and error.strerror:
        return (
            f"A file could not be written or read ({error.strerror}). "
            "Check the folder and the free disk space."
        )
    return f"This failed unexpectedly ({type(error).__name__}: {str(error)[:_LONGEST_CAUSE]})."


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror  # without the path, which may be a temporary one
    return str(error).strip()[:_LONGEST_CAUSE] or type(error).__name__
