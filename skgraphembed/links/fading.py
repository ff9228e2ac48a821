"""Counts in which an event loses half its weight with each half-life that passes.

Values have a row for each event, and a column for each half-life or one for all. An
infinite half-life gives plain sums.
"""

from typing import Any

import numpy as np
from scipy.linalg.lapack import dtbtrs


def fade(values: Any, ages: np.ndarray, half_lives: Any) -> np.ndarray:
    """Return what is left of each row of values at its age."""
    return values * np.exp2(ages / -np.reshape(half_lives, (-1, 1))).T


def fading_totals(
    keys: np.ndarray, times: np.ndarray, values: np.ndarray, half_lives: Any
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sorted distinct keys, the last time of each, and its sums by then.

    The result can be passed in again, beside later events.
    """
    distinct, groups = np.unique(keys, return_inverse=True)
    last = np.full(len(distinct), -np.inf)
    np.maximum.at(last, groups, times)
    faded = fade(values, last[groups] - times, half_lives)
    totals = [np.bincount(groups, column, len(distinct)) for column in faded.T]
    return distinct, last, np.stack(totals, axis=1, dtype=float)


def running_totals(
    first: np.ndarray, times: np.ndarray, values: Any, half_lives: Any
) -> np.ndarray:
    """Return the sums of each event's key, just after that event.

    Events are sorted by key and then by time, and `first` marks each key's first.
    """
    decay = fade(1.0, np.where(first, 0, np.diff(times, prepend=0)), half_lives)
    decay[first] = 0
    sums = np.array(np.broadcast_to(values, decay.shape), float, order="F")
    # The recurrence sums[i] += decay[i] * sums[i - 1] is a bidiagonal system. Solving
    # it cannot overflow, as a cumulative sum of growing weights would, and no sum sees
    # a later value.
    band = np.zeros((2, len(decay)), order="F")
    for column in range(decay.shape[1] if len(decay) else 0):
        np.negative(decay[1:, column], out=band[1, :-1])
        sums[:, column] = dtbtrs(band, sums[:, column], uplo="L", diag="U")[0]
    return sums
