"""Sums over the earlier rows of a log that share a key, such as a node or a pair.

A `Timeline` says when each row happened. `RunningSums` adds up some of its rows by key,
and then says what any key had done before any row.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._utils.pairs import pair_keys
from .durations import as_duration, as_number
from .fading import fade, running_totals

#: Counted in rows, these need no unit of time, and span logs of any size.
_HALF_LIVES: list[float] = [100, 10_000, 1_000_000]


@dataclass(frozen=True)
class Timeline:
    """An entry for each row of a log that is sorted by time.

    Moments that are only asked about may follow, in any order.
    """

    #: How many rows are strictly earlier.
    n_earlier: np.ndarray
    #: The time since the first row, as a number.
    elapsed: np.ndarray
    #: The time in the unit of `half_lives`.
    clock: np.ndarray
    half_lives: list[float]
    weights: np.ndarray | None = None
    #: NaN where it is unknown.
    labels: np.ndarray | None = None
    #: How many rows are so much earlier that their labels are known.
    n_labeled: np.ndarray | None = None
    #: The other end of each row, if distinct times and partners are to be counted.
    partners: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        times: np.ndarray,
        n_earlier: np.ndarray,
        n_earlier_in_all: np.ndarray,
        half_lives: Any,
    ) -> Self:
        """Place rows in time. The second count includes the rows that the log omits."""
        elapsed = as_number(times - times[0])
        if not half_lives:
            return cls(n_earlier, elapsed, n_earlier_in_all, _HALF_LIVES)
        durations = [as_duration(each, times, "half_lives") for each in half_lives]
        lengths = [float(as_number(each)) for each in durations]
        if not all(lengths):
            raise ValueError(f"half_lives must be above 0, got {half_lives}.")
        return cls(n_earlier, elapsed, elapsed, lengths)


def measure_names(
    half_lives: Any, weighted: bool, labeled: bool = False, distinct: bool = False
) -> list[str]:
    """Name the columns of `RunningSums.before`, given the user's half-lives."""
    half_lives = half_lives or [f"{each}_rows" for each in _HALF_LIVES]
    names = ["count", "since_last", "since_first"]
    names += [f"recent_{half_life}".replace(" ", "_") for half_life in half_lives]
    if weighted:
        names += ["weight_sum", "weight_mean"]
    if labeled:
        names += ["label_count", "label_sum", "label_mean"]
    if distinct:
        names += ["distinct_times", "distinct_partners"]
    return names


def by_key(rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Sort some ascending rows by their key. Those of one key keep their order."""
    return rows[np.argsort(keys[rows], kind="stable")]


class RunningSums:
    """What each key has done up to any row. Only the `counted` rows add to the sums."""

    def __init__(
        self, timeline: Timeline, keys: np.ndarray, counted: np.ndarray
    ) -> None:
        rows = by_key(counted, keys)
        self._timeline, self._n_rows = timeline, len(timeline.elapsed)
        self._entries = pair_keys(keys[rows], rows, self._n_rows)
        self._elapsed, self._clock = timeline.elapsed[rows], timeline.clock[rows]
        first = np.diff(keys[rows], prepend=-1) > 0
        self._recent = running_totals(first, self._clock, 1.0, timeline.half_lives)

        def totals(*columns: np.ndarray) -> np.ndarray:
            never_fading = [np.inf] * len(columns)
            values = np.transpose(columns)
            return running_totals(first, self._clock, values, never_fading)

        if timeline.weights is not None:
            self._weights = totals(timeline.weights[rows])
        if timeline.labels is not None:
            labels = timeline.labels[rows]
            self._labels = totals(~np.isnan(labels), np.nan_to_num(labels))
        if timeline.partners is not None:
            is_new_time = first | (np.diff(timeline.n_earlier[rows], prepend=0) > 0)
            partners = timeline.partners[rows]
            pairs = pair_keys(keys[rows], partners, int(partners.max()) + 1)
            self._distinct = totals(is_new_time, ~pd.Index(pairs).duplicated())

    def before(self, keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Sum up what each key did strictly before a row. Sorted keys are fastest."""
        timeline, now = self._timeline, self._timeline.elapsed[rows]
        start = self._end(keys, 0)
        end = self._end(keys, timeline.n_earlier[rows])
        count, last = end - start, end - 1
        seen = count > 0
        ages = np.where(seen, timeline.clock[rows] - self._clock[last], 0)
        columns = [
            count,
            # Many classifiers refuse NaN, above all in a whole column.
            np.where(seen, now - self._elapsed[last], -1),
            np.where(seen, now - self._elapsed.take(start, mode="clip"), -1),
            *fade(self._recent[last], ages, timeline.half_lives).T * seen,
        ]
        if timeline.weights is not None:
            total = np.where(seen, self._weights[last, 0], 0)
            columns += [total, total / np.maximum(count, 1)]
        if timeline.n_labeled is not None:
            end = self._end(keys, timeline.n_labeled[rows])
            known, total = np.where(end > start, self._labels[end - 1].T, 0)
            columns += [known, total, total / np.maximum(known, 1)]
        if timeline.partners is not None:
            columns += [*self._distinct[last].T * seen]
        return np.stack(columns, axis=1, dtype=np.float32)

    def _end(self, keys: np.ndarray, n_rows: ArrayLike) -> np.ndarray:
        """Return where each key's entries from the log's first `n_rows` rows end."""
        return np.searchsorted(self._entries, pair_keys(keys, n_rows, self._n_rows))
