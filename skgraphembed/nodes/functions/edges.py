"""The edges that a function reads: of a whole graph, or around a few later nodes."""

import numpy as np
from scipy import sparse

from ...embedding.growing import GrowingGraph
from ...linalg.csr import entry_rows, without_loops

#: What a function learns, it learns from this many rows at most.
SAMPLE_SIZE = 2**15


def sample(
    rows: np.ndarray, rng: np.random.Generator, size: int = SAMPLE_SIZE
) -> np.ndarray:
    """Return all of the rows, or an ascending sample if they are many."""
    return rows if len(rows) <= size else np.sort(rng.choice(rows, size, replace=False))


def sides(adjacency: sparse.csr_array, directed: bool) -> list[sparse.csr_array]:
    """Return each node's edges: those that leave and those that arrive, if directed."""
    edges = without_loops(adjacency)
    return [edges, edges.T.tocsr()] if directed else [edges]


def edges_around(
    graph: GrowingGraph, rows: np.ndarray
) -> tuple[np.ndarray, sparse.csr_array]:
    """Return `rows` and then their neighbours, and among these the edges of `rows`."""
    leaving, arriving = graph.leaving(rows), graph.arriving(rows)
    nodes = np.append(
        rows, np.setdiff1d(np.append(leaving.indices, arriving.indices), rows)
    )
    order = np.argsort(nodes)

    def renumbered(edges: sparse.csr_array) -> sparse.csr_array:
        columns = order[np.searchsorted(nodes, edges.indices, sorter=order)]
        ends = entry_rows(edges), columns
        return sparse.csr_array((edges.data, ends), (len(nodes),) * 2)

    return nodes, renumbered(leaving).maximum(renumbered(arriving).T)
