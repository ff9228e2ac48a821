"""ProNE (Zhang et al., 2019).

The steps below the class also run on a cluster: see `linalg.partition`.
"""

from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy import sparse

from .._utils.estimator import with_parameters
from .._utils.parameters import BOOLEAN
from ..base import NodeEmbedder
from ..embedding.decoders import InnerProduct, RankedWithCosine
from ..embedding.encoding import Encoding, feature_length
from ..graph import Graph
from ..linalg.csr import symmetrized, transitions, with_entries, without_loops
from ..linalg.dense import (
    RowBlocks,
    centred_directions,
    variance,
    walk_matrix,
    with_row_length,
)
from ..linalg.partition import by_columns, by_rows, on_graph
from ..linalg.pmi import RAREST_NOISE, lift, noise_distribution
from ..linalg.randomized import left_factor, reduced
from .features import peak_bytes

# The authors' filter, and the degree in (L − μ)² that comes within 0.001 of it.
_MU, _THETA, _DEGREE = 0.2, 0.5, 3
# Times √n. A longer row would drown all others in a float32 SVD.
_HEAVIEST_ROW = 30
# These are tuned on the F1 and the recall of the graphs in the benchmarks.
_PASSES = 5
_OWN_WEIGHT = 0.4
_LONG_WALK = 6
_PRIOR_WEIGHT = 0.55


@with_parameters
class ProNE(NodeEmbedder):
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

    graph: Any = None
    n_components: int = 128
    negative: int = 1
    ns_exponent: float = 0.75
    propagate: bool = True
    normalize: bool = True
    n_jobs: int | None = None
    handle_unknown: str = "error"
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False

    _rules = {"propagate": BOOLEAN}

    def _peak_bytes(self, graph: Graph) -> float:
        # The model's three tables, and the rows that are returned.
        return peak_bytes(graph, 4.2 * self.n_components, 16)

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        adjacency = with_lighter_loops(graph.adjacency)
        similarity = log_lift(adjacency, self.ns_exponent, self.negative)
        source, values = self._factorize(similarity, seed)
        features = self._features(source, adjacency, graph.directed)
        # V √s is made only now, so as not to be held through the filter.
        target = RowBlocks(similarity.T) @ source
        target /= values
        if not self.propagate:
            return Encoding(features, InnerProduct(source, target))
        prior = _log_noise(adjacency, self.ns_exponent)
        decoder = RankedWithCosine(source, target, prior, features=features)
        return Encoding(features, decoder)

    def _embed_on_cluster(self, adjacency: Any, directed: bool, seed: int) -> Any:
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
        return left_factor(similarity, self.n_components, _PASSES, rng)

    def _features(
        self, source: np.ndarray, adjacency: sparse.csr_array, directed: bool
    ) -> np.ndarray:
        length = feature_length(len(source))
        if not self.propagate:
            return with_row_length(source, length) if self.normalize else source
        adjacency = symmetrized(adjacency) if directed else adjacency
        table = band_pass(with_row_length(source, 1), filter_matrices(adjacency))
        table = _principal_directions(table)
        if not self.normalize:
            return table
        table = _smoothed(table, walk_matrix(adjacency))
        return with_row_length(table, length, out=table)


@on_graph
def with_lighter_loops(adjacency: sparse.csr_array) -> sparse.csr_array:
    """Cut each self-loop down to twice the weight of its node's other edges.

    In a table of flows most may stay at home. Every edge would then be rarer than
    noise, and count as none.
    """
    if not (loops := adjacency.diagonal()).any():
        return adjacency
    links = without_loops(adjacency)
    most = 2 * links.sum(axis=1)
    if not (heavy := (loops > most) & (most > 0)).any():
        return adjacency
    return links + sparse.diags_array(np.where(heavy, most, loops))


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


@on_graph
def filter_matrices(adjacency: sparse.csr_array) -> tuple[RowBlocks, np.ndarray]:
    """Return L − μI, and the row sums of Â.

    Â is the graph with each row's weights scaled to a mean of 1, plus I. L is its
    random-walk Laplacian.
    """
    degrees = np.diff(adjacency.indptr)
    staying = (1 / (degrees + 1)).astype(np.float32)
    moves = transitions(adjacency).data.astype(np.float32, copy=False)
    moves *= np.repeat(1 - staying, degrees)
    diagonal = sparse.diags_array(1 - _MU - staying, format="csr")
    sums = np.minimum(degrees + 1, _HEAVIEST_ROW * len(degrees) ** 0.5)
    return RowBlocks(diagonal - with_entries(adjacency, moves)), sums.astype(np.float32)


@by_columns
def band_pass(table: np.ndarray, matrices: tuple[RowBlocks, np.ndarray]) -> np.ndarray:
    """Overwrite the table with its product with Â (I − g(L)).

    g(λ) = exp(−θ ((λ − μ)² / 2 − 1)), and a polynomial stands in for it.
    """
    shifted, sums = matrices
    response = Chebyshev.interpolate(
        lambda square: 1 - np.exp(-_THETA * (square / 2 - 1)),
        _DEGREE,
        domain=[0, (2 - _MU) ** 2],
    )
    *lower, highest = response.convert(kind=Polynomial).coef.tolist()
    filtered, spare = highest * table, np.empty_like(table)

    def add_term(rows: slice, product: np.ndarray) -> None:
        np.multiply(table[rows], coefficient, out=filtered[rows])
        filtered[rows] += product

    for coefficient in reversed(lower):  # noqa: B007  (Horner's rule, in add_term)
        shifted.stream(shifted.dot(filtered, out=spare), add_term)

    def sum_neighbours(rows: slice, product: np.ndarray) -> None:  # Â = sums (I − L)
        product -= (1 - _MU) * filtered[rows]
        np.multiply(product, -sums[rows, None], out=table[rows])

    shifted.stream(filtered, sum_neighbours)
    return table


def _principal_directions(table: np.ndarray) -> np.ndarray:
    """Overwrite the table with U √s of its SVD, in rows of length 1."""
    table = reduced(table, table.shape[1], power=0.5, overwrite=True)
    return with_row_length(table, 1, out=table)


def _smoothed(table: np.ndarray, walk: RowBlocks) -> np.ndarray:
    """Average the rows over random walks: the slower those mix, the longer.

    On a graph of many small dense groups, each singular vector describes a few of
    them and says nothing about the other nodes. Long walks carry it to those. Where
    walks mix fast, they would erase all differences.
    """
    far = _walked(walk @ table, walk, 1)
    if variance(far) < variance(table) / 2:
        table = centred_directions(table, out=table)
        return _blended(centred_directions(far, out=far), table)
    del table
    far = _walked(far, walk, _LONG_WALK - 2)
    # Halfway, restore the weaker directions, or the strongest would take every column.
    far = _principal_directions(with_row_length(far, 1, out=far))
    far = _walked(far, walk, _LONG_WALK)
    return centred_directions(far, out=far)


@by_columns
def _walked(table: np.ndarray, walk: RowBlocks, n_steps: int) -> np.ndarray:
    """Return each row's mean over walks of this length. The table is overwritten."""
    spare = None
    for _ in range(n_steps):
        table, spare = walk.dot(table, out=spare), table
    return table


@by_rows
def _blended(far: np.ndarray, own: np.ndarray) -> np.ndarray:
    far /= _OWN_WEIGHT
    far += own
    return far
