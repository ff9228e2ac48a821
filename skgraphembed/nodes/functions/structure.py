"""Numbers that describe a node's position, on logarithmic scales."""

import numpy as np
from scipy import sparse

from ..._utils.threads import in_threads, spans
from ...linalg.csr import entry_rows, transitions, with_entries
from ...linalg.dense import RowBlocks
from .edges import sides

#: The measures that need more than a node's own edges: triangles and reliance.
WIDER_MEASURES = slice(-2, None)
_PATHS_PER_BLOCK = 2**21


def own_measures(
    adjacency: sparse.csr_array, directed: bool, unit: float
) -> np.ndarray:
    """Return degrees, sums of weights, triangles, and the neighbours' reliance.

    The last is the sum, over the neighbours, of the share of their weight that they
    give to this node. It is high for the hub of many leaves.
    """
    each = sides(adjacency, directed)
    both = each[0] + each[1] if directed else each[0]
    counts = [np.diff(edges.indptr) for edges in each]
    counts += [edges.sum(axis=1) / unit for edges in each]
    if directed:  # beside the two degrees, this tells how many edges are mutual
        counts.append(np.diff(both.indptr))
    counts += [np.sqrt(1 + triangles(both)) - 1, transitions(both).sum(axis=0)]
    return np.log1p(np.column_stack(counts)).astype(np.float32)


def summarised(
    measures: np.ndarray, adjacency: sparse.csr_array, directed: bool
) -> np.ndarray:
    """Return the neighbours' sum and weighted mean of each measure, on each side."""
    each, width = sides(adjacency, directed), measures.shape[1]
    summary = np.empty((len(measures), len(each), 2, width), np.float32)
    # In float64, or the order of a hub's neighbours would show in its sums.
    for side, edges in enumerate(each):
        add = RowBlocks(with_entries(edges, np.ones(edges.nnz)), float)
        summary[:, side, 0] = np.log1p(add @ np.expm1(measures, dtype=float))
        summary[:, side, 1] = RowBlocks(transitions(edges), float) @ measures
    return summary.reshape(len(measures), 2 * len(each) * width)


def triangles(edges: sparse.csr_array) -> np.ndarray:
    """Count the triangles at each node of a symmetric matrix without loops.

    Each edge is turned towards its end of higher degree. A hub then has few edges of
    its own, and the pairs of its neighbours are never listed.
    """
    degrees = np.diff(edges.indptr)
    rank = np.argsort(np.argsort(degrees, kind="stable")).astype(edges.indices.dtype)
    low, high = rank[entry_rows(edges)], rank[edges.indices]
    ends = low[low < high], high[low < high]
    up = sparse.csr_array((np.ones(len(ends[0]), np.int32), ends), edges.shape)
    # An edge joins a triangle's lowest node to its highest, or its middle one to it.
    outer, upper = _closed_paths(up, up), _closed_paths(up.T.tocsr(), up)
    return (outer.sum(axis=1) + outer.sum(axis=0) + upper.sum(axis=1))[rank]


def _closed_paths(first: sparse.csr_array, up: sparse.csr_array) -> sparse.csr_array:
    """Return ``(first @ up) * up``, without holding the whole product."""
    parts = spans(first @ (np.diff(up.indptr) / _PATHS_PER_BLOCK)) or [slice(0)]
    closed = in_threads(lambda rows: (first[rows] @ up) * up[rows], parts)
    return sparse.vstack(closed, format="csr")
