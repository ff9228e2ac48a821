"""Vectors for structural roles, after ReFeX (Henderson et al., 2011)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from .._utils.estimator import with_parameters
from .._utils.parameters import integer
from .._utils.storage import stored_as
from .._utils.threads import blocks, in_threads, spans
from ..base import NodeEmbedder
from ..embedding.encoding import Encoding
from ..embedding.extension import Arrivals
from ..graph import Graph
from ..linalg.csr import entry_rows, transitions, with_entries, without_loops
from ..linalg.dense import widened
from ..linalg.propagate import propagate, step_matrix
from ..linalg.randomized import principal_axes
from .inductive import Bilinear, by_direction, edges_around, sample

#: Each measure is soft-binned by sigmoids at these thresholds, in standard deviations.
#: They, their steepness and height, and the weight of the measure itself are judged on
#: the airports of the roles benchmark and on the planted shapes of the tests.
_THRESHOLDS = np.linspace(-1.5, 1.5, 6, dtype=np.float32)
_STEEPNESS, _HEIGHT, _LINEAR_WEIGHT = 2, 0.4, 0.3
#: A measure that hardly varies is binned as if it had this standard deviation.
_MIN_DEVIATION = 0.05
#: The local measures that need more than a node's own edges: triangles and inflow.
_TWO_STEP_MEASURES = slice(-2, None)
_ROWS_PER_BLOCK, _PATHS_PER_BLOCK = 512, 2**21


@with_parameters
class RoleEmbedding(NodeEmbedder):
    """Vectors that are alike for nodes in like positions, however far apart.

    Hubs lie with hubs, bridges with bridges and leaves with leaves. Each node is
    described by its degrees, weights and triangles, and by the sums and means of those
    of its neighbours and of theirs. Positions that cannot be told apart get equal
    vectors, also in different graphs. Ids, attributes and self-loops are not used,
    and a node without edges has zeros.

    `fit` learns a function, so `transform` also takes a graph that it never saw. The
    decoder is a least-squares estimate of which roles link to which.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output. A graph with few roles leaves the last columns zero.
    reach : int, default=2
        From how many steps away other nodes are summarised, from 0 to 3.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    handle_unknown, random_state, memory, verbose
        The same for every node method: see "Shared parameters" in the manual.

    References
    ----------
    Henderson et al., "It's Who You Know: Graph Mining Using Recursive Structural
    Features", 2011.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import RoleEmbedding
    >>> model = RoleEmbedding().fit(nx.barbell_graph(5, 3))
    >>> model.most_similar([4], k=1)  # the gate of the other clique
    [[8]]
    >>> model.transform(nx.lollipop_graph(5, 9)).shape
    (14, 128)
    """

    graph: Any = None
    n_components: int = 128
    reach: int = 2
    n_jobs: int | None = None
    handle_unknown: str = "error"
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False

    inductive = True
    _rules = {"reach": integer(0, 3)}
    _bytes_per_arc = 36

    @property
    def _tables(self) -> float:  # type: ignore[override]
        # Each step of reach doubles the measures, which are summed in float64.
        return 2 + 16 * 2**self.reach / self.n_components

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        weights = without_loops(graph.adjacency).data
        unit = float(np.median(weights)) if len(weights) else 1.0
        levels = _measure(graph, unit, int(self.reach))
        pca = BinnedPCA.fit(levels, self.n_components, np.random.default_rng(seed))
        vectors, encoder = pca.transform(levels), RoleEncoder(unit, pca, levels[:-1])
        return Encoding(vectors, Bilinear.fit(vectors, graph.adjacency, seed), encoder)


@stored_as("role_encoder")
@dataclass(frozen=True)
class RoleEncoder:
    """The function that `RoleEmbedding` learns."""

    #: The median weight at fit, which is the unit of all weights.
    median_weight: float
    pca: "BinnedPCA"
    #: The fitted nodes' measures, but for the last level: one for each step of reach.
    levels: list[np.ndarray]

    def encode(self, graph: Graph) -> np.ndarray:
        """Return the vectors of all nodes of a graph."""
        return self.pca.transform(_measure(graph, self.median_weight, len(self.levels)))

    def encode_arrivals(self, arrivals: Arrivals) -> np.ndarray:
        """Measure the new nodes and their neighbours afresh, and no one farther."""
        near, _ = edges_around(arrivals.graph, arrivals.rows)
        rows, edges = edges_around(arrivals.graph, near)
        n_new, directed = len(arrivals.rows), arrivals.graph.first.directed
        levels = [_local_measures(edges, directed, self.median_weight)]
        for level, at_fit in enumerate(self.levels):
            # The edges at hand are too few to measure the nodes two steps away, and the
            # triangles and inflow of those one step away. They keep the fit's values.
            fitted = n_new + np.flatnonzero(rows[n_new:] < len(at_fit))
            farther = fitted[fitted >= len(near)]
            levels[level][farther] = at_fit[rows[farther]]
            if level == 0:
                columns = _TWO_STEP_MEASURES
                levels[0][fitted, columns] = at_fit[rows[fitted], columns]
            levels.append(_aggregated(levels[-1], edges, directed))
        return self.pca.transform([level[:n_new] for level in levels])


def _measure(graph: Graph, unit: float, reach: int) -> list[np.ndarray]:
    """Return the nodes' local measures, and `reach` levels of recursive aggregates."""
    levels = [_local_measures(graph.adjacency, graph.directed, unit)]
    for _ in range(reach):
        levels.append(_aggregated(levels[-1], graph.adjacency, graph.directed))
    return levels


def _local_measures(
    adjacency: sparse.csr_array, directed: bool, unit: float
) -> np.ndarray:
    """Return the logarithms of degrees, sums of weights, triangles and inflow.

    Inflow is how many walkers reach the node if every node sends out one for a step.
    It is high for the hub of many leaves.
    """
    directions = by_direction(adjacency, directed)
    both = directions[0] + directions[1] if directed else directions[0]
    counts = [np.diff(edges.indptr) for edges in directions]
    counts += [edges.sum(axis=1) / unit for edges in directions]
    if directed:  # beside the two degrees, this tells how many edges are mutual
        counts.append(np.diff(both.indptr))
    counts += [np.sqrt(1 + triangles(both)) - 1, transitions(both).sum(axis=0)]
    return np.log1p(np.column_stack(counts)).astype(np.float32)


def _aggregated(
    measures: np.ndarray, adjacency: sparse.csr_array, directed: bool
) -> np.ndarray:
    """Return the neighbours' sum and weighted mean of each measure, by direction."""
    directions, width = by_direction(adjacency, directed), measures.shape[1]
    aggregates = np.empty((len(measures), len(directions), 2, width), np.float32)
    # In float64, or the order of a hub's neighbours would show in its sums.
    for direction, edges in enumerate(directions):
        links = with_entries(edges, np.ones(edges.nnz))
        sums = propagate(links, np.expm1(measures, dtype=float))
        aggregates[:, direction, 0] = np.log1p(sums, out=sums)
        aggregates[:, direction, 1] = propagate(
            step_matrix(edges, dtype=float), measures
        )
    return aggregates.reshape(len(measures), 2 * len(directions) * width)


def triangles(edges: sparse.csr_array) -> np.ndarray:
    """Count the triangles at each node of a symmetric matrix without loops.

    Each edge is turned towards its end of higher degree. A hub then has few edges of
    its own, and the pairs of its neighbours are never listed.
    """
    degrees = np.diff(edges.indptr)
    rank = np.argsort(np.argsort(degrees, kind="stable")).astype(edges.indices.dtype)
    low, high = rank[entry_rows(edges)], rank[edges.indices]
    ends = low[low < high], high[low < high]
    up = sparse.csr_array((np.ones(len(ends[0]), np.int32), ends), edges.shape)
    # An edge joins a triangle's lowest node to its highest, or its middle one to it.
    outer, upper = _closed_paths(up, up), _closed_paths(up.T.tocsr(), up)
    return (outer.sum(axis=1) + outer.sum(axis=0) + upper.sum(axis=1))[rank]


def _closed_paths(first: sparse.csr_array, up: sparse.csr_array) -> sparse.csr_array:
    """Return ``(first @ up) * up``, without holding the whole product."""
    parts = spans(first @ (np.diff(up.indptr) / _PATHS_PER_BLOCK)) or [slice(0)]
    closed = in_threads(lambda rows: (first[rows] @ up) * up[rows], parts)
    return sparse.vstack(closed, format="csr")


@stored_as("role_axes")
@dataclass(frozen=True)
class BinnedPCA:
    """The principal components of the nodes' soft-binned measures."""

    mean: np.ndarray
    deviation: np.ndarray
    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def fit(
        cls, levels: list[np.ndarray], width: int, rng: np.random.Generator
    ) -> Self:
        """Fit the bins and the axes on a sample of the nodes that have an edge."""
        local = levels[0]
        # The sample must not miss a role that stands out, such as the only triangle.
        linked = sample(np.flatnonzero(local.any(axis=1)), rng)
        measures = _side_by_side(levels, np.union1d(linked, local.argmax(axis=0)))
        mean = measures.mean(axis=0, dtype=float).astype(np.float32)
        measures -= mean
        deviation = np.maximum(measures.std(axis=0), _MIN_DEVIATION)
        table = _binned(measures, deviation)
        centre = table.mean(axis=0, dtype=float).astype(np.float32)
        _, axes = principal_axes(table - centre, width)
        if not axes.size:  # all nodes are alike, but those of other graphs may not be
            axes = np.eye(table.shape[1], width)
        return cls(mean, deviation, centre, widened(axes, width).astype(np.float32))

    def transform(self, levels: list[np.ndarray]) -> np.ndarray:
        """Return a vector for each row, and zeros for a node without edges."""
        vectors = np.empty((len(levels[0]), self.axes.shape[1]), np.float32)

        def fill(rows: slice) -> None:
            table = _binned(_side_by_side(levels, rows) - self.mean, self.deviation)
            vectors[rows] = (table - self.centre) @ self.axes

        in_threads(fill, blocks(len(vectors), _ROWS_PER_BLOCK))
        vectors[~levels[0].any(axis=1)] = 0
        return vectors


def _side_by_side(levels: list[np.ndarray], rows: np.ndarray | slice) -> np.ndarray:
    return np.hstack([level[rows] for level in levels])


def _binned(centred: np.ndarray, deviation: np.ndarray) -> np.ndarray:
    """Add sigmoids along each measure, so that a linear model can pick out a range."""
    standard = centred / deviation
    sigmoids = [
        np.tanh(_STEEPNESS * (standard - threshold)) * (_HEIGHT * deviation)
        for threshold in _THRESHOLDS
    ]
    return np.hstack([_LINEAR_WEIGHT * centred, *sigmoids])
