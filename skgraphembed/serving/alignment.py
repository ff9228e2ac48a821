"""Map one fit's axes onto another's."""

import numpy as np

from ..linalg import gram, reciprocal, row_lengths, times, with_row_length

_PULL = 1e-2


def align(table: np.ndarray, shared: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """Return the table under the linear map that takes its `shared` rows to `goal`.

    Least squares also repairs axes that the fits stretch differently. It is pulled
    towards the best rotation, which decides what few shared rows leave open.
    """
    ours = table[shared]
    own, cross = gram(ours, ours), gram(ours, goal)
    left, _, right = np.linalg.svd(cross)
    our_length, their_length = row_lengths(ours).mean(), row_lengths(goal).mean()
    stretch = their_length * reciprocal(np.array(our_length))
    pull = _PULL * np.trace(own) / len(own) + our_length**2 + np.finfo(float).tiny
    mapping = np.linalg.solve(
        own + pull * np.eye(len(own)), cross + pull * stretch * left @ right
    )
    # Least squares shrinks what it cannot explain; a classifier expects full rows.
    return with_row_length(times(table, mapping), stretch * row_lengths(table))
