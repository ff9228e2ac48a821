"""Spread the nodes' features along the edges."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from ..._utils.threads import blocks
from ...linalg.propagate import propagate, step_matrix
from ..inductive import by_direction

#: How much of a node's own features is added to their diffusion, since its own columns
#: may be too few to hold them.
_SELF_WEIGHT = 0.05
#: Propagation holds three copies of its table, so it gets a few columns at a time.
_COLUMNS_PER_BLOCK = 32


class Aggregators(NamedTuple):
    """Matrices whose rows average a node's neighbours."""

    #: Over all of them.
    overall: sparse.csr_array
    #: For each direction, and each relation that is kept apart.
    separate: list[sparse.csr_array]

    @classmethod
    def of(cls, parts: list[sparse.csr_array]) -> Self:
        """Average over each of these matrices of edges, and over their sum."""
        means = [step_matrix(part) for part in parts]
        overall = step_matrix(sum(parts[1:], parts[0])) if parts[1:] else means[0]
        return cls(overall, means)

    @classmethod
    def within(cls, reach: int, adjacency: sparse.csr_array, directed: bool) -> Self:
        """Average by the edges' weights, or over no edges if `reach` is 0."""
        edges = adjacency if reach else sparse.csr_array(adjacency.shape)
        return cls.of(by_direction(edges, directed))


class Neighbourhoods:
    """The features of some nodes, their neighbours' means, and their diffusion.

    The diffusion is personalised PageRank as in APPNP, for `reach` steps with a restart
    probability of 1 / (1 + reach). If `fixed` is given, it is the `diffused` of the
    last rows, from an earlier time, and does not change.
    """

    def __init__(
        self,
        features: np.ndarray,
        aggregators: Aggregators,
        reach: int,
        fixed: np.ndarray | None = None,
    ) -> None:
        self.features, self.width = features, features.shape[1]
        self.degrees = np.diff(aggregators.overall.indptr)
        self._means = aggregators.separate
        # Each node gets a self-loop, or features would oscillate on a bipartite graph.
        loops = (1 / (1 + self.degrees)).astype(np.float32)
        self._step = step_matrix(aggregators.overall, stay=loops)
        # A hub's features reach everyone, and so say little about anyone.
        self._damping = np.sqrt(loops)[:, None]

        restart, n_steps = 1 / (1 + reach), max(reach - 1, 0)
        step = (1 - restart) * self._step
        fixed = features[:0] if fixed is None else fixed
        is_fixed = np.arange(len(features)) >= len(features) - len(fixed)
        #: The diffusion before its last step, which `views` takes for the rows asked.
        self.diffused = np.empty_like(features)
        for columns in blocks(self.width, _COLUMNS_PER_BLOCK):
            start = features[:, columns] * self._damping
            start[is_fixed] = fixed[:, columns]
            self.diffused[:, columns] = propagate(
                step, start, n_steps, restart, is_fixed
            )

    def views(self, rows: np.ndarray | slice) -> np.ndarray:
        """Return each row's diffusion, then each separate mean of its neighbours.

        The shape is (n_rows, n_views, width).
        """
        diffusion = self._step[rows] @ self.diffused / self._damping[rows]
        diffusion += _SELF_WEIGHT * self.features[rows]
        means = [mean[rows] @ self.features for mean in self._means]
        return np.stack([diffusion, *means], axis=1)
