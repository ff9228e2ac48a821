"""Let neighbours share what a short run of skip-gram taught each of them."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ..embedding.decoders import Sigmoid
from .spectral_start import lazy_steps


def pooled_training(
    train: Callable[[np.ndarray, np.ndarray], object],
    source: np.ndarray,
    context: np.ndarray,
    adjacency: sparse.csr_array,
    effort: float,
) -> Sigmoid:
    """Train two tables in place, and blend each row's change with its neighbours'.

    After one short walk, a row's own change is mostly noise. Neighbours meet the same
    nodes, so their mean change has the signal alone. It counts for less as `effort`,
    the short walks for each node, grows. The tables differ in their last column only,
    and are used up: three are held at most.
    """
    effort = max(effort, 1)
    blend = lazy_steps(adjacency, effort / (effort + 1), 1 / effort)
    start, gap = source.copy(), context[:, -1] - source[:, -1]
    train(source, context)
    # The blend is linear, so it can take the source's change and the difference.
    context -= source
    context[:, -1] -= gap
    source -= start

    def add(rows: slice, change: np.ndarray) -> None:
        start[rows] += change

    blend.stream(source, add)
    blend.dot(context, out=source)
    source += start
    source[:, -1] += gap
    return Sigmoid(start, source)
