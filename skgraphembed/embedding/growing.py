"""A graph that grows at the cost of what is added, however large it already is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Self

import numpy as np
from scipy import sparse

from .._utils.lazy import lazy
from .._utils.pairs import pair_keys
from ..graph import Graph, NodeIndex, Pairing
from ..graph.union import union, without_pairs


@dataclass(frozen=True, eq=False)
class GrowingGraph:
    """The fitted graph, and one small graph of what came later.

    Adding a graph returns a new object, so other threads may go on reading this one.
    Only `whole` and `nodes` go through all the edges.
    """

    first: Graph
    n_nodes: int
    #: Returns the transpose of the first graph's matrix, which it computes once.
    transposed: Callable[[], sparse.csr_array]
    later: Graph | None = None
    #: The row in the whole graph of each node of `later`.
    later_rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    #: A column for each pair of rows whose weight in `first` no longer counts.
    replaced: np.ndarray = field(default_factory=lambda: np.zeros((2, 0), int))
    #: How many nodes and arcs of `later` the calls of `added` have copied in all.
    n_copied: int = 0

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """Start from a graph."""
        return cls(graph, graph.n_nodes, cache(partial(_transposed, graph)))

    def added(self, graph: Graph, add_up: bool = True) -> tuple[Self, np.ndarray]:
        """Return this with a graph of the same direction added, and its nodes' rows.

        Its types must begin with those of the first graph. Its weights either add up
        with earlier ones, or replace them.
        """
        rows = self.find(graph.nodes)
        n_nodes = self.n_nodes + int(np.count_nonzero(rows < 0))
        rows[rows < 0] = np.arange(self.n_nodes, n_nodes)

        # Rows were read by the known columns, but a graph may bring its own.
        replaced, roles = np.zeros((2, 0), int), self.newest_index.roles
        if not add_up:
            replaced = rows[np.array(graph.adjacency.nonzero())]
            roles = tuple(dict.fromkeys(roles + graph.index.roles))
        graph = graph.with_parts(index=replace(graph.index, roles=roles))
        later, places = graph, self._places_in_later(rows)
        if self.later is not None:
            later = _joined(self.later, graph, self._places_in_later(replaced))
        grown = replace(
            self,
            n_nodes=n_nodes,
            later=later,
            later_rows=np.append(self.later_rows, rows[places < 0]),
            replaced=np.hstack([self.replaced, replaced]),
            n_copied=self.n_copied + _size(later),
        )
        # Each call copies the later graph. Once that has cost as much as joining the
        # two would, they are joined, so that thousands of calls stay quick.
        if grown.n_copied > _size(self.first):
            return self.of(grown.whole), rows
        return grown, rows

    @lazy
    def whole(self) -> Graph:
        """All of it as one graph."""
        if self.later is None:
            return self.first
        return _joined(self.first, self.later, self.replaced)

    @property
    def nodes(self) -> np.ndarray:
        """The id of each row."""
        return self.whole.nodes

    @lazy
    def pairing(self) -> Pairing:
        """Which pairs of nodes could be edges."""
        known = self.first.pairing
        if self.later is None:
            return known
        n_sides = known.possible.shape[0]
        if n_sides == 1 and not self.newest_index.type_names:  # any pair is possible
            return Pairing(np.zeros(self.n_nodes, known.sides.dtype), known.possible)

        ends = self.later_rows[np.array(self.later.adjacency.nonzero())]
        types = self.index_of(np.arange(self.first.n_nodes, self.n_nodes)).codes
        pairing = known.extended(ends, self.n_nodes, types=types)
        if pairing.sides.min() >= 0 and pairing.sides.max() < n_sides:
            sources, targets = pairing.sides[ends[:, ends[0] != ends[1]]]
            if not len(sources) or known.possible[sources, targets].all():
                return pairing
        # The later nodes or edges are of a new kind, so the sides are found afresh.
        return self.whole.pairing

    @property
    def newest_index(self) -> NodeIndex:
        """The index of one part, which knows the types and the columns of both."""
        return (self.first if self.later is None else self.later).index

    def find(self, ids: np.ndarray) -> np.ndarray:
        """Return each id's row, or -1 for an unknown id."""
        rows = self.first.index.find(ids)
        missing = np.flatnonzero(rows < 0)
        if self.later is not None and len(missing):
            places = self.later.index.find(ids[missing])
            rows[missing] = np.where(places >= 0, self.later_rows[places], -1)
        return rows

    def require(self, ids: np.ndarray, way_out: str = "") -> np.ndarray:
        """Return each id's row, or raise an error that names the unknown ids."""
        rows = self.find(ids)
        if (rows < 0).any():
            self.first.index.require(ids[rows < 0], way_out)
        return rows

    def parts(self, rows: np.ndarray) -> Iterator[tuple[Graph, np.ndarray, np.ndarray]]:
        """Yield the graphs that know the types and attributes of `rows`, oldest first.

        With each come the positions in `rows` that it holds, and its own rows there.
        """
        held = np.flatnonzero(rows < self.first.n_nodes)
        yield self.first, held, rows[held]
        if self.later is not None:
            places = self._places_in_later(rows)
            held = np.flatnonzero(places >= 0)
            yield self.later, held, places[held]

    def index_of(self, rows: np.ndarray) -> NodeIndex:
        """Return the ids and types of these rows."""
        newest = self.newest_index
        keys = np.empty(len(rows), np.result_type(self.first.index.keys, newest.keys))
        codes = None if newest.codes is None else np.empty(len(rows), int)
        for graph, held, own_rows in reversed(list(self.parts(rows))):
            keys[held] = graph.index.keys[own_rows]
            if codes is not None:
                codes[held] = graph.index.codes[own_rows]
        return replace(newest, keys=keys, codes=codes)

    def leaving(self, rows: np.ndarray) -> sparse.csr_array:
        """Return these rows of the adjacency matrix."""
        return self._edges(rows, reverse=False)

    def arriving(self, rows: np.ndarray) -> sparse.csr_array:
        """Return these rows of the transposed adjacency matrix."""
        return self._edges(rows, reverse=self.first.directed)

    def around(self, rows: np.ndarray) -> sparse.csr_array:
        """Return the edges of these rows in either direction."""
        edges = self.leaving(rows)
        return edges + self.arriving(rows) if self.first.directed else edges

    def neighbours(self, rows: np.ndarray) -> np.ndarray:
        """Return the nodes that these rows have an edge to or from, with repeats."""
        directions = [False, True] if self.first.directed else [False]
        return np.concatenate([self._arcs(rows, each)[1] for each in directions])

    def _edges(self, rows: np.ndarray, reverse: bool) -> sparse.csr_array:
        positions, columns, weights = self._arcs(rows, reverse)
        shape = len(rows), self.n_nodes
        return sparse.csr_array((weights, (positions, columns)), shape)

    def _arcs(self, rows: np.ndarray, reverse: bool) -> tuple[np.ndarray, ...]:
        """List the rows' entries in both graphs, as `_entries` does for one."""
        first = self.transposed() if reverse else self.first.matrix
        positions, columns, weights = _entries(first, rows)
        if self.replaced.size:
            sources, targets = self.replaced[::-1] if reverse else self.replaced
            keys = pair_keys(rows[positions], columns, self.n_nodes)
            weights[np.isin(keys, pair_keys(sources, targets, self.n_nodes))] = 0
        if self.later is not None:
            later = _transposed(self.later) if reverse else self.later.matrix
            at, neighbours, added = _entries(later, self._places_in_later(rows))
            positions = np.append(positions, at)
            columns = np.append(columns, self.later_rows[neighbours])
            weights = np.append(weights, added)
        return positions, columns, weights

    def _places_in_later(self, rows: np.ndarray) -> np.ndarray:
        """Return the row in `later` of each row of the whole graph, or -1."""
        if not len(self.later_rows):
            return np.full(rows.shape, -1)
        order = self._later_order
        ranks = np.searchsorted(self.later_rows, rows, sorter=order)
        places = order.take(ranks, mode="clip")
        return np.where(self.later_rows[places] == rows, places, -1)

    @lazy
    def _later_order(self) -> np.ndarray:
        return np.argsort(self.later_rows)


def _joined(earlier: Graph, later: Graph, replaced: np.ndarray) -> Graph:
    """Add two graphs, leaving out these pairs of rows where the earlier has them."""
    held = ((replaced >= 0) & (replaced < earlier.n_nodes)).all(axis=0)
    if held.any():
        earlier = without_pairs(earlier, *replaced[:, held])
    return union([earlier, later], add=True, later_attributes=True)


def _entries(matrix: sparse.csr_array, rows: np.ndarray) -> tuple[np.ndarray, ...]:
    """List the entries of those rows that exist: position in `rows`, column, weight."""
    held = np.flatnonzero((rows >= 0) & (rows < matrix.shape[0]))
    # For a few rows, SciPy's indexing would spend its time on checking the result.
    starts = matrix.indptr[rows[held]]
    lengths = matrix.indptr[rows[held] + 1] - starts
    places = np.repeat(starts + lengths - np.cumsum(lengths), lengths)
    places += np.arange(len(places))
    return held.repeat(lengths), matrix.indices[places], matrix.data[places]


def _transposed(graph: Graph) -> sparse.csr_array:
    return graph.adjacency.T.tocsr()


def _size(graph: Graph) -> int:
    return graph.n_nodes + graph.adjacency.nnz
