"""What eigenvectors leave out on a disconnected graph: which component a node is in."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._utils.storage import stored_as
from ..embedding.decoders import RowMap, SquaredDistance, Targets
from ..linalg.dense import with_row_length

_LEAST_SPREAD = 0.3


def component_directions(
    components: np.ndarray, width: int, rng: np.random.Generator
) -> np.ndarray:
    """Return a direction for each component, to stand in for its constant vector.

    Major components point away from each other, so a lone giant gets zeros. Minor
    ones gather around one direction if they outnumber the columns: thousands of
    unrelated ones would be noise to a classifier.
    """
    sizes = np.bincount(components)
    major = sizes >= sizes.max() / 10
    directions = rng.standard_normal((len(sizes) + 1, width))
    # Minor ones keep to the last columns, which the major ones need least.
    directions[np.append(~major, True), : -max(8, width // 4)] = 0
    directions, shared = np.split(with_row_length(directions, 1), [-1])
    directions[major] -= directions[major].mean(axis=0)
    spread = max(_LEAST_SPREAD, width / len(sizes))
    directions[~major] = shared + spread * directions[~major]
    return with_row_length(directions, 1)


@stored_as("distance_in_components")
@dataclass(frozen=True)
class DistanceInComponents(SquaredDistance):
    """Squared distance, ranking a node's own component first.

    Every component is centred on the origin, so nearness across them means nothing.
    """

    components: np.ndarray

    def ranker(self, targets: Targets) -> RowMap:
        nearness, theirs = super().ranker(targets), self.components[targets]

        def own_first(sources: np.ndarray) -> np.ndarray:
            scores = nearness(sources)
            apart = self.components[sources, None] != theirs
            spread = np.ptp(scores, axis=1, keepdims=True)
            return scores - apart * np.where(spread > 0, 2 * spread, 1)

        return own_first

    def with_rows(self, remap: RowMap, origins: np.ndarray) -> Self:
        moved = super().with_rows(remap, origins)
        return replace(moved, components=self.components[origins])
