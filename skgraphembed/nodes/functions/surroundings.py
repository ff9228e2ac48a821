"""Spread attributes along the edges."""

from functools import partial, reduce
from operator import add

import numpy as np
from scipy import sparse

from ..._utils.threads import progress
from ...linalg.csr import scaled, transitions, with_entries
from ...linalg.dense import RowBlocks, gram
from .edges import sides

# At each step, a node's own attributes weigh this much against `reach` for the rest.
_OWN_PULL = 1.0
# The wider blend holds a little more of them, since the own columns may be too few.
_OWN_EXTRA = 0.05


class Surroundings:
    """The attributes of some nodes, and what reaches each from near and far.

    `kept` is what had spread to the last nodes at an earlier time, and stays fixed.
    """

    def __init__(
        self,
        own: np.ndarray,
        adjacency: sparse.csr_array,
        directed: bool,
        reach: int,
        kept: np.ndarray | None = None,
    ) -> None:
        edges = adjacency if reach else sparse.csr_array(adjacency.shape)
        each = sides(edges, directed)
        self.own, self.rank = own, own.shape[1]
        self._means = list(map(_mean_of_neighbours, each))
        mean = _mean_of_neighbours(each[0] + each[1]) if directed else self._means[0]
        self.degrees = degrees = np.diff(mean.indptr)
        # A node counts as one of its own neighbours, or two sides would take turns.
        stay = (1 / (1 + degrees)).astype(np.float32)
        self._step = scaled(mean, 1 - stay) + sparse.diags_array(stay)
        # A hub's attributes reach everyone, and so say little about anyone.
        self._voice = np.sqrt(stay)[:, None]
        self.spread = self._spread(reach, own[:0] if kept is None else kept)

    def _spread(self, reach: int, kept: np.ndarray) -> np.ndarray:
        """Take all steps but the last, each time adding a share of the own rows."""
        pull, n_free = _OWN_PULL / (_OWN_PULL + reach), len(self.own) - len(kept)
        step = RowBlocks(self._step * (1 - pull))
        table, spare = self.own * self._voice, np.empty_like(self.own)
        table[n_free:] = kept

        def add_own(out: np.ndarray, rows: slice, product: np.ndarray) -> None:
            np.add(product, pull * self._voice[rows] * self.own[rows], out=out[rows])

        with progress("Blending", max(reach - 1, 0)) as bar:
            for _ in range(reach - 1):
                step.stream(table, partial(add_own, spare))
                table, spare = spare, table
                table[n_free:] = kept
                bar.update()
        return table

    def views(self, rows: np.ndarray | slice) -> np.ndarray:
        """Return each row's wider blend, then its neighbours' mean on each side."""
        far = (
            self._step[rows] @ self.spread / self._voice[rows]
            + _OWN_EXTRA * self.own[rows]
        )
        return np.stack([far, *(mean[rows] @ self.own for mean in self._means)], axis=1)

    def regularity(
        self, rows: np.ndarray, half: np.ndarray, order: np.ndarray
    ) -> float:
        """Measure how much a node's neighbours in `half` tell of it and of the others.

        Node i is given the attributes of node ``order[i]``.
        """
        steps = reduce(add, (mean[rows] for mean in self._means))
        inside, outside = (
            sparse.csr_array(
                (
                    steps.data * chosen[steps.indices],
                    order[steps.indices],
                    steps.indptr,
                ),
                steps.shape,
            )
            @ self.own
            for chosen in (half, ~half)
        )
        told = np.hstack([self.own[order[rows]], outside])
        # A high norm, so that a few telling axes show among many of noise.
        return float(np.linalg.norm(np.linalg.svdvals(gram(told, inside)), 8))


def _mean_of_neighbours(edges: sparse.csr_array) -> sparse.csr_array:
    return with_entries(edges, transitions(edges).data.astype(np.float32))
