"""Map one fit's axes onto another's."""

from dataclasses import dataclass

import numpy as np

from .._utils.storage import stored_as
from ..linalg.dense import gram, reciprocal, row_lengths, times, with_row_length


@stored_as("alignment")
@dataclass(frozen=True)
class Alignment:
    """A linear map for the rows' directions, and one factor for their lengths."""

    mapping: np.ndarray
    stretch: float

    def __call__(self, table: np.ndarray) -> np.ndarray:
        # Least squares shrinks what it cannot explain; a classifier expects full rows.
        lengths = self.stretch * row_lengths(table)
        return with_row_length(times(table, self.mapping), lengths)


def best_alignment(ours: np.ndarray, goal: np.ndarray) -> Alignment:
    """Return the map that takes our rows nearest to those of `goal`.

    Least squares also repairs axes that the fits stretch differently. It is pulled
    towards the best rotation, which decides what few shared rows leave open.
    """
    own, cross = gram(ours, ours), gram(ours, goal)
    left, _, right = np.linalg.svd(cross)
    our_length, their_length = row_lengths(ours).mean(), row_lengths(goal).mean()
    stretch = their_length * reciprocal(np.array(our_length))
    pull = our_length**2 + np.finfo(float).tiny  # the weight of one more row
    mapping = np.linalg.solve(
        own + pull * np.eye(len(own)), cross + pull * stretch * left @ right
    )
    return Alignment(mapping, float(stretch))
