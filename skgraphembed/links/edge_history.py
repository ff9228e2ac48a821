"""Describe each row of events by what its ends did before."""

from dataclasses import replace
from datetime import timedelta
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from .._utils.errors import OptionError
from .._utils.estimator import Estimator, with_parameters
from .._utils.memory import require_memory
from .._utils.parameters import NONE, instance
from .._utils.threads import blocks, in_threads, running
from ..graph import Graph, as_table, settle_roles
from ..graph.roles import Roles
from .base import later_table
from .event_log import EventLog, Moments, RunningSums, grouped

#: Counted in rows, these need no unit of time, and span logs of any size.
_HALF_LIVES = [100, 10_000, 1_000_000]
#: Few enough for a block's columns to stay in the processor's cache.
_ROWS_PER_BLOCK = 2**14
#: Each group of columns: the key of the earlier rows, and the key of this row that
#: they share. So "source_in" sums up the rows whose target is this row's source.
_GROUPS = {
    "source_out": ("source", "source"),
    "source_in": ("target", "source"),
    "target_out": ("source", "target"),
    "target_in": ("target", "target"),
    "pair": ("pair", "pair"),
    "reverse": ("pair", "reverse"),
}
_BETWEEN_TWO_TYPES = "source_out", "target_in", "pair"


@with_parameters
class EdgeHistory(Estimator):
    """Features of dated events, such as payments, from what happened before each.

    A row's columns sum up the strictly earlier rows, both those given to `fit` and
    those in the same call, in any order. A row that `fit` saw counts once.

    There are six groups of columns: the rows that left and that reached the source
    (``source_out``, ``source_in``), the same for the target, the rows of this ``pair``,
    and those of its ``reverse``. Each has a ``count``, the times ``since_last`` and
    ``since_first``, and ``recent`` counts in which older rows fade. Weights and labels
    add their sum and mean. No value is missing: without any earlier row, the two times
    are -1 and the others 0.

    Parameters
    ----------
    source, target : column name, default="source" and "target"
        The two ends, as in `Graph.from_dataframe`.
    time : column name
        Datetimes, numbers or dates as text. Times between dates are given in seconds.
    weight : column name or None, default="weight"
        Amounts to sum up, which may be negative. The default column may be absent.
    types : pair of str, or False, optional
        What the two ends are, such as ``("customer", "shop")``. Two types have only
        the groups ``source_out``, ``target_in`` and ``pair``.
    label_delay : duration or number, optional
        How long after a row its label is known, such as "7D", or a number if times are
        numbers. The labels given to `fit` then count once they are older than this. By
        default they are not used.
    half_lives : list of durations or numbers, optional
        The ages at which a row counts half in ``recent``, such as ``["1h", "7D"]``. By
        default age is counted in later rows: 100, 10,000 and a million.
    n_jobs : int, optional
        The number of threads; -1 for all.

    Examples
    --------
    >>> import pandas as pd
    >>> from skgraphembed import EdgeHistory
    >>> log = pd.DataFrame({"source": [*"aab"], "target": [*"bba"], "day": [1, 4, 6]})
    >>> history = EdgeHistory(time="day").set_output(transform="pandas")
    >>> features = history.fit_transform(log)
    >>> features[["pair_count", "reverse_count", "source_in_since_last"]]
       pair_count  reverse_count  source_in_since_last
    0         0.0            0.0                  -1.0
    1         1.0            0.0                  -1.0
    2         0.0            2.0                   2.0
    """

    source: Any = "source"
    target: Any = "target"
    time: Any = None
    weight: Any = "weight"
    types: Any = None
    label_delay: Any = None
    half_lives: Any = None
    n_jobs: int | None = None

    _rules = {"half_lives": instance("a list", list, tuple) | NONE}

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keep these rows as the history. Nothing else is learned.

        Parameters
        ----------
        X : DataFrame, or array-like of shape (n_rows, n_columns)
            A row for each event, in any order.
        y : array-like of shape (n_rows,), optional
            Booleans or numbers, with NaN where unknown. Only used with `label_delay`.

        Returns
        -------
        self
            The fitted transformer.
        """
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Do the same as ``fit(X, y).transform(X)``, but faster.

        Parameters
        ----------
        X, y
            As for `fit`.

        Returns
        -------
        ndarray of shape (n_rows, n_features)
            The features of each row.
        """
        places, log = self._fit(X, y), self._log
        rows, n_earlier = np.arange(len(log)), np.searchsorted(log.times, log.times)
        return self._describe(log, rows, rows, places, n_earlier)

    def transform(self, X: Any) -> np.ndarray:
        """Describe each row by the rows before it.

        Parameters
        ----------
        X : DataFrame, or array-like of shape (n_rows, n_columns)
            Rows like those at `fit`. Their ids may be new.

        Returns
        -------
        ndarray of shape (n_rows, n_features)
            The features of each row.
        """
        check_is_fitted(self)
        new, history = self._later_rows(X), self._log
        # Only rows that share a node with X matter. The first keeps the log non-empty.
        involved = np.zeros(len(self._index) + 2 * len(new), bool)
        involved[new.sources] = involved[new.targets] = True
        needed = involved[history.sources] | involved[history.targets]
        needed[0] = True
        past = history[needed]
        fresh = ~past.holds(new)

        log = past + new
        order = np.argsort(log.times, kind="stable")
        log, places = log[order], order - len(past)
        counted = np.append(np.ones(len(past), bool), fresh)[order]
        n_earlier = np.searchsorted(history.times, log.times)
        n_earlier += np.searchsorted(np.sort(new.times[fresh]), log.times)
        asked = np.flatnonzero(places >= 0)
        return self._describe(log, np.flatnonzero(counted), asked, places, n_earlier)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the output columns.

        Parameters
        ----------
        input_features : ignored
            The names do not depend on those of the input.

        Returns
        -------
        ndarray of str
            Such as ``source_out_count`` and ``pair_since_last``.
        """
        check_is_fitted(self)
        given = [str(each).replace(" ", "_") for each in self.half_lives or []]
        in_rows = [f"{each}_rows" for each in _HALF_LIVES]
        names = RunningSums.names(self._log, given or in_rows)
        return np.array([f"{g}_{n}" for g in self._groups() for n in names], object)

    def __sklearn_is_fitted__(self) -> bool:
        return "_log" in vars(self)

    def _fit(self, X: Any, y: Any) -> np.ndarray:
        """Keep the rows sorted by time, and return the place of each in X."""
        self._check_parameters()
        table = as_table(X)
        if self.time is None:
            problem = "EdgeHistory needs to know when each row happened."
            columns = f"The columns are {list(table.columns[:10])}."
            raise OptionError(f"{problem} {columns}", "Name one with {}.", "time")
        roles = settle_roles(
            table,
            source=self.source,
            target=self.target,
            weight=self.weight,
            time=self.time,
            types=self.types,
            call="EdgeHistory({})",
        )
        graph, log = _read(table, roles)
        if not len(log):
            raise ValueError("X has no rows, so there is no history to keep.")
        if self.label_delay is not None:
            _duration(self.label_delay, log.times, "label_delay")
            log = replace(log, labels=_labels(y, len(log)))
        self._half_lives(log.times)
        order = np.argsort(log.times, kind="stable")
        self._keep_columns(X, table.shape[1])
        self._roles, self._index, self._log = roles, graph.index, log[order]
        self._has_zone = graph.events.zone is not None
        return order

    def _later_rows(self, X: Any) -> EventLog:
        """Read rows like those at `fit`, and number new ids after the known ones."""
        table = later_table(self, X)
        roles = self._roles.matched(table)
        for role in ("time", "weight"):
            name = getattr(self._roles, role)
            if name is not None and getattr(roles, role) is None:
                raise ValueError(f"X lacks the column {name!r}, the {role} at fit.")
        graph, log = _read(table, roles)
        if not len(log):
            return self._log[:0]
        forms = (
            (each.times.dtype.kind == "M", has_zone)
            for each, has_zone in [
                (self._log, self._has_zone),
                (log, graph.events.zone is not None),
            ]
        )
        if len(set(forms)) > 1:
            raise ValueError(
                "The times of X and those at fit must both be numbers, both dates with "
                "a time zone, or both dates without one."
            )
        numbers = self._index.find(graph.nodes)
        numbers[numbers < 0] = len(self._index) + np.arange((numbers < 0).sum())
        ends = {"sources": numbers[log.sources], "targets": numbers[log.targets]}
        return replace(log, labels=np.full(len(log), np.nan), **ends)

    def _groups(self) -> list[str]:
        # As told, not as found in the ids: later rows must not change the columns.
        two_types = self.types and self.types[0] != self.types[1]
        return list(_BETWEEN_TWO_TYPES if two_types else _GROUPS)

    def _half_lives(self, times: np.ndarray) -> list[float]:
        """Return those that were given, in seconds or in the numbers' own unit."""
        spans = [_duration(each, times, "half_lives") for each in self.half_lives or []]
        if not all(half_lives := [float(_as_number(span)) for span in spans]):
            raise ValueError(f"half_lives must be above 0, got {self.half_lives}.")
        return half_lives

    def _moments(self, log: EventLog, n_in_history: np.ndarray) -> Moments:
        times, n_labeled = log.times, None
        if log.labels is not None:
            delay = _duration(self.label_delay, times, "label_delay")
            n_labeled = np.searchsorted(times, times - delay)
        elapsed, half_lives = _as_number(times - times[0]), self._half_lives(times)
        fading = (elapsed, half_lives) if half_lives else (n_in_history, _HALF_LIVES)
        return Moments(np.searchsorted(times, times), n_labeled, elapsed, *fading)

    def _describe(
        self,
        log: EventLog,
        counted: np.ndarray,
        asked: np.ndarray,
        places: np.ndarray,
        n_in_history: np.ndarray,
    ) -> np.ndarray:
        """Describe the `asked` rows of a sorted log by its earlier `counted` rows.

        For each row, `places` says where it goes in the result, and `n_in_history` how
        many rows came before it, be they in this log or not.
        """
        groups, n_columns = self._groups(), len(self.get_feature_names_out())
        require_memory(
            4 * n_columns * len(asked) + 200 * len(log),
            f"Describing {len(asked):,} rows",
            "Fit on all rows, and transform a part of them at a time.",
        )
        result = np.empty((len(asked), len(groups), n_columns // len(groups)), "f4")
        moments, keys = self._moments(log, n_in_history), _keys(log)
        with running(self.n_jobs):
            for key in ("source", "target", "pair"):
                sums = RunningSums(log, moments, keys[key], grouped(keys[key], counted))
                for group, (earlier, own) in enumerate(map(_GROUPS.get, groups)):
                    if earlier == key:
                        _fill(result[:, group], places, sums, keys[own], asked)
        return result.reshape(len(asked), n_columns)


def _fill(
    result: np.ndarray,
    places: np.ndarray,
    sums: RunningSums,
    keys: np.ndarray,
    asked: np.ndarray,
) -> None:
    def fill(rows: np.ndarray) -> None:
        result[places[rows]] = sums.before(keys[rows], rows)

    rows = grouped(keys, asked)
    in_threads(fill, (rows[part] for part in blocks(len(rows), _ROWS_PER_BLOCK)))


def _keys(log: EventLog) -> dict[str, np.ndarray]:
    """Number each row's source, target, pair, and that pair in reverse."""
    u, v = log.sources, log.targets
    unordered = np.minimum(u, v).astype(np.int64) << 32 | np.maximum(u, v)
    even = 2 * pd.factorize(unordered)[0]
    return {"source": u, "target": v, "pair": even + (u > v), "reverse": even + (u < v)}


def _read(table: pd.DataFrame, roles: Roles) -> tuple[Graph, EventLog]:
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
    return graph, EventLog(events.sources, events.targets, events.times, weights, None)


def _labels(y: Any, n_rows: int) -> np.ndarray:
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


def _duration(value: Any, times: np.ndarray, name: str) -> Any:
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


def _as_number(span: Any) -> np.ndarray:
    """Return lengths of time as floats: seconds, if they lie between dates."""
    span = np.asarray(span)
    return (
        span / np.timedelta64(1, "s") if span.dtype.kind == "m" else span.astype(float)
    )
