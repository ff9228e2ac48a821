"""Train a batch on a copy of the few rows that it needs, which fits in the cache.

On large tables gensim spends two thirds of its time waiting for memory, most of it for
negatives. Here a batch draws its negatives from one sample of the noise. The samples
are evenly spread, so over the whole training each node keeps its chance.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import numpy as np

_NOISE_SAMPLE = 4096
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples fill the gaps between earlier ones


def noise_table(weights: np.ndarray) -> np.ndarray:
    """Return the running sums that gensim bisects to draw a negative."""
    sums = np.cumsum(weights)
    return (sums / sums[-1] * (2**31 - 1)).astype(np.uint32)


@contextmanager
def local_batch(
    model: Any, sentences: np.ndarray, number: int
) -> Iterator[tuple[Any, np.ndarray]]:
    """Yield a small model and the sentences in its tokens, then store its changes."""
    real = sentences >= 0
    shares = (np.arange(_NOISE_SAMPLE) + number * _GOLDEN_RATIO % 1) / _NOISE_SAMPLE
    draws = (shares * model.cum_table[-1]).astype(np.uint32)
    noise = model.cum_table.searchsorted(draws, side="right")
    rows, tokens, uses = np.unique(
        np.append(noise, sentences[real]), return_inverse=True, return_counts=True
    )
    renumbered = sentences.copy()
    renumbered[real] = tokens[_NOISE_SAMPLE:]
    source, context = model.wv.vectors, model.syn1neg
    tables = [source] if source is context else [source, context]
    before = [table.take(rows, 0) for table in tables]
    after = [part.copy() for part in before]
    small = copy(model)
    small.wv = copy(model.wv)
    small.wv.vectors, small.syn1neg = after[0], after[-1]
    small.wv.vectors_lockf = model.wv.vectors_lockf.take(rows, mode="clip")
    small.cum_table = noise_table(np.bincount(tokens[:_NOISE_SAMPLE]))
    yield small, renumbered
    # What other threads changed meanwhile is kept, but less so in much-used rows: each
    # thread moves a hub all the way to its goal, and their sum would overshoot.
    kept = (1 / uses).astype(np.float32)[:, None]
    for table, old, new in zip(tables, before, after, strict=True):
        old -= table.take(rows, 0)
        old *= kept
        new -= old
        table[rows] = new
