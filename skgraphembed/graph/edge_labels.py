"""Labels of edges, such as bonds: one for each stored entry of an adjacency matrix."""

from collections import defaultdict

import numpy as np
from scipy import sparse

from .._utils.pairs import pair_keys
from .events import Events
from .values import as_objects


def labels_of_entries(
    matrix: sparse.csr_array, directed: bool, ends: tuple, labels: np.ndarray
) -> np.ndarray:
    """Give each entry the first of the `labels` whose `ends` are its own, or None."""
    if len(labels) != len(ends[0]):
        raise ValueError(f"Got {len(labels)} edge_labels for {len(ends[0])} entries.")
    n_nodes, entries = matrix.shape[0], matrix.tocoo()
    keys = pair_keys(ends[0], ends[1], n_nodes, directed)
    known, first = np.unique(keys, return_index=True)
    wanted = pair_keys(entries.row, entries.col, n_nodes, directed)
    places = np.searchsorted(known, wanted)
    found = np.append(known, -1)[places] == wanted
    result = np.full(matrix.nnz, None)
    result[found] = labels[first[places[found]]]
    return result


def merged_labels(events: Events, n_nodes: int, directed: bool) -> np.ndarray:
    """Give parallel edges whose labels differ the sorted tuple of those labels."""
    keys = pair_keys(events.sources, events.targets, n_nodes, directed)
    _, pairs, counts = np.unique(keys, return_inverse=True, return_counts=True)
    parallel = defaultdict(list)
    for edge in np.flatnonzero(counts[pairs] > 1):
        parallel[pairs[edge]].append(edge)
    labels = np.array(events.labels)
    for edges in parallel.values():
        distinct = set(labels[edges])
        if len(distinct) > 1:
            labels[edges] = as_objects([tuple(sorted(distinct, key=repr))])
    return labels
