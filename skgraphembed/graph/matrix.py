"""The canonical adjacency matrix: sorted float64 CSR with positive weights."""

from typing import Any

import numpy as np
from scipy import sparse


def as_weights(values: Any) -> np.ndarray:
    """Return edge weights as float64, or raise an error that names a bad one."""
    if np.iscomplexobj(values):
        raise ValueError("Edge weights must be real numbers, not complex ones.")
    try:
        weights = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Edge weights must be numbers: {error}.") from None
    valid = (weights >= 0) & (weights < np.inf)
    if not valid.all():
        raise ValueError(
            f"Edge weights must be finite and not negative, got the weight "
            f"{weights[~valid][0]}. Drop those edges or change their weights."
        )
    return weights


def canonical(matrix: Any) -> sparse.csr_array:
    """Return a checked copy in which parallel edges are summed and zeros dropped."""
    if not (sparse.issparse(matrix) or isinstance(matrix, np.ndarray)):
        raise TypeError(
            "An adjacency matrix must be a SciPy sparse matrix or a NumPy array, got "
            f"{type(matrix).__name__}. For a list of edges use Graph.from_edges."
        )
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"An adjacency matrix must be square, got shape {matrix.shape}. For a "
            "list of edges use Graph.from_edges. In a Pipeline, pass the graph as "
            "graph= and node ids as X."
        )
    if not sparse.issparse(matrix):
        matrix = sparse.csr_array(as_weights(matrix))
    # Check and widen first: a sum could hide a negative weight or overflow.
    matrix = matrix.copy() if matrix.format == "csr" else matrix.tocoo(copy=True)
    matrix.data = as_weights(matrix.data)
    matrix = sparse.csr_array(matrix)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    as_weights(matrix.data)
    index = np.int32 if max(matrix.nnz, matrix.shape[0]) < 2**31 else np.int64
    matrix.indices = matrix.indices.astype(index, copy=False)
    matrix.indptr = matrix.indptr.astype(index, copy=False)
    return matrix


def symmetric_version(matrix: sparse.csr_array) -> sparse.csr_array | None:
    """Return a canonical matrix made exactly symmetric, or None if it is directed."""
    mirror = matrix.T.tocsr()
    if not (
        np.array_equal(matrix.indptr, mirror.indptr)
        and np.array_equal(matrix.indices, mirror.indices)
        # Computed similarities often differ from their mirror by rounding.
        and np.allclose(matrix.data, mirror.data, rtol=1e-10, atol=0)
    ):
        return None
    np.maximum(mirror.data, matrix.data, out=mirror.data)
    return mirror
