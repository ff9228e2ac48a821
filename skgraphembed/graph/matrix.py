"""The canonical adjacency matrix: sorted float64 CSR with positive weights."""

from typing import Any

import numpy as np
from scipy import sparse

_IDS_AS_X = "In a Pipeline, pass the graph as graph= and node ids as X."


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


def canonical(matrix: Any) -> sparse.csr_array:
    """Return a checked copy in which parallel edges are summed and zeros dropped."""
    if getattr(matrix, "ndim", 0) != 2 or not hasattr(matrix, "dtype"):
        raise ValueError(
            "An adjacency matrix is a SciPy or NumPy array with two axes. For a list "
            f"of edges use Graph.from_edges. {_IDS_AS_X}"
        )
    if not sparse.issparse(matrix):
        return tidy(sparse.csr_array(as_weights(matrix)))
    # The product is a copy in float64, in which parallel edges add without overflow.
    return tidy(sparse.csr_array(matrix * np.float64(1)))


def as_adjacency(matrix: Any, directed: bool | None) -> tuple[sparse.csr_array, bool]:
    """Return a square matrix as a canonical one, and whether it is directed."""
    shape: tuple = getattr(matrix, "shape", ())
    if len(shape) == 2 and shape[0] != shape[1]:
        raise ValueError(
            f"An adjacency matrix must be square, got shape {shape}. For a list of "
            "edges use Graph.from_edges. If rows and columns are different things, "
            f"such as users and items, use Graph.from_biadjacency. {_IDS_AS_X}"
        )
    matrix = canonical(matrix)
    symmetric = None if directed else symmetric_version(matrix)
    if symmetric is not None:
        return symmetric, False
    if directed is None or directed:
        return matrix, True
    raise ValueError("directed=False needs a symmetric matrix, such as A + A.T.")


def tidy(matrix: sparse.csr_array) -> sparse.csr_array:
    """Make a float64 matrix of our own canonical, in place."""
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    as_weights(matrix.data)  # which checks them
    index_type = np.int32 if max(matrix.nnz, *matrix.shape) < 2**31 else np.int64
    matrix.indices = matrix.indices.astype(index_type, copy=False)
    matrix.indptr = matrix.indptr.astype(index_type, copy=False)
    return matrix


def submatrix(
    matrix: sparse.csr_array, rows: np.ndarray, new_rows: np.ndarray
) -> sparse.csr_array:
    """Return these rows and columns. `new_rows` has each one's new place, or -1."""
    starts = matrix.indptr
    # Every fit leaves out the lone nodes. If no edge goes, it can share the weights.
    if (np.diff(rows) > 0).all() and np.diff(starts)[rows].sum() == matrix.nnz:
        columns = new_rows.astype(matrix.indices.dtype)[matrix.indices]
        if columns.min(initial=0) >= 0:
            entries = matrix.data, columns, np.append(starts[rows], starts[-1])
            return sparse.csr_array(entries, (len(rows),) * 2)
    return tidy(matrix[rows][:, rows])


def both_ways(matrix: sparse.csr_array) -> sparse.csr_array:
    """Add each edge's mirror image; a self-loop is its own."""
    total, diagonal = matrix + matrix.T, matrix.diagonal()
    loops = np.flatnonzero(diagonal)
    if len(loops):
        total[loops, loops] = diagonal[loops]
    return tidy(total)


def symmetric_version(matrix: sparse.csr_array) -> sparse.csr_array | None:
    """Return a canonical matrix made exactly symmetric, or None if it is directed."""
    ones = np.ones(matrix.shape[0])
    if not np.allclose(matrix @ ones, ones @ matrix, rtol=1e-3, atol=0):
        return None  # without the cost of a transpose
    mirror = matrix.T.tocsr()
    arrays = "indptr", "indices", "data"
    if all(np.array_equal(getattr(matrix, x), getattr(mirror, x)) for x in arrays):
        return matrix
    # Computed similarities differ from their mirror by rounding, which is small beside
    # the largest weight of a row, if not beside a weight near zero.
    largest, gaps = matrix.max(axis=1).toarray().ravel(), abs(matrix - mirror).tocoo()
    scale = np.minimum(largest[gaps.row], largest[gaps.col])
    if (gaps.data > _rounding(matrix.data) * scale).any():
        return None
    return tidy(matrix.maximum(mirror))


def _rounding(weights: np.ndarray) -> float:
    """Return the relative error to expect. Only the values show their first dtype."""
    if (weights % 1 == 0).all():
        return 0.0
    with np.errstate(over="ignore"):
        return 2e-6 if (weights.astype(np.float32) == weights).all() else 1e-10
