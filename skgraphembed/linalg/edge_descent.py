"""Fit inner products to the edges alone, by gradient descent."""

import numpy as np
from scipy import sparse

from .._utils.threads import blocks, in_threads, progress
from .csr import entry_rows, with_entries
from .dense import RowBlocks, row_dots
from .subspace import ConvergenceError

#: Stop when a step gains less than this share of the loss of all-zero vectors.
_TOLERANCE = 1e-4
_MAX_STEPS = 2_000
_EDGES_PER_BLOCK = 2048


def descend_on_edges(
    adjacency: sparse.csr_array, start: np.ndarray, penalty: float
) -> np.ndarray:
    """Lower Σ (A[u, v] − z_u · z_v)² + penalty Σ ‖z_u‖², over a symmetric A's entries.

    Each node's step is divided by a bound on its own curvature, so hubs and leaves
    move at one pace. The rate grows after a gain and is halved after a loss.
    """
    sources, targets = entry_rows(adjacency), adjacency.indices
    pattern = with_entries(adjacency, np.ones(adjacency.nnz))
    enough = _TOLERANCE * (adjacency.data**2).sum()

    def evaluate(table: np.ndarray) -> tuple[float, sparse.csr_array]:
        dots = in_threads(
            lambda part: row_dots(table[sources[part]], table[targets[part]]),
            blocks(adjacency.nnz, _EDGES_PER_BLOCK),
        )
        errors = adjacency.data - np.concatenate(dots)
        size = row_dots(table, table).sum(dtype=float)
        return errors @ errors + penalty * size, with_entries(adjacency, errors)

    table, rate = start, 0.5
    loss, errors = evaluate(table)
    with progress("Descent") as bar:
        for _ in range(_MAX_STEPS):
            bar.update()
            curvature = pattern @ row_dots(table, table) + abs(errors).sum(axis=1)
            trial = RowBlocks(errors) @ table - float(penalty / 2) * table
            trial *= (rate / (curvature + penalty / 2))[:, None].astype(np.float32)
            trial += table
            trial_loss, trial_errors = evaluate(trial)
            if (gain := loss - trial_loss) >= 0:
                table, loss, errors = trial, trial_loss, trial_errors
                if gain <= enough:
                    return table
            rate *= 1.2 if gain >= 0 else 0.5
    raise ConvergenceError(
        f"The descent did not converge in {_MAX_STEPS:,} steps. Use pairs='all'."
    )
