"""Name what surrounds a node by a 64-bit hash, which is the same in any graph.

Stored models hold these hashes, so their values must never change.
"""

import numpy as np
from scipy import sparse


def mix(state: np.ndarray, *parts: np.ndarray) -> np.ndarray:
    """Hash arrays of integers into `state`, element by element."""
    for part in parts:
        state = state * np.uint64(0x9E3779B97F4A7C15) + part.astype(np.uint64)
        state += np.uint64(1)  # or zero would stay zero
        for _ in range(2):
            state ^= state >> np.uint64(32)
            state *= np.uint64(0xD6E8FEB86659FD93)
        state ^= state >> np.uint64(32)
    return state


def edge_sums(matrix: sparse.csr_array, integers: np.ndarray) -> np.ndarray:
    """Sum a value over each row's edges. Integers make it exact in any batch."""
    return np.diff(np.insert(np.cumsum(integers), 0, 0)[matrix.indptr])


def refine(hashes: np.ndarray, sides: list[sparse.csr_array]) -> np.ndarray:
    """Mix in the neighbours' hashes, each with the integer on its edge.

    This is one round of Weisfeiler-Lehman: a sum of hashes names a multiset.
    """
    around = (edge_sums(side, mix(hashes[side.indices], side.data)) for side in sides)
    return mix(hashes, *around)


def indicator(hashes: np.ndarray, known: np.ndarray) -> sparse.csr_array:
    """Return a 0/1 matrix: which of the sorted `known` each row of `hashes` holds."""
    columns = np.searchsorted(known[:-1], hashes)
    found = known[columns] == hashes
    indptr = np.append(0, np.cumsum(found.sum(axis=1)))
    entries = np.ones(indptr[-1]), columns[found], indptr
    return sparse.csr_array(entries, shape=(len(hashes), len(known)))
