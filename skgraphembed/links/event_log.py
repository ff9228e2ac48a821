"""A table of dated events as arrays, and lengths of time that suit its times."""

from dataclasses import dataclass, replace
from datetime import timedelta
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from .._utils.storage import stored_as
from ..graph import Graph, NodeIndex
from ..graph.roles import Roles


@stored_as("event_log")
@dataclass(frozen=True)
class EventLog:
    """Each row's two node numbers and time, and its weight and label if it has them."""

    sources: np.ndarray
    targets: np.ndarray
    times: np.ndarray
    weights: np.ndarray | None
    #: NaN where it is unknown.
    labels: np.ndarray | None

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: Any) -> Self:
        return replace(self, **{k: a[rows] for k, a in self._arrays().items()})

    def __add__(self, other: Self) -> Self:
        both = {k: np.append(a, getattr(other, k)) for k, a in self._arrays().items()}
        return replace(self, **both)

    def _arrays(self) -> dict[str, Any]:
        return {name: array for name, array in vars(self).items() if array is not None}

    def holds(self, rows: Self) -> np.ndarray:
        """Mark the rows that are here too, labels aside, as often as they are here."""
        held = np.zeros(len(rows), bool)
        if len(self) and (early := rows.times <= self.times.max()).any():
            both = self + rows[early]
            table = pd.DataFrame(replace(both, labels=None)._arrays())
            numbers = table.groupby(list(table.columns), sort=False).ngroup()
            ours, theirs = numbers.iloc[: len(self)], numbers.iloc[len(self) :]
            counts = np.bincount(ours, minlength=len(both))
            held[early] = theirs.groupby(theirs).cumcount() < counts[theirs]
        return held


def read_log(table: pd.DataFrame, roles: Roles) -> tuple[EventLog, NodeIndex, str]:
    """Return the rows, the ids of their node numbers, and the form of their times."""
    # A graph would drop the rows of weight 0, and refuse refunds.
    graph = Graph._from_table(table, replace(roles, weight=None, relation=None), True)
    weights, events = None, graph.events
    if roles.weight is not None:
        weights = pd.to_numeric(table[roles.weight], errors="coerce").to_numpy(float)
        if not (finite := np.isfinite(weights)).all():
            raise ValueError(
                f"The weights in {roles.weight!r} must be finite numbers, but row "
                f"{finite.argmin()} (from 0) is not. Fill it in, or pass weight=None."
            )
    assert events.times is not None
    form = "dates with a time zone" if events.zone else "dates without a time zone"
    log = EventLog(events.sources, events.targets, events.times, weights, None)
    return log, graph.index, form if log.times.dtype.kind == "M" else "numbers"


def as_labels(y: Any, n_rows: int) -> np.ndarray:
    """Return a float for each row, and NaN where its label is unknown."""
    if y is None:
        raise ValueError("With label_delay set, fit needs the labels as y.")
    try:
        labels = (
            pd.Series(np.ravel(y)).astype("Float64").to_numpy(float, na_value=np.nan)
        )
    except (TypeError, ValueError):
        raise ValueError(
            "With label_delay set, y must hold booleans or numbers, which can be "
            'summed. Convert it, as with y == "fraud".'
        ) from None
    if len(labels) != n_rows:
        raise ValueError(f"Got {len(labels)} labels for {n_rows} rows.")
    return labels


def as_duration(value: Any, times: np.ndarray, name: str) -> Any:
    """Return a length of time that can be subtracted from `times`."""
    dated = times.dtype.kind == "M"
    is_number = isinstance(value, Real) and not isinstance(value, np.timedelta64)
    if dated and (isinstance(value, str | timedelta | np.timedelta64) or value == 0):
        span = pd.to_timedelta(value, errors="coerce")
        # pandas would read a bare number as nanoseconds.
        if span >= timedelta(0) and not (span and str(value).strip().isdecimal()):
            return span.to_timedelta64()
    elif not dated and is_number and 0 <= value < np.inf:
        return value
    kind, wanted = (
        ("dates", 'a duration such as "7D"')
        if dated
        else ("numbers", "a number in their unit")
    )
    raise ValueError(
        f"The times are {kind}, so {name} takes {wanted}, not below 0. Got {value!r}."
    )


def as_number(span: Any) -> np.ndarray:
    """Return lengths of time as floats: seconds, if they lie between dates."""
    span = np.asarray(span)
    return (
        span / np.timedelta64(1, "s") if span.dtype.kind == "m" else span.astype(float)
    )
