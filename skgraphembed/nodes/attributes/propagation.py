"""Spread features along the edges, and test whether the edges bear on them."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from ..._utils.threads import progress
from ...linalg.csr import scaled, transitions, with_entries
from ...linalg.dense import RowBlocks, gram
from ..inductive import by_direction

#: How much of a node's own features is added to their diffusion, since its own columns
#: may be too few to hold them. Tuned on the attribute benchmarks.
_SELF_WEIGHT = 0.05


class Aggregators(NamedTuple):
    """Matrices whose rows average a node's neighbours."""

    #: Over all of them.
    overall: sparse.csr_array
    #: For each direction, and each relation that is kept apart.
    separate: list[sparse.csr_array]

    @classmethod
    def of(cls, adjacency: sparse.csr_array, directed: bool) -> Self:
        """Average by the edges' weights, whatever their relations."""
        each = by_direction(adjacency, directed)
        means = list(map(mean_aggregator, each))
        return cls(mean_aggregator(each[0] + each[1]) if directed else means[0], means)


def mean_aggregator(edges: sparse.csr_array) -> sparse.csr_array:
    """Return the float32 matrix whose non-empty rows sum to one."""
    return with_entries(edges, transitions(edges).data.astype(np.float32))


class Neighbourhoods:
    """The features of some nodes, their neighbours' means, and their diffusion.

    The diffusion is personalised PageRank as in APPNP, for `reach` steps with a restart
    probability of 1 / (1 + reach). `fixed` is the `diffused` of the last rows, from
    an earlier time: it does not change.
    """

    def __init__(
        self,
        features: np.ndarray,
        aggregators: Aggregators,
        reach: int,
        fixed: np.ndarray | None = None,
    ) -> None:
        self.features, self.width = features, features.shape[1]
        self.aggregators = aggregators
        self.degrees = np.diff(aggregators.overall.indptr)
        # Each node gets a self-loop, or features would oscillate on a bipartite graph.
        loops = (1 / (1 + self.degrees)).astype(np.float32)
        self._step = scaled(aggregators.overall, 1 - loops) + sparse.diags_array(loops)
        # A hub's features reach everyone, and so say little about anyone.
        self._damping = np.sqrt(loops)[:, None]
        self.diffused = self._diffuse(reach, features[:0] if fixed is None else fixed)

    def _diffuse(self, reach: int, fixed: np.ndarray) -> np.ndarray:
        """Take all steps but the last, which `views` takes for the rows asked."""
        restart, n_free = 1 / (1 + reach), len(self.features) - len(fixed)
        step = RowBlocks(self._step * (1 - restart))
        table, spare = self.features * self._damping, np.empty_like(self.features)
        table[n_free:] = fixed

        def add_restart(out: np.ndarray, rows: slice, product: np.ndarray) -> None:
            own = restart * self._damping[rows] * self.features[rows]
            np.add(product, own, out=out[rows])

        with progress("Blending", max(reach - 1, 0)) as bar:
            for _ in range(reach - 1):
                step.stream(table, partial(add_restart, spare))
                table, spare = spare, table
                table[n_free:] = fixed
                bar.update()
        return table

    def views(self, rows: np.ndarray | slice) -> np.ndarray:
        """Return each row's diffusion, then each separate mean of its neighbours.

        The shape is (n_rows, n_views, width).
        """
        diffusion = self._step[rows] @ self.diffused / self._damping[rows]
        diffusion += _SELF_WEIGHT * self.features[rows]
        means = (mean[rows] @ self.features for mean in self.aggregators.separate)
        return np.stack([diffusion, *means], axis=1)


class PermutationTest:
    """Compares the features along some edges with features shuffled in each group."""

    def __init__(
        self, features: np.ndarray, groups: list[np.ndarray], rng: np.random.Generator
    ) -> None:
        self._features, self._half = features, rng.random(len(features)) < 0.5
        self._real, self._shuffled = np.tile(np.arange(len(features)), (2, 1))
        for rows in groups:
            self._shuffled[rows] = rng.permutation(rows)

    def confidence(self, rows: np.ndarray, means: sparse.csr_array) -> float:
        """Return from 0 to 1 how surely these nodes' edges depend on the features.

        `means` has a row for each, which averages its neighbours. Neighbours that
        differ in a regular way count as much as neighbours that are alike.
        """
        real = self._covariance(rows, means, self._real)
        excess = real / (self._covariance(rows, means, self._shuffled) + 1e-12) - 1
        # Tuned on planted graphs: with few features, chance gives a larger excess.
        by_chance = 0.05 + 3 / max(self._features.shape[1], 1)
        return float(np.clip((excess - by_chance) / 0.15, 0, 1))

    def _covariance(
        self, rows: np.ndarray, means: sparse.csr_array, order: np.ndarray
    ) -> float:
        """Measure what half of a node's neighbours tell of it and of the other half.

        Node i is given the features of node ``order[i]``.
        """
        first, second = (
            sparse.csr_array(
                (means.data * half, order[means.indices], means.indptr), means.shape
            )
            @ self._features
            for half in (self._half[means.indices], ~self._half[means.indices])
        )
        first -= first.mean(axis=0)  # in a dense graph, all rows share the half's mean
        covariance = gram(np.hstack([self._features[order[rows]], second]), first)
        # A high norm, so that a few telling axes show among many of noise.
        return float(np.linalg.norm(np.linalg.svdvals(covariance), 8))
