"""Hide some of a graph's edges, so that a model can learn or be tested on them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from .._utils.pairs import pair_keys
from ..graph import Graph
from ..linalg.csr import entry_rows, without_loops


class Split(NamedTuple):
    """A graph without some edges, and a boolean matrix of the pairs to find from it.

    `hidden` has no self-loops, and is symmetric if the graph is undirected.
    """

    visible: Graph
    hidden: sparse.csr_array


def hide_edges(
    graph: Graph,
    share: float,
    rng: np.random.Generator,
    *,
    by_time: bool,
    repeats: bool = False,
    reverse_share: float = 1.0,
) -> Iterator[Split]:
    """Yield splits that each hide another `share` of the edges, until none are left.

    With `by_time`, the latest rows are hidden first, and only earlier rows are visible.
    A pair that is visible too is then among the hidden ones only with `repeats`.

    Otherwise edges are hidden at random, except for a spanning forest, so that no
    component falls apart. Of the hidden arcs, `reverse_share` take their reverse along.
    """
    if by_time:
        return _splits_by_time(graph, share, repeats)
    return _splits_at_random(graph, share, reverse_share, rng)


def _splits_by_time(graph: Graph, share: float, repeats: bool) -> Iterator[Split]:
    events = graph.events
    times = events.numeric_times()
    size = max(1, round(share * len(times)))
    end = np.inf
    for start in np.unique(np.sort(times)[-size::-size])[::-1]:
        if start == times.min():
            return
        visible = graph.take_edges(times < start)
        later = events.take((start <= times) & (times < end))
        hidden = without_loops(later.adjacency(len(graph), graph.directed)).astype(bool)
        if not repeats:
            hidden = hidden > visible.adjacency.astype(bool)
        yield Split(visible, hidden)
        end = start


def _splits_at_random(
    graph: Graph, share: float, reverse_share: float, rng: np.random.Generator
) -> Iterator[Split]:
    matrix = graph.adjacency
    edges = distinct_pairs(matrix, graph.directed, rng)
    spare = _outside_a_forest(edges, len(graph))
    spare = spare[:, rng.permutation(spare.shape[1])]
    size = max(1, round(share * edges.shape[1]))
    for start in range(0, spare.shape[1], size):
        arcs = spare[:, start : start + size]
        n_reversed = int(reverse_share * arcs.shape[1]) if graph.directed else None
        rows, columns = np.hstack([arcs, arcs[::-1, :n_reversed]])
        marks = np.ones(len(rows), bool)
        removed = matrix * sparse.csr_array((marks, (rows, columns)), matrix.shape)
        visible = graph.with_adjacency(matrix - removed, graph.directed)
        yield Split(visible, removed.astype(bool))


def distinct_pairs(
    matrix: sparse.csr_array, directed: bool, rng: np.random.Generator
) -> np.ndarray:
    """Return a column for each linked pair, shuffled. Opposite arcs make one pair."""
    ends = np.array([entry_rows(matrix), matrix.indices])
    if directed:
        ends = rng.permutation(ends[:, ends[0] != ends[1]], axis=1)
        keys = pair_keys(ends[0], ends[1], matrix.shape[0], directed=False)
        ends = ends[:, np.unique(keys, return_index=True)[1]]
    else:
        ends = ends[:, ends[0] < ends[1]]
    return ends[:, rng.permutation(ends.shape[1])]


def _outside_a_forest(pairs: np.ndarray, n_nodes: int) -> np.ndarray:
    """Return the pairs that a spanning forest, grown in their order, does not use."""
    places = np.arange(1.0, pairs.shape[1] + 1)
    ends = tuple(pairs.astype(np.int32))
    forest = minimum_spanning_tree(sparse.csr_array((places, ends), (n_nodes,) * 2))
    return np.delete(pairs, forest.data.astype(int) - 1, axis=1)
