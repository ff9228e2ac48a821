"""The times of edges: numbers, or datetimes in UTC beside their time zone."""

import re
import warnings
from contextlib import suppress
from datetime import tzinfo
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from .._utils.errors import OptionError

_is_iso = re.compile(r"\d{4}-\d\d").match
_NUMBERS = "integer", "floating", "mixed-integer-float", "decimal", "empty"


def as_times(
    values: Any, dayfirst: bool | None = None
) -> tuple[np.ndarray, tzinfo | None]:
    """Return times as int64, float64 or datetime64, and their time zone if any.

    They may be numbers, datetimes, durations, which become seconds, or text.
    """
    values = values.to_pandas() if hasattr(values, "to_pylist") else values
    column = pd.Series(values if hasattr(values, "dtype") else list(values), copy=False)
    if isinstance(first := next(iter(column.iloc[:1]), None), str) and _is_iso(first):
        dates = _dates(pd.Index(column), "ISO8601")  # the usual case, at once
        column = column if dates is None else pd.Series(dates)
    if column.dtype.kind not in "iufmM":
        numbers, distinct = pd.factorize(column)  # each is parsed once
        parsed = _parsed(pd.Index(distinct.tolist(), tupleize_cols=False), dayfirst)
        column = pd.Series(parsed).reindex(numbers)
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if (missing := column.isna().to_numpy()).any():
        raise ValueError(
            f"The time is missing in {missing.sum():,} rows, first in row "
            f"{missing.argmax()} (from 0). Fill it in or drop those rows."
        )
    if column.dtype.kind == "M":
        stamps = pd.DatetimeIndex(column)
        exact = stamps.tz_convert(None).to_numpy() if stamps.tz else stamps.to_numpy()
        rounded = exact.astype("datetime64[us]")  # one unit, whatever the source's
        return rounded if (rounded == exact).all() else exact.copy(), stamps.tz
    times = column.to_numpy(np.int64 if column.dtype.kind in "iu" else float, copy=True)
    if np.isinf(times).any():
        raise ValueError("Times must be finite. Drop the rows that have inf.")
    return times, None


def in_zone(times: np.ndarray, zone: tzinfo | None) -> Any:
    """Undo `as_times`."""
    return pd.DatetimeIndex(times, tz="UTC").tz_convert(zone) if zone else times


def as_moment(value: Any, times: np.ndarray, zone: tzinfo | None) -> Any:
    """Return one time in the form of `times`. A date without a zone is in `zone`."""
    [moment], own_zone = as_times([value])
    if (moment.dtype.kind == "M") != (times.dtype.kind == "M"):
        raise ValueError(
            f"Cannot compare {value!r} with times such as {times[0]}. Give a "
            f"{'date as text' if times.dtype.kind == 'M' else 'number'}."
        )
    if zone and not own_zone:
        return pd.Timestamp(moment).tz_localize(zone).to_datetime64()
    return moment


def _parsed(values: pd.Index, dayfirst: bool | None) -> pd.Index:
    if values.inferred_type in _NUMBERS:
        return pd.to_numeric(values)
    if isinstance(values, pd.PeriodIndex):
        return values.to_timestamp()
    if values.dtype.kind in "mM":
        return values
    texts = values.astype(str).str.strip()
    with suppress(ValueError):
        return pd.to_numeric(texts)
    if (dates := _dates(texts, "ISO8601")) is not None:
        return dates
    orders = [False, True] if dayfirst is None else [dayfirst]
    tried = (_dates(texts, _format(texts[0], order), order) for order in orders)
    if not (readings := [dates for dates in tried if dates is not None]):
        with warnings.catch_warnings(action="ignore"):
            unread = pd.to_datetime(texts, errors="coerce", utc=True).isna()
        raise ValueError(
            f"Times must be numbers, or whole dates in the format of the first, but "
            f"{texts[unread.argmax()]!r} cannot be read. Mend it, or convert the "
            "column with pandas.to_datetime."
        )
    if not readings[0].equals(readings[-1]):
        example = texts[np.argmax(readings[0] != readings[-1])]
        raise OptionError(
            f"Does the day or the month come first in dates such as {example!r}?",
            "For a file, pass {} or {}. Convert a column with "
            "pandas.to_datetime(column, dayfirst=...).",
            ("dayfirst", True),
            ("dayfirst", False),
        )
    return readings[0]


def _format(text: str, dayfirst: bool) -> str:
    """Return the format of a date. A year of two digits comes last."""
    full = re.sub(r"^(\d\d?[-/. ]\w+[-/. ])(\d\d)\b", r"\g<1>20\2", text)
    with warnings.catch_warnings(action="ignore"):  # if only one order fits
        usual, wanted = (guess_datetime_format(full, o) for o in (False, dayfirst))
    # Nobody writes the year, then the day, then the month.
    if form := usual if usual and usual.startswith("%Y") else wanted:
        return form if full == text else form.replace("%Y", "%y")
    # "mixed" would put a bare time of day, such as 10:00, on today's date.
    return "mixed" if re.search(r"\d{4}", full) else "ISO8601"


def _dates(texts: pd.Index, form: str, dayfirst: bool = False) -> Any:
    """Parse dates of one format, or return None. Differing offsets become UTC."""
    for utc in (False, True):
        with suppress(ValueError, OverflowError), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # pandas 2 only warns of such offsets
            dates = pd.to_datetime(texts, format=form, dayfirst=dayfirst, utc=utc)
            if dates.dtype.kind == "M":
                return dates
    return None
