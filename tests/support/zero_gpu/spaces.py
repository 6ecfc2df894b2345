"""A stand-in for ZeroGPU's `spaces` that enforces its contract.

A decorated generator runs in a forked process, with pickled arguments and yields. Asking about CUDA anywhere
else is written to the file that CUDA_LOG names.
"""

import os
import pickle
import signal
import traceback

import torch

forked = False


def watched(name):
    def call(*arguments, **options):
        with open(os.environ["CUDA_LOG"], "a") as log:  # noqa: PTH123
            ours = any("/engine/" in frame.filename for frame in traceback.extract_stack()[-2:])
            log.write(
                f"{name} {'inside' if forked else 'outside' if ours or name != 'is_available' else 'library'}\n"
            )
        return False

    return call


torch.cuda.is_available, torch.cuda._lazy_init = watched("is_available"), watched("init")


def GPU(duration):
    def decorate(task):
        def run(*arguments):
            global forked
            sent, (reader, writer) = pickle.dumps(arguments), os.pipe()
            if not (child := os.fork()):
                forked = True
                try:
                    with os.fdopen(writer, "wb") as pipe:
                        for message in task(*pickle.loads(sent)):
                            pickle.dump(message, pipe)
                            pipe.flush()
                finally:
                    os._exit(0)
            os.close(writer)
            try:
                with os.fdopen(reader, "rb") as pipe:
                    while pipe.peek(1):
                        yield pickle.load(pipe)
            finally:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)

        return run

    return decorate
