"""The canonical adjacency matrix: sorted float64 CSR with positive weights."""

from typing import Any

import numpy as np
from scipy import sparse

from .._utils.pairs import pair_keys


def as_weights(values: Any) -> np.ndarray:
    """Return edge weights as float64, or raise an error that names a bad one."""
    if np.iscomplexobj(values):
        raise ValueError("Edge weights must be real numbers, not complex ones.")
    try:
        weights = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Edge weights must be numbers: {error}.") from None
    if not (weights.min(initial=0) >= 0 and weights.max(initial=0) < np.inf):
        bad = weights[~((weights >= 0) & (weights < np.inf))][0]
        raise ValueError(
            f"Edge weights must be finite and not negative, got the weight {bad}. "
            "Drop those edges or change their weights."
        )
    return weights


def canonical(matrix: Any, square: bool = True) -> sparse.csr_array:
    """Return a checked copy in which parallel edges are summed and zeros dropped."""
    if not (sparse.issparse(matrix) or isinstance(matrix, np.ndarray)):
        raise TypeError(
            "An adjacency matrix must be a SciPy sparse matrix or a NumPy array, got "
            f"{type(matrix).__name__}. For a list of edges use Graph.from_edges."
        )
    if matrix.ndim != 2 or (square and matrix.shape[0] != matrix.shape[1]):
        listed = not sparse.issparse(matrix) and matrix.shape[-1:] in [(2,), (3,)]
        raise ValueError(
            f"An adjacency matrix must be square, got shape {matrix.shape}. "
            + "For a list of edges use Graph.from_edges. " * listed
            + "If rows and columns are different things, such as users and items, use "
            "Graph.from_biadjacency. In a Pipeline, pass the graph as graph= and node "
            "ids as X."
        )
    # Check and widen first: a sum could hide a negative weight or overflow.
    if not sparse.issparse(matrix):
        return tidy(sparse.csr_array(as_weights(matrix)))
    if matrix.format != "csr":
        entries = matrix.tocoo()
        return from_entries(
            entries.row, entries.col, as_weights(entries.data), matrix.shape
        )
    weights, index = as_weights(matrix.data), _index_type(matrix)
    weights = weights.copy() if np.may_share_memory(weights, matrix.data) else weights
    arrays = weights, matrix.indices.astype(index), matrix.indptr.astype(index)
    return tidy(sparse.csr_array(arrays, shape=matrix.shape))


def from_entries(
    rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, shape: tuple
) -> sparse.csr_array:
    """Return the canonical matrix of these checked weights."""
    return tidy(sparse.csr_array((weights, (rows, columns)), shape=shape))


def tidy(matrix: sparse.csr_array) -> sparse.csr_array:
    """Make a float64 matrix of our own canonical, in place."""
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    as_weights(matrix.data)
    matrix.indices = matrix.indices.astype(_index_type(matrix), copy=False)
    matrix.indptr = matrix.indptr.astype(_index_type(matrix), copy=False)
    return matrix


def _index_type(matrix: sparse.csr_array) -> type:
    return np.int32 if max(matrix.nnz, *matrix.shape) < 2**31 else np.int64


def submatrix(
    matrix: sparse.csr_array, rows: np.ndarray, new_rows: np.ndarray
) -> sparse.csr_array:
    """Return these rows and columns. `new_rows` has each one's new place, or -1."""
    starts = matrix.indptr
    if (np.diff(rows) > 0).all() and np.diff(starts)[rows].sum() == matrix.nnz:
        columns = new_rows.astype(matrix.indices.dtype)[matrix.indices]
        if columns.min(initial=0) >= 0:  # only lone nodes go, so the weights are shared
            entries = matrix.data, columns, np.append(starts[rows], starts[-1])
            return sparse.csr_array(entries, (len(rows),) * 2)
    return tidy(matrix[rows][:, rows])


def both_ways(matrix: sparse.csr_array) -> sparse.csr_array:
    """Add each edge's mirror image; a self-loop is its own."""
    total, diagonal = matrix + matrix.T, matrix.diagonal()
    if len(loops := np.flatnonzero(diagonal)):
        total[loops, loops] = diagonal[loops]
    return tidy(total)


def symmetric_version(matrix: sparse.csr_array) -> sparse.csr_array | None:
    """Return a canonical matrix made exactly symmetric, or None if it is directed."""
    ones = np.ones(matrix.shape[0])
    if not np.allclose(matrix @ ones, ones @ matrix, rtol=1e-3, atol=0):
        return None  # without the cost of a transpose
    mirror = matrix.T.tocsr()
    parts = "indptr", "indices", "data"
    if all(np.array_equal(getattr(matrix, p), getattr(mirror, p)) for p in parts):
        return matrix
    # Computed similarities differ from their mirror by rounding, which is small beside
    # the largest weight of a row, if not beside a weight near zero.
    largest, gaps = matrix.max(axis=1).toarray().ravel(), abs(matrix - mirror).tocoo()
    scale = np.minimum(largest[gaps.row], largest[gaps.col])
    if (gaps.data > _rounding(matrix.data) * scale).any():
        return None
    return tidy(matrix.maximum(mirror))


def _rounding(weights: np.ndarray) -> float:
    """The relative error to expect, told from the values, as a cast hides the dtype."""
    if (weights % 1 == 0).all():
        return 0.0
    with np.errstate(over="ignore"):
        return 2e-6 if (weights.astype(np.float32) == weights).all() else 1e-10


def labels_of_entries(
    matrix: sparse.csr_array, directed: bool, ends: tuple, labels: np.ndarray
) -> np.ndarray:
    """Give each entry the first of the `labels` whose `ends` are its own, or None."""
    if len(labels) != len(ends[0]):
        raise ValueError(f"Got {len(labels)} edge_labels for {len(ends[0])} entries.")
    n_nodes, entries = matrix.shape[0], matrix.tocoo()
    known, first = np.unique(
        pair_keys(ends[0], ends[1], n_nodes, directed), return_index=True
    )
    wanted = pair_keys(entries.row, entries.col, n_nodes, directed)
    places = np.searchsorted(known, wanted)
    found = np.append(known, -1)[places] == wanted
    result = np.full(matrix.nnz, None)
    result[found] = labels[first[places[found]]]
    return result
