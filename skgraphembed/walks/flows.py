"""How often node2vec's walks cross each edge, worked out without walking.

A walk at v goes on to x with a bias that is symmetric in x and in the node it came
from. So over all arrivals, the edge to x is favoured by the mean bias that a walk
coming from x would meet at v. That mean needs only the triangles on the edge.
"""

import numpy as np
from scipy import sparse

from .._utils.cache import fingerprint, reuse
from .._utils.threads import blocks, in_threads
from ..linalg.csr import entry_rows, transitions, with_entries
from ..linalg.partition import on_graph
from .sampling import EdgeFinder, EdgeSampler, reverse_edges

_SAMPLES_PER_EDGE = 4  # tuned on the benchmark of p and q
_EDGES_PER_BLOCK = 2**15
_POWER_ITERATIONS = 10
_MIN_FLOW = 0.02  # as a share of the edge's weight, so that no p or q cuts an edge


@on_graph
def node2vec_flows(
    adjacency: sparse.csr_array, p: float, q: float, seed: int
) -> sparse.csr_array:
    """Return a symmetric graph reweighted by how often walks cross its edges."""
    if q == 1 and (p == 1 or not np.ptp(adjacency.data)):
        return adjacency  # without weights, p alone favours no edge
    triangles: np.ndarray | float = 0  # at q = 1 they do not matter
    if q != 1:  # the candidates of a search share them
        name = fingerprint((adjacency.indptr, adjacency.indices, adjacency.data, seed))
        triangles = reuse(
            f"triangles {name}", lambda: _triangle_shares(adjacency, seed)
        )
    back = transitions(adjacency).data
    triangles = np.minimum(triangles, 1 - back)
    bias = back / p + triangles + (1 - back - triangles) / q
    steps = transitions(with_entries(adjacency, back * bias))
    visits = adjacency.sum(axis=1)
    for _ in range(_POWER_ITERATIONS):  # towards the stationary distribution
        visits = (visits + visits @ steps) / 2
    steps.data *= np.repeat(visits * (1 - _MIN_FLOW) / 2, np.diff(steps.indptr))
    # The pattern is symmetric, so the transpose lists each edge's reverse in its place.
    flows = steps.data + steps.T.tocsr().data + _MIN_FLOW * adjacency.data
    return with_entries(adjacency, flows)


def _triangle_shares(adjacency: sparse.csr_array, seed: int) -> np.ndarray:
    """Estimate, for each edge v→x, the chance of a step from v to a neighbour of x.

    Steps are sampled from the end of lower degree, where a shared neighbour is likelier
    to turn up. Importance weights give the other end's chance from the same sample.
    """
    sampler, finder = EdgeSampler(adjacency), EdgeFinder(adjacency)
    tails, heads = entry_rows(adjacency), adjacency.indices
    chances, reverse = transitions(adjacency).data, reverse_edges(adjacency)
    ranks = np.argsort(np.argsort(sampler.degrees, kind="stable"))
    sampled = np.flatnonzero(ranks.take(tails) <= ranks.take(heads))
    shares = np.zeros(adjacency.nnz, np.float32)

    def estimate(block: slice) -> None:
        edges = sampled[block]
        here, there = tails.take(edges), heads.take(edges)
        offsets = np.random.default_rng([seed, block.start]).random(len(edges), "f")
        forward, backward = np.zeros((2, len(edges)))
        for turn in range(_SAMPLES_PER_EDGE):  # evenly spaced, to lower the variance
            step = sampler.draw(
                here, (offsets.astype(float) + turn) / _SAMPLES_PER_EDGE
            )
            third = heads.take(step)
            closing = finder.find(there, third)
            found = np.flatnonzero(closing >= 0)
            weights = chances[closing[found]] / chances[step[found]]
            forward[found] += third[found] != there[found]
            backward[found] += weights * (third[found] != here[found])
        shares[reverse.take(edges)] = np.minimum(backward / _SAMPLES_PER_EDGE, 1)
        shares[edges] = forward / _SAMPLES_PER_EDGE

    in_threads(estimate, blocks(len(sampled), _EDGES_PER_BLOCK))
    return shares
