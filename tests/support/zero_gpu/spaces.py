"""A stand-in for ZeroGPU's `spaces` that enforces its contract.

A decorated generator runs in a forked process, with pickled arguments and yields, if the quota
allows. Where CUDA_LOG names a file, each call that starts the CUDA driver in a CUDA build
of torch is written there, and no job can run after one was made in the server.
"""

import os
import pickle
import signal
import traceback
from pathlib import Path

import gradio as gr
import torch

DURATION_FACTOR = 1.5
seconds_left = 120  # an anonymous visitor's day
aborts_on_time = False  # off, because here a job that was sized for a GPU runs on a busy CPU
forked = False
spoiled = False


def log(line):
    if "CUDA_LOG" in os.environ:
        with Path(os.environ["CUDA_LOG"]).open("a") as file:
            file.write(f"{line}\n")


def touch_cuda(name):
    global spoiled
    spoiled = spoiled or not forked
    log(f"{name} {'inside' if forked else 'outside'}")


def trap(owner, name):
    original = getattr(owner, name)

    def call(*arguments, **options):
        touch_cuda(name)
        return original(*arguments, **options)

    setattr(owner, name, call)


def is_available():
    """The real package says yes in the server, where the engine must not go on to use CUDA."""
    if "/engine/" in traceback.extract_stack()[-2].filename:
        touch_cuda("is_available")
    return False


if "CUDA_LOG" in os.environ:
    torch.cuda.is_available = is_available
    trap(torch.cuda, "_lazy_init")
    trap(torch.cuda.graphs, "_cuda_isCurrentStreamCapturing")
    trap(torch._C, "_show_config")  # it asks the driver for its version
    trap(torch.autograd, "_engine_run_backward")  # it counts the devices, also for CPU tensors


def GPU(duration):
    def decorate(task):
        def run(*arguments):
            asked = duration(*arguments) if callable(duration) else duration
            log(f"asked {asked}")
            seconds = asked * DURATION_FACTOR
            if seconds > seconds_left:
                raise gr.Error(
                    f"You have exceeded your ZeroGPU quota ({seconds}s requested vs. "
                    f"{seconds_left}s left). Try again in 13:05:41. ",
                    title="ZeroGPU quota exceeded",
                )
            if spoiled:
                raise gr.Error("RuntimeError", title="ZeroGPU worker error")
            yield from in_a_fork(task, pickle.dumps(arguments), seconds)

        return run

    return decorate


def in_a_fork(task, arguments, seconds):
    global forked
    reader, writer = os.pipe()
    child = os.fork()
    if not child:
        forked = True
        try:
            if aborts_on_time:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.setitimer(signal.ITIMER_REAL, seconds)
            with os.fdopen(writer, "wb") as pipe:
                for message in task(*pickle.loads(arguments)):
                    pickle.dump(message, pipe)
                    pipe.flush()
                pickle.dump(StopIteration, pipe)
        finally:
            os._exit(0)
    os.close(writer)
    try:
        with os.fdopen(reader, "rb") as pipe:
            yield from iter(lambda: pickle.load(pipe), StopIteration)
    except EOFError:
        raise gr.Error("GPU task aborted", title="ZeroGPU worker error") from None
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
