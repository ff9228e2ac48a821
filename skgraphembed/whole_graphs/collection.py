"""Many graphs as one, so that no step loops over them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._utils.lazy import lazy
from ..graph import Graph
from ..linalg.csr import with_entries


@dataclass(frozen=True)
class Collection:
    """At least one graph. Their nodes, and their edges, are numbered in order."""

    graphs: Sequence[Graph]

    @lazy
    def bounds(self) -> np.ndarray:
        """The first row of each graph, and then the number of rows."""
        return np.cumsum([0, *map(len, self.graphs)])

    @lazy
    def adjacency(self) -> sparse.csr_array:
        """The block-diagonal matrix."""
        parts = [graph.adjacency for graph in self.graphs]
        degrees = np.concatenate([[0], *(np.diff(part.indptr) for part in parts)])
        heads = np.concatenate([part.indices for part in parts])
        heads = heads + self.bounds[:-1].repeat([part.nnz for part in parts])
        weights = np.concatenate([part.data for part in parts])
        shape = (self.bounds[-1], self.bounds[-1])
        return sparse.csr_array((weights, heads, np.cumsum(degrees)), shape)

    @lazy
    def owners(self) -> sparse.csr_array:
        """The 0/1 matrix of graphs by nodes."""
        n_nodes = self.bounds[-1]
        entries = np.ones(n_nodes, np.float32), np.arange(n_nodes), self.bounds
        return sparse.csr_array(entries, (len(self.graphs), n_nodes))

    def sides(self, per_edge: np.ndarray) -> list[sparse.csr_array]:
        """Return the edges that leave each node and those that enter it."""
        leaving = with_entries(self.adjacency, per_edge)
        return [leaving, leaving.T.tocsr()]

    def totals(self, by_node: sparse.csr_array) -> sparse.csr_array:
        """Sum the rows of each graph's nodes."""
        return (self.owners @ by_node).sorted_indices()
