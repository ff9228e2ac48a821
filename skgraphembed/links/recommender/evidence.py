"""The tables that describe a graph's nodes, at a cost that hubs cannot blow up."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from ..._utils.storage import stored_as
from ..._utils.threads import in_threads, spans
from ...graph import Graph
from ...linalg.csr import row_maxima, scaled, transitions, with_entries
from ...linalg.dense import row_dots, with_row_length
from ...linalg.top_k import sparse_top_k
from .history import History
from .low_rank import LowRank
from .routes import RULE_WEIGHTS, Paths, Route, choose_routes
from .tables import DenseRows, SparseRows, product, with_used_columns, without_self

#: A hop leaves a node by at most so many edges, or to so many similar nodes.
_MAX_EDGES, _MAX_SIMILAR = 512, 80
#: Paths that end at the most similar nodes alone find candidates as good.
_N_PROPOSING = 50
#: These bound the memory that a thread needs for one block of sources.
_EDGES_PER_BLOCK, _PAIRS_PER_BLOCK, _SOURCES_PER_BLOCK = 2**13, 2**15, 128
_WITHOUT_DIRECTION = {"in": "out", "similar_targets": "similar_sources"}
_N_NODE_FEATURES = 9
#: The rows of `Evidence.degrees`. The first two are also columns of `node_features`.
LEAVING, ARRIVING, EITHER = range(3)


@stored_as("link_evidence")
@dataclass(frozen=True, eq=False)
class Evidence:
    """Sparse hops between nodes, and tables with a row for each node."""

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
    #: The hops along edges and to similar nodes, of which the most similar come first.
    hops: dict[str, SparseRows]
    #: The weight that leaves each node, arrives at it, and does either (at least 1).
    degrees: np.ndarray
    node_features: DenseRows
    #: How many of a node's similar nodes become candidates.
    n_proposing: int = _N_PROPOSING

    @classmethod
    def of(
        cls,
        graph: Graph,
        vectors: np.ndarray,
        dated: bool,
        seed: int,
        whole: Graph | None = None,
    ) -> Self:
        """Describe a graph, with its times if it is `dated`.

        In training, `whole` is the graph before edges were hidden. It decides the sides
        and the unit of age, so that features mean the same as they will later.
        """
        whole = graph if whole is None else whole
        rng, history = np.random.default_rng(seed), None
        if dated:
            n_events = len(whole.events)
            history = History.of(graph.events, len(graph), graph.directed, n_events)
        nodes, matrix = np.arange(len(graph)), graph.adjacency
        unit = float(np.median(matrix.data)) if matrix.nnz else 1.0
        # Each has a row for each node, with the arcs that leave it or arrive at it.
        leaving = _damped(matrix, nodes, unit)
        arriving = leaving.T.tocsr() if graph.directed else leaving
        sides = whole.pairing.sides.astype(np.int32)
        routes = choose_routes(whole.pairing, graph.directed, dated)
        no_vectors = DenseRows.empty(vectors.shape[1], np.int8)
        hop_names = ["out", "similar_sources"]
        if graph.directed:
            hop_names += ["in", "similar_targets"]

        # The tables that start empty are filled by the steps that `updated` takes too.
        evidence = cls(
            directed=graph.directed,
            sides=sides,
            side_sizes=np.bincount(sides),
            routes=routes,
            rule={each: RULE_WEIGHTS[each] for each in routes if each in RULE_WEIGHTS},
            unit=unit,
            low_rank=LowRank.of(leaving, levels_of(sides, graph.directed), rng),
            history=history,
            vectors=no_vectors.with_rows(
                nodes, with_row_length(vectors, 1), len(nodes)
            ),
            centroids=no_vectors,
            hops={name: SparseRows.empty(np.float32) for name in hop_names},
            degrees=np.zeros((3, 0), np.float32),
            node_features=DenseRows.empty(_N_NODE_FEATURES, np.float32),
        )
        evidence = evidence._with_edges(nodes, leaving, arriving)
        return evidence._with_node_features(nodes, leaving)

    def updated(
        self,
        nodes: np.ndarray,
        leaving: sparse.csr_array,
        arriving: sparse.csr_array,
        vectors: np.ndarray,
    ) -> Self:
        """Describe these nodes anew from all their arcs. `sides` has grown already."""
        leaving = _damped(leaving, nodes, self.unit)
        arriving = _damped(arriving, nodes, self.unit)
        new = self._with_edges(nodes, leaving, arriving)
        new = new._with_vectors(nodes, vectors, leaving + arriving)
        levels = levels_of(self.sides, self.directed)
        low_rank = new.low_rank.folded_in(
            nodes, (leaving, arriving), new.degrees, levels
        )
        return replace(new, low_rank=low_rank)._with_node_features(nodes, leaving)

    def __len__(self) -> int:
        return len(self.sides)

    def _with_edges(
        self, nodes: np.ndarray, leaving: sparse.csr_array, arriving: sparse.csr_array
    ) -> Self:
        """Replace these nodes' degrees, and their hops to linked and similar nodes."""
        degrees = np.empty((3, len(self)), np.float32)
        degrees[:, : self.degrees.shape[1]] = self.degrees
        weight_out, weight_in = leaving.sum(axis=1), arriving.sum(axis=1)
        either = weight_out + weight_in if self.directed else weight_out
        degrees[:, nodes] = weight_out, weight_in, np.maximum(either, 1)

        hops = dict(self.hops)
        for name, edges in ("out", leaving), ("in", arriving):
            if name in hops:
                heaviest = sparse_top_k(edges, _MAX_EDGES)
                hops[name] = hops[name].with_rows(nodes, heaviest, len(self))
        linked = replace(self, degrees=degrees, hops=dict(hops))

        # Nodes are compared by the hops that have just been replaced.
        for name in "similar_sources", "similar_targets":
            if name in hops:
                similar = linked.similarity(name, nodes, _MAX_SIMILAR)
                hops[name] = hops[name].with_rows(nodes, similar, len(self))
        return replace(linked, hops=hops)

    def _with_vectors(
        self, nodes: np.ndarray, vectors: np.ndarray, edges: sparse.csr_array
    ) -> Self:
        """Replace these nodes' vectors.

        Where the given one is zero, a node keeps its own if it had an edge at the fit.
        Otherwise it gets the mean of its similar nodes, or failing those of its
        neighbours.
        """
        similar = self.hop("similar_sources", nodes)
        similar = similar + self.hop("similar_targets", nodes)
        means = product(similar + 1e-3 * edges, self.vectors)
        unchanged = self.low_rank.was_fitted(nodes) | ~means.any(axis=1)
        means[unchanged] = self.vectors[nodes[unchanged]]
        vectors = np.where(vectors.any(axis=1, keepdims=True), vectors, means)
        table = self.vectors.with_rows(nodes, with_row_length(vectors, 1), len(self))
        return replace(self, vectors=table)

    def _with_node_features(self, nodes: np.ndarray, leaving: sparse.csr_array) -> Self:
        """Replace these nodes' centroids, and the features of each node alone."""
        step = transitions(leaving)
        centroids = product(step, self.vectors)
        as_source = self.hop("similar_sources", nodes)
        as_target = self.hop("similar_targets", nodes) if self.directed else as_source
        columns = [
            self.degrees[LEAVING, nodes],
            self.degrees[ARRIVING, nodes],
            as_source.sum(axis=1),
            row_maxima(as_source),
            as_target.sum(axis=1),
            step @ self.degrees[EITHER],
            self.low_rank.leverage(nodes),
            row_dots(centroids, centroids),
            self.side_sizes.take(self.sides[nodes], mode="clip"),
        ]
        features = np.log(np.stack(columns, axis=1, dtype=np.float32) + 1e-4)
        return replace(
            self,
            centroids=self.centroids.with_rows(nodes, centroids, len(self)),
            node_features=self.node_features.with_rows(nodes, features, len(self)),
        )

    def similarity(
        self, name: str, nodes: np.ndarray, k: int | None = None
    ) -> sparse.csr_array:
        """Return each node's cosines with others; with `k`, the best, highest first.

        "similar_sources" compares nodes by their targets, and "similar_targets" by
        their sources. A shared hub counts for less.
        """
        if name == "similar_sources":
            forth, back, own_degree, shared_degree = "out", "in", LEAVING, ARRIVING
        else:
            forth, back, own_degree, shared_degree = "in", "out", ARRIVING, LEAVING

        def discount(degree: int, rows: np.ndarray) -> np.ndarray:
            return np.maximum(self.degrees[degree].take(rows), 1) ** -0.5

        first, shared = with_used_columns(self.hop(forth, nodes))
        first = scaled(
            first, discount(own_degree, nodes), discount(shared_degree, shared)
        )
        second = self.hop(back, shared)
        second.data *= discount(own_degree, second.indices)

        def compare(block: slice) -> sparse.csr_array:
            cosines = first[block] @ second
            if k is not None:  # One more, as the node itself is among them.
                cosines = sparse_top_k(cosines, k + 1, sort=True)
            return without_self(cosines, nodes[block])

        costs = np.diff(first.indptr) / _EDGES_PER_BLOCK
        return sparse.vstack(in_threads(compare, spans(costs)), format="csr")

    def has_edges(self, nodes: np.ndarray) -> np.ndarray:
        """Mark those of the nodes that have an edge to or from another."""
        return self.degrees[LEAVING, nodes] + self.degrees[ARRIVING, nodes] > 0

    def hop(self, name: str, nodes: np.ndarray) -> sparse.csr_array:
        """Return where one hop leads from each of these nodes, and its weight."""
        if not self.directed:
            name = _WITHOUT_DIRECTION.get(name, name)
        if name in self.hops:
            return self.hops[name][nodes]
        if name == "stay":
            parts = np.ones(len(nodes), np.float32), nodes, np.arange(len(nodes) + 1)
            return sparse.csr_array(parts, (len(nodes), len(self)))
        assert self.history is not None
        return self.history.hop(name, nodes)

    def paths(self, sources: np.ndarray) -> dict[Route, Paths]:
        """Follow every route from these sources."""
        first_hops = {first for first, _ in self.routes}
        starts = {name: self.hop(name, sources) for name in first_hops}
        paths = {}
        for first, second in self.routes:
            start = starts[first]
            paths[first, second] = Paths(start, self.hop(second, start.indices))
        return paths

    def blocks(self, sources: np.ndarray, n_pairs: np.ndarray) -> list[slice]:
        """Cut the sources into runs whose paths and pairs fit in a little memory."""
        n_edges = self.hops["out"].lengths(sources)
        if self.directed:
            n_edges += self.hops["in"].lengths(sources)
        costs = n_edges / _EDGES_PER_BLOCK + n_pairs / _PAIRS_PER_BLOCK
        return spans(np.maximum(costs, 1 / _SOURCES_PER_BLOCK))


def levels_of(sides: np.ndarray, directed: bool) -> np.ndarray:
    """Return the levels for `LowRank`, which leaves out arcs to a lower level.

    Without direction, items by users only mirrors users by items, so it is left out.
    """
    return np.zeros_like(sides) if directed else sides


def _damped(rows: sparse.csr_array, nodes: np.ndarray, unit: float) -> sparse.csr_array:
    """Drop the self-loops from these nodes' rows, and let no edge drown the others."""
    rows = without_self(rows, nodes)
    weights = np.log2(1 + np.clip(rows.data / unit, 1e-2, 1e3))
    return with_entries(rows, weights.astype(np.float32))
