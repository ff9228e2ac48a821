"""What a graph says about a pair of nodes, at a cost that hubs cannot blow up."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from ..._utils.storage import stored_as
from ..._utils.threads import blocks, in_threads, spans
from ...graph import Graph, Pairing
from ...linalg.csr import (
    entry_rows,
    kept,
    largest,
    largest_first,
    leading,
    row_maxima,
    scaled,
    thinned,
    transitions,
    with_entries,
)
from ...linalg.dense import row_dots, with_row_length
from .history import History
from .low_rank import LowRank
from .tables import DenseRows, PairFinder, SparseRows, product, with_used_columns

#: A path leaves a node by at most so many edges, or to so many similar nodes. On
#: amazon_cds and wiki_vote, 128 similar nodes cost recall.
BRANCHES, _SIMILAR = 512, 150
#: Paths that end at the most similar nodes alone find candidates as good.
_MOST_SIMILAR = 50
_PATHS_PER_BLOCK, _ROWS_PER_BLOCK, _PAIRS_PER_BLOCK = 2**22, 128, 2**15
_PAIRS_IN_CACHE = 512

#: A route is two hops. A hop follows an arc "out", follows one "in" backwards, or goes
#: to a node with like targets ("similar_sources") or like sources ("similar_targets").
#: `History.hop` has those that know the time.
Route = tuple[str, str]
ITEM_KNN, USER_KNN = ("out", "similar_targets"), ("similar_sources", "out")
COMMON_NEIGHBOURS = ("out", "out")
_AGAINST_ARCS = [
    ("out", "in"),
    ("in", "out"),
    ("in", "in"),
    ("in", "similar_targets"),
    ("similar_targets", "out"),
    ("in", "stay"),
]
_DATED = [
    ("last_out", "next"),
    ("last_out", "similar_targets"),
    ("recent_out", "similar_targets"),
    ("similar_sources", "fresh_out"),
    ("out", "stay"),
]
_DATED_TWO_STEPS = [("recent_out", "fresh_out")]
_DATED_AGAINST_ARCS = [
    ("recent_in", "fresh_out"),
    ("recent_out", "fresh_in"),
    ("recent_in", "stay"),
]
_WITHOUT_DIRECTION = {"in": "out", "similar_targets": "similar_sources"}
#: What routes weigh where no ranker could be trained.
_RULE = {ITEM_KNN: 0.3, USER_KNN: 0.3, COMMON_NEIGHBOURS: 1.0, _DATED[0]: 1.0}
#: The columns of `Evidence.node_features`, of which the second is the popularity.
_N_NODE_FEATURES, _POPULARITY = 9, 1
#: The rows of `Evidence.degrees`.
LEAVING, ARRIVING, EITHER = range(3)


class Paths(NamedTuple):
    """The paths of one route: the first hop, and for each of its entries the second."""

    first: sparse.csr_array
    second: sparse.csr_array


@stored_as("link_evidence")
@dataclass(frozen=True, eq=False)
class Evidence:
    """Sparse hops between nodes, and tables with a row for each node.

    Stored rankers were trained on `features`, so its columns must keep their meaning.
    """

    directed: bool
    #: Each node's side, and how many nodes each side had at the fit.
    sides: np.ndarray
    side_sizes: np.ndarray
    routes: list[Route]
    #: What routes weigh in the fixed rule.
    rule: dict[Route, float]
    #: The median weight of an edge, which counts as 1.
    unit: float
    low_rank: LowRank
    history: History | None
    #: The embedding's unit vectors, and their mean over each node's targets.
    vectors: DenseRows
    centroids: DenseRows
    hops: dict[str, SparseRows]
    #: The weight that leaves each node, arrives at it, and does either (at least 1).
    degrees: np.ndarray
    node_features: DenseRows
    #: How many of the similar nodes, which are in falling order, become candidates.
    n_proposing: int = _SIMILAR

    @classmethod
    def of(
        cls,
        graph: Graph,
        pairing: Pairing,
        vectors: np.ndarray,
        history: History | None,
        rng: np.random.Generator,
    ) -> Self:
        """Describe a graph. `pairing` may come from a larger one on the same nodes."""
        nodes, matrix = np.arange(len(graph)), graph.adjacency
        unit = float(np.median(matrix.data)) if matrix.nnz else 1.0
        out = _damped(matrix, nodes, unit)
        back = out.T.tocsr() if graph.directed else out
        sides = pairing.sides.astype(np.int32)
        names = ["out", "similar_sources"]
        if graph.directed:
            names += ["in", "similar_targets"]
        routes = _routes(pairing, graph.directed, history is not None)
        no_vectors = DenseRows.empty(vectors.shape[1], np.int8)
        blank = cls(
            graph.directed,
            sides,
            np.bincount(sides),
            routes,
            {route: _RULE[route] for route in routes if route in _RULE},
            unit,
            LowRank.of(out, _levels(sides, graph.directed), rng),
            history,
            no_vectors.with_rows(nodes, with_row_length(vectors, 1), len(graph)),
            no_vectors,
            {name: SparseRows.empty(np.float16) for name in names},
            np.zeros((3, 0), np.float32),
            DenseRows.empty(_N_NODE_FEATURES, np.float32),
            _MOST_SIMILAR,
        )
        return blank._with_hops(nodes, out, back, rng)._with_summaries(nodes, out)

    def updated(
        self,
        nodes: np.ndarray,
        edges: list[sparse.csr_array],
        vectors: np.ndarray,
        rng: np.random.Generator,
    ) -> Self:
        """Describe these nodes anew from all their arcs, out and in.

        `sides` must have grown already. A node whose row of `vectors` is zero keeps its
        own if it had an edge at the fit, and else gets the mean of those most like it.
        """
        out, back = edges = [_damped(each, nodes, self.unit) for each in edges]
        new = self._with_hops(nodes, out, back, rng)._with_mutual_hops(nodes, self)
        alike = new.hop("similar_sources", nodes) + new.hop("similar_targets", nodes)
        means = product(alike + 1e-3 * (out + back), self.vectors)
        fitted = np.hstack([table[nodes] for table in self.low_rank.fitted])
        stays = np.any(fitted, axis=1) | ~means.any(axis=1)
        means[stays] = self.vectors[nodes[stays]]
        vectors = np.where(vectors.any(axis=1, keepdims=True), vectors, means)
        levels = _levels(self.sides, self.directed)
        return replace(
            new,
            vectors=self.vectors.with_rows(
                nodes, with_row_length(vectors, 1), len(self)
            ),
            low_rank=self.low_rank.folded_in(nodes, edges, new.degrees, levels),
        )._with_summaries(nodes, out)

    def __len__(self) -> int:
        return len(self.sides)

    def _with_hops(
        self,
        nodes: np.ndarray,
        out: sparse.csr_array,
        back: sparse.csr_array,
        rng: np.random.Generator,
    ) -> Self:
        """Replace these nodes' degrees, their edges, and then their similar nodes."""
        degrees = np.empty((3, len(self)), np.float32)
        degrees[:, : self.degrees.shape[1]] = self.degrees
        leaving, arriving = out.sum(axis=1), back.sum(axis=1)
        either = np.maximum(leaving + arriving * self.directed, 1)
        degrees[:, nodes] = leaving, arriving, either
        hops = dict(self.hops)
        for name, rows in [("out", out), ("in", back)][: 1 + self.directed]:
            rows = thinned(rows, BRANCHES, rng)
            hops[name] = hops[name].with_rows(nodes, rows, len(self))
        new = replace(self, degrees=degrees, hops=hops)
        for name in hops.keys() - {"out", "in"}:
            rows = new.cosines(name, nodes, _SIMILAR)
            hops[name] = hops[name].with_rows(nodes, rows, len(self))
        return new

    def _with_mutual_hops(self, nodes: np.ndarray, before: Self) -> Self:
        """Let the old targets that are like a new one lead to it.

        That rewrites many rows, so it is done only each time that a degree doubles.
        """
        old = np.zeros(len(nodes))
        known = nodes < before.degrees.shape[1]
        old[known] = before.degrees[ARRIVING, nodes[known]]
        doubled = (
            np.frexp(self.degrees[ARRIVING, nodes] + 0.5)[1] > np.frexp(old + 0.5)[1]
        )
        name = self._stored_name("similar_targets")
        cosines, others = with_used_columns(self.hops[name][nodes[doubled]])
        ends = cosines.indices, nodes[doubled][entry_rows(cosines)]
        mutual = sparse.csr_array((cosines.data, ends), (len(others), len(self)))
        rows = largest(self.hops[name][others].maximum(mutual), _SIMILAR)
        table = self.hops[name].with_rows(others, largest_first(rows), len(self))
        return replace(self, hops=self.hops | {name: table})

    def _with_summaries(self, nodes: np.ndarray, out: sparse.csr_array) -> Self:
        """Replace these nodes' centroids, and what the ranker is told of each alone."""
        step, similar = transitions(out), self.hop("similar_sources", nodes)
        as_target = self.hop("similar_targets", nodes) if self.directed else similar
        centroids = product(step, self.vectors)
        columns = [
            self.degrees[LEAVING, nodes],
            self.degrees[ARRIVING, nodes],
            similar.sum(axis=1),
            row_maxima(similar),
            as_target.sum(axis=1),
            step @ self.degrees[EITHER],
            sum(table.squared_lengths(nodes) for table in self.low_rank.factors),
            row_dots(centroids, centroids),
            self.side_sizes.take(self.sides[nodes], mode="clip"),
        ]
        features = _log(np.stack(columns, axis=1, dtype=np.float32))
        return replace(
            self,
            centroids=self.centroids.with_rows(nodes, centroids, len(self)),
            node_features=self.node_features.with_rows(nodes, features, len(self)),
        )

    def cosines(
        self, name: str, nodes: np.ndarray, count: int | None = None
    ) -> sparse.csr_array:
        """Return each node's cosines with others, or the best `count`, falling.

        "similar_sources" compares nodes by their targets, and the other by sources. A
        shared hub counts for less.
        """
        own = LEAVING if name == "similar_sources" else ARRIVING
        there, middle = with_used_columns(self.hop(("out", "in")[own], nodes))
        back = self.hop(("in", "out")[own], middle)

        def discount(way: int, rows: np.ndarray) -> np.ndarray:
            return np.maximum(self.degrees[way].take(rows), 1) ** -0.5

        there = scaled(there, discount(own, nodes), discount(1 - own, middle))
        back.data *= discount(own, back.indices)

        def best(part: slice) -> sparse.csr_array:
            cosines = there[part] @ back
            if count is not None:
                cosines = largest_first(largest(cosines, count + 1))
            return kept(cosines, cosines.indices != nodes[part][entry_rows(cosines)])

        costs = np.diff(there.indptr) * (BRANCHES / _PATHS_PER_BLOCK)
        return sparse.vstack(in_threads(best, spans(costs)), format="csr")

    def _stored_name(self, hop: str) -> str:
        return hop if self.directed else _WITHOUT_DIRECTION.get(hop, hop)

    def hop(self, name: str, nodes: np.ndarray) -> sparse.csr_array:
        """Return where one hop leads from each of these nodes, and its weight."""
        if (table := self.hops.get(self._stored_name(name))) is not None:
            return table[nodes]
        if name == "stay":
            parts = np.ones(len(nodes), np.float32), nodes, np.arange(len(nodes) + 1)
            return sparse.csr_array(parts, (len(nodes), len(self)))
        assert self.history is not None
        return self.history.hop(name, nodes)

    def blocks(self, sources: np.ndarray, n_pairs: np.ndarray | int) -> list[slice]:
        """Cut the sources into runs whose paths and pairs fit in a little memory."""
        n_edges = sum(
            self.hops[n].lengths(sources) for n in self.hops.keys() & {"out", "in"}
        )
        costs = n_edges * (BRANCHES / _PATHS_PER_BLOCK) + n_pairs / _PAIRS_PER_BLOCK
        return spans(np.maximum(costs, 1 / _ROWS_PER_BLOCK))

    def paths(self, sources: np.ndarray) -> dict[Route, Paths]:
        """Follow every route from these sources."""
        starts = {name: self.hop(name, sources) for name in dict(self.routes)}
        return {
            (first, second): Paths(
                starts[first], self.hop(second, starts[first].indices)
            )
            for first, second in self.routes
        }

    def proposals(self, route: Route, paths: Paths) -> sparse.csr_array:
        """Sum the stronger paths of a route, to each target that they reach."""
        first, second = paths
        weights, steps = first.data, np.arange(first.nnz, dtype=np.int32)
        if route == COMMON_NEIGHBOURS:  # resource allocation
            weights = weights / self.degrees[EITHER].take(first.indices)
        if route[1].startswith("similar"):
            second = leading(second, self.n_proposing)
        shape = first.shape[0], first.nnz
        return sparse.csr_array((weights, steps, first.indptr), shape) @ second

    def features(
        self, sources: np.ndarray, paths: dict[Route, Paths], pairs: sparse.csr_array
    ) -> tuple[np.ndarray, np.ndarray]:
        """Describe each entry of `pairs`, which has a row for each source.

        Also return a score that needs no training: by paths, and failing those by
        vectors and popularity.
        """
        rows, targets, finder = entry_rows(pairs), pairs.indices, PairFinder(pairs)
        sums = {route: self._path_sums(each, finder) for route, each in paths.items()}
        products = self._products(sources, rows, targets)
        own, theirs = self.node_features[sources][rows], self.node_features[targets]
        columns = [_log(np.vstack([*sums.values()]).T), products, own, theirs]
        by_paths = sum(w * (sums[route][0] + 1e-4) for route, w in self.rule.items())
        cosines = np.maximum(products[:, -2], products[:, -1])
        rule = np.log(by_paths) + cosines + 0.1 * theirs[:, _POPULARITY]
        if (history := self.history) is not None:
            between = history.pair_features(sources, finder)
            distinct, places = np.unique(targets, return_inverse=True)
            columns += [
                between,
                history.node_features(sources)[rows],
                history.node_features(distinct)[places],
            ]
            lately, trend = between[:, 1], np.log(history.trend(distinct) + 0.1)
            rule += lately + 0.3 * trend[places]
        return np.hstack(columns), rule

    def contributions(self, u: np.ndarray, v: np.ndarray) -> sparse.csr_array:
        """Return a row for each pair: how much each neighbour of u leads on to v."""
        onward = self.cosines("similar_targets", v) + self.hop("stay", v)
        if COMMON_NEIGHBOURS in self.routes:
            onward += scaled(self.hop("in", v), None, 1 / self.degrees[EITHER])
        first = self.hop("out", u)
        if self.history is not None:
            first = first + self.hop("recent_out", u) + self.hop("last_out", u)
        return first.multiply(onward)

    def _path_sums(self, paths: Paths, pairs: PairFinder) -> np.ndarray:
        """Return each pair's resource allocation, plain sum, and best path."""
        first, second = paths
        places = pairs.find(second.indptr[first.indptr], second.indices)
        hits = np.flatnonzero(places >= 0)
        counts = np.diff(np.searchsorted(hits, second.indptr))
        values = first.data.repeat(counts) * second.data.take(hits)
        degrees = self.degrees[EITHER].take(first.indices).repeat(counts)
        sums, places = (
            np.zeros((3, pairs.n_pairs), np.float32),
            places.take(hits).astype(np.intp),
        )
        np.add.at(sums[0], places, values / degrees)
        np.add.at(sums[1], places, values)
        np.maximum.at(sums[2], places, values)
        return sums

    def _products(
        self, sources: np.ndarray, rows: np.ndarray, v: np.ndarray
    ) -> np.ndarray:
        """Return low-rank entries, then cosines with the source and its targets."""
        u = sources[rows]
        swap = np.greater(*(_levels(self.sides[end], self.directed) for end in (u, v)))
        lower, higher = np.where(swap, v, u), np.where(swap, u, v)
        vectors, centroids = self.vectors[sources], self.centroids[sources]
        products = np.empty((len(u), self.low_rank.filters.shape[1] + 2), np.float32)
        for part in blocks(len(u), _PAIRS_IN_CACHE):
            products[part, :-2] = self.low_rank.entries(lower[part], higher[part])
            targets = self.vectors[v[part]]
            products[part, -2] = row_dots(vectors.take(rows[part], 0), targets)
            products[part, -1] = row_dots(centroids.take(rows[part], 0), targets)
        # Undo the normalization, and spread the values as a logarithm would.
        scale = 50 * np.sqrt(self.degrees[LEAVING, u] * self.degrees[ARRIVING, v])
        products[:, :-2] = np.arcsinh(products[:, :-2] * scale[:, None])
        return products


def _routes(pairing: Pairing, directed: bool, dated: bool) -> list[Route]:
    possible = pairing.possible
    # From a user, two steps lead only to users.
    two_steps = bool((possible @ possible).multiply(possible).sum())
    routes = [ITEM_KNN, USER_KNN] + [COMMON_NEIGHBOURS] * two_steps
    routes += _AGAINST_ARCS * directed
    if dated:
        routes += _DATED + _DATED_TWO_STEPS * two_steps + _DATED_AGAINST_ARCS * directed
    return routes


def _levels(sides: np.ndarray, directed: bool) -> np.ndarray:
    """Return a number for each node. No arc to a lower number is factorized.

    Without direction it is the side, as the block of users by items holds all that is
    known. With direction it is 0.
    """
    return sides * (not directed)


def _log(values: np.ndarray) -> np.ndarray:
    return np.log(values + 1e-4)


def _damped(rows: sparse.csr_array, nodes: np.ndarray, unit: float) -> sparse.csr_array:
    """Drop the self-loops from these nodes' rows, and let no edge drown the others."""
    rows = kept(rows, rows.indices != nodes[entry_rows(rows)])
    weights = np.log2(1 + np.clip(rows.data / unit, 1e-2, 1e3))
    return with_entries(rows, weights.astype(np.float32))
