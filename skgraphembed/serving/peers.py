"""Make a new user's vector from users' vectors, though its neighbours are items.

Many methods give the two sides of a graph unlike vectors, so to a classifier a mean of
items would not pass for a user. The mean of each item's users stands in for it.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from ..graph.ids import type_codes
from ..linalg import entry_rows, row_lengths, transitions, with_row_length
from .growing import GrowingGraph


def stand_ins(
    graph: GrowingGraph, nodes: np.ndarray, features: np.ndarray, learned: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield, for each type among the later `nodes`, their mask and a table to average.

    The table has a row for each of `nodes`; only those of learned ones mean anything.
    """
    anchors, codes = learned[nodes], graph.first.type_codes
    known = np.where(anchors, nodes, 0)
    if codes is None:
        sides, possible = graph.first.pairing
        passes = [(~anchors, ~possible.diagonal()[sides[known]], None)]
    else:
        own = _type_codes(graph, nodes)
        passes = [(own == code, own != code, code) for code in np.unique(own[~anchors])]
    for served, across, code in passes:
        table, rows = features[known], np.flatnonzero(anchors & across)
        if len(rows):
            near = graph.around(nodes[rows])
            kept = learned[near.indices]
            if codes is not None:
                kept[kept] = codes[near.indices[kept]] == code
            rows, places = np.unique(rows[entry_rows(near)[kept]], return_inverse=True)
            peers, columns = np.unique(near.indices[kept], return_inverse=True)
            weights = near.data[kept], (places, columns)
            mean = transitions(sparse.csr_array(weights, (len(rows), len(peers))))
            vectors = features[peers]
            table[rows] = with_row_length(mean @ vectors, mean @ row_lengths(vectors))
        yield served, table


def _type_codes(graph: GrowingGraph, rows: np.ndarray) -> np.ndarray:
    """Number the types as the oldest part does, with -1 for one that it lacks."""
    codes, names = np.full(len(rows), -1), graph.first.type_names
    for part, held, own in reversed(list(graph.parts(rows))):
        codes[held] = type_codes(part.type_names, names)[
            np.asarray(part.type_codes)[own]
        ]
    return codes
