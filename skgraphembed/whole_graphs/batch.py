"""Many graphs as one block-diagonal matrix, so that no step loops over them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._utils.lazy import lazy
from ..graph import Graph
from ..linalg.csr import with_entries

#: A matrix that says how much of each vector a sample holds, and the table of vectors.
Bags = tuple[sparse.csr_array, np.ndarray]

#: A stored encoder holds its training graph, so that graph must be small.
_SAMPLE_NODES = 2**15


@dataclass(frozen=True)
class Batch:
    """At least one graph. Their nodes, and their edges, are numbered in order."""

    graphs: Sequence[Graph]

    @lazy
    def offsets(self) -> np.ndarray:
        """The first node of each graph, and then the number of nodes."""
        return np.cumsum([0, *map(len, self.graphs)])

    @property
    def n_nodes(self) -> int:
        """The number of nodes in all graphs."""
        return self.offsets[-1]

    @lazy
    def adjacency(self) -> sparse.csr_array:
        """The block-diagonal matrix. SciPy's `block_diag` is slow on small blocks."""
        parts = [graph.adjacency for graph in self.graphs]
        degrees = np.concatenate([[0], *(np.diff(part.indptr) for part in parts)])
        targets = np.concatenate([part.indices for part in parts])
        targets = targets + self.offsets[:-1].repeat([part.nnz for part in parts])
        weights = np.concatenate([part.data for part in parts])
        shape = (self.n_nodes, self.n_nodes)
        return sparse.csr_array((weights, targets, np.cumsum(degrees)), shape)

    @lazy
    def membership(self) -> sparse.csr_array:
        """The 0/1 matrix of graphs by nodes."""
        ones, nodes = np.ones(self.n_nodes, np.float32), np.arange(self.n_nodes)
        shape = (len(self.graphs), self.n_nodes)
        return sparse.csr_array((ones, nodes, self.offsets), shape)

    def out_and_in(self, edge_values: np.ndarray) -> list[sparse.csr_array]:
        """Return these values by the node that an edge leaves, and that it enters."""
        leaving = with_entries(self.adjacency, edge_values)
        return [leaving, leaving.T.tocsr()]

    def sum_by_graph(self, by_node: sparse.csr_array) -> sparse.csr_array:
        """Sum the rows of each graph's nodes."""
        return (self.membership @ by_node).sorted_indices()


def sample_graphs(graphs: Sequence[Graph], seed: int) -> list[Graph]:
    """Choose graphs at random until they have enough nodes to fit an encoder on."""
    order = np.random.default_rng(seed).permutation(len(graphs))
    n_nodes = np.cumsum([len(graphs[i]) for i in order])
    enough = np.searchsorted(n_nodes, _SAMPLE_NODES) + 1
    return [graphs[i] for i in np.sort(order[:enough])]
