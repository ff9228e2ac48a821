"""Lengths of time that suit a log's times, be those dates or numbers."""

from datetime import timedelta
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd


def as_duration(value: Any, times: np.ndarray, name: str) -> Any:
    """Return a length of time that can be subtracted from `times`."""
    # pandas would read a bare number as nanoseconds, so only 0 may be without a unit.
    is_number = isinstance(value, Real) and not isinstance(value, np.timedelta64)
    has_unit = not is_number and not str(value).strip().isdecimal()
    if times.dtype.kind == "M" and (has_unit or value in (0, "0")):
        duration = pd.to_timedelta(value, errors="coerce")
        if duration >= timedelta(0):
            return duration.to_timedelta64()
    if times.dtype.kind != "M" and is_number and 0 <= value < np.inf:
        return value
    raise ValueError(
        f'{name} takes a duration such as "7D" if the times are dates, and otherwise a '
        f"number in their unit. It cannot be negative. Got {value!r}."
    )


def as_number(duration: Any) -> np.ndarray:
    """Return lengths of time as floats: seconds, if they lie between dates."""
    duration = np.asarray(duration)
    if duration.dtype.kind == "m":
        return duration / np.timedelta64(1, "s")
    return duration.astype(float)
