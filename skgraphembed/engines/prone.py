"""The two halves of ProNE: a sparse matrix to factorize, and a spectral filter."""

import numpy as np
from scipy import sparse
from scipy.special import iv

from .linear import RowBlocks, transitions, with_entries

# At theta = 0.5 the next coefficient is below 2e-5.
_CHEBYSHEV_TERMS = 5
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
    """Return P (I − g(L)) table, where g is a Gaussian band-pass filter.

    P walks on the graph with a self-loop of average weight at each node, L = I − P and
    g(λ) = exp(−θ ((λ − μ)² / 2 − 1)).
    """
    identity = sparse.eye_array(adjacency.shape[0], format="csr")
    looped = adjacency / adjacency.data.mean() + identity
    steps = transitions(looped)
    shifted = RowBlocks((1 - _MU) * identity - steps)

    def doubled(term: np.ndarray) -> np.ndarray:
        product = shifted @ (shifted @ term)
        product -= term
        product -= term
        return product

    orders = np.arange(_CHEBYSHEV_TERMS)
    weights = (2 * (-1.0) ** orders * iv(orders, _THETA)).tolist()
    previous, term = table, doubled(table) / 2
    filtered = (1 - weights[0] / 2) * previous - weights[1] * term
    for weight in weights[2:]:
        previous, term = term, doubled(term) - previous
        filtered -= weight * term
    return RowBlocks(looped) @ filtered
