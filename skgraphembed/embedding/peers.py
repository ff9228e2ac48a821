"""Make a new user's vector from users' vectors, though its neighbours are items.

Many methods give the two sides of a graph unlike vectors, so to a classifier a mean of
items would not pass for a user. The mean of each item's users stands in for it.
"""

from collections.abc import Hashable

import numpy as np

from ..graph import Graph
from ..linalg.csr import transitions, with_entries
from ..linalg.dense import RowBlocks, row_lengths, with_row_length


def stand_ins(
    graph: Graph, features: np.ndarray, learned: np.ndarray, node_type: Hashable
) -> np.ndarray:
    """Return the learned nodes' vectors, as a new node of this type should see them."""
    peers, features = learned[: len(graph)], features[: len(graph)]
    if graph.type_codes is None:
        sides, possible = graph.pairing
        across = ~possible.diagonal()[sides]
    else:
        across = np.array([name != node_type for name in graph.type_names])
        across = across[graph.type_codes]
        peers = peers & ~across
    if not across.any():
        return features
    links = graph.to_undirected().adjacency
    links = with_entries(links, links.data * peers[links.indices])
    rows = np.flatnonzero(across & (links.sum(axis=1) > 0))
    mean, table = transitions(links[rows]), features.copy()
    if len(rows):
        lengths = mean @ row_lengths(features)
        table[rows] = with_row_length(RowBlocks(mean) @ features, lengths)
    return table
