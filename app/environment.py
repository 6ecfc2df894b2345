"""What must be settled in a process before its libraries are imported."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130  # the exit status of a command that Ctrl-C ended

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_OWNERS_THREADS = {name: os.environ[name] for name in _THREAD_VARIABLES if name in os.environ}


def on_zero_gpu() -> bool:
    """Whether this is a Space on ZeroGPU."""
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")


def prepare(serving: bool = False) -> None:
    """Make the settings that libraries read as they are imported.

    Args:
        serving: Whether this process is the app's server.
    """
    # OpenMP's threads spin while they wait. When another program wants the same cores, that can
    # make training twenty times slower.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if serving:
        os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
        # Visitors are served side by side, so each click gets one thread. A process that has never
        # started OpenMP's threads is also safe for ZeroGPU to fork.
        os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    if on_zero_gpu():
        if serving:
            import spaces  # noqa: F401 (it must see torch before anything else does)
        _keep_libraries_from_starting_cuda()


def _keep_libraries_from_starting_cuda() -> None:
    """Replace the two questions to torch that start the CUDA driver, and that `spaces` overlooks.

    No fork of a process that has started the driver can use CUDA, and on ZeroGPU every job is a
    fork of the server. `backward()` starts it too, so the server never trains.
    """
    import torch

    # PyG asks this as it is imported, only to look for USE_MKL=OFF (pytorch/pytorch#138453).
    mkl = "ON" if torch.backends.mkl.is_available() else "OFF"
    torch.__config__.show = lambda: f"PyTorch {torch.__version__} built with: USE_MKL={mkl}"

    # The sentence model asks this in each forward pass, also on the CPU.
    is_capturing = torch.cuda.is_current_stream_capturing
    torch.cuda.is_current_stream_capturing = lambda: torch.cuda.is_initialized() and is_capturing()


def threads_for_training() -> dict[str, str]:
    """Variables that give the training process every core, unless the owner chose otherwise."""
    import loky  # it counts only the cores that a container may use

    cores = _OWNERS_THREADS.get("OMP_NUM_THREADS") or loky.cpu_count(only_physical_cores=True)
    return dict.fromkeys(_THREAD_VARIABLES, str(cores)) | _OWNERS_THREADS


@contextmanager
def exit_on_interrupt() -> Iterator[None]:
    """Let Ctrl-C end the process at once and in silence. For imports, which have nothing to undo.

    Catching `KeyboardInterrupt` is not enough: compiled libraries turn it into other errors.
    """
    would_raise = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not would_raise or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, lambda number, frame: os._exit(INTERRUPTED))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
