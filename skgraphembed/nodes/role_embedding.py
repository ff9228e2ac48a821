"""Vectors for structural roles, after ReFeX (Henderson et al., 2011)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from .._utils.estimator import with_parameters
from .._utils.parameters import integer
from .._utils.storage import stored_as
from .._utils.threads import blocks, in_threads
from ..base import NodeEmbedder
from ..embedding.encoding import Encoding
from ..embedding.extension import Arrivals
from ..graph import Graph
from ..linalg.csr import without_loops
from ..linalg.dense import widened
from ..linalg.randomized import principal_axes
from .functions.bilinear import fit_bilinear
from .functions.edges import edges_around, sample
from .functions.structure import WIDER_MEASURES, own_measures, summarised

# Where the soft steps lie, in standard deviations, and how steep and high they are.
_STEPS = np.linspace(-1.5, 1.5, 6, dtype=np.float32)
_STEEPNESS, _STEP_HEIGHT, _SLOPE = 2, 0.4, 0.3
_LEAST_SPREAD = 0.05
_ROWS_PER_BLOCK = 512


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

    _inductive = True
    _rules = {"reach": integer(0, 3)}

    def _peak_bytes(self, graph: Graph) -> float:
        measures = 7 * 4**self.reach if graph.directed else 4 * 2**self.reach
        per_node = 8.0 * self.n_components + 16 * measures
        return per_node * graph.n_nodes + 80 * graph.adjacency.nnz

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        weights = without_loops(graph.adjacency).data
        unit = float(np.median(weights)) if len(weights) else 1.0
        directed, reach = graph.directed, int(self.reach)
        levels = _levels(graph.adjacency, directed, unit, reach)
        axes = _Axes.learn(levels, self.n_components, np.random.default_rng(seed))
        vectors = axes(levels)
        encoder = RoleEncoder(unit, directed, reach, axes, levels[:-1])
        return Encoding(vectors, fit_bilinear(vectors, graph.adjacency, seed), encoder)


@stored_as("role_encoder")
@dataclass(frozen=True)
class RoleEncoder:
    """The function that `RoleEmbedding` learns."""

    unit: float
    directed: bool
    reach: int
    axes: "_Axes"
    kept: list[np.ndarray]

    def encode(self, graph: Graph) -> np.ndarray:
        return self.axes(_levels(graph.adjacency, self.directed, self.unit, self.reach))

    def encode_arrivals(self, arrivals: Arrivals) -> np.ndarray:
        """Measure the new nodes and their neighbours afresh, and no one farther."""
        near, _ = edges_around(arrivals.graph, arrivals.rows)
        rows, edges = edges_around(arrivals.graph, near)
        n_new = len(arrivals.rows)
        levels = [own_measures(edges, self.directed, self.unit)]
        for kept in self.kept:
            fitted = n_new + np.flatnonzero(rows[n_new:] < len(kept))
            farther = fitted[fitted >= len(near)]
            levels[-1][farther] = kept[rows[farther]]
            if len(levels) == 1:
                levels[0][fitted, WIDER_MEASURES] = kept[rows[fitted], WIDER_MEASURES]
            levels.append(summarised(levels[-1], edges, self.directed))
        return self.axes([level[:n_new] for level in levels])


def _levels(
    adjacency: sparse.csr_array, directed: bool, unit: float, reach: int
) -> list[np.ndarray]:
    """Return the nodes' own measures, then their summaries from each step away."""
    levels = [own_measures(adjacency, directed, unit)]
    for _ in range(reach):
        levels.append(summarised(levels[-1], adjacency, directed))
    return levels


@stored_as("role_axes")
@dataclass(frozen=True)
class _Axes:
    """From the measures of nodes to their vectors."""

    mean: np.ndarray
    spread: np.ndarray
    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def learn(
        cls, levels: list[np.ndarray], width: int, rng: np.random.Generator
    ) -> Self:
        rows = sample(np.flatnonzero(levels[0].any(axis=1)), rng)
        measures = np.hstack([level[rows if len(rows) else [0]] for level in levels])
        mean = measures.mean(axis=0, dtype=float).astype(np.float32)
        spread = np.maximum((measures - mean).std(axis=0), _LEAST_SPREAD)
        table = _with_steps(measures - mean, spread)
        centre = table.mean(axis=0, dtype=float).astype(np.float32)
        table -= centre
        axes = principal_axes(table, width)[1]
        if not axes.size:  # all nodes are alike, but those of other graphs may not be
            axes = np.eye(table.shape[1], width)
        return cls(mean, spread, centre, widened(axes, width).astype(np.float32))

    def __call__(self, levels: list[np.ndarray]) -> np.ndarray:
        vectors = np.empty((len(levels[0]), self.axes.shape[1]), np.float32)

        def fill(rows: slice) -> None:
            measures = np.hstack([level[rows] for level in levels])
            table = _with_steps(measures - self.mean, self.spread) - self.centre
            vectors[rows] = table @ self.axes

        in_threads(fill, blocks(len(vectors), _ROWS_PER_BLOCK))
        vectors[~levels[0].any(axis=1)] = 0
        return vectors


def _with_steps(centred: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Add soft steps along each measure, so that a linear model can pick a range."""
    standard = centred / spread
    steps = [
        np.tanh(_STEEPNESS * (standard - at)) * (_STEP_HEIGHT * spread) for at in _STEPS
    ]
    return np.hstack([_SLOPE * centred, *steps])
