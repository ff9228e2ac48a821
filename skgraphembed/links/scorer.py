"""Score pairs and rank targets, a block of sources at a time."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._utils.storage import stored_as
from .._utils.threads import in_threads, progress
from ..linalg.csr import entry_rows, largest, marking, with_entries
from .evidence import Evidence
from .ranker import Ranker
from .shortlist import Shortlist


@stored_as("link_scorer")
@dataclass(frozen=True)
class Scorer:
    """The evidence of a whole graph, and the ranker that weighs it, if there is one."""

    evidence: Evidence
    ranker: Ranker | None

    def best(self, shortlist: Shortlist, rows: np.ndarray, k: int) -> np.ndarray:
        """Return the `k` best targets of each row, padded with -1."""
        sources, places = np.unique(rows, return_inverse=True)
        best = np.full((len(sources), k), -1)

        def rank(part: slice) -> None:
            pairs = largest(self._scored(sources[part], shortlist(sources[part])), k)
            asking = entry_rows(pairs)
            ranks = np.arange(pairs.nnz) - pairs.indptr[asking]
            best[part][asking, ranks] = pairs.indices[np.lexsort([-pairs.data, asking])]
            bar.update(part.stop - part.start)

        with progress("Suggesting", len(sources), "node") as bar:
            in_threads(rank, shortlist.blocks(sources))
        return best[places]

    def pairs(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Return the score of each pair of rows."""
        if not len(u):
            return np.empty(0)
        sources, rows = np.unique(u, return_inverse=True)
        pairs = marking(rows, v, (len(sources), len(self.evidence.traits)))
        parts = self.evidence.blocks(sources, np.diff(pairs.indptr))
        scores = in_threads(lambda at: self._scored(sources[at], pairs[at]).data, parts)
        return with_entries(pairs, np.concatenate(scores, dtype=float))[rows, v]

    def _scored(self, sources: np.ndarray, pairs: sparse.csr_array) -> sparse.csr_array:
        features = self.evidence.features(sources, pairs)
        scores = self.evidence.rule(features)
        if self.ranker is not None:
            # Hiding leaves no node without edges, so the ranker has never met one.
            linked = self.evidence.degrees[:2, sources].sum(axis=0) > 0
            learned = self.ranker(features, scores)
            scores = np.where(linked[entry_rows(pairs)], learned, scores)
        return with_entries(pairs, scores)
