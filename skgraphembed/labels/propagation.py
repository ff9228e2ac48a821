"""Carry the rows of a table along the edges: one step, two steps, and far."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from scipy import sparse

from ..linalg.csr import without_loops
from ..linalg.propagate import propagate, step_matrix

# Label spreading (Zhou et al., 2004), tuned on Cora, DBLP and Facebook pages.
_DAMPING, _N_STEPS = 0.7, 10


def distances(directed: bool) -> list[str]:
    """Name the means one and two steps away, and the spread in any direction."""
    if directed:
        return ["out", "in", "out_out", "out_in", "in_out", "in_in", "far"]
    return ["step1", "step2", "far"]


class Propagation:
    """Means and label spreading over the edges of `adjacency`, without self-loops.

    The spreading also passes through the edges of the matrices in `bridges`.
    """

    def __init__(
        self,
        adjacency: sparse.csr_array,
        directed: bool,
        dtype: type,
        bridges: Sequence[sparse.csr_array] = (),
    ) -> None:
        edges = without_loops(adjacency)
        directions = [edges, edges.T.tocsr()] if directed else [edges]
        #: The number of each node's neighbours, for each direction.
        self.degrees = [np.diff(each.indptr) for each in directions]
        self._steps = [step_matrix(each, dtype=dtype) for each in directions]

        spreading = _normalized(edges + edges.T if directed else edges, dtype)
        if bridges:
            # Each relation gets an equal say, however many edges it has.
            for bridge in bridges:
                spreading = spreading + _normalized(bridge + bridge.T, dtype)
            spreading = _normalized(spreading, dtype)
        self._spreading = _DAMPING * spreading

    def __call__(self, table: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the table as it arrives at each of the `distances`."""
        means = [propagate(step, table) for step in self._steps]
        yield from means
        for step, mean in product(self._steps, means):
            yield propagate(step, mean)
        yield propagate(self._spreading, (1 - _DAMPING) * table, _N_STEPS, restart=1)


def _normalized(edges: sparse.csr_array, dtype: type) -> sparse.csr_array:
    return step_matrix(edges, norm="symmetric", dtype=dtype)
