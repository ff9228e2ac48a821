"""How often node2vec's walks cross each edge, worked out without walking.

A walk at v goes on to x with a bias that is symmetric in x and in the node it came
from. So over all arrivals, the edge to x is favoured by the mean bias that a walk
coming from x would meet at v. That mean needs only the triangles on the edge.
"""

import numpy as np
from scipy import sparse

from .._utils.threads import blocks, in_threads
from ..linalg.csr import entry_rows, scaled, transitions, with_entries
from ..linalg.partition import on_graph
from .sampling import EdgeFinder, EdgeSampler, reverse_edges

_SAMPLES_PER_EDGE = 4  # It is tuned on the benchmark of p and q.
_EDGES_PER_BLOCK = 2**15
_POWER_ITERATIONS = 10
_MIN_FLOW = 0.02  # An edge keeps this share of its weight, so no p or q cuts it.


@on_graph
def node2vec_flows(
    adjacency: sparse.csr_array, p: float, q: float, seed: int
) -> sparse.csr_array:
    """Return a symmetric graph reweighted by how often walks cross its edges."""
    if q == 1 and (p == 1 or not np.ptp(adjacency.data)):
        return adjacency  # Without weights, p alone favours no edge.

    # For each edge v→x: the chances that a plain step from v goes to x, to a neighbour
    # of x, or elsewhere. At q = 1 the last two have the same bias.
    back = transitions(adjacency).data
    triangle = 0 if q == 1 else np.minimum(_triangle_shares(adjacency, seed), 1 - back)
    outward = 1 - back - triangle
    mean_bias = back / p + triangle + outward / q
    steps = transitions(with_entries(adjacency, back * mean_bias))

    # Power iteration tells how often walks with these steps visit each node.
    visits = adjacency.sum(axis=1)
    for _ in range(_POWER_ITERATIONS):
        visits = (visits + visits @ steps) / 2
    crossings = scaled(steps, rows=visits)
    # The pattern is symmetric, so the transpose lists each edge's reverse in its place.
    both_ways = (crossings.data + crossings.T.tocsr().data) / 2
    flows = (1 - _MIN_FLOW) * both_ways + _MIN_FLOW * adjacency.data
    return with_entries(adjacency, flows)


def _triangle_shares(adjacency: sparse.csr_array, seed: int) -> np.ndarray:
    """Estimate, for each edge v→x, the chance of a step from v to a neighbour of x.

    Steps are sampled from the end of lower degree, where a shared neighbour is likelier
    to turn up. Importance weights give the other end's chance from the same sample.
    """
    sampler, finder = EdgeSampler(adjacency), EdgeFinder(adjacency)
    sources, targets = entry_rows(adjacency), adjacency.indices
    chances, reverse = transitions(adjacency).data, reverse_edges(adjacency)
    rank_by_degree = np.argsort(np.argsort(sampler.degrees, kind="stable"))
    upward = np.flatnonzero(rank_by_degree[sources] <= rank_by_degree[targets])
    shares = np.zeros(adjacency.nnz, np.float32)

    def estimate(block: slice) -> None:
        edges = upward[block]
        low, high = sources.take(edges), targets.take(edges)
        offsets = np.random.default_rng([seed, block.start]).random(len(edges))
        from_low, from_high = np.zeros((2, len(edges)))
        for sample in range(_SAMPLES_PER_EDGE):
            # Evenly spaced draws vary less than independent ones.
            step = sampler.draw(low, np.mod(offsets + sample / _SAMPLES_PER_EDGE, 1))
            third = targets.take(step)
            closing_edge = finder.find(high, third)
            closed = np.flatnonzero(closing_edge >= 0)
            importance = chances[closing_edge[closed]] / chances[step[closed]]
            # A step along the edge itself closes no triangle, even with a self-loop.
            from_low[closed] += third[closed] != high[closed]
            from_high[closed] += importance * (third[closed] != low[closed])
        shares[reverse.take(edges)] = np.minimum(from_high / _SAMPLES_PER_EDGE, 1)
        shares[edges] = from_low / _SAMPLES_PER_EDGE

    in_threads(estimate, blocks(len(upward), _EDGES_PER_BLOCK))
    return shares
