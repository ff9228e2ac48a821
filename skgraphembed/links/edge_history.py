"""Describe each row of events by what its ends did before."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._utils.errors import OptionError
from .._utils.estimator import ConventionsMixin, with_parameters
from .._utils.memory import require_memory
from .._utils.parameters import NONE, instance
from .._utils.threads import running
from ..graph import as_table, settle_roles
from .base import later_table
from .event_log import EventLog, as_duration, as_labels, as_number, read_log
from .running_sums import GROUPS, Moments, RunningSums, sum_up

#: Counted in rows, these need no unit of time, and span logs of any size.
_HALF_LIVES = [100, 10_000, 1_000_000]
_BETWEEN_TWO_TYPES = "source_out", "target_in", "pair"


@with_parameters
class EdgeHistory(ConventionsMixin, TransformerMixin, BaseEstimator):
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
        log, index, form = read_log(table, roles)
        if not len(log):
            raise ValueError("X has no rows, so there is no history to keep.")
        if self.label_delay is not None:
            as_duration(self.label_delay, log.times, "label_delay")
            log = replace(log, labels=as_labels(y, len(log)))
        self._half_lives(log.times)  # to refuse them now
        order = np.argsort(log.times, kind="stable")
        self._keep_columns(X, table.shape[1])
        self._roles, self._index, self._log = roles, index, log[order]
        self._time_form = form
        return order

    def _later_rows(self, X: Any) -> EventLog:
        """Read rows like those at `fit`, and number new ids after the known ones."""
        if not len(table := later_table(self, X)):
            return self._log[:0]
        roles = self._roles.matched(table)
        if self._roles.weight is None:
            roles = replace(roles, weight=None)
        for role in ("time", "weight"):
            name = getattr(self._roles, role)
            if name is not None and getattr(roles, role) is None:
                raise ValueError(f"X lacks the column {name!r}, the {role} at fit.")
        log, index, form = read_log(table, roles)
        if form != self._time_form:
            raise ValueError(
                f"The times of X are {form}, but fit saw {self._time_form}."
            )
        numbers = self._index.find(index.nodes)
        numbers[numbers < 0] = len(self._index) + np.arange((numbers < 0).sum())
        ends = {"sources": numbers[log.sources], "targets": numbers[log.targets]}
        return replace(log, labels=np.full(len(log), np.nan), **ends)

    def _groups(self) -> list[str]:
        # As told, not as found in the ids: later rows must not change the columns.
        two_types = self.types and self.types[0] != self.types[1]
        return list(_BETWEEN_TWO_TYPES if two_types else GROUPS)

    def _half_lives(self, times: np.ndarray) -> list[float]:
        """Return those that were given, in seconds or in the numbers' own unit."""
        spans = [
            as_duration(each, times, "half_lives") for each in self.half_lives or []
        ]
        if not all(half_lives := [float(as_number(span)) for span in spans]):
            raise ValueError(f"half_lives must be above 0, got {self.half_lives}.")
        return half_lives

    def _moments(self, log: EventLog, n_in_history: np.ndarray) -> Moments:
        times, n_labeled = log.times, None
        if log.labels is not None:
            delay = as_duration(self.label_delay, times, "label_delay")
            n_labeled = np.searchsorted(times, times - delay)
        elapsed, half_lives = as_number(times - times[0]), self._half_lives(times)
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
        """Call `sum_up`. `n_in_history` also counts earlier rows that `log` omits."""
        groups, n_columns = self._groups(), len(self.get_feature_names_out())
        require_memory(
            4 * n_columns * len(asked) + 200 * len(log),
            f"Describing {len(asked):,} rows",
            "Fit on all rows, and transform a part of them at a time.",
        )
        result = np.empty((len(asked), len(groups), n_columns // len(groups)), "f4")
        tables = dict(zip(groups, result.swapaxes(0, 1), strict=True))
        with running(self.n_jobs):
            moments = self._moments(log, n_in_history)
            sum_up(log, moments, counted, asked, places, tables)
        return result.reshape(len(asked), n_columns)
