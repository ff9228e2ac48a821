"""Find each node's likeliest new neighbours, a block of nodes at a time."""

import numpy as np
from scipy import sparse

from ._utils.threads import blocks, in_threads
from .decoders import Decoder

_SCORES_PER_BLOCK = 2**22


def best_targets(
    decoder: Decoder,
    adjacency: sparse.csr_array,
    sources: np.ndarray,
    targets: np.ndarray,
    k: int,
) -> np.ndarray:
    """Return each source's best `k` targets that it has no edge to, padded with -1."""
    best = np.empty((len(sources), min(k, len(targets))), np.intp)
    if not best.size:
        return best
    k, n_nodes = best.shape[1], adjacency.shape[0]
    scores_of = decoder.ranker(targets)
    known = (adjacency + sparse.eye_array(n_nodes, format="csr"))[sources][:, targets]

    def rank(part: slice) -> None:
        costs = -scores_of(sources[part])
        costs[known[part].nonzero()] = np.inf
        columns = np.sort(np.argpartition(costs, k - 1, axis=1)[:, :k])
        costs = np.take_along_axis(costs, columns, axis=1)
        order = np.argsort(costs, axis=1, kind="stable")
        found = np.where(costs < np.inf, targets[columns], -1)
        best[part] = np.take_along_axis(found, order, axis=1)

    in_threads(rank, blocks(len(sources), _SCORES_PER_BLOCK // n_nodes))
    return best
