"""The meaning of text, as vectors from a pretrained sentence model that runs on this machine."""

import logging
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from cachetools import LRUCache, cached

from engine.core import limits
from engine.core.errors import InputError
from engine.features.sentence_cache import SentenceCache
from engine.training.progress import Progress, Steps

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PHASE = "Reading the meaning of the text"
_MOST_TOKENS = 128  # of a text. Its start says what it is about, and the rest costs as much again
_MOST_CHARACTERS = 2_000  # well over that, so that the tokeniser is not handed whole books
_CPU_BATCH = 2_048  # tokens
_CUDA_BATCH = 32_768
_TEXTS_A_ROUND = 8_192  # tokenised and sorted by length together
_model_lock = threading.Lock()  # a fast tokeniser cannot serve two threads at once


class ModelUnavailable(InputError):
    """The sentence model could not be fetched or loaded."""


def model_name(setting: str | None) -> str | None:
    """The model that the `setting` names, or `None` for "none"."""
    if setting is None or setting.strip().lower() in ("", "none"):
        return None
    name = setting.strip()
    if name == SENTENCE_MODEL.partition("/")[2]:
        return SENTENCE_MODEL
    if limits.hosted() and name != SENTENCE_MODEL:
        raise InputError(f"On a shared host the sentence model is {SENTENCE_MODEL}, or none.")
    return name


def fall_back(error: ModelUnavailable) -> str:
    """Log, and return, the note that work goes on without the model that raised `error`."""
    note = f"{error} The text is read by word counts alone."
    logging.getLogger(__name__).warning(note)
    return note


def embed_steps(texts: list[str], name: str, device: torch.device) -> Steps[np.ndarray]:
    """Unit vectors [texts, width], or zeros for an empty text. No text is embedded twice.

    The model is loaded only if some text is new, and fetched from the Hub only the first time.

    Args:
        texts: What to embed.
        name: A model on the Hub, or a folder.
        device: Where the model runs.

    Raises:
        ModelUnavailable: If the model is needed and cannot be had.
    """
    texts = [" ".join(text[:_MOST_CHARACTERS].split()) for text in texts]
    distinct = [text for text in dict.fromkeys(texts) if text]
    cache = SentenceCache(_identity(name))
    vectors = cache.get(distinct)
    new = [text for text in distinct if text not in vectors]
    if new:
        yield Progress("Loading the sentence model")
        model = _load(name, str(device))
        done = 0
        for batch in _batches(model, new, _CUDA_BATCH if device.type == "cuda" else _CPU_BATCH):
            with _model_lock:
                made = model.encode(
                    batch, batch_size=len(batch), normalize_embeddings=True, show_progress_bar=False
                )
            # At the cache's precision, so that a result is the same whether or not it was cached.
            fresh = dict(zip(batch, made.astype(np.float16)))
            cache.put(fresh)
            vectors |= fresh
            done += len(batch)
            yield Progress(PHASE, done, len(new))
        cache.trim()
    nothing = np.zeros_like(next(iter(vectors.values()), np.zeros(0)))
    return np.array([vectors.get(text, nothing) for text in texts], np.float32)


def warm_up(name: str, device: torch.device) -> None:
    """Load the model `name` on `device` now, so that the first new text does not wait for it."""
    _load(name, str(device))


def _batches(model: Any, texts: list[str], tokens_a_batch: int) -> Iterator[list[str]]:
    """Texts of like length in tokens. Sorting by characters would pad half as much again."""
    for start in range(0, len(texts), _TEXTS_A_ROUND):
        some = texts[start : start + _TEXTS_A_ROUND]
        with _model_lock:
            tokens = model.tokenizer(some, truncation=True, max_length=model.max_seq_length)
        batch: list[str] = []
        for length, text in sorted(zip(map(len, tokens["input_ids"]), some)):
            if batch and length * (len(batch) + 1) > tokens_a_batch:
                yield batch
                batch = []
            batch.append(text)
        yield batch


def _identity(name: str) -> str:
    """What the cache knows a model by. A folder's files may change under the same name."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return name
    changed = max((path.stat().st_mtime_ns for path in folder.rglob("*.safetensors")), default=0)
    return f"{folder.resolve()}@{changed}"


@cached(
    LRUCache(2), key=lambda name, device: (_identity(name), device), condition=threading.Condition()
)
def _load(name: str, device: str) -> Any:
    """Only safetensors are read, and no code that comes with a model is run."""
    folder = Path(name).expanduser()
    options: dict[str, Any] = {
        "model_name_or_path": str(folder) if folder.is_dir() else name,
        "device": device,
        "token": False if limits.hosted() else None,
        "model_kwargs": {"use_safetensors": True},
    }
    try:
        from sentence_transformers import SentenceTransformer  # takes seconds

        with torch.random.fork_rng(devices=[]):  # building its layers draws random numbers
            try:
                model = SentenceTransformer(**options, local_files_only=True)
            except OSError:
                model = SentenceTransformer(**options)
    except Exception as error:
        cause = type(error).__name__
        raise ModelUnavailable(f"The sentence model {name} could not be had ({cause}).") from error
    model.max_seq_length = min(model.max_seq_length or _MOST_TOKENS, _MOST_TOKENS)
    return model
