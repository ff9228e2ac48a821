"""Dated rows, and sums over those that came before a row."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from .._utils.storage import stored_as
from .fading import fade, running_totals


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
        return type(self)(*(a if a is None else a[rows] for a in vars(self).values()))

    def __add__(self, other: Self) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*(a if a is None else np.append(a, b) for a, b in pairs))

    def holds(self, rows: Self) -> np.ndarray:
        """Mark the rows that are here too, labels aside, as often as they are here."""
        held = np.zeros(len(rows), bool)
        if len(self) and (early := rows.times <= self.times.max()).any():
            both = self + rows[early]
            table = pd.DataFrame(vars(both)).drop(columns="labels").dropna(axis=1)
            numbers = table.groupby(list(table.columns), sort=False).ngroup()
            ours, theirs = numbers.iloc[: len(self)], numbers.iloc[len(self) :]
            counts = np.bincount(ours, minlength=len(both))
            held[early] = theirs.groupby(theirs).cumcount() < counts[theirs]
        return held


@dataclass(frozen=True)
class Moments:
    """When each row of a log happened. The log is sorted by time."""

    #: How many rows are strictly earlier, and how many so early that labels are known.
    n_earlier: np.ndarray
    n_labeled: np.ndarray | None
    #: The time since the history began, as a number.
    elapsed: np.ndarray
    #: The time in the unit of `half_lives`.
    clock: np.ndarray
    half_lives: list[float]


def grouped(keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Sort some rows by their key and then by their number."""
    # Sorting one integer for each row is several times as fast as an argsort.
    return np.sort(keys[rows] * np.int64(len(keys)) + rows) % len(keys)


class RunningSums:
    """What each key, such as a source or a pair, has done up to any row of a log.

    `rows` are those that count, as `grouped` by `keys`.
    """

    def __init__(
        self, log: EventLog, moments: Moments, keys: np.ndarray, rows: np.ndarray
    ) -> None:
        self._moments, self._n_rows = moments, np.int64(len(log))
        keys = keys[rows]
        self._codes = keys * self._n_rows + rows
        self._elapsed, self._clock = moments.elapsed[rows], moments.clock[rows]
        first = np.diff(keys, prepend=-1) > 0
        self._recent = running_totals(first, self._clock, 1.0, moments.half_lives)

        def sums(*columns: np.ndarray) -> np.ndarray:
            values = np.transpose(columns)
            return running_totals(first, self._clock, values, [np.inf] * len(columns))

        self._weights = None if log.weights is None else sums(log.weights[rows])
        self._labels = None
        if log.labels is not None:
            labels = log.labels[rows]
            self._labels = sums(~np.isnan(labels), np.nan_to_num(labels))

    @staticmethod
    def names(log: EventLog, half_lives: list[str]) -> list[str]:
        """Name the columns of `before`."""
        names = ["count", "since_last", "since_first"]
        names += [f"recent_{half_life}" for half_life in half_lives]
        if log.weights is not None:
            names += ["weight_sum", "weight_mean"]
        if log.labels is not None:
            names += ["label_count", "label_sum", "label_mean"]
        return names

    def before(self, keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Sum up what each key did strictly before a row. Sorted keys are fastest."""
        moments, now = self._moments, self._moments.elapsed[rows]
        start = self._end(keys, 0)
        end = self._end(keys, moments.n_earlier[rows])
        count, last = end - start, end - 1
        seen = count > 0
        ages = np.where(seen, moments.clock[rows] - self._clock[last], 0)
        columns = [
            count,
            # Not NaN, which many classifiers refuse, above all in a whole column.
            np.where(seen, now - self._elapsed[last], -1),
            np.where(seen, now - self._elapsed.take(start, mode="clip"), -1),
            *fade(self._recent[last], ages, moments.half_lives).T * seen,
        ]
        if self._weights is not None:
            total = np.where(seen, self._weights[last, 0], 0)
            columns += [total, total / np.maximum(count, 1)]
        if self._labels is not None and moments.n_labeled is not None:
            end = self._end(keys, moments.n_labeled[rows])
            known, total = np.where(end > start, self._labels[end - 1].T, 0)
            columns += [known, total, total / np.maximum(known, 1)]
        return np.stack(columns, axis=1, dtype=np.float32)

    def _end(self, keys: np.ndarray, n_rows: Any) -> np.ndarray:
        """Return where each key's part of the log's first `n_rows` rows ends."""
        return np.searchsorted(self._codes, keys * self._n_rows + n_rows)
