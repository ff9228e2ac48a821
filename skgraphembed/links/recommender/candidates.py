"""Draw the few targets of each node that are worth a closer look."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ..._utils.lazy import lazy
from ..._utils.storage import stored_as
from ..._utils.threads import blocks
from ...linalg.csr import entry_rows, kept, largest, marking, row_maxima
from ...linalg.dense import reciprocal
from .evidence import (
    ARRIVING,
    COMMON_NEIGHBOURS,
    ITEM_KNN,
    USER_KNN,
    Evidence,
    Paths,
    Route,
)
from .tables import PairFinder

#: How many come from paths, from the embedding and from popularity, at the least.
BY_PATHS, _BY_VECTORS, _BY_DEGREE, _BY_TREND = 150, 20, 10, 40
#: The embedding chooses among so many popular targets, and a node without edges takes
#: its stand-in from so many. All would be quadratic.
_POOL, _STAND_IN_POOL = 4096, 2**15
#: The rough score of a candidate that no path suggests. The best by a route has 1.
_FLOOR = 0.05
_PROPOSING = {
    ITEM_KNN,
    USER_KNN,
    COMMON_NEIGHBOURS,
    ("in", "stay"),
    ("out", "stay"),
    ("last_out", "next"),
    ("last_out", "similar_targets"),
    ("similar_sources", "fresh_out"),
    ("recent_out", "fresh_out"),
    ("recent_in", "stay"),
}


class TargetPool:
    """The nodes that a source may link to, and the most popular of them."""

    def __init__(
        self, evidence: Evidence, allowed: np.ndarray, leading: np.ndarray | None = None
    ) -> None:
        """`allowed` is a mask. The most popular are among `leading`, if it is given."""
        self.evidence, self.allowed = evidence, allowed
        nodes = (
            np.flatnonzero(allowed) if leading is None else leading[allowed[leading]]
        )
        self._popular = self._by_degree(nodes)[:_POOL]
        self.trending = nodes[:0]
        if evidence.history is not None:
            order = np.lexsort([nodes, -evidence.history.trend(nodes)])
            self.trending = nodes[order[:_POOL]]

    def updated(
        self, evidence: Evidence, allowed: np.ndarray, nodes: np.ndarray
    ) -> Self:
        """Return these targets after `nodes` gained edges, reading no others."""
        leading = np.unique(np.concatenate([self._popular, self.trending, nodes]))
        return type(self)(evidence, allowed, leading)

    def _by_degree(self, nodes: np.ndarray) -> np.ndarray:
        return nodes[np.argsort(-self.evidence.degrees[ARRIVING, nodes], kind="stable")]

    def popular(self, count: int) -> np.ndarray:
        """Return up to `count` targets, those that most edges lead to."""
        few = count <= _POOL or len(self._popular) < _POOL
        return (self._popular if few else self._all_by_degree)[:count]

    @lazy
    def _all_by_degree(self) -> np.ndarray:
        return self._by_degree(np.flatnonzero(self.allowed))

    @lazy
    def pool(self) -> tuple[np.ndarray, np.ndarray]:
        """The most popular targets, and their vectors as columns."""
        return self._popular, self.evidence.vectors[self._popular].T


def draw_candidates(
    targets: TargetPool,
    sources: np.ndarray,
    paths: dict[Route, Paths],
    barred: sparse.csr_array,
    k: int,
) -> sparse.csr_array:
    """Return a row of targets for each source, with a rough score for each.

    A row has at least `k` if there are so many, and none that it has in `barred`.
    """
    finder, evidence = PairFinder(barred), targets.evidence

    def only_allowed(offers: sparse.csr_array) -> sparse.csr_array:
        new = finder.find(offers.indptr, offers.indices) < 0
        return kept(offers, new & targets.allowed.take(offers.indices))

    count, total = max(BY_PATHS, 2 * k), None
    for route in filter(_PROPOSING.__contains__, paths):
        scores = only_allowed(evidence.proposals(route, paths[route]))
        scores = largest(scores, 2 * count)
        scores.data *= reciprocal(row_maxima(scores)).repeat(np.diff(scores.indptr))
        total = scores if total is None else total + scores
    total = largest(total, count)

    offers = [(entry_rows(total), total.indices, total.data)]
    most_barred = np.diff(barred.indptr).max()
    popular = targets.popular(max(BY_PATHS + 1, k + _BY_DEGREE + most_barred))
    # If there are few, look at them all.
    n_popular = BY_PATHS if len(popular) <= BY_PATHS else max(_BY_DEGREE, k)
    for order, count in (popular, n_popular), (targets.trending, max(_BY_TREND, k)):
        if len(order := order[: count + most_barred]):
            free = finder.find_in_all_rows(order) < 0
            rows, places = np.nonzero(free & (free.cumsum(axis=1) <= count))
            offers.append((rows, order[places], np.full(len(rows), _FLOOR)))
    offers.append(_most_alike(targets, sources, finder, max(_BY_VECTORS, k)))
    rows, columns, scores = map(np.concatenate, zip(*offers, strict=True))
    ends = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((scores, ends), barred.shape)


def _most_alike(
    targets: TargetPool, sources: np.ndarray, barred: PairFinder, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Offer the popular targets that are most like a source's own, or else like it."""
    evidence, (pool, vectors) = targets.evidence, targets.pool
    wanted = evidence.centroids[sources]
    lone = ~wanted.any(axis=1)
    wanted[lone] = evidence.vectors[sources[lone]]
    cosines = wanted @ vectors
    cosines[barred.pairs_with(pool)] = 0
    least = 0
    if len(pool) > count:
        least = np.maximum(np.partition(cosines, -count - 1)[:, [-count - 1]], 0)
    rows, places = np.divmod(np.flatnonzero(cosines > least), max(len(pool), 1))
    return rows, pool[places], np.full(len(rows), _FLOOR)


@stored_as("link_stand_ins")
@dataclass(frozen=True, eq=False)
class StandIns:
    """For each node that has a vector but no edge, the linked node most like it.

    No path leads to such a node, so it is drawn and scored as its stand-in would be.
    """

    #: Ascending nodes, the stand-in of each, and their cosine.
    nodes: np.ndarray
    linked: np.ndarray
    cosines: np.ndarray

    @classmethod
    def none(cls) -> Self:
        """Return no stand-ins."""
        return cls(np.zeros(0, int), np.zeros(0, int), np.zeros(0, np.float32))

    def updated(self, evidence: Evidence, nodes: np.ndarray) -> Self:
        """Look at these nodes anew."""
        others = ~np.isin(self.nodes, nodes)
        parts = [(self.nodes[others], self.linked[others], self.cosines[others])]
        lone = nodes[~evidence.degrees[:2, nodes].any(axis=0)]
        lone = lone[evidence.vectors[lone].any(axis=1)]
        for side in np.unique(evidence.sides[lone]):
            own_side = (evidence.sides == side) & (evidence.degrees[ARRIVING] > 0)
            if not len(pool := TargetPool(evidence, own_side).popular(_STAND_IN_POOL)):
                continue
            vectors, asking = evidence.vectors[pool], lone[evidence.sides[lone] == side]
            for part in blocks(len(asking), 256):
                cosines = evidence.vectors[asking[part]] @ vectors.T
                parts.append((asking[part], pool[cosines.argmax(1)], cosines.max(1)))
        nodes, linked, cosines = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(nodes)
        return type(self)(nodes[order], linked[order], cosines[order])

    def drawn_with(
        self, pairs: sparse.csr_array, allowed: np.ndarray, k: int
    ) -> sparse.csr_array:
        """Return for each row the best allowed nodes whose stand-ins are among its."""
        usable = allowed[self.nodes]
        shape = pairs.shape[1], pairs.shape[1]
        represents = marking(self.linked[usable], self.nodes[usable], shape)
        return largest(pairs @ represents, max(_BY_VECTORS, k))

    def replace(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each node or its stand-in, and the cosine between the two."""
        places = np.searchsorted(self.nodes[:-1], nodes)
        lone = self.nodes[places] == nodes
        return (
            np.where(lone, self.linked[places], nodes),
            np.where(lone, self.cosines[places], 1),
        )
