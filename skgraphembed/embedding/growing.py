"""A graph that grows at the cost of what is added, however large it already is."""

from collections import ChainMap
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from .._utils.lazy import lazy
from ..graph import Graph
from ..graph.union import union
from ..graph.values import as_objects
from ..linalg.csr import entry_rows


@dataclass(frozen=True)
class _Layer:
    """A graph, and the row of each of its nodes in the whole."""

    graph: Graph
    rows: np.ndarray

    @property
    def size(self) -> int:
        return len(self.rows) + self.graph.adjacency.nnz

    @lazy
    def reversed(self) -> sparse.csr_array:
        matrix = self.graph.adjacency
        return matrix.T.tocsr() if self.graph.directed else matrix

    @lazy
    def _order(self) -> np.ndarray:
        return np.argsort(self.rows)

    def locate(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the positions in `rows` that this layer holds, and its own rows."""
        places = np.searchsorted(self.rows, rows, sorter=self._order)
        own = self._order.take(places, mode="clip")
        held = np.flatnonzero(self.rows[own] == rows)
        return held, own[held]

    def merged(self, later: "_Layer") -> "_Layer":
        fresh = np.delete(later.rows, self.locate(later.rows)[0])
        return _Layer(union([self.graph, later.graph]), np.append(self.rows, fresh))


@dataclass(frozen=True)
class GrowingGraph:
    """The union of a few graphs, each under half the size of the one before.

    Adding a graph returns a new object, so other threads may go on reading this one.
    Every query costs in proportion to the rows asked, but for `whole`.
    """

    layers: tuple[_Layer, ...]
    n_nodes: int

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """Start from a graph."""
        return cls((_Layer(graph, np.arange(graph.n_nodes)),), graph.n_nodes)

    def added(self, graph: Graph) -> tuple[Self, np.ndarray]:
        """Return the union with a graph of the same direction, and its nodes' rows."""
        rows = self.find(graph.nodes)
        n_nodes = self.n_nodes + np.count_nonzero(rows < 0)
        rows[rows < 0] = np.arange(self.n_nodes, n_nodes)
        layers, last = list(self.layers), _Layer(graph, rows)
        while layers and layers[-1].size <= 2 * last.size:
            last = layers.pop().merged(last)
        return type(self)((*layers, last), int(n_nodes)), rows

    @property
    def first(self) -> Graph:
        """The oldest part, which has the direction and the types of the whole."""
        return self.layers[0].graph

    @property
    def type_columns(self) -> dict:
        """The names of columns that hold ids of one type, and that type."""
        named = (layer.graph.index.type_columns for layer in self.layers)
        return dict(ChainMap(*named))

    @lazy
    def whole(self) -> Graph:
        """All of it as one graph."""
        parts = [layer.graph for layer in self.layers]
        return union(parts) if len(parts) > 1 else parts[0]

    @property
    def nodes(self) -> np.ndarray:
        """The id of each row."""
        return self.whole.nodes

    def find(self, ids: np.ndarray) -> np.ndarray:
        """Return each id's row, or -1 for an unknown id."""
        rows = self.first.index.find(ids)
        for layer in self.layers[1:]:
            if len(missing := np.flatnonzero(rows < 0)):
                own = layer.graph.index.find(ids[missing])
                rows[missing[own >= 0]] = layer.rows[own[own >= 0]]
        return rows

    def require(self, ids: np.ndarray, way_out: str = "") -> np.ndarray:
        """Return each id's row, or raise an error that names the unknown ids."""
        if ((rows := self.find(ids)) < 0).any():
            self.first.index.require(ids[rows < 0], way_out)
        return rows

    def parts(self, rows: np.ndarray) -> Iterator[tuple[Graph, np.ndarray, np.ndarray]]:
        """Yield the graphs that know the types and attributes of `rows`, oldest first.

        With each come the positions in `rows` that it holds, and its own rows there.
        """
        for layer in self.layers:
            yield layer.graph, *layer.locate(rows)

    def by_type(self, rows: np.ndarray) -> dict[Hashable, np.ndarray]:
        """Return a mask of `rows` for each of their types, or for None without any."""
        types = np.full(len(rows), None)
        for graph, held, own in reversed(list(self.parts(rows))):
            if graph.type_codes is not None:
                types[held] = as_objects(graph.type_names)[graph.type_codes[own]]
        return {name: types == name for name in set(types)}

    def leaving(self, rows: np.ndarray) -> sparse.csr_array:
        """Return these rows of the adjacency matrix."""
        return self._edges(rows, [layer.graph.adjacency for layer in self.layers])

    def arriving(self, rows: np.ndarray) -> sparse.csr_array:
        """Return these rows of the transposed adjacency matrix."""
        return self._edges(rows, [layer.reversed for layer in self.layers])

    def around(self, rows: np.ndarray) -> sparse.csr_array:
        """Return the edges of these rows in either direction."""
        edges = self.leaving(rows)
        return edges + self.arriving(rows) if self.first.directed else edges

    def _edges(self, rows: np.ndarray, matrices: list) -> sparse.csr_array:
        shape = (len(rows), self.n_nodes)
        edges = sparse.csr_array(shape)
        for layer, matrix in zip(self.layers, matrices, strict=True):
            held, own = layer.locate(rows)
            if len(held):
                part = matrix[own]
                ends = held[entry_rows(part)], layer.rows[part.indices]
                edges = edges.maximum(sparse.csr_array((part.data, ends), shape))
        return edges
