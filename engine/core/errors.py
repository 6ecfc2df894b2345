"""The one exception for a user's mistake."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice


class InputError(ValueError):
    """Something the user supplied cannot be used. The message says how to fix it."""


def listing(values: Iterable[object], most: int = 8) -> str:
    """Quote the first few values for a message."""
    shown = [repr(str(value)[:60]) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


@contextmanager
def unreadable(name: str, fix: str) -> Iterator[None]:
    """Report whatever a parser raises on a user's file as an `InputError` about that file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = (
            error.strerror if isinstance(error, OSError) and error.strerror else str(error).strip()
        )
        raise InputError(
            f"{name} cannot be read ({cause[:200] or type(error).__name__}). {fix}"
        ) from error


def explain_failure(error: BaseException) -> str:
    """What to tell a person about work that failed."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError) or any(
        sign in str(error) for sign in ("out of memory", "allocate memory")
    ):
        return OUT_OF_MEMORY
    if isinstance(error, OSError) and error.strerror:
        return f"A file could not be written or read ({error.strerror}). Check the folder and the free disk space."
    return f"This failed unexpectedly ({type(error).__name__}: {str(error)[:200]})."


OUT_OF_MEMORY = "This ran out of memory. Use the default recipe, fewer columns or less data, or a larger machine."
