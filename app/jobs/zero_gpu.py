"""Jobs on ZeroGPU, where CUDA exists only inside a function that `spaces` runs in a forked process."""

import os
import threading
from collections.abc import Iterator

from app.jobs.work import Call, Outcome, perform
from engine.training.progress import Progress


class ZeroGPU:
    def __init__(self) -> None:
        import spaces  # ZeroGPU's image provides it

        # A Space starts only if such a function exists by then.
        self._perform = spaces.GPU(duration=int(os.environ.get("GRAPHSHOT_GPU_SECONDS", 60)))(
            perform
        )

    def start(self) -> None:
        """There is nothing to warm up."""

    def stop(self) -> None:
        """The job ends at its next record, when the queue closes its generator."""

    def run(self, call: Call, stopped: threading.Event) -> Iterator[Progress | Outcome]:
        try:
            yield from self._perform(call)
        except Exception as error:  # no quota left, or past its time
            yield Outcome(error=f"ZeroGPU did not finish this: {getattr(error, 'message', error)}")
