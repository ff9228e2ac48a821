"""Labels of edges, such as bonds: one for each stored entry of an adjacency matrix."""

from collections import defaultdict

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.pairs import pair_keys
from .events import Events
from .values import as_objects


def labels_of_entries(
    matrix: sparse.csr_array, directed: bool, edges: Events
) -> np.ndarray:
    """Give each entry the label of the first of the `edges` with its ends, or None."""
    assert edges.labels is not None
    n_nodes, entries = matrix.shape[0], matrix.tocoo()
    keys = pair_keys(edges.sources, edges.targets, n_nodes, directed)
    known, first = np.unique(keys, return_index=True)
    wanted = pair_keys(entries.row, entries.col, n_nodes, directed)
    places = pd.Index(known).get_indexer(wanted)
    return np.append(edges.labels[first], as_objects([None]))[places]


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
