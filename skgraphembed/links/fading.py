"""Counts in which an event loses half its weight with each half-life that passes."""

from typing import Any

import numpy as np
from scipy.linalg.lapack import dtbtrs


def fade(age: Any, half_life: Any) -> np.ndarray:
    """Return what is left of 1 at this age. Multiply a count by it to make it older."""
    return np.exp2(np.divide(age, -half_life))


def fading_counts(
    keys: np.ndarray, ages: np.ndarray, half_life: float, n_keys: int
) -> np.ndarray:
    """Return each key's count as it is now, from the key and the age of each event."""
    return np.bincount(keys, fade(ages, half_life), n_keys)


def running_sums(values: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Return ``sums[i] = kept[i] * sums[i - 1] + values[i]``, for each column.

    `kept` is the `fade` of the time since the event before, or 0 to start a new sum.
    """
    if not values.size:
        return values.astype(float)
    # The recurrence is a bidiagonal system. Unlike a cumulative sum of growing
    # weights, solving it cannot overflow, and no sum depends on a later value.
    band = np.zeros((2, len(kept)), order="F")
    np.negative(kept[1:], out=band[1, :-1])
    return dtbtrs(band, values, uplo="L", diag="U")[0]
