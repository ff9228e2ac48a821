"""The times of edges: numbers, or instants in UTC beside the name of their zone."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import tzinfo
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._utils.errors import RowError
from .dates import read_dates

#: The zone of instants whose offsets differ. They are shown in UTC.
MIXED_ZONES = "mixed"
#: The reading that each value of the option `dayfirst` stands for.
READING_OF_DAYFIRST = {True: "dmy", False: "mdy", None: None}

_TEXT = pd.StringDtype("pyarrow")
_ARROW_TEXTS = pa.string(), pa.large_string()
_MONTH = r"^(0?[1-9]|1[012])\.(19|20)\d\d$"
#: An offset from UTC, which follows a time of day.
_OFFSET = re.compile(r"[:T][\d.]+ ?(?:[AP]M ?)?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?)")
#: What Arrow reads from text by itself: numbers, and the dates of ISO 8601.
_STANDARD_TYPES = [pa.float64()] + [
    pa.timestamp(unit, zone) for unit in ("us", "ns") for zone in (None, "UTC")
]


class Times(NamedTuple):
    """Times as int64, float64 or datetime64. Dates that have a `zone` are in UTC.

    `reading` is how they were read, so that later ones can be read alike: as a
    "number", or as dates in the order "dmy", "mdy" or "ymd". None leaves that open.
    """

    values: np.ndarray
    zone: str | None = None
    reading: str | None = None

    def in_zone(self) -> Any:
        """Return the times as a column for pandas."""
        if self.zone is None:
            return self.values
        instants = pd.DatetimeIndex(self.values, tz="UTC")
        return instants if self.zone == MIXED_ZONES else instants.tz_convert(self.zone)

    def before(self, time: Any) -> np.ndarray:
        """Mark the times that are earlier than the user's `time`, or unknown."""
        limit = read_times([time], self.reading)
        if self.zone and _is_date(limit.values) and not limit.zone:
            limit = Times(_in_utc(limit.values, self.zone), self.zone)
        wanted, given = form_of(self.values, self.zone), form_of(*limit[:2])
        if given != wanted:
            raise ValueError(f"Cannot compare {time!r} with times that are {wanted}.")
        if not _is_date(self.values):
            return ~(self.values >= limit.values[0])
        # pandas compares dates of two units exactly, where NumPy would overflow.
        return ~(pd.DatetimeIndex(self.values) >= pd.Timestamp(limit.values[0]))


def read_times(values: Any, reading: str | None = None) -> Times:
    """Read numbers, datetimes, or either as text."""
    column = _as_column(values)
    missing = column.isna().to_numpy()
    if missing.any():
        raise RowError(missing.argmax(), "The time is missing. Drop such rows.")
    if column.dtype.kind == "M":
        return _from_datetimes(pd.DatetimeIndex(column), reading)
    if column.dtype.kind in "iuf":
        return _from_numbers(column.to_numpy(), reading)
    # Dates, decimals and datetimes of several zones all spell themselves exactly.
    texts = pa.array(column.astype(_TEXT))
    times = _from_standard_text(texts, reading)
    return _from_other_text(texts, reading) if times is None else times


def form_of(times: np.ndarray, zone: str | None) -> str:
    """Name the kind of these times. Only times of one kind can be compared."""
    if not _is_date(times):
        return "numbers"
    return "dates with a time zone" if zone else "dates without a time zone"


def zone_name(zone: tzinfo | str | None) -> str | None:
    """Return a zone as "Europe/Oslo" or "+01:00", which any version of pandas knows."""
    return pa.timestamp("us", zone).tz


def concatenate_times(parts: Sequence[Times]) -> Times:
    """Put times of one kind after one another."""
    forms = {form_of(part.values, part.zone) for part in parts}
    if len(forms) > 1:
        raise ValueError(f"Times must be of one kind, got {sorted(forms)}.")
    arrays = [part.values for part in parts]
    if len({array.dtype for array in arrays}) > 1 and _is_date(arrays[0]):
        # pandas refuses a date that nanoseconds cannot hold, where NumPy would wrap.
        arrays = [pd.DatetimeIndex(each).as_unit("ns").to_numpy() for each in arrays]
    zones = {part.zone for part in parts}
    zone = zones.pop() if len(zones) == 1 else MIXED_ZONES
    reading = next((part.reading for part in parts if part.reading), None)
    return Times(np.concatenate(arrays), zone, reading)


def _is_date(times: np.ndarray) -> bool:
    return times.dtype.kind == "M"


def _in_utc(local: np.ndarray, zone: str) -> np.ndarray:
    """Return the instant at which the clocks of a zone show this one time."""
    clock = pd.DatetimeIndex(local)
    if zone != MIXED_ZONES:
        instant = clock.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
        if not instant.hasnans:
            return instant.tz_convert(None).to_numpy()
    raise ValueError(f"The offsets of the times differ, so add one to {clock[0]}.")


def _as_column(values: Any) -> pd.Series:
    if hasattr(type(values), "to_arrow"):  # Polars
        values = values.to_arrow()
    if isinstance(values, pa.Array | pa.ChunkedArray):
        # Text stays in Arrow, which saves a Python object for each cell.
        return values.to_pandas(types_mapper=dict.fromkeys(_ARROW_TEXTS, _TEXT).get)
    column = pd.Series(values if hasattr(values, "dtype") else list(values), copy=False)
    return column.infer_objects() if column.dtype == object else column


def _from_numbers(numbers: np.ndarray, reading: str | None) -> Times:
    if not len(numbers):
        return Times(np.zeros(0), None, reading)
    lowest, highest = numbers.min().item(), numbers.max().item()
    if max(-lowest, highest) >= 2**63:
        raise RowError(abs(numbers).argmax(), "Times must be finite and below 2**63.")
    if reading != "number" and 1900_01_01 <= lowest <= highest <= 2200_12_31:
        codes, distinct = pd.factorize(numbers)
        with suppress(ValueError):  # ISO 8601 writes 31 January 2024 as 20240131
            texts = [str(number).removesuffix(".0") for number in distinct.tolist()]
            dates = pd.to_datetime(texts, format="%Y%m%d")
            return _from_datetimes(dates[codes], reading)
    dtype = np.int64 if numbers.dtype.kind in "iu" else np.float64
    return Times(numbers.astype(dtype), None, "number")


def _from_datetimes(dates: pd.DatetimeIndex, reading: str | None) -> Times:
    exact = (dates.tz_convert(None) if dates.tz else dates).to_numpy()
    values = exact.astype("datetime64[us]")  # one unit, whatever the source's
    if exact.dtype == "datetime64[ns]" and (values != exact).any():
        values = exact.copy()
    return Times(values, zone_name(dates.tz), None if reading == "number" else reading)


def _from_standard_text(texts: Any, reading: str | None) -> Times | None:
    """Read numbers or dates of ISO 8601, or return None if a cell is neither."""
    for arrow_type in _STANDARD_TYPES:
        parsed = _cast(texts, arrow_type)
        if parsed is None:
            continue
        if pa.types.is_timestamp(arrow_type):
            dates = pd.DatetimeIndex(parsed.to_pandas())
            return _with_written_zone(_from_datetimes(dates, reading), texts)
        # Integers are tried second, since that cast would also take 0x10.
        integers = _cast(texts, pa.int64())
        if integers is not None:
            return read_times(integers, reading)
        are_months = pc.all(pc.match_substring_regex(texts, _MONTH)).as_py()
        if are_months and reading != "number":
            remedy = "Convert the column with pandas.to_datetime or astype(float)."
            raise RowError(0, f"Is {texts[0]} a month or a number?", remedy)
        return read_times(parsed, reading)
    return None


def _cast(texts: Any, arrow_type: pa.DataType) -> Any:
    with suppress(pa.ArrowInvalid):
        texts[:100].cast(arrow_type)  # A cast that fails still reads every cell.
        return texts.cast(arrow_type)
    return None


def _from_other_text(texts: Any, reading: str | None) -> Times:
    """Read dates in other layouts. That is slow, so each distinct cell is read once."""
    codes, distinct = pd.factorize(_as_column(texts).str.strip())
    dates, reading = read_dates(distinct, reading)
    if dates.hasnans:
        row = int(dates.isna()[codes].argmax())
        raise RowError(
            row,
            f"{texts[row].as_py()!r} cannot be read as a time. Times are numbers, or "
            "dates that are all written alike. Mend it, or use pandas.to_datetime.",
        )
    times = _with_written_zone(_from_datetimes(dates, reading), pa.array(distinct))
    return times._replace(values=times.values[codes])


def _with_written_zone(times: Times, texts: Any) -> Times:
    """Give times that have a zone the offset that all their texts end in."""
    if times.zone is None:
        return times
    first = texts[0].as_py()
    offset = _OFFSET.search(first)
    if offset and pc.all(pc.ends_with(texts, first[offset.start(1) :])).as_py():
        zone = pd.Timestamp(f"2000-01-01 00:00 {offset[1]}").tz
        return times._replace(zone=zone_name(zone))
    return times._replace(zone=MIXED_ZONES)
