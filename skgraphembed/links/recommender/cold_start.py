"""Targets that have a vector but no edge, such as a new item with its description."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ..._utils.storage import stored_as
from ..._utils.threads import blocks
from ...linalg.csr import count_pairs
from ...linalg.top_k import sparse_top_k
from .candidates import BY_VECTORS, Targets
from .evidence import ARRIVING, Evidence

#: The nearest node is sought among so many popular ones, as all would be quadratic.
_POOL = 2**15
_NODES_PER_BLOCK = 256


@stored_as("link_stand_ins")
@dataclass(frozen=True, eq=False)
class ColdStart:
    """The *cold* nodes, each with the nearest node that has edges.

    No path leads to a cold node, so it is drawn and scored as that other would be.
    """

    #: The cold nodes in ascending order, the nearest of each, and their cosine.
    nodes: np.ndarray
    linked: np.ndarray
    cosines: np.ndarray

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        """Find the cold nodes of a graph."""
        empty = cls(np.zeros(0, int), np.zeros(0, int), np.zeros(0, np.float32))
        return empty.updated(evidence, np.arange(len(evidence)))

    def updated(self, evidence: Evidence, nodes: np.ndarray) -> Self:
        """Look at these nodes anew."""
        others = ~np.isin(self.nodes, nodes)
        parts = [(self.nodes[others], self.linked[others], self.cosines[others])]
        cold = nodes[~evidence.has_edges(nodes)]
        cold = cold[evidence.vectors[cold].any(axis=1)]
        for side in np.unique(evidence.sides[cold]):
            warm = (evidence.sides == side) & (evidence.degrees[ARRIVING] > 0)
            if not warm.any():
                continue
            pool = Targets(evidence, warm).popular(_POOL)
            vectors, own = evidence.vectors[pool], cold[evidence.sides[cold] == side]
            for block in blocks(len(own), _NODES_PER_BLOCK):
                cosines = evidence.vectors[own[block]] @ vectors.T
                nearest = pool[cosines.argmax(axis=1)]
                parts.append((own[block], nearest, cosines.max(axis=1)))
        cold, linked, cosines = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(cold)
        return type(self)(cold[order], linked[order], cosines[order])

    def candidates(
        self, pairs: sparse.csr_array, allowed: np.ndarray, k: int
    ) -> sparse.csr_array:
        """Return for each row the allowed cold nodes near to its best entries."""
        usable = allowed[self.nodes]
        shape = len(allowed), len(allowed)
        to_cold = count_pairs(self.linked[usable], self.nodes[usable], shape)
        return sparse_top_k(pairs @ to_cold, max(BY_VECTORS, k))

    def substitutes(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each node, or for a cold one its nearest, and their cosine."""
        places = np.searchsorted(self.nodes[:-1], nodes)
        is_cold = self.nodes[places] == nodes
        return (
            np.where(is_cold, self.linked[places], nodes),
            np.where(is_cold, self.cosines[places], 1),
        )
