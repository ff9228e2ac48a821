"""Describe each row of events by what its ends did before."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._utils.atomic import all_or_nothing
from .._utils.estimator import ConventionsMixin, with_parameters
from .._utils.pairs import pair_keys
from .._utils.parameters import NONE, instance
from .._utils.threads import blocks, in_threads, running
from ..graph import Events, by_position
from ..graph.times import form_of
from ..inputs import read_rows
from .durations import as_duration
from .logs import already_in, as_labels, read_log
from .running_sums import RunningSums, Timeline, by_key, measure_names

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
_ROWS_PER_BLOCK = 2**14


@with_parameters
class EdgeHistory(ConventionsMixin, TransformerMixin, BaseEstimator):
    """Features of dated events, such as payments, from what happened before each.

    A row's columns sum up the strictly earlier rows, both those given to `fit` and
    those in the same call, in any order. A row that `fit` saw counts once: it is known
    by its ends, its time, and its weight to within 0.1%.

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
        with all_or_nothing(self):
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
        with all_or_nothing(self):
            places, log = self._fit(X, y), self._log
            times = log.dated.values
            timeline = self._timeline(log, np.searchsorted(times, times))
            return self._describe(log, timeline, np.arange(len(log)), places)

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
        past = history.take(needed)
        is_fresh = ~already_in(past, new)

        # Sort both into one log. A row's place in X is negative if it is of the past.
        log = Events.concatenate([past, new])
        order = np.argsort(log.dated.values, kind="stable")
        log, places = log.take(order), order - len(past)
        counted = np.append(np.ones(len(past), bool), is_fresh)[order]
        times, fresh_times = log.dated.values, np.sort(new.dated.values[is_fresh])
        n_earlier = np.searchsorted(history.dated.values, times)
        n_earlier += np.searchsorted(fresh_times, times)
        timeline = self._timeline(log, n_earlier)
        return self._describe(log, timeline, np.flatnonzero(counted), places)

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
        labeled = self._log.labels is not None
        names = measure_names(self.half_lives, self._is_weighted(), labeled)
        return np.array([f"{g}_{n}" for g in self._groups() for n in names], object)

    def _fit(self, X: Any, y: Any) -> np.ndarray:
        """Keep the rows sorted by time, and return the place of each in X."""
        self._check_parameters()
        if self.time is None:
            raise ValueError("Name the column that dates the rows with time=.")
        names = "source", "target", "weight", "time", "types"
        table, schema = read_rows(X, **{name: getattr(self, name) for name in names})
        if not len(table):
            raise ValueError("X has no rows, so there is no history to keep.")
        log, index = read_log(*schema.rows(table), schema.time_reading)
        if self.label_delay is not None:
            log = replace(log, labels=as_labels(by_position(y, X), len(log)))
        order = np.argsort(log.dated.values, kind="stable")
        self._schema, self._index, self._log = schema, index, log.take(order)
        # Durations that do not suit the times are refused now, and not at transform.
        self._timeline(log.take(order[:1]), np.zeros(1))
        self._keep_columns(X, table.shape[1])
        return order

    def _later_rows(self, X: Any) -> Events:
        """Read rows like those at `fit`, and number new ids after the known ones."""
        table, roles = self._schema.rows(X)
        if not len(table):
            return self._log.take(np.arange(0))
        if not self._is_weighted():
            roles = replace(roles, weight=None)
        for role in ("time", "weight"):
            name = getattr(self._schema.roles, role)
            if name is not None and getattr(roles, role) is None:
                raise ValueError(f"X lacks the column {name!r}, the {role} at fit.")
        log, index = read_log(table, roles, self._schema.time_reading)
        form, fitted = (form_of(e.dated.values, e.zone) for e in (log, self._log))
        if form != fitted:
            raise ValueError(f"The times of X are {form}, but fit saw {fitted}.")
        rows = self._index.find(index.nodes)
        is_new = rows < 0
        rows[is_new] = len(self._index) + np.arange(is_new.sum())
        return replace(log.moved(rows), labels=np.full(len(log), np.nan))

    def _is_weighted(self) -> bool:
        roles = self._schema.roles
        return roles is not None and roles.weight is not None

    def _groups(self) -> list[str]:
        # This follows the parameter, so that later rows cannot change the columns.
        two_types = self.types and self.types[0] != self.types[1]
        return list(_BETWEEN_TWO_TYPES if two_types else _GROUPS)

    def _timeline(self, log: Events, n_earlier_in_all: np.ndarray) -> Timeline:
        """Place a sorted log in time. The count includes the rows that it omits."""
        times = log.dated.values
        n_earlier = np.searchsorted(times, times)
        n_labeled: Any = None
        if log.labels is not None:
            delay = as_duration(self.label_delay, times, "label_delay")
            n_labeled = np.searchsorted(times, times - delay)
        return replace(
            Timeline.of(times, n_earlier, n_earlier_in_all, self.half_lives),
            weights=log.weights if self._is_weighted() else None,
            labels=log.labels,
            n_labeled=n_labeled,
        )

    def _describe(
        self, log: Events, timeline: Timeline, counted: np.ndarray, places: np.ndarray
    ) -> np.ndarray:
        """Sum up the earlier `counted` rows, for each row that has a place in X."""
        asked = np.flatnonzero(places >= 0)
        groups, n_columns = self._groups(), len(self.get_feature_names_out())
        result = np.empty((len(asked), len(groups), n_columns // len(groups)), "f4")
        keys = _keys(log)

        def fill(table: np.ndarray, sums: RunningSums, own_keys: np.ndarray) -> None:
            def fill_block(block: slice) -> None:
                some = rows[block]
                table[places[some]] = sums.before(own_keys[some], some)

            rows = by_key(asked, own_keys)
            in_threads(fill_block, blocks(len(rows), _ROWS_PER_BLOCK))

        with running(self.n_jobs):
            for key in ("source", "target", "pair"):
                sums = RunningSums(timeline, keys[key], counted)
                for number, group in enumerate(groups):
                    earlier_key, own_key = _GROUPS[group]
                    if earlier_key == key:
                        fill(result[:, number], sums, keys[own_key])
        return result.reshape(len(asked), n_columns)


def _keys(log: Events) -> dict[str, np.ndarray]:
    """Number each row's source, its target, its pair, and that pair in reverse."""
    u, v = log.sources, log.targets
    n_nodes = 1 + int(max(u.max(), v.max()))
    # Two nodes get an even number for one direction, and the next for the other.
    even = 2 * pd.factorize(pair_keys(u, v, n_nodes, directed=False))[0]
    return {"source": u, "target": v, "pair": even + (u > v), "reverse": even + (u < v)}
