"""Jobs for the queue's tests. They are here so that the worker process can import them."""

import os
import signal
import time

import torch

from engine.training.progress import Progress


def answer(value):
    yield Progress("Working", 1, 1)
    return value, os.getpid()


def hang():
    yield Progress("Hanging")
    time.sleep(600)


def exhaust_memory():
    yield Progress("Allocating")
    torch.empty(2**60, dtype=torch.uint8)


def be_killed():
    yield Progress("Growing")
    os.kill(os.getpid(), signal.SIGKILL)
