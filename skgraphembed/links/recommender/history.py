"""What the times of the edges say about a pair: recency, trend, order and replies.

Time is counted in *ticks*, one for each event, so its unit does not matter. An *age* is
the number of events that came later, as a share of those at the fit. A *visit* is a
node's events of one time, such as a basket.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..._utils.pairs import pair_keys
from ..._utils.storage import stored_as
from ...graph.events import Events
from ...linalg.csr import entry_rows, leading, select_entries, with_entries
from ...linalg.top_k import sparse_top_k
from ..fading import fade, fading_totals
from .tables import DenseRows, PairFinder, SparseRows

#: The half-lives of the features, as ages and in visits. They span the scales.
_HALF_LIVES = (0.0005, 0.005, 0.03, 0.15, np.inf)
_HALF_LIVES_IN_VISITS = (1, 6, 50)
_HOP_HALF_LIFE, _HOP_HALF_LIFE_IN_VISITS = 0.03, 2.0
#: How many of its latest events and partners a node keeps, and how many successors.
_MAX_EVENTS, _MAX_PARTNERS, _MAX_SUCCESSORS = 1024, 64, 100
#: A target succeeds another if the same source reaches it within so many events.
_MAX_LAG = 5
_CLOCK_MARKS = 1024
#: An event is late if a larger share of the known ones came after it. It is not 0, or
#: one row with a date far in the future would make all others late.
_LATE_SHARE = 0.01
#: The columns of `History.activity`: the ticks of the first and the last event, then a
#: count of events for each half-life, and a count of new pairs for each.
_FIRST, _LAST, _COUNTS = 0, 1, slice(2, None)
_COUNT_HALF_LIVES = np.array(_HALF_LIVES + _HALF_LIVES)
#: The middle half-life. It counts from the end, so that it also finds that half-life's
#: count of new pairs among the last columns.
_TREND = -3


@stored_as("link_history")
@dataclass(frozen=True, eq=False)
class History:
    """Each node's latest events and fading counts.

    Each dict has a table for the direction "out", and in a directed graph for "in".
    """

    n_events: int
    #: Two rows: a sample of the times so far, ascending, and the tick of each.
    clock: np.ndarray
    #: The other ends of a node's events, the latest first, with ticks as entries.
    events: dict[str, SparseRows]
    #: The same with each partner only once.
    partners: dict[str, SparseRows]
    #: How often each target was followed by each other.
    successors: SparseRows
    activity: dict[str, DenseRows]

    @classmethod
    def of(cls, events: Events, n_nodes: int, directed: bool, n_events: int) -> Self:
        """Count these events, with ages as shares of `n_events`."""
        directions = ["out", "in"] if directed else ["out"]
        no_counts = DenseRows.empty(2 + len(_COUNT_HALF_LIVES), np.float64)
        empty = cls(
            n_events=n_events,
            clock=np.array([[-np.finfo(float).max], [0]]),
            events=dict.fromkeys(directions, SparseRows.empty(np.int32)),
            partners=dict.fromkeys(directions, SparseRows.empty(np.int32)),
            successors=SparseRows.empty(np.float32),
            activity=dict.fromkeys(directions, no_counts),
        )
        return empty.with_events(events, np.zeros(len(events), bool), n_nodes)

    @property
    def latest_time(self) -> float:
        """The latest time on the clock."""
        return self.clock[0, -1]

    def with_events(self, events: Events, known: np.ndarray, n_nodes: int) -> Self:
        """Add events, in any order. `known` marks those whose pair had an edge."""
        ticks, clock = _advanced(self.clock, events.numeric_times())
        order = np.argsort(ticks, kind="stable")
        order = order[events.sources[order] != events.targets[order]]
        u, v = events.sources[order], events.targets[order]
        ticks, known = ticks[order], known[order]
        directed = "in" in self.events
        if not directed:  # Each edge counts for both of its ends.
            u, v = np.ravel([u, v], "F"), np.ravel([v, u], "F")
            ticks, known = ticks.repeat(2), known.repeat(2)
        is_new_pair = ~known & ~pd.Index(pair_keys(u, v, n_nodes)).duplicated()

        history = replace(self, clock=clock)
        history = history._with_direction("out", u, v, ticks, is_new_pair, n_nodes)
        if directed:
            history = history._with_direction("in", v, u, ticks, is_new_pair, n_nodes)
        return history

    def _with_direction(
        self,
        direction: str,
        ends: np.ndarray,
        others: np.ndarray,
        ticks: np.ndarray,
        is_new_pair: np.ndarray,
        n_nodes: int,
    ) -> Self:
        """Add events, the earliest first, to the rows of one of their ends."""
        nodes, rows = np.unique(ends, return_inverse=True)

        def updated(tables: dict, new_rows: np.ndarray | sparse.csr_array) -> dict:
            table = tables[direction].with_rows(nodes, new_rows, n_nodes)
            return tables | {direction: table}

        log, is_added = _merged(
            self.events[direction][nodes], rows, others, ticks, n_nodes
        )
        partners, _ = _merged(
            self.partners[direction][nodes], rows, others, ticks, n_nodes
        )
        keys = pair_keys(entry_rows(partners), partners.indices, n_nodes)
        partners = select_entries(partners, ~pd.Index(keys).duplicated())
        counts = self._counts(self.activity[direction][nodes], rows, ticks, is_new_pair)
        successors = self.successors
        if direction == "out":
            successors = _with_successors(successors, log, is_added)
        return replace(
            self,
            events=updated(self.events, leading(log, _MAX_EVENTS)),
            partners=updated(self.partners, leading(partners, _MAX_PARTNERS)),
            successors=successors,
            activity=updated(self.activity, counts),
        )

    def _counts(
        self,
        old: np.ndarray,
        rows: np.ndarray,
        ticks: np.ndarray,
        is_new_pair: np.ndarray,
    ) -> np.ndarray:
        """Return some rows of `activity`, with each event added to one of them."""
        new = np.column_stack([np.ones_like(is_new_pair), is_new_pair])
        _, last, totals = fading_totals(
            np.append(np.arange(len(old)), rows),
            np.append(old[:, _LAST], ticks),
            np.vstack([old[:, _COUNTS], new.repeat(len(_HALF_LIVES), axis=1)]),
            _COUNT_HALF_LIVES * self.n_events,
        )
        first = np.where(old[:, _FIRST] > 0, old[:, _FIRST], np.inf)
        np.minimum.at(first, rows, ticks.astype(float))
        return np.column_stack([first, last, totals])

    def _ages(self, ticks: np.ndarray) -> np.ndarray:
        return ((self.clock[1, -1] - ticks) / self.n_events).astype(np.float32)

    def hop(self, name: str, nodes: np.ndarray) -> sparse.csr_array:
        """Take from each node one of the hops in routes.py that depend on time."""
        if name == "next":
            return self.successors[nodes]
        weighting, direction = name.split("_")
        partners = self.partners.get(direction, self.partners["out"])[nodes]
        if weighting == "last":
            ages, half_life = _visits(partners)[0], _HOP_HALF_LIFE_IN_VISITS
        else:
            ages, half_life = self._ages(partners.data), _HOP_HALF_LIFE
        if weighting == "recent":
            ages -= ages[partners.indptr[entry_rows(partners)]]
        weights = fade(1, ages, np.float32(half_life))[:, 0].astype(np.float32)
        return with_entries(partners, weights)

    def trend(self, nodes: np.ndarray) -> np.ndarray:
        """Return the fading number of new links that lead to each of these nodes."""
        activity = self.activity.get("in", self.activity["out"])[nodes]
        ages = self._ages(activity[:, _LAST]).astype(float)
        return fade(activity[:, [_TREND]], ages, _HALF_LIVES[_TREND])[:, 0]

    def node_features(self, nodes: np.ndarray) -> np.ndarray:
        """Return the logs of the first and last events' ages, and of the counts."""
        columns = []
        for table in self.activity.values():
            activity = table[nodes]
            ages = self._ages(activity[:, [_FIRST, _LAST]])
            counts = fade(activity[:, _COUNTS], ages[:, 1], _COUNT_HALF_LIVES)
            columns += [np.log(ages + 1e-4), np.log(counts + 0.05)]
        return np.hstack(columns, dtype=np.float32)

    def pair_features(self, sources: np.ndarray, pairs: PairFinder) -> np.ndarray:
        """Describe the events between the two ends of each pair, in each direction.

        The columns are the logs of the pair's fading shares of the source's visits, of
        its fading counts, and of the age of its latest event.
        """
        columns = []
        for table in self.events.values():
            log = table[sources]
            rows = entry_rows(log)
            places = pairs.find(log.indptr, log.indices)
            hits = np.flatnonzero(places >= 0)
            places, ages = places[hits], self._ages(log.data[hits])

            n_later_visits, starts_visit = _visits(log)
            for weights in fade(1, n_later_visits, _HALF_LIVES_IN_VISITS).T:
                totals = np.bincount(rows, weights * starts_visit, len(sources))
                shares = weights[hits] / totals[rows[hits]]
                columns.append(np.bincount(places, shares, pairs.n_pairs) + 0.003)
            for weights in fade(1, ages, _HALF_LIVES).T:
                columns.append(np.bincount(places, weights, pairs.n_pairs) + 0.003)
            latest = np.full(pairs.n_pairs, 2, np.float32)  # Older than any fitted one.
            np.minimum.at(latest, places, ages)
            columns.append(latest + 1e-4)
        return np.log(np.stack(columns, axis=1, dtype=np.float32))


def _advanced(clock: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the tick of each of these new events, and the clock after them.

    Each event moves the clock by a tick, unless it is late. A late one takes the tick
    of its time, so that adding old rows does not age the latest ones.
    """
    marks, ticks = clock

    def old_ticks(moments: np.ndarray) -> np.ndarray:
        return ticks.take(np.searchsorted(marks, moments), mode="clip")

    on_time = np.sort(times[old_ticks(times) >= (1 - _LATE_SHARE) * ticks[-1]])

    def new_ticks(moments: np.ndarray) -> np.ndarray:
        return old_ticks(moments) + np.searchsorted(on_time, moments, "right")

    all_times = np.union1d(marks, on_time)
    all_ticks = new_ticks(all_times)
    sample = np.searchsorted(all_ticks, np.linspace(1, all_ticks[-1], _CLOCK_MARKS))
    clock = np.array([all_times, all_ticks])[:, np.unique(sample)]
    return new_ticks(times).astype(np.int32), clock


def _merged(
    log: sparse.csr_array,
    rows: np.ndarray,
    others: np.ndarray,
    ticks: np.ndarray,
    n_nodes: int,
) -> tuple[sparse.csr_array, np.ndarray]:
    """Add events to the rows of a log, which lists the latest first. Mark the added."""
    n_added = len(rows)
    # They are reversed and put in front, so that of two equal ticks the later leads.
    rows = np.append(rows[::-1], entry_rows(log))
    others = np.append(others[::-1], log.indices)
    ticks = np.append(ticks[::-1], log.data)
    order = np.lexsort([-ticks, rows])
    indptr = np.searchsorted(rows[order], np.arange(log.shape[0] + 1))
    parts = ticks[order], others[order], indptr
    return sparse.csr_array(parts, (log.shape[0], n_nodes)), order < n_added


def _with_successors(
    successors: SparseRows, log: sparse.csr_array, is_added: np.ndarray
) -> SparseRows:
    """Count each added event's target as a successor of the few targets before it."""
    sources, targets, n_nodes = entry_rows(log), log.indices, log.shape[1]
    # Of a source's run of events with one target, only the earliest counts.
    counts = (np.diff(sources, append=-1) != 0) | (np.diff(targets, append=-1) != 0)
    sources, targets, is_added = sources[counts], targets[counts], is_added[counts]

    # A log lists the latest first, so the events before one stand after it.
    later = np.flatnonzero(is_added)[:, None]
    earlier = later + np.arange(1, _MAX_LAG + 1)
    in_log = earlier < len(sources)
    follows = in_log & (sources.take(earlier, mode="clip") == sources[later])
    follows &= targets.take(earlier, mode="clip") != targets[later]
    events, lags = np.nonzero(follows)
    nodes, rows = np.unique(targets[earlier[follows]], return_inverse=True)
    ends = rows, targets[later[events, 0]]
    added = sparse.csr_array((1 / (1 + lags), ends), (len(nodes), n_nodes))

    old = successors[nodes]
    old.resize(added.shape)
    best = sparse_top_k(old + added, _MAX_SUCCESSORS)
    return successors.with_rows(nodes, best, n_nodes)


def _visits(log: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Return how many visits came after each entry, and mark the first of each one."""
    row_starts = log.indptr[entry_rows(log)]
    starts_visit = np.arange(log.nnz) == row_starts
    starts_visit |= np.diff(log.data, prepend=0) != 0
    numbers = np.cumsum(starts_visit)
    return numbers - numbers[row_starts], starts_visit
