"""Jobs for the queue's tests. They are here so that the worker process can import them."""

import os
import signal
import time

import torch

from engine import InputError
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


def grow():
    """Take memory without end, as a file that unpacks to far too much would."""
    held = []
    for _ in range(400):
        held.append(b"x" * 2**24)
        time.sleep(0.002)


def crash():
    os.kill(os.getpid(), signal.SIGKILL)


class Question(InputError):
    def __init__(self, column, choices):
        super().__init__(f"What is {column}?")
        self.choices = choices


def ask():
    raise Question("payer", choices=["source", "target"])


def give_what_cannot_be_pickled():
    yield Progress("Working")
    return lambda: None
