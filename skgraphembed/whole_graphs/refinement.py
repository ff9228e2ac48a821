"""Color refinement, the step of Weisfeiler and Lehman.

A node's color is a 64-bit hash of what surrounds it, and so is the same in any graph.
Stored models hold these hashes: their values must never change.
"""

import numpy as np
from scipy import sparse


def hash_into(colors: np.ndarray, *parts: np.ndarray) -> np.ndarray:
    """Hash arrays of integers into `colors`, element by element."""
    for part in parts:
        colors = colors * np.uint64(0x9E3779B97F4A7C15) + part.astype(np.uint64)
        colors += np.uint64(1)  # or zero would stay zero
        for _ in range(2):
            colors ^= colors >> np.uint64(32)
            colors *= np.uint64(0xD6E8FEB86659FD93)
        colors ^= colors >> np.uint64(32)
    return colors


def edge_sums(matrix: sparse.csr_array, integers: np.ndarray) -> np.ndarray:
    """Sum a value over each row's edges. Integers make it exact in any batch."""
    return np.diff(np.insert(np.cumsum(integers), 0, 0)[matrix.indptr])


def refine(colors: np.ndarray, out_and_in: list[sparse.csr_array]) -> np.ndarray:
    """Return each node's next color: its own, with its neighbours' and their edges'.

    A sum of hashes names a multiset, so no neighbourhood has to be sorted.
    """
    neighbourhoods = (
        edge_sums(edges, hash_into(colors[edges.indices], edges.data))
        for edges in out_and_in
    )
    return hash_into(colors, *neighbourhoods)


def indicator(colors: np.ndarray, known: np.ndarray) -> sparse.csr_array:
    """Return a 0/1 matrix: which of the sorted `known` each row of `colors` holds."""
    columns = np.searchsorted(known[:-1], colors)
    found = known[columns] == colors
    indptr = np.append(0, np.cumsum(found.sum(axis=1)))
    entries = np.ones(indptr[-1]), columns[found], indptr
    return sparse.csr_array(entries, shape=(len(colors), len(known)))
