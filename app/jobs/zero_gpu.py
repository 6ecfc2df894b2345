"""Jobs on ZeroGPU, where CUDA exists only in a function that `spaces` runs in a forked process."""

import pickle
import re
import threading
import traceback
from collections.abc import Iterator
from contextlib import closing

from app.jobs.durations import seconds_for
from app.jobs.work import Call, Outcome, perform_pickled
from engine import InputError
from engine.training.progress import Progress

_SMALLER = "Ask for fewer steps or runs, use less data, or run Graphshot on your own machine."


class ZeroGPU:
    """Performs calls as `Worker` does, each on a GPU that is lent to the visitor who asked."""

    def __init__(self) -> None:
        import spaces  # ZeroGPU's image provides it

        # A Space starts only if such a function exists by then.
        self._perform = spaces.GPU(duration=lambda call, seconds: seconds)(_perform)

    def start(self) -> None:
        """There is nothing to warm up."""

    def stop(self) -> None:
        """The job ends at its next record, when the queue closes its generator."""

    def run(self, call: Call, stopped: threading.Event) -> Iterator[Progress | Outcome]:
        """Yield the progress records of `call` and then its outcome. `stopped` is as in `stop`."""
        seconds = seconds_for(call)
        try:
            with closing(self._perform(pickle.dumps(call), seconds)) as messages:
                yield from map(pickle.loads, messages)
        except Exception as error:
            yield Outcome(error=InputError(_explain(error, seconds)))


def _perform(call: bytes, seconds: int) -> Iterator[bytes]:
    """`seconds` is here because `spaces` finds a call's duration from the same arguments."""
    yield from perform_pickled(call)


def _explain(error: Exception, seconds: int) -> str:
    """`spaces` raises Gradio's errors, which only their title and message tell apart."""
    title = str(getattr(error, "title", ""))
    message = str(getattr(error, "message", error))
    if "aborted" in message:
        return (
            "ZeroGPU ended this job before it finished, most likely because it outlasted the "
            f"{seconds} seconds that it had asked for. {_SMALLER}"
        )
    if "No GPU was available" in message:
        return "All of ZeroGPU's graphics cards are busy. Try again in a few minutes."
    if "quota" in title or "credits" in title:
        wait = re.search(r"Try again in (\d+):(\d+)", message)
        when = f"in {int(wait[1])} h {int(wait[2])} min" if wait else "later"
        return (
            "You have too little of your daily GPU time left for this job. "
            f"Try again {when}, or sign in to Hugging Face, whose accounts get more. "
            "Labelling goes on working without it."
        )
    if "duration" in title:
        return f"This job needs more GPU time than your account may take at once. {_SMALLER}"
    if "Expired" in message:
        return "This job waited so long that ZeroGPU forgot who asked. Reload, and start it again."
    traceback.print_exception(error)
    return f"ZeroGPU could not run this job ({message[:200]}). Try again later."
