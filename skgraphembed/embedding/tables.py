"""A decoder's tables as they were fitted, and small ones for the later nodes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .decoders import Decoder, Ranker, RowMap

#: Copying a target's row takes about as long as scoring it for this many sources.
_COST_OF_A_COPY = 8


@dataclass(frozen=True, eq=False)
class GrowingTables:
    """The tables of `first`, in which those of `later` replace or add some rows.

    No table is ever written to, so earlier versions stay valid and cost no copy.
    """

    first: Decoder
    later: Decoder
    #: The nodes that `later` has the rows of, ascending.
    later_rows: np.ndarray

    @classmethod
    def of(cls, decoder: Decoder) -> Self:
        """Start from a fitted decoder."""
        return cls(decoder, decoder.take(np.arange(0)), np.arange(0))

    @property
    def whole(self) -> Decoder:
        """One decoder on all nodes."""
        if not len(self.later_rows):
            return self.first
        n_nodes = max(len(self.first.source), self.later_rows[-1] + 1)
        decoder = self.take(np.arange(n_nodes))
        decoder.source.flags.writeable = False
        return decoder

    def take(self, rows: np.ndarray) -> Decoder:
        """Return a decoder on these nodes alone."""
        decoder = self.first.take(np.minimum(rows, len(self.first.source) - 1))
        positions, places = self._in_later(rows)
        if len(positions):
            _write(decoder, positions, self.later.take(places))
        return decoder

    def updated(self, rows: np.ndarray, values: Decoder) -> Self:
        """Return the tables in which these nodes have the rows of `values`."""
        later_rows = np.union1d(self.later_rows, rows)
        later = self.take(later_rows)
        _write(later, np.searchsorted(later_rows, rows), values)
        return type(self)(self.first, later, later_rows)

    def decode(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return the value of each pair of rows, where -1 is a row of zeros."""
        if not len(self.later_rows):
            return self.first.decode(sources, targets)
        rows, places = np.unique([sources, targets], return_inverse=True)
        places = np.where(rows[places] < 0, -1, places).reshape(2, -1)
        return self.take(rows).decode(*places)

    def ranker(self, targets: np.ndarray, n_sources: int) -> RowMap:
        """Return a map from source rows to a score for each ascending target."""
        n_first = np.searchsorted(targets, len(self.first.source))
        score_first = self._rank_first(targets[:n_first], n_sources)
        # The few later rows are sought among the many targets, and not the reverse.
        columns = np.searchsorted(targets[:-1], self.later_rows)
        places = np.flatnonzero(targets[columns] == self.later_rows)
        columns = columns[places]
        score_later = self.later.ranker(places)

        def score(rows: np.ndarray) -> np.ndarray:
            sources = self.take(rows)
            scores = score_first(sources)
            if len(columns):
                room = np.empty((len(rows), len(targets) - n_first), scores.dtype)
                scores = np.hstack([scores, room])
                scores[:, columns] = score_later(sources)
            return scores

        return score

    def _rank_first(self, targets: np.ndarray, n_sources: int) -> Ranker:
        """Score the targets' rows where they lie, unless a copy of them is quicker."""
        span = slice(targets[0], targets[-1] + 1) if len(targets) else slice(0, 0)
        n_needless = span.stop - span.start - len(targets)
        if n_sources * n_needless > _COST_OF_A_COPY * len(targets):
            return self.first.ranker(targets)
        score_span = self.first.ranker(span)
        if not n_needless:
            return score_span
        return lambda sources: score_span(sources).take(targets - span.start, axis=1)

    def _in_later(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the positions in `rows` that `later` has, and its own rows there."""
        positions = np.flatnonzero(np.isin(rows, self.later_rows))
        return positions, np.searchsorted(self.later_rows, rows[positions])


def _write(decoder: Decoder, rows: np.ndarray, values: Decoder) -> None:
    """Write into the tables of a decoder that nobody else holds yet."""
    for name in decoder.node_tables():
        getattr(decoder, name)[rows] = getattr(values, name)
