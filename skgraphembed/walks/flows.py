"""How often node2vec's walks cross each edge, worked out without walking.

A walker at v goes on to x with a bias that is symmetric in x and in the node it came
from. So over all arrivals, the edge to x is favoured by the mean bias that a walker
coming from x would meet at v. That mean needs only the triangles on the edge.
"""

import numpy as np
from scipy import sparse

from .._utils.threads import blocks, in_threads
from ..linalg.csr import entry_rows, transitions, with_entries
from .sampling import EdgeFinder, EdgeSampler

_PROBES = 6
_EDGES_PER_BLOCK = 2**15
_SETTLING_STEPS = 10
_FLOOR = 0.02  # of its weight, so that no p or q cuts an edge


def triangle_shares(adjacency: sparse.csr_array, seed: int) -> np.ndarray:
    """Estimate, for each edge v→x, the chance of a step from v to a neighbour of x."""
    sampler, finder = EdgeSampler(adjacency), EdgeFinder(adjacency)
    tails, heads = entry_rows(adjacency), adjacency.indices
    shares = np.zeros(adjacency.nnz, np.float32)

    def probe(edges: slice) -> None:
        here, there = tails[edges], heads[edges]
        offsets = np.random.default_rng([seed, edges.start]).random(len(here), "f")
        for turn in range(_PROBES):  # evenly spaced, which errs less than at random
            uniform = (offsets.astype(float) + turn) / _PROBES
            other = heads.take(sampler.draw(here, uniform))
            shares[edges] += (finder.find(other, there) >= 0) & (other != there)

    in_threads(probe, blocks(adjacency.nnz, _EDGES_PER_BLOCK))
    return shares / _PROBES


def edge_flows(
    adjacency: sparse.csr_array, level: np.ndarray | float, p: float, q: float
) -> sparse.csr_array:
    """Return a symmetric graph reweighted by the traffic on its edges.

    `level` holds the edges' `triangle_shares`, which do not matter if q is 1.
    """
    back = transitions(adjacency).data
    level = np.minimum(level, 1 - back)
    bias = back / p + level + (1 - back - level) / q
    steps = transitions(with_entries(adjacency, back * bias))
    visits = adjacency.sum(axis=1)
    for _ in range(_SETTLING_STEPS):
        visits = (visits + visits @ steps) / 2
    steps.data *= np.repeat(visits * (1 - _FLOOR) / 2, np.diff(steps.indptr))
    # The pattern is symmetric, so the transpose lists each edge's reverse in its place.
    flows = steps.data + steps.T.tocsr().data + _FLOOR * adjacency.data
    return with_entries(adjacency, flows)
