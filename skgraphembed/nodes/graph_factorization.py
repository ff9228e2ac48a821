"""Graph factorization (Ahmed et al., 2013)."""

import numpy as np
from scipy import sparse

from .._utils.estimator import with_parameters
from .._utils.parameters import NONE, number, one_of
from .._utils.threads import blocks, in_threads, progress
from ..embedding.decoders import InnerProduct
from ..embedding.encoding import Encoding
from ..graph import Graph
from ..linalg.csr import entry_rows, with_entries
from ..linalg.dense import RowBlocks, row_dots
from ..linalg.solvers import SOLVER_RULES, Solver
from .features import Factorization, features_by_component, without_unit

#: Stop when a step gains less than this share of the loss of all-zero vectors.
_TOLERANCE = 1e-4
_MAX_STEPS = 2_000
_EDGES_PER_BLOCK = 2048


@with_parameters
class GraphFactorization(Factorization):
    """Vectors whose inner products are the edge weights.

    Minimizes ``Σ (A[u, v] − z_u · z_v)² + alpha Σ ‖z_u‖²``. The decoder is
    ``z_u · z_v``. A directed graph is symmetrized.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output.
    pairs : {"all", "edges"}, default="all"
        Sum the error over all pairs of nodes, which eigenvectors solve, or over the
        edges alone, as the paper does. That suits a missing edge that means an
        unknown weight, not a zero.
    alpha : float, optional
        The L2 penalty, in the unit of the weights. By default a hundredth of their
        median.
    solver : {"auto", "arpack", "block"}, default="auto"
        "auto" takes SciPy's ARPACK, and "block" if that does not converge.
    tol : float, optional
        The solver's relative residual: by default 1e-4, but 0.02 for "block",
        and for "auto" above 10,000 nodes.
    normalize : bool, default=True
        Scale each row to a Euclidean norm of 2, which suits a classifier. If False,
        return z.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    handle_unknown, random_state, memory, verbose
        The same for every node method: see "Shared parameters" in the manual.

    References
    ----------
    Ahmed, Shervashidze, Narayanamurthy, Josifovski and Smola, "Distributed
    Large-scale Natural Graph Factorization", 2013.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import GraphFactorization
    >>> model = GraphFactorization(n_components=2).fit(nx.barbell_graph(5, 0))
    >>> abs(model.decode([(0, 1), (0, 9)])).round().tolist()
    [1.0, 0.0]
    """

    pairs: str = "all"
    alpha: float | None = None

    _rules = SOLVER_RULES | {
        "pairs": one_of("all", "edges"),
        "alpha": number(0, 1e300) | NONE,
    }
    _tables, _bytes_per_arc = 5, 40

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        solver = Solver(self.solver, self.tol, graph.n_nodes, seed)
        adjacency, unit = without_unit(graph.to_undirected().adjacency)
        typical = float(np.median(adjacency.data))
        penalty = typical / 100 if self.alpha is None else self.alpha / unit
        values, vectors = solver.eigenpairs(adjacency, self.n_components)
        if values[0] <= penalty / 2:
            raise ValueError(
                f"alpha={self.alpha} shrinks every vector to zero. On this graph it "
                f"must be below {2 * values[0] * unit:.4g}."
            )
        roots = np.sqrt(np.maximum(values - penalty / 2, 0))
        table = np.multiply(vectors, roots, dtype=np.float32)
        del vectors
        if self.pairs == "edges":
            # Descent cannot move the rows of a component that starts at zero.
            jitter = 0.1 * np.sqrt(typical / table.shape[1])
            table += jitter * solver.rng.random(table.shape, np.float32)
            table = _descend_on_edges(adjacency, table, penalty)
        scaled = table * np.float32(np.sqrt(unit))
        features = scaled
        if self.normalize:
            features = features_by_component(table, adjacency, solver)
        return Encoding(features, InnerProduct(scaled, scaled))


def _descend_on_edges(
    adjacency: sparse.csr_array, start: np.ndarray, penalty: float
) -> np.ndarray:
    """Lower Σ (A[u, v] − z_u · z_v)² + penalty Σ ‖z_u‖², over a symmetric A's entries.

    Each node's step is divided by a bound on its own curvature, so hubs and leaves
    move at one pace. The rate grows after a gain and is halved after a loss.
    """
    sources, targets = entry_rows(adjacency), adjacency.indices
    pattern = with_entries(adjacency, np.ones(adjacency.nnz))
    least_gain = _TOLERANCE * (adjacency.data**2).sum()

    def evaluate(table: np.ndarray) -> tuple[float, sparse.csr_array]:
        """Return the loss, and the error on each edge."""
        dots = in_threads(
            lambda part: row_dots(table[sources[part]], table[targets[part]]),
            blocks(adjacency.nnz, _EDGES_PER_BLOCK),
        )
        errors = adjacency.data - np.concatenate(dots)
        squares = row_dots(table, table).sum(dtype=float)
        return errors @ errors + penalty * squares, with_entries(adjacency, errors)

    table, rate = start, 0.5
    loss, errors = evaluate(table)
    with progress("Descent") as bar:
        for _ in range(_MAX_STEPS):
            bar.update()
            curvature = pattern @ row_dots(table, table) + abs(errors).sum(axis=1)
            trial = RowBlocks(errors) @ table - float(penalty / 2) * table
            trial *= (rate / (curvature + penalty / 2))[:, None].astype(np.float32)
            trial += table
            trial_loss, trial_errors = evaluate(trial)
            gain = loss - trial_loss
            if gain >= 0:
                table, loss, errors = trial, trial_loss, trial_errors
                rate *= 1.2
            else:
                rate /= 2
            if 0 <= gain <= least_gain:
                return table
    raise RuntimeError(
        f"The descent did not converge in {_MAX_STEPS:,} steps. Use pairs='all'."
    )
