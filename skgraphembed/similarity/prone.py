"""The two halves of ProNE: a sparse matrix to factorize, and a spectral filter."""

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy import sparse

from ..linalg.csr import transitions, with_entries, without_loops
from ..linalg.dense import RowBlocks, reciprocal, row_lengths

_DEGREE = 3  # of the polynomial in (L − μ)², which is then within 0.001 of the filter
_MU, _THETA = 0.2, 0.5
_TINY = 1e-300
# Times √n. A longer row would drown all others in a float32 SVD.
_HEAVIEST_ROW = 30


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


def lift(adjacency: sparse.csr_array, ns_exponent: float = 0.75) -> sparse.csr_array:
    """Return, on each edge u→v, P(v | u) over v's chance of being drawn as noise."""
    return _lift_and_noise(adjacency, ns_exponent)[0]


def _lift_and_noise(
    adjacency: sparse.csr_array, ns_exponent: float
) -> tuple[sparse.csr_array, np.ndarray]:
    ratios = transitions(adjacency)
    arrivals = ratios.sum(axis=0)
    noise = np.zeros(len(arrivals))
    np.power(arrivals, ns_exponent, out=noise, where=arrivals > 0)
    noise /= noise.sum()
    ratios.data /= np.maximum(noise, _TINY)[ratios.indices]
    np.maximum(ratios.data, _TINY, out=ratios.data)
    return ratios, noise


def log_lift(
    adjacency: sparse.csr_array, ns_exponent: float, negative: int
) -> tuple[sparse.csr_array, np.ndarray]:
    """Return the float32 matrix that ProNE factorizes, and the chances as noise."""
    ratios, noise = _lift_and_noise(adjacency, ns_exponent)
    logs = np.log(ratios.data, out=ratios.data).astype(np.float32)
    # An edge that is rarer than noise counts as none. Otherwise the lightest edges
    # would have the largest entries.
    likely = logs >= 0
    logs -= np.float32(np.log(negative))
    logs *= likely
    return with_entries(ratios, logs), noise


def propagate(adjacency: sparse.csr_array, table: np.ndarray) -> np.ndarray:
    """Return Â (I − g(L)) times the table's rows at length 1, holding two more tables.

    Â is the graph with each row's weights scaled to a mean of 1, plus I. L is its
    random-walk Laplacian, and g(λ) = exp(−θ ((λ − μ)² / 2 − 1)) a band-pass filter.
    """
    degrees = np.diff(adjacency.indptr)
    shifted = _shifted_laplacian(adjacency, degrees)
    response = Chebyshev.interpolate(
        lambda square: 1 - np.exp(-_THETA * (square / 2 - 1)),
        _DEGREE,
        domain=[0, (2 - _MU) ** 2],
    )
    *lower, highest = response.convert(kind=Polynomial).coef.tolist()
    # A shorter row holds only rounding errors, and its scale would overflow.
    scales = np.minimum(reciprocal(row_lengths(table)), 1e30)
    scales = scales.astype(np.float32)[:, None]
    filtered, spare = table * (highest * scales), np.empty_like(table)

    def add_term(rows: slice, product: np.ndarray) -> None:
        np.multiply(table[rows], coefficient * scales[rows], out=filtered[rows])
        filtered[rows] += product

    for coefficient in reversed(lower):  # noqa: B007  (Horner's rule, in add_term)
        shifted.stream(shifted.dot(filtered, out=spare), add_term)
    sums = np.minimum(degrees + 1, _HEAVIEST_ROW * len(table) ** 0.5).astype(np.float32)

    def spread(rows: slice, product: np.ndarray) -> None:  # Â = sums · (I − L)
        product -= (1 - _MU) * filtered[rows]
        np.multiply(product, -sums[rows, None], out=spare[rows])

    shifted.stream(filtered, spread)
    return spare


def _shifted_laplacian(adjacency: sparse.csr_array, degrees: np.ndarray) -> RowBlocks:
    staying = (1 / (degrees + 1)).astype(np.float32)
    moves = transitions(adjacency).data.astype(np.float32)
    moves *= np.repeat(1 - staying, degrees)
    diagonal = sparse.diags_array(1 - _MU - staying, format="csr")
    return RowBlocks(diagonal - with_entries(adjacency, moves))
