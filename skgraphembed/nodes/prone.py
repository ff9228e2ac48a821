"""ProNE (Zhang et al., 2019).

The steps below the class also run on a cluster: see `linalg.partition`.
"""

from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy import sparse

from .._utils.estimator import with_parameters
from .._utils.parameters import BOOLEAN
from ..embedding.decoders import InnerProduct, RankedWithCosine
from ..embedding.encoding import Encoding, feature_length
from ..graph import Graph
from ..linalg.csr import scaled, symmetrized, transitions, with_entries, without_loops
from ..linalg.dense import RowBlocks, centred_directions, variance, with_row_length
from ..linalg.partition import by_columns, by_rows, on_graph
from ..linalg.pmi import RAREST_NOISE, lift, noise_distribution
from ..linalg.propagate import propagate, step_matrix
from ..linalg.randomized import left_factor, reduced
from .table_embedder import TableEmbedder

# These are the authors' filter, and the degree in (L − μ)² that comes within 0.001.
_MU, _THETA, _DEGREE = 0.2, 0.5, 3
# A row of Â sums to at most this times √n, or it would drown all others in float32.
_HEAVIEST_ROW = 30
# These are tuned on the F1 and the recall of the graphs in the benchmarks.
_SVD_PASSES = 5
_OWN_WEIGHT = 0.4
_HALF_OF_LONG_WALK = 6
_PRIOR_WEIGHT = 0.55


@with_parameters
class ProNE(TableEmbedder):
    """A sparse factorization, sharpened by a spectral filter.

    The decoder is ``z_u · c_v`` from the truncated SVD, before the filter. It
    approximates ``ln P(v | u) − ln(λ noise(v))`` on edges that are at least as likely
    as noise, and 0 elsewhere. With `propagate`, `top_k` also counts the cosine of the
    two nodes' vectors and the target's frequency.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output.
    negative : int, default=1
        λ, the number of random (noise) nodes that each edge is compared with.
    ns_exponent : float, default=0.75
        Noise nodes count by the chance that a random step ends there, to this power.
    propagate : bool, default=True
        Whether to filter the factors over the graph, which ignores direction.
    normalize : bool, default=True
        Average each row over short random walks if `propagate`, and scale it to a
        Euclidean norm of 2, or up to 4 on a large graph. If False, return the authors'
        table, whose rows have norm 1, or without `propagate` the decoder's unscaled z.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    handle_unknown, random_state, memory, verbose
        The same for every node method: see "Shared parameters" in the manual.

    References
    ----------
    Zhang, Dong, Wang, Tang and Ding, "ProNE: Fast and Scalable Network
    Representation Learning", 2019.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import ProNE
    >>> vectors = ProNE(n_components=4).fit_transform(nx.barbell_graph(5, 0))
    >>> bool(vectors[0] @ vectors[1] > vectors[0] @ vectors[9])
    True
    """

    negative: int = 1
    ns_exponent: float = 0.75
    propagate: bool = True

    _rules = {"propagate": BOOLEAN}
    _tables, _bytes_per_arc = 4.2, 24

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        adjacency = with_lighter_loops(graph.adjacency)
        similarity = log_lift(adjacency, self.ns_exponent, self.negative)
        source, values = self._factorize(similarity, seed)
        features = self._features(source, adjacency, graph.directed)
        # The context table V √s is made only now, to leave memory for the filter.
        target = RowBlocks(similarity.T) @ source
        target /= values
        if not self.propagate:
            return Encoding(features, InnerProduct(source, target))
        prior = _log_noise(adjacency, self.ns_exponent)
        decoder = RankedWithCosine(source, target, prior, features=features)
        return Encoding(features, decoder)

    def embed_on_cluster(self, adjacency: Any, directed: bool, seed: int) -> Any:
        """Return the features alone, from a matrix that workers hold."""
        adjacency = with_lighter_loops(adjacency)
        similarity = log_lift(adjacency, self.ns_exponent, self.negative)
        source, _ = self._factorize(similarity, seed)
        del similarity
        return self._features(source, adjacency, directed)

    def _factorize(
        self, similarity: sparse.csr_array, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        rng = np.random.default_rng(seed)
        return left_factor(similarity, self.n_components, _SVD_PASSES, rng)

    def _features(
        self, source: np.ndarray, adjacency: sparse.csr_array, directed: bool
    ) -> np.ndarray:
        length = feature_length(len(source))
        if not self.propagate:
            return with_row_length(source, length) if self.normalize else source
        adjacency = symmetrized(adjacency) if directed else adjacency
        table = band_pass(with_row_length(source, 1), adjacency)
        table = _principal_directions(table)
        if not self.normalize:
            return table
        table = _smoothed(table, step_matrix(adjacency))
        return with_row_length(table, length, out=table)


@on_graph
def with_lighter_loops(adjacency: sparse.csr_array) -> sparse.csr_array:
    """Cut each self-loop down to twice the weight of its node's other edges.

    In a table of flows most may stay at home. Every edge would then be rarer than
    noise, and count as none.
    """
    loops, links = adjacency.diagonal(), without_loops(adjacency)
    limits = 2 * links.sum(axis=1)
    too_heavy = (loops > limits) & (limits > 0)
    if not too_heavy.any():
        return adjacency
    return links + sparse.diags_array(np.where(too_heavy, limits, loops))


@on_graph
def log_lift(
    adjacency: sparse.csr_array, ns_exponent: float, negative: int
) -> sparse.csr_array:
    """Return the float32 matrix that ProNE factorizes."""
    ratios = lift(adjacency, ns_exponent)
    logs = np.log(ratios.data, out=ratios.data).astype(np.float32, copy=False)
    # An edge that is rarer than noise counts as none. Otherwise the lightest edges
    # would have the largest entries.
    likely = logs >= 0
    logs -= np.float32(np.log(negative))
    logs *= likely
    return with_entries(ratios, logs)


def _log_noise(adjacency: sparse.csr_array, ns_exponent: float) -> np.ndarray:
    """Return what a ranking adds for each target, as the matrix divides by noise."""
    noise = noise_distribution(transitions(adjacency), ns_exponent)
    logs = np.log(np.maximum(noise, RAREST_NOISE / len(noise)))
    return (_PRIOR_WEIGHT * (logs - logs.min())).astype(np.float32)


@by_columns
def band_pass(table: np.ndarray, adjacency: sparse.csr_array) -> np.ndarray:
    """Return Â (I − g(L)) times the table, with g(λ) = exp(−θ ((λ − μ)² / 2 − 1)).

    Â is the graph with each row's weights scaled to a mean of 1, plus I. So neither the
    weights' unit nor one huge weight matters. L is its random-walk Laplacian.
    """
    n_nodes, degrees = len(table), np.diff(adjacency.indptr)
    stay = 1 / (degrees + 1)
    identity = sparse.eye_array(n_nodes, dtype=np.float32, format="csr")
    shifted = (1 - _MU) * identity - step_matrix(adjacency, stay)  # This is L − μI.

    # A polynomial in (L − μI)² stands in for I − g(L), and Horner's rule applies it.
    polynomial = Chebyshev.interpolate(
        lambda square: 1 - np.exp(-_THETA * (square / 2 - 1)),
        _DEGREE,
        domain=[0, (2 - _MU) ** 2],
    )
    *lower, highest = polynomial.convert(kind=Polynomial).coef.tolist()
    filtered = highest * table
    for coefficient in reversed(lower):
        filtered = propagate(shifted, filtered, 2, overwrite=True)
        filtered += coefficient * table
    del shifted

    row_sums = np.minimum(degrees + 1, _HEAVIEST_ROW * n_nodes**0.5)
    looped = scaled(step_matrix(adjacency, stay), rows=row_sums)  # This is Â.
    return propagate(looped, filtered)


def _principal_directions(table: np.ndarray) -> np.ndarray:
    """Overwrite the table with U √s of its SVD, in rows of length 1."""
    table = reduced(table, table.shape[1], power=0.5, overwrite=True)
    return with_row_length(table, 1, out=table)


def _smoothed(table: np.ndarray, step: sparse.csr_array) -> np.ndarray:
    """Average the rows over random walks: the slower those mix, the longer.

    On a graph of many small dense groups, each singular vector describes a few of
    them and says nothing about the other nodes. Long walks carry it to those. Where
    walks mix fast, they would erase all differences.
    """
    far = propagate(step, table, 2)
    if variance(far) < variance(table) / 2:
        table = centred_directions(table, out=table)
        return _blended(centred_directions(far, out=far), table)
    far = propagate(step, far, _HALF_OF_LONG_WALK - 2, overwrite=True)
    # Halfway, restore the weaker directions, or the strongest would take every column.
    far = _principal_directions(with_row_length(far, 1, out=far))
    far = propagate(step, far, _HALF_OF_LONG_WALK, overwrite=True)
    return centred_directions(far, out=far)


@by_rows
def _blended(far: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Overwrite `far` with a multiple of ``far + _OWN_WEIGHT * own``."""
    far /= _OWN_WEIGHT
    far += own
    return far
