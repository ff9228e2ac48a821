"""Pointwise mutual information: how much likelier a pair is than by chance."""

import numpy as np
from scipy import sparse

from .csr import transitions

#: A node that no arc reaches is drawn as noise this often, against the mean node.
RAREST_NOISE = 0.01


def noise_distribution(
    steps: sparse.csr_array, ns_exponent: float = 0.75
) -> np.ndarray:
    """Return each node's chance of being drawn as noise, given the transitions."""
    arrivals = steps.sum(axis=0)
    noise = np.power(arrivals, ns_exponent, np.zeros(len(arrivals)), where=arrivals > 0)
    # Or on a star of arcs, every edge would be exactly as likely as noise.
    noise[arrivals == 0] = RAREST_NOISE * noise.mean()
    return noise / noise.sum()


def lift(adjacency: sparse.csr_array, ns_exponent: float = 0.75) -> sparse.csr_array:
    """Return, on each edge u→v, P(v | u) over v's chance of being drawn as noise."""
    ratios = transitions(adjacency)
    tiny = np.finfo(ratios.dtype).tiny
    noise = np.maximum(noise_distribution(ratios, ns_exponent), tiny)
    ratios.data /= noise.astype(ratios.dtype)[ratios.indices]
    np.maximum(ratios.data, tiny, out=ratios.data)
    return ratios


def positive_log(ratios: np.ndarray) -> np.ndarray:
    """Return log max(1, ratios), and zero where a ratio is 1 but for rounding."""
    logs = np.maximum(ratios, 1)
    np.log(logs, out=logs)
    logs *= logs > 1e-5
    return logs
