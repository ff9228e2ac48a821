"""Laplacian eigenmaps (Belkin and Niyogi, 2003)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._utils.estimator import with_parameters
from .._utils.parameters import one_of
from .._utils.storage import stored_as
from ..embedding.decoders import Ranker, RowMap, SquaredDistance, Targets
from ..embedding.encoding import Encoding
from ..graph import Graph
from ..linalg.solvers import SOLVER_RULES, Solver
from .features import Factorization, eigenmaps, without_unit

#: Far beyond any squared distance within a component.
_FARTHER_THAN_ANY = 1e9


@with_parameters
class LaplacianEigenmaps(Factorization):
    """The smoothest non-constant functions on the graph.

    Minimizes the sum over edges of weight times squared distance, with the lowest
    non-trivial eigenvectors of the Laplacian L = D − A. The decoder is
    ``‖z_u − z_v‖²``, so smaller means more alike. A directed graph is symmetrized.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output.
    laplacian : {"normalized", "unnormalized"}, default="normalized"
        Solve Lv = λDv, or Lv = λv.
    solver : {"auto", "arpack", "block"}, default="auto"
        "auto" takes SciPy's ARPACK up to 10,000 nodes, then the quicker "block".
    tol : float, optional
        The solver's relative residual: by default 1e-4, but 0.02 for "block",
        and for "auto" above 10,000 nodes.
    normalize : bool, default=True
        Give the smoother eigenvectors more weight, give unconnected parts different
        vectors, and scale each row to a Euclidean norm of 2. If False, return the
        eigenvectors.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    handle_unknown, random_state, memory, verbose
        The same for every node method: see "Shared parameters" in the manual.

    References
    ----------
    Belkin and Niyogi, "Laplacian Eigenmaps for Dimensionality Reduction and Data
    Representation", 2003.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import LaplacianEigenmaps
    >>> model = LaplacianEigenmaps(n_components=1, normalize=False)
    >>> line = model.fit_transform(nx.path_graph(4))[:, 0]
    >>> (line / line[0]).round(3)
    array([ 1. ,  0.5, -0.5, -1. ], dtype=float32)
    """

    laplacian: str = "normalized"

    _rules = SOLVER_RULES | {"laplacian": one_of("normalized", "unnormalized")}
    _tables, _bytes_per_arc = 7.5, 60

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        solver = Solver(self.solver, self.tol, graph.n_nodes, seed)
        adjacency, unit = without_unit(graph.to_undirected().adjacency)
        masses = adjacency.sum(axis=1)
        if self.laplacian == "unnormalized":
            # Equal masses leave the vectors alone, and put λ on the scale of a walk.
            masses, unit = np.full(len(masses), masses.mean()), 1 / masses.mean()
        width = min(self.n_components, graph.n_nodes)
        features, vectors, components = eigenmaps(adjacency, masses, width, solver)
        table = vectors / np.sqrt(masses * unit)[:, None].astype(np.float32)
        decoder = DistanceInComponents(table, table, components)
        return Encoding(features if self.normalize else table, decoder)


@stored_as("distance_in_components")
@dataclass(frozen=True)
class DistanceInComponents(SquaredDistance):
    """Squared distance, ranking a node's own component first.

    Every component is centred on the origin, so nearness across them means nothing.
    """

    components: np.ndarray

    def ranker(self, targets: Targets) -> Ranker:
        nearness, theirs = super().ranker(targets), self.components[targets]

        def own_first(sources: DistanceInComponents) -> np.ndarray:
            apart = sources.components[:, None] != theirs
            return nearness(sources) - _FARTHER_THAN_ANY * apart

        return own_first

    def with_rows(self, remap: RowMap, origins: np.ndarray) -> Self:
        moved = super().with_rows(remap, origins)
        return replace(moved, components=self.components[origins])
