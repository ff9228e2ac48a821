"""Cosines between the rows of a table, which its owner may write to."""

import numpy as np

from .decoders import RowMap, Targets


class Cosines:
    """Keeps the lengths of the rows, as finding them takes longer than a product."""

    def __init__(self, table: np.ndarray) -> None:
        self._table = table
        self._probe = np.random.default_rng(0).random(table.shape[1], np.float32)
        self._kept = self._marks(), self._lengths()

    def _marks(self) -> np.ndarray:
        """Return a number for each row that changes with it, if any row can change."""
        return self._table[: None if self._table.flags.writeable else 0] @ self._probe

    def _lengths(self) -> np.ndarray:
        return np.sqrt(np.vecdot(self._table, self._table))

    def ranker(self, targets: Targets) -> RowMap:
        """Return a map from source rows to their cosine with each target."""
        if not np.array_equal(marks := self._marks(), self._kept[0]):
            self._kept = marks, self._lengths()
        table, lengths = self._table, self._kept[1]
        theirs, their_lengths = table[targets].T, lengths[targets]

        def cosines(sources: np.ndarray) -> np.ndarray:
            with np.errstate(invalid="ignore", divide="ignore"):
                scores = table[sources] / lengths[sources, None] @ theirs
                scores /= their_lengths
            return np.fmax(scores, -np.inf, out=scores)  # a row of zeros gave NaN

        return cosines
