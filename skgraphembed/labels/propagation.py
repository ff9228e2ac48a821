"""Carry the rows of a table along the edges: one step, two steps, and far."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from operator import add

import numpy as np
from scipy import sparse

from ..linalg.csr import scaled, transitions, without_loops
from ..linalg.dense import RowBlocks, reciprocal

# Label spreading (Zhou et al., 2004), tuned on Cora, DBLP and Facebook pages.
_DAMPING, _N_STEPS = 0.7, 10


def distances(directed: bool) -> list[str]:
    """Name the means one and two steps away, and the spread in any direction."""
    if not directed:
        return ["step1", "step2", "far"]
    ways = ["out", "in"]
    return [*ways, *map("_".join, product(ways, ways)), "far"]


class Propagation:
    """Means and diffusion over the edges of `adjacency`, without its self-loops.

    The diffusion also passes through the edges of the matrices in `approach`.
    """

    def __init__(
        self,
        adjacency: sparse.csr_array,
        directed: bool,
        approach: Sequence[sparse.csr_array] = (),
    ) -> None:
        arcs = without_loops(adjacency)
        ways = [arcs, arcs.T.tocsr()] if directed else [arcs]
        self.degrees = [np.diff(way.indptr) for way in ways]
        self._steps = [RowBlocks(transitions(way)) for way in ways]
        edges = _normalized(reduce(add, ways))
        if approach:  # each relation gets an equal say, however many edges it has
            others = (_normalized(each + each.T) for each in approach)
            edges = _normalized(sum(others, edges))
        self._far = RowBlocks(_DAMPING * edges)

    def __call__(self, table: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the table as it arrives at each of the `distances`."""
        means = [step @ table for step in self._steps]
        yield from means
        yield from (step @ mean for step, mean in product(self._steps, means))
        source = spread = (1 - _DAMPING) * table
        for _ in range(_N_STEPS):
            spread = self._far @ spread
            spread += source
        yield spread


def _normalized(edges: sparse.csr_array) -> sparse.csr_array:
    """Return D^-1/2 A D^-1/2."""
    factors = np.sqrt(reciprocal(edges.sum(axis=1)))
    return scaled(edges, factors, factors)
