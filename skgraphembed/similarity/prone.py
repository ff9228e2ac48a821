"""The two halves of ProNE: a sparse matrix to factorize, and a spectral filter."""

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy import sparse

from ..linalg import RowBlocks, transitions, with_entries

_DEGREE = 3  # of the polynomial in (L − μ)², which is then within 0.001 of the filter
_MU, _THETA = 0.2, 0.5


def lift(adjacency: sparse.csr_array, ns_exponent: float = 0.75) -> sparse.csr_array:
    """Return, on each edge u→v, P(v | u) over v's chance of being drawn as noise."""
    steps = transitions(adjacency)
    arrivals = steps.sum(axis=0)
    noise = np.zeros(len(arrivals))
    np.power(arrivals, ns_exponent, out=noise, where=arrivals > 0)
    ratios = steps.data * noise.sum() / np.maximum(noise, 1e-300)[steps.indices]
    return with_entries(steps, np.maximum(ratios, 1e-300))


def propagate(adjacency: sparse.csr_array, table: np.ndarray) -> np.ndarray:
    """Return Â (I − g(L)) table, where g is a Gaussian band-pass filter.

    Â is the graph with a self-loop of average weight at each node, L its random-walk
    Laplacian, and g(λ) = exp(−θ ((λ − μ)² / 2 − 1)).
    """
    identity = sparse.eye_array(adjacency.shape[0], format="csr")
    looped = adjacency / adjacency.data.mean() + identity
    shifted = RowBlocks((1 - _MU) * identity - transitions(looped))
    response = Chebyshev.interpolate(
        lambda square: 1 - np.exp(-_THETA * (square / 2 - 1)),
        _DEGREE,
        domain=[0, (2 - _MU) ** 2],
    )
    *lower, highest = response.convert(kind=Polynomial).coef.tolist()
    filtered = highest * table
    for coefficient in reversed(lower):  # Horner's rule, which holds the fewest tables
        filtered = shifted @ filtered
        filtered = shifted @ filtered
        filtered += coefficient * table
    return RowBlocks(looped) @ filtered
