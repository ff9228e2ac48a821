"""Average the rows of a table along the edges of a graph."""

from functools import partial
from typing import Literal

import numpy as np
from scipy import sparse

from .csr import scaled, transitions, with_entries
from .dense import RowBlocks, reciprocal
from .partition import by_columns, on_graph


@on_graph
def step_matrix(
    adjacency: sparse.csr_array,
    stay: float | np.ndarray = 0.0,
    norm: Literal["mean", "symmetric"] = "mean",
    dtype: type = np.float32,
) -> sparse.csr_array:
    """Return ``stay I + (1 − stay) P``, the matrix of one step along the edges.

    P is D⁻¹A for the "mean" of a node's neighbours, or the "symmetric" D^-½ A D^-½.
    `stay` is the share of its own row that a node keeps: one number, or one for each.
    """
    if norm == "mean":
        step = transitions(adjacency)
    else:
        factors = np.sqrt(reciprocal(adjacency.sum(axis=1)))
        step = scaled(adjacency, factors, factors)
    step = with_entries(step, step.data.astype(dtype, copy=False))
    if not np.any(stay):
        return step
    stay = np.full(step.shape[0], stay, dtype)
    return scaled(step, rows=1 - stay) + sparse.diags_array(stay)


@by_columns
def propagate(
    step: sparse.csr_array,
    table: np.ndarray,
    n_steps: int = 1,
    restart: float = 0.0,
    fixed: np.ndarray | None = None,
    overwrite: bool = False,
) -> np.ndarray:
    """Repeat ``X = step @ X + restart * table``, starting from ``X = table``.

    The rows in the mask `fixed` never change. The products run on the fit's threads, in
    the precision of `step`. With `overwrite`, the table's memory may be reused.
    """
    start = table.astype(step.dtype, copy=False)
    may_reuse_start = overwrite and not restart

    if fixed is not None and fixed.any():
        moving = np.flatnonzero(~fixed)
        matrix = RowBlocks(step[moving], step.dtype)
        current = start if may_reuse_start else start.copy()
        restarts = restart * start[moving] if restart else 0
        for _ in range(n_steps):
            current[moving] = matrix @ current + restarts
        return current

    def write(out: np.ndarray, rows: slice, product: np.ndarray) -> None:
        if restart:
            product += restart * start[rows]
        out[rows] = product

    # Two tables take turns, since fresh memory is slow on a large graph.
    matrix = RowBlocks(step, step.dtype)
    current, spare = start, None
    for _ in range(n_steps):
        if spare is None:
            spare = np.empty((step.shape[0], *start.shape[1:]), step.dtype)
        matrix.stream(current, partial(write, spare))
        reusable = may_reuse_start or current is not start
        current, spare = spare, current if reusable else None
    return current
