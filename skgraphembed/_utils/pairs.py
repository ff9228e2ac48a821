"""One integer for a pair of row numbers, so that pairs can be sorted and matched."""

import numpy as np
from numpy.typing import ArrayLike


def pair_keys(
    rows: ArrayLike, columns: ArrayLike, n_columns: int, directed: bool = True
) -> np.ndarray:
    """Return ``rows * n_columns + columns``, which ``np.divmod`` undoes.

    Keys are int64 whatever the input is: in SciPy's int32 indices the product would
    wrap from 46,341 nodes on. Unless `directed`, (u, v) and (v, u) get the same key.
    """
    if not directed:
        rows, columns = np.minimum(rows, columns), np.maximum(rows, columns)
    return np.add(np.multiply(rows, n_columns, dtype=np.int64), columns, dtype=np.int64)
