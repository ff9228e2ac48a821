"""GraRep (Cao, Lu and Xu, 2015)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._utils.estimator import with_parameters
from .._utils.lazy import lazy
from .._utils.parameters import integer
from .._utils.storage import stored_as
from .._utils.threads import in_threads, spans
from ..embedding.decoders import RankedWithCosine, Ranker, Targets
from ..embedding.encoding import Encoding
from ..graph import Graph
from ..linalg.csr import entry_rows, select_entries, transitions, with_entries
from ..linalg.dense import reciprocal, widened
from ..linalg.operators import as_operator
from ..linalg.pmi import positive_log
from ..linalg.solvers import SOLVER_RULES, Solver, balanced
from ..linalg.top_k import sparse_top_k
from .features import (
    N_SMOOTHINGS,
    Factorization,
    features_by_component,
    ranking_terms,
    with_neighbours,
    without_unit,
)

#: Each power keeps about this many entries, or more if rows would be too short. Tuned
#: on the F1 of the labelled graphs in the benchmarks, and the time at 500,000 nodes.
_ENTRIES, _SHORTEST_ROW = 2_500_000, 24
_ENTRIES_PER_BLOCK = 1_000_000


@with_parameters
class GraRep(Factorization):
    """One factorization for each length of walk, side by side.

    Step k factorizes the positive part of ``log(Pᵏ[u, v] / mean(Pᵏ[:, v]) /
    negative)``, where P is the transition matrix. The decoder is ``z_u · c_v``, with
    a context table c: the sum of that over the steps.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output.
    n_steps : int, default=4
        The longest walk. The steps share the columns, earlier ones first.
    negative : int, default=1
        Ignore pairs that walks join less than this many times as often as chance.
    solver : {"auto", "arpack", "block"}, default="auto"
        "auto" takes SciPy's ARPACK, and "block" if that does not converge.
    tol : float, optional
        The solver's relative residual: by default 1e-4, but 0.02 for "block",
        and for "auto" above 10,000 nodes.
    normalize : bool, default=True
        Scale each row to a Euclidean norm of 2, which suits a classifier. On a directed
        graph, or one of users and items, also blend it with its neighbours' rows. If
        False, return the paper's table z.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    handle_unknown, random_state, memory, verbose
        The same for every node method: see "Shared parameters" in the manual.

    References
    ----------
    Cao, Lu and Xu, "GraRep: Learning Graph Representations with Global Structural
    Information", 2015.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import GraRep
    >>> model = GraRep(n_steps=1).fit(nx.complete_graph(3))
    >>> model.decode([(0, 1)]).round(3)  # log 1.5
    array([0.405])
    """

    n_steps: int = 4
    negative: int = 1

    _rules = SOLVER_RULES | {"n_steps": integer(1, 100)}
    _tables, _bytes_per_arc = 7, 50

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        solver = Solver(self.solver, self.tol, graph.n_nodes, seed)
        source, context, n_first = self._factorize(graph, solver)
        features = source
        if self.normalize:
            # A node that no arc leaves has only a context.
            table = source + context if graph.directed else source
            features = features_by_component(table, graph.adjacency, solver)
            if graph.directed or _is_bipartite(graph):
                # Such walks miss most neighbours, so linked nodes would share little.
                links = graph.to_undirected().adjacency
                features = with_neighbours(features, links, N_SMOOTHINGS)
        terms = ranking_terms(graph.adjacency, 1)
        decoder = RankedByFirstStep(
            source, context, features=features, n_first=n_first, **terms
        )
        return Encoding(features, decoder)

    def _factorize(
        self, graph: Graph, solver: Solver
    ) -> tuple[np.ndarray, np.ndarray, int]:
        """Return the steps' tables side by side, and the width of the first."""
        adjacency, _ = without_unit(graph.adjacency)
        powers = _log_transition_powers(adjacency, self.negative)
        width = self.n_components
        shares = np.array_split(np.arange(width), min(width, self.n_steps))
        source = np.empty((graph.n_nodes, width), np.float32)
        context = np.empty_like(source)
        for columns in shares:
            matrix, rank = as_operator(next(powers)), len(columns)
            left, right = balanced(*solver.svd(matrix, rank))
            source[:, columns] = widened(left, rank)
            context[:, columns] = widened(right, rank)
        return source, context, len(shares[0])


def _is_bipartite(graph: Graph) -> bool:
    """Whether most nodes are on a side, such as users, that never links to itself."""
    rows = np.arange(graph.n_nodes)
    return bool(graph.pairing.same_side(rows, rows).mean() < 0.5)


def _log_transition_powers(
    adjacency: sparse.csr_array, negative: int
) -> Iterator[sparse.csr_array]:
    """Yield max(0, log(Pᵏ[u, v] / mean(Pᵏ[:, v]) / negative)) for k = 1, 2, ….

    The first is exact. In later ones a row keeps only its largest ratios, and the
    probability that it drops counts as spread like the column means.
    """
    size = adjacency.shape[0]
    row_length = max(_SHORTEST_ROW, _ENTRIES // size)
    exact_step = transitions(adjacency)
    step = exact_step.astype(np.float32)
    # The column means and the row sums of each exact power need only a vector each.
    means, totals = exact_step.mean(axis=0), exact_step.sum(axis=1)
    yield _log_ratios(step, means, totals, negative)
    power = _pruned(step, means, row_length)
    while True:
        means, totals = means @ exact_step, exact_step @ totals
        # Multiplying from the left costs each edge one pruned row, even at a hub.
        power = _pruned_product(step, power, means, row_length)
        yield _log_ratios(power, means, totals, negative)


def _log_ratios(
    power: sparse.csr_array, means: np.ndarray, totals: np.ndarray, negative: int
) -> sparse.csr_array:
    dropped = np.maximum(totals - power.sum(axis=1), 0) * reciprocal(means.sum())
    ratios = power.data * reciprocal(means)[power.indices] + dropped[entry_rows(power)]
    logs = positive_log(ratios / negative).astype(np.float32)
    return select_entries(with_entries(power, logs), logs > 0)


def _pruned(matrix: sparse.csr_array, means: np.ndarray, k: int) -> sparse.csr_array:
    """Keep the `k` entries of each row that are largest against their column's mean."""
    ratios = matrix.data * reciprocal(means)[matrix.indices]
    return sparse_top_k(matrix, k, by=ratios)


def _pruned_product(
    left: sparse.csr_array, right: sparse.csr_array, means: np.ndarray, k: int
) -> sparse.csr_array:
    """Multiply and prune a block of rows at a time, as the whole would be dense."""
    n_terms = with_entries(left, np.ones(left.nnz)) @ np.diff(right.indptr)
    row_lengths = np.minimum(n_terms, right.shape[1])
    parts = in_threads(
        lambda rows: _pruned(left[rows] @ right, means, k),
        spans(row_lengths / _ENTRIES_PER_BLOCK),
    )
    return sparse.vstack(parts, format="csr")


@stored_as("ranked_by_first_step")
@dataclass(frozen=True, kw_only=True)
class RankedByFirstStep(RankedWithCosine):
    """GraRep's decoder. Its rankings read only the first step's `n_first` columns.

    A link is one step. The later steps' ratios are far larger, and would drown it.
    """

    n_first: int

    @lazy
    def _first_step(self) -> RankedWithCosine:
        return RankedWithCosine(
            self.source[:, : self.n_first],
            self.target[:, : self.n_first],
            self.prior,
            features=self.features,
            cosine_weight=self.cosine_weight,
        )

    def ranker(self, targets: Targets) -> Ranker:
        rank = self._first_step.ranker(targets)
        return lambda sources: rank(sources._first_step)
