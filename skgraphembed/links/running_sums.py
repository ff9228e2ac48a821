"""Sums over the rows that came before each row of a log, for nodes and for pairs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._utils.threads import blocks, in_threads
from .event_log import EventLog
from .fading import fade, running_totals

#: Few enough for a block's columns to stay in the processor's cache.
_ROWS_PER_BLOCK = 2**14
#: Each group of columns: the key of the earlier rows, and the key of this row that
#: they share. So "source_in" sums up the rows whose target is this row's source.
GROUPS = {
    "source_out": ("source", "source"),
    "source_in": ("target", "source"),
    "target_out": ("source", "target"),
    "target_in": ("target", "target"),
    "pair": ("pair", "pair"),
    "reverse": ("pair", "reverse"),
}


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


def sum_up(
    log: EventLog,
    moments: Moments,
    counted: np.ndarray,
    asked: np.ndarray,
    places: np.ndarray,
    results: dict[str, np.ndarray],
) -> None:
    """Describe the `asked` rows of a sorted log by its earlier `counted` rows.

    `results` has a table to fill for some of `GROUPS`. Row i goes to ``places[i]``.
    """
    keys = _keys(log)

    def fill(result: np.ndarray, sums: RunningSums, own_keys: np.ndarray) -> None:
        def fill_block(part: slice) -> None:
            result[places[rows[part]]] = sums.before(own_keys[rows[part]], rows[part])

        rows = _grouped(own_keys, asked)
        in_threads(fill_block, blocks(len(rows), _ROWS_PER_BLOCK))

    for key in ("source", "target", "pair"):
        sums = RunningSums(log, moments, keys[key], counted)
        for group, result in results.items():
            if GROUPS[group][0] == key:
                fill(result, sums, keys[GROUPS[group][1]])


def _keys(log: EventLog) -> dict[str, np.ndarray]:
    """Number each row's source, target, pair, and that pair in reverse."""
    u, v = log.sources, log.targets
    unordered = np.minimum(u, v).astype(np.int64) << 32 | np.maximum(u, v)
    even = 2 * pd.factorize(unordered)[0]
    return {"source": u, "target": v, "pair": even + (u > v), "reverse": even + (u < v)}


def _grouped(keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Sort some rows by their key and then by their number."""
    # Sorting one integer for each row is several times as fast as an argsort.
    return np.sort(keys[rows] * np.int64(len(keys)) + rows) % len(keys)


class RunningSums:
    """What each key, such as a source or a pair, has done up to any row of a log."""

    def __init__(
        self, log: EventLog, moments: Moments, keys: np.ndarray, counted: np.ndarray
    ) -> None:
        self._moments, self._n_rows = moments, np.int64(len(log))
        rows = _grouped(keys, counted)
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
