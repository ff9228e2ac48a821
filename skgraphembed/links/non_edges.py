"""Match hidden edges with non-edges that only the graph's structure tells apart."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from .._utils.pairs import pair_keys
from .._utils.threads import blocks
from ..graph import Graph
from ..linalg.top_k import sparse_top_k
from .overlap import unweighted

#: After so many failed draws, a non-edge is left to the next, less exacting method.
_TRIES = 24
#: Paths of two steps, and of three, go on to so many neighbours, lest hubs be slow.
_BRANCHES = {2: 256, 3: 40}
_ROWS_PER_BLOCK = 128


def draw_non_edges(
    graph: Graph, train: Graph, hidden: np.ndarray, near: bool, rng: np.random.Generator
) -> np.ndarray:
    """Return a distinct non-edge of `graph` for each column of `hidden`.

    It joins the same two sides. At first one end of the hidden edge stays, and other
    nodes are tried for the second. Where that fails, both ends are drawn.
    """
    sides = graph.pairing.sides
    # A lone node is at no hidden edge, so it would give a non-edge away.
    linked = np.flatnonzero(train.linked())
    members = {side: linked[sides[linked] == side] for side in np.unique(sides[hidden])}

    # The end on the smaller side moves: a user stays, and gets another item.
    sizes = np.bincount(sides[linked])[sides[hidden]] + rng.random(hidden.shape)
    first_moves = sizes[0] < sizes[1]
    staying, moving = np.where(first_moves, hidden[::-1], hidden)
    across = sides[staying] != sides[moving]
    pairs, pending = hidden.astype(np.int64), np.ones(len(moving), bool)

    def random_ends() -> np.ndarray:
        ends = np.empty_like(moving)
        for side, nodes in members.items():
            of_this_side = sides[moving] == side
            ends[of_this_side] = rng.choice(nodes, of_this_side.sum())
        return ends

    def rounds() -> Iterator[np.ndarray]:
        """Yield a node to try for each moving end, or -1."""
        if near:
            tries = np.array([random_ends() for _ in range(_TRIES)])
            yield from _as_near(train, sides, staying, moving, tries, rng)
        # Hiding an edge lowers a user's degree, so the non-edge must keep that user.
        for _ in range(_TRIES):
            if (across & pending).any():
                yield np.where(across, random_ends(), -1)

    edges = _keys(np.array(graph.adjacency.nonzero()), graph).unique()

    def is_free(offers: np.ndarray) -> np.ndarray:
        keys = _keys(offers, graph)
        is_edge = edges.get_indexer(keys) >= 0
        is_drawn = keys.duplicated() | keys.isin(_keys(pairs[:, ~pending], graph))
        return (offers[0] != offers[1]) & ~is_edge & ~is_drawn

    for others in rounds():
        places = np.flatnonzero(pending & (others >= 0))
        if len(places):
            offers = np.where(first_moves, [others, staying], [staying, others])
            places = places[is_free(offers[:, places])]
            pairs[:, places], pending[places] = offers[:, places], False

    kinds = pair_keys(sides[hidden[0]], sides[hidden[1]], sides.max() + 1)
    for kind in np.unique(kinds[pending]):
        places = np.flatnonzero(pending & (kinds == kind))
        first, second = sides[hidden[:, places[0]]]
        # A taken pair rules out at most two cells in the table of both sides, and a
        # node the one with itself. So this many cells hold enough free ones.
        enough = 2 * (len(edges) + len(moving)) + len(linked)
        offers = _random_pairs(members[first], members[second], enough, rng)
        offers = offers[:, is_free(offers)]
        if offers.shape[1] < len(places):
            raise ValueError("The graph has too few non-edges. Lower test_size.")
        pairs[:, places], pending[places] = offers[:, : len(places)], False
    return pairs


def _keys(pairs: np.ndarray, graph: Graph) -> pd.Index:
    return pd.Index(pair_keys(pairs[0], pairs[1], len(graph), directed=False))


def _random_pairs(
    first: np.ndarray, second: np.ndarray, size: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw `size` pairs of these nodes without replacement, or all in random order."""
    n_cells = len(first) * len(second)
    cells = rng.choice(n_cells, min(n_cells, size), replace=False)
    rows, columns = np.divmod(cells, len(second))
    return np.array([first[rows], second[columns]])


def _as_near(
    train: Graph,
    sides: np.ndarray,
    staying: np.ndarray,
    moving: np.ndarray,
    tries: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Make random tries as near to the staying end as the moving one is, or as far.

    Near is two steps within a side, and three between sides. A try that fails is -1.
    """
    links = unweighted(train)
    across = sides[staying] != sides[moving]
    for n_steps, chosen in [(2, np.flatnonzero(~across)), (3, np.flatnonzero(across))]:
        step = sparse_top_k(links, _BRANCHES[n_steps], by=rng.random(links.nnz))
        chosen = chosen[np.argsort(staying[chosen])]
        for part in blocks(len(chosen), _ROWS_PER_BLOCK):
            places = chosen[part]
            sources, rows = np.unique(staying[places], return_inverse=True)
            near = step[sources]
            for _ in range(n_steps - 1):
                near = near @ step
            near.sort_indices()
            # A near end is replaced by a near node, and a far one keeps its tries.
            is_near = near[rows, moving[places]] > 0
            starts, stops = near.indptr[rows[is_near]], near.indptr[rows[is_near] + 1]
            entries = rng.integers(starts, stops, (_TRIES, len(starts)))
            tries[:, places[is_near]] = near.indices[entries]
            found_near = near[rows, tries[:, places]].toarray() > 0
            tries[:, places] = np.where(found_near == is_near, tries[:, places], -1)
    return np.where(sides[tries] == sides[moving], tries, -1)
