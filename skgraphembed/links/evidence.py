"""What a graph says about a pair of nodes, at a cost that hubs cannot blow up."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from .._utils.storage import stored_as
from .._utils.threads import blocks, in_threads, spans
from ..graph import Graph
from ..linalg.csr import (
    entry_rows,
    kept,
    largest,
    row_maxima,
    scaled,
    thinned,
    transitions,
    with_entries,
    without_loops,
)
from ..linalg.dense import RowBlocks, row_dots, with_row_length
from ..linalg.randomized import randomized_svd
from .paths import PairFinder, paths_to

#: Paths leave a node by at most this many edges, and by as many like nodes.
BRANCHES, _PEERS = 512, 150
#: The widths at which the low-rank reconstruction of the graph is read.
_RANKS = (16, 64, 128, 256)
_PASSES = 4
_PATHS_PER_BLOCK, _ROWS_PER_BLOCK, _PAIRS_PER_BLOCK = 2**23, 128, 2**15
_PAIRS_IN_CACHE = 512

#: A route is two hops. A hop follows an arc "out", follows one "in" backwards, or goes
#: to a node that has like targets ("peers") or like sources ("rivals").
_THREE_STEPS = [("out", "rivals"), ("peers", "out")]
_TWO_STEPS = [("out", "out")]
_AGAINST_ARCS = [
    ("out", "in"),
    ("in", "out"),
    ("in", "in"),
    ("in", "rivals"),
    ("rivals", "out"),
    ("in", "stay"),
]


@stored_as("link_evidence")
@dataclass(frozen=True)
class Evidence:
    """Sparse hops between nodes, and tables with a row for each node.

    Stored rankers were trained on `features`, so its columns must keep their meaning.
    """

    hops: dict[str, sparse.csr_array]
    routes: list[tuple[str, str]]
    #: The weight that leaves each node, arrives at it, and does either (at least 1).
    degrees: np.ndarray
    #: What the ranker is told of each node alone.
    traits: np.ndarray
    #: The low-rank graph has arcs only from a lower side to a higher, or within one.
    sides: np.ndarray
    #: The two factors of the low-rank graph, and each node's row in them.
    factors: list[np.ndarray]
    places: list[np.ndarray]
    filters: np.ndarray
    #: The embedding's unit vectors, and their mean over each node's targets.
    vectors: np.ndarray
    tastes: np.ndarray

    @classmethod
    def of(
        cls, graph: Graph, whole: Graph, vectors: np.ndarray, rng: np.random.Generator
    ) -> Self:
        """Study `graph`, which is `whole` or a part of its edges."""
        sides, possible = whole.pairing
        out = _damped(without_loops(graph.adjacency))
        back = out.T.tocsr() if graph.directed else out
        leaving, arriving = out.sum(axis=1), back.sum(axis=1)
        both = np.maximum(leaving + arriving * graph.directed, 1)
        hops = {"out": thinned(out, BRANCHES, rng)}
        hops["in"] = thinned(back, BRANCHES, rng) if graph.directed else hops["out"]
        hops["peers"] = hops["rivals"] = _alike(
            hops["out"], hops["in"], leaving, arriving
        )
        routes = list(_THREE_STEPS)
        if (possible @ possible).multiply(possible).sum():  # else none ends on a target
            routes += _TWO_STEPS
        if graph.directed:
            hops["rivals"] = _alike(hops["in"], hops["out"], arriving, leaving)
            hops["stay"] = sparse.eye_array(len(graph), dtype=np.float32, format="csr")
            routes += _AGAINST_ARCS
        # Without direction, the block of users by items holds all that is known.
        sides = sides.astype(np.int32)
        half = sides * (not graph.directed)
        # Added to each degree, or every thinly linked corner would claim an axis.
        usual = max(leaving.mean(), 1)
        matrix = scaled(out, (leaving + usual) ** -0.5, (arriving + usual) ** -0.5)
        matrix = kept(matrix, half[entry_rows(matrix)] <= half[matrix.indices])
        factors, places, filters = _low_rank(matrix, rng)
        vectors, step = with_row_length(vectors, 1), transitions(out)
        tastes = RowBlocks(step) @ vectors
        traits = [
            leaving,
            arriving,
            hops["peers"].sum(axis=1),
            row_maxima(hops["peers"]),
            hops["rivals"].sum(axis=1),
            step @ both,
            sum(row_dots(f, f)[at] for f, at in zip(factors, places, strict=True)),
            row_dots(tastes, tastes),
            np.bincount(sides)[sides],
        ]
        return cls(
            hops,
            routes,
            np.array([leaving, arriving, both]),
            _log(np.stack(traits, 1, dtype=np.float32)),
            half,
            factors,
            places,
            filters,
            vectors,
            tastes,
        )

    def blocks(self, sources: np.ndarray, n_pairs: np.ndarray | int) -> list[slice]:
        """Cut the sources into runs whose paths and pairs fit in a little memory."""
        starts = [self.hops[hop].indptr for hop in ("out", "in")]
        paths = BRANCHES * np.max([at[sources + 1] - at[sources] for at in starts], 0)
        costs = paths / _PATHS_PER_BLOCK + n_pairs / _PAIRS_PER_BLOCK
        return spans(np.maximum(costs, 1 / _ROWS_PER_BLOCK))

    def features(self, sources: np.ndarray, pairs: sparse.csr_array) -> np.ndarray:
        """Describe each entry of `pairs`, which has a row for each source."""
        u, v = sources[entry_rows(pairs)], pairs.indices
        paths = _log(self._path_sums(sources, PairFinder(pairs), pairs.nnz))
        return np.hstack([paths, self._products(u, v), self.traits[u], self.traits[v]])

    def rule(self, features: np.ndarray) -> np.ndarray:
        """Score without learning: by paths, and failing those by vectors and degree."""
        # The first of each route's three sums is the one that discounts hubs.
        n_routes = min(len(self.routes), 3)
        paths = np.exp(features[:, : 3 * n_routes : 3]) @ [0.3, 0.3, 1][:n_routes]
        first_trait = -2 * self.traits.shape[1]
        cosine = features[:, first_trait - 2 : first_trait].max(axis=1)
        popularity = features[:, 1 - self.traits.shape[1]]
        return np.log(paths) + cosine + 0.1 * popularity

    def _path_sums(
        self, sources: np.ndarray, pairs: PairFinder, n_pairs: int
    ) -> np.ndarray:
        sums = np.zeros((len(self.routes), 3, n_pairs), np.float32)
        for (first, second), (shared, plain, best) in zip(
            self.routes, sums, strict=True
        ):
            start = self.hops[first][sources]
            places, steps, values = paths_to(pairs, start, self.hops[second])
            degrees = self.degrees[2].take(start.indices).take(steps)
            np.add.at(shared, places, values / degrees)
            np.add.at(plain, places, values)
            np.maximum.at(best, places, values)
        return sums.reshape(3 * len(sums), n_pairs).T

    def _products(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Return low-rank entries, then cosines with the source and its targets."""
        swap = self.sides[u] > self.sides[v]
        rows = self.places[0][np.where(swap, v, u)]
        columns = self.places[1][np.where(swap, u, v)]
        left, right = self.factors
        products = np.empty((len(u), self.filters.shape[1] + 2), np.float32)
        for part in blocks(len(u), _PAIRS_IN_CACHE):
            terms = left.take(rows[part], 0) * right.take(columns[part], 0)
            products[part, :-2] = terms @ self.filters
            targets = self.vectors.take(v[part], 0)
            products[part, -2] = row_dots(self.vectors.take(u[part], 0), targets)
            products[part, -1] = row_dots(self.tastes.take(u[part], 0), targets)
        scale = 50 * np.sqrt(self.degrees[0, u] * self.degrees[1, v])
        products[:, :-2] = np.arcsinh(products[:, :-2] * scale[:, None])
        return products


def _log(values: np.ndarray) -> np.ndarray:
    return np.log(values + 1e-4)


def _damped(matrix: sparse.csr_array) -> sparse.csr_array:
    """Give the usual edge the weight 1, and let no edge drown the others."""
    usual = np.median(matrix.data) if matrix.nnz else 1
    weights = np.log2(1 + np.clip(matrix.data / usual, 1e-2, 1e3))
    return with_entries(matrix, weights.astype(np.float32))


def _alike(
    there: sparse.csr_array, back: sparse.csr_array, own: np.ndarray, middle: np.ndarray
) -> sparse.csr_array:
    """Return each node's best cosines with others, a shared hub counting for less."""
    own, middle = (np.maximum(degrees, 1) ** -0.5 for degrees in (own, middle))
    there, back = scaled(there, own, middle), scaled(back, None, own)

    def best(part: slice) -> sparse.csr_array:
        cosines = largest(there[part] @ back, _PEERS + 1)
        return kept(cosines, cosines.indices != entry_rows(cosines) + part.start)

    costs = np.diff(there.indptr) * (BRANCHES / _PATHS_PER_BLOCK)
    return sparse.vstack(in_threads(best, spans(costs)), format="csr")


def _low_rank(
    matrix: sparse.csr_array, rng: np.random.Generator
) -> tuple[list[np.ndarray], list[np.ndarray], np.ndarray]:
    """Factorize the rows and columns in use; the others share a row of zeros."""
    used = [np.flatnonzero(matrix.sum(axis=axis)) for axis in (1, 0)]
    places = [np.full(matrix.shape[0], -1, np.int32) for _ in used]
    for at, rows in zip(places, used, strict=True):
        at[rows] = np.arange(len(rows))
    core = matrix[used[0]][:, used[1]] if matrix.nnz else sparse.csr_array([[1.0]])
    left, values, right = randomized_svd(core, _RANKS[-1], _PASSES, rng)
    # Near full rank it would only repeat the edges, so a small graph reads fewer axes.
    ranks = np.array(_RANKS) * min(1, min(core.shape) / (8 * _RANKS[-1]))
    filters = np.column_stack([np.arange(len(values))[:, None] < ranks, values**4])
    factors = [np.pad(table, [(0, 1), (0, 0)]) for table in (left, right)]
    return factors, places, filters.astype(np.float32)
