"""What the times of the edges say about a pair: recency, trend, order and replies.

Time is counted in ticks, one for each event, so its unit does not matter. An age is the
number of events that came later, as a share of those at the fit.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ..._utils.storage import stored_as
from ...graph.events import Events
from ...linalg.csr import entry_rows, kept, largest, with_entries
from ..fading import fade, fading_totals
from .tables import DenseRows, PairFinder, SparseRows

#: Half-lives as ages, and in a node's own visits: its events of one time, as a basket.
#: They span the scales, and none is tuned.
_HALF_LIVES, _HALF_LIVES_IN_VISITS = (0.0005, 0.005, 0.03, 0.15, np.inf), (1, 6, 50)
_HOP_HALF_LIFE, _HOP_HALF_LIFE_IN_VISITS = 0.03, 2.0
#: How many of its latest events and partners a node keeps, and how many successors.
_EVENTS, _PARTNERS, _SUCCESSORS = 1024, 64, 100
#: A target follows another if the same source reaches it within so many events.
_LAGS = 5
_CLOCK_MARKS = 1024
#: The columns of `History.activity`: two ticks, then counts of events and of new pairs.
_FIRST, _LAST, _COUNTS = 0, 1, slice(2, None)
#: The middle half-life, and the column of new pairs that fade by it, from the end.
_TREND = -3


@stored_as("link_history")
@dataclass(frozen=True, eq=False)
class History:
    """Each node's latest events and fading counts, by way: "out", and for arcs "in"."""

    n_events: int
    #: Some times so far, ascending to the latest, and under them their ticks.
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
        ways, width = ("out", "in")[: 1 + directed], 2 + 2 * len(_HALF_LIVES)
        empty = cls(
            n_events,
            np.array([[-np.finfo(float).max], [0]]),
            {way: SparseRows.empty(np.int32) for way in ways},
            {way: SparseRows.empty(np.int32) for way in ways},
            SparseRows.empty(np.float32),
            {way: DenseRows.empty(width, np.float64) for way in ways},
        )
        return empty.with_events(events, np.zeros(len(events), bool), n_nodes)

    def with_events(self, events: Events, known: np.ndarray, n_nodes: int) -> Self:
        """Add events, in any order. `known` marks those whose pair had an edge."""
        ticks, clock = self._ticks(events)
        order = np.argsort(ticks, kind="stable")
        order = order[events.sources[order] != events.targets[order]]
        u, v = events.sources[order], events.targets[order]
        ticks, known = ticks[order], known[order]
        if "in" not in self.events:  # each edge counts for both of its ends
            u, v = np.ravel([u, v], "F"), np.ravel([v, u], "F")
            ticks, known = ticks.repeat(2), known.repeat(2)
        opening = np.zeros(len(u), bool)  # the events that make a new pair
        opening[np.unique(u * np.int64(n_nodes) + v, return_index=True)[1]] = True
        opening &= ~known
        logs, partners, activity = {}, {}, {}
        for way, ends, others in [("out", u, v), ("in", v, u)][: len(self.events)]:
            nodes, log, added = _merged(self.events[way], ends, others, ticks, n_nodes)
            logs[way] = self.events[way].with_rows(nodes, _head(log, _EVENTS), n_nodes)
            if way == "out":
                successors = self._with_successors(log, added)
            log = _merged(self.partners[way], ends, others, ticks, n_nodes)[1]
            latest = _head(_distinct(log), _PARTNERS)
            partners[way] = self.partners[way].with_rows(nodes, latest, n_nodes)
            counts = self._counted(
                self.activity[way][nodes], nodes, ends, ticks, opening
            )
            activity[way] = self.activity[way].with_rows(nodes, counts, n_nodes)
        return type(self)(self.n_events, clock, logs, partners, successors, activity)

    @property
    def latest_time(self) -> float:
        """The time of the latest event."""
        return self.clock[0, -1]

    def _ticks(self, events: Events) -> tuple[np.ndarray, np.ndarray]:
        """Return the events' ticks, and the clock after them. Undated ones are now."""
        times, ticks = self.clock
        if events.times is None:
            return np.full(len(events), int(ticks[-1])), self.clock
        given = events.numeric_times()
        later = np.sort(given[given > times[-1]])
        # Late events take the tick of their time, and do not move the clock.
        times = np.append(times, later)
        ticks = np.append(ticks, ticks[-1] + np.searchsorted(later, later, "right"))
        found = ticks[np.searchsorted(times, given)].astype(np.int32)
        marks = np.searchsorted(ticks, np.linspace(1, ticks[-1], _CLOCK_MARKS))
        return found, np.array([times, ticks])[:, np.unique(marks)]

    def _counted(
        self,
        old: np.ndarray,
        nodes: np.ndarray,
        ends: np.ndarray,
        ticks: np.ndarray,
        opening: np.ndarray,
    ) -> np.ndarray:
        """Return the rows of `activity` for these nodes, with the new events added."""
        new = np.column_stack([np.ones_like(opening), opening])
        _, last, totals = fading_totals(
            np.append(nodes, ends),
            np.append(old[:, _LAST], ticks),
            np.vstack([old[:, _COUNTS], new.repeat(len(_HALF_LIVES), axis=1)]),
            np.multiply(2 * _HALF_LIVES, self.n_events),
        )
        first = np.where(old[:, _FIRST] > 0, old[:, _FIRST], np.inf)
        np.minimum.at(first, np.searchsorted(nodes, ends), ticks.astype(float))
        return np.column_stack([first, last, totals])

    def _with_successors(self, log: sparse.csr_array, added: np.ndarray) -> SparseRows:
        """Count each added event as a successor of its source's few before it."""
        sources, targets, n_nodes = entry_rows(log), log.indices, log.shape[1]
        # Of a run of events with one target, only the earliest is a step.
        step = (np.diff(sources, append=-1) != 0) | (np.diff(targets, append=-1) != 0)
        sources, targets, added = sources[step], targets[step], added[step]
        later = np.flatnonzero(added)[:, None]
        earlier = np.minimum(later + np.arange(1, _LAGS + 1), len(sources) - 1)
        follows = (sources[earlier] == sources[later]) & (
            targets[earlier] != targets[later]
        )
        places, lags = np.nonzero(follows)
        nodes, rows = np.unique(targets[earlier[follows]], return_inverse=True)
        counts = sparse.csr_array(
            (1 / (1 + lags), (rows, targets[later[places, 0]])), (len(nodes), n_nodes)
        )
        old = self.successors[nodes]
        old.resize(counts.shape)
        return self.successors.with_rows(
            nodes, largest(old + counts, _SUCCESSORS), n_nodes
        )

    def _ages(self, ticks: np.ndarray) -> np.ndarray:
        return ((self.clock[1, -1] - ticks) / self.n_events).astype(np.float32)

    def hop(self, name: str, nodes: np.ndarray) -> sparse.csr_array:
        """Return these nodes' latest partners, weighted as the hop's name says.

        "last" weighs by their order, "recent" by their age at the node's latest event,
        and "fresh" by their age now. "next" gives the nodes' successors instead.
        """
        if name == "next":
            return self.successors[nodes]
        weighting, way = name.split("_")
        partners = self.partners[way if way in self.partners else "out"][nodes]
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
        """Return the logs of two ages and of the fading counts, for each way."""
        columns = []
        for table in self.activity.values():
            activity = table[nodes]
            ages = self._ages(activity[:, [_FIRST, _LAST]])
            counts = fade(activity[:, _COUNTS], ages[:, 1], 2 * _HALF_LIVES)
            columns += [np.log(ages + 1e-4), np.log(counts + 0.05)]
        return np.hstack(columns, dtype=np.float32)

    def pair_features(self, sources: np.ndarray, pairs: PairFinder) -> np.ndarray:
        """Return the same for the events between the two ends of each pair.

        The first columns for each way are the pair's shares of the source's visits.
        """
        columns = []
        for table in self.events.values():
            log = table[sources]
            places = pairs.find(log.indptr, log.indices)
            hits = np.flatnonzero(places >= 0)
            places, ages = places[hits], self._ages(log.data[hits])
            visits, opening = _visits(log)
            by_order = fade(1, visits, _HALF_LIVES_IN_VISITS)
            # As a share of the source's visits, it is the chance of a repeat.
            rows, counted = entry_rows(log), by_order * opening[:, None]
            totals = np.stack(
                [np.bincount(rows, c, len(sources)) for c in counted.T], 1
            )
            by_order = by_order[hits] / totals[rows[hits]]
            for weights in np.hstack([by_order, fade(1, ages, _HALF_LIVES)]).T:
                columns.append(np.bincount(places, weights, pairs.n_pairs) + 0.003)
            youngest = np.full(pairs.n_pairs, 2, np.float32)
            np.minimum.at(youngest, places, ages)
            columns.append(youngest + 1e-4)
        return np.log(np.stack(columns, axis=1, dtype=np.float32))


def _merged(
    table: SparseRows,
    ends: np.ndarray,
    others: np.ndarray,
    ticks: np.ndarray,
    n_nodes: int,
) -> tuple[np.ndarray, sparse.csr_array, np.ndarray]:
    """Return the distinct ends, their rows with the new entries, and which are new."""
    nodes, rows = np.unique(ends[::-1], return_inverse=True)
    old = table[nodes]
    rows, ticks = np.append(rows, entry_rows(old)), np.append(ticks[::-1], old.data)
    order = np.lexsort([-ticks, rows])
    starts = np.searchsorted(rows[order], np.arange(len(nodes) + 1))
    parts = ticks[order], np.append(others[::-1], old.indices)[order], starts
    return nodes, sparse.csr_array(parts, (len(nodes), n_nodes)), order < len(ends)


def _positions(matrix: sparse.csr_array) -> np.ndarray:
    """Return each entry's place in its row."""
    return np.arange(matrix.nnz) - np.repeat(matrix.indptr[:-1], np.diff(matrix.indptr))


def _visits(log: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Return how many later ticks each entry's row has, and which entries open one."""
    opening = (_positions(log) == 0) | (np.diff(log.data, prepend=0) != 0)
    numbers = np.cumsum(opening)
    return numbers - numbers[log.indptr[entry_rows(log)]], opening


def _head(matrix: sparse.csr_array, length: int) -> sparse.csr_array:
    return kept(matrix, _positions(matrix) < length)


def _distinct(matrix: sparse.csr_array) -> sparse.csr_array:
    """Keep in each row the first entry for each column."""
    keys = entry_rows(matrix) * np.int64(matrix.shape[1]) + matrix.indices
    first = np.zeros(matrix.nnz, bool)
    first[np.unique(keys, return_index=True)[1]] = True
    return kept(matrix, first)
