"""Which nodes `extend` has to place, and what it tells a method about them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .growing import GrowingGraph


@dataclass(frozen=True, eq=False)
class Arrivals:
    """What `extend` asks of a method: vectors for `rows` of the grown `graph`.

    `rows` ascend, and `edges` holds theirs in either direction. Any other node that
    these reach was learned at `fit`.
    """

    rows: np.ndarray
    edges: sparse.csr_array
    graph: GrowingGraph
    #: Builds `features`, which is a copy of a whole table once the model has grown.
    build_features: Callable[[], np.ndarray]

    @property
    def features(self) -> np.ndarray:
        """The vector of every node so far."""
        return self.build_features()


def later_nodes_reached(
    graph: GrowingGraph, touched: np.ndarray, learned: np.ndarray
) -> np.ndarray:
    """Return the later nodes that new edges can move, in ascending order.

    Those are the touched ones, and all that a path of later nodes joins to them. A node
    is a later one unless the mask `learned` has it.
    """
    reached: set[int] = set()
    rows = touched
    while True:
        is_later = (rows >= len(learned)) | ~learned.take(rows, mode="clip")
        frontier = set(rows[is_later].tolist()) - reached
        if not frontier:
            return np.array(sorted(reached), int)
        reached |= frontier
        rows = graph.neighbours(np.array(list(frontier), int))
