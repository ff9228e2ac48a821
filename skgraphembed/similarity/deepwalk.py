"""The matrix that DeepWalk factorizes implicitly, in closed form.

It is log max(1, M), with M = vol / (negative · window) · (P + … + P^window) D⁻¹.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..linalg.csr import entry_rows, with_entries
from ..linalg.eigen import Solver
from ..linalg.landmarks import Rows
from ..linalg.laplacian import laplacian_eigenpairs


def positive_log(ratios: np.ndarray) -> np.ndarray:
    """Return log max(1, ratios), and zero where a ratio is 1 but for rounding."""
    logs = np.log(np.maximum(ratios, 1))
    logs *= logs > 1e-5
    return logs


def one_step_matrix(adjacency: sparse.csr_array, negative: int) -> sparse.csr_array:
    """Return the matrix for a window of one, which is as sparse as the graph."""
    degrees = adjacency.sum(axis=1)
    chance = degrees[entry_rows(adjacency)] * degrees[adjacency.indices] / degrees.sum()
    ratios = adjacency.data / (chance * negative)
    return with_entries(adjacency, positive_log(ratios))


def window_matrix(
    adjacency: sparse.csr_array,
    window: int,
    negative: int,
    rank: int,
    solver: Solver,
) -> Callable[[np.ndarray], Rows]:
    """Return a map from columns, then rows, to a block of the matrix.

    The powers of P come from `rank` eigenpairs, besides each component's constant.
    """
    degrees = adjacency.sum(axis=1)
    _, components = csgraph.connected_components(adjacency, directed=False)
    values, vectors = laplacian_eigenpairs(adjacency, degrees, components, rank, solver)
    gains = np.polynomial.polynomial.polyval(1 - values, [0] + [1 / window] * window)
    tied = values > values[-1] * (1 - 1e-5)
    if tied.sum() > 1 and len(values) < len(degrees) - components.max() - 1:
        gains[tied] = 0  # some copies of an eigenvalue, without the rest, are noise
    scale = degrees.sum() / negative
    vectors *= np.sqrt(scale / degrees)[:, None]
    constants = (scale / np.bincount(components, degrees)).astype(np.float32)

    def on_columns(columns: np.ndarray) -> Rows:
        right = (vectors[columns] * gains).T.astype(np.float32)

        def on_rows(rows: np.ndarray) -> np.ndarray:
            block, own = vectors[rows] @ right, components[rows, None]
            np.add(block, constants[own], out=block, where=own == components[columns])
            return positive_log(block)

        return on_rows

    return on_columns
