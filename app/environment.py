"""Settings that libraries read as they are imported, so they must be made first."""

import os

_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_ORIGINAL = {name: os.environ.get(name) for name in _THREADS}


def on_zero_gpu() -> bool:
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")


def prepare(serving: bool = False) -> None:
    # OpenMP's threads spin while they wait. When another program wants the same cores, that can make
    # training twenty times slower.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if serving:
        os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
        # Visitors are served side by side, so each click gets one thread. A process that has never started
        # OpenMP's threads is also safe for ZeroGPU to fork.
        os.environ.update(dict.fromkeys(_THREADS, "1"))
        if on_zero_gpu():
            import spaces  # noqa: F401 (it must see torch before anything else does)


def for_worker() -> dict[str, str]:
    """The environment of the training process, which may use every core."""
    return {
        name: value for name, value in (dict(os.environ) | _ORIGINAL).items() if value is not None
    }
