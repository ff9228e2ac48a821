"""A graph that grows at the cost of what is added, however large it already is."""

from collections import ChainMap
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from scipy import sparse

from .._utils.lazy import lazy
from ..graph import Graph
from ..graph.union import union, without_pairs
from ..graph.values import as_objects
from ..linalg.csr import entry_rows


@dataclass(frozen=True)
class _Layer:
    """A graph, and the row of each of its nodes in the whole.

    Its weights add to those of earlier layers, but replace them for the pairs of its
    own rows that are marked in `replacing`.
    """

    graph: Graph
    rows: np.ndarray
    replacing: sparse.csr_array | None = None

    @property
    def size(self) -> int:
        return len(self.rows) + self.graph.adjacency.nnz

    @lazy
    def forward(self) -> tuple:
        return self.graph.adjacency, self.replacing

    @lazy
    def backward(self) -> tuple:
        if not self.graph.directed:
            return self.forward
        return tuple(each if each is None else each.T.tocsr() for each in self.forward)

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
        """Return one layer that has the effect of this one and then `later`."""
        held, own = self.locate(later.rows)
        fresh = np.delete(np.arange(len(later.rows)), held)
        rows = np.append(self.rows, later.rows[fresh])
        new_rows = np.empty(len(later.rows), int)
        new_rows[held], new_rows[fresh] = own, np.arange(len(self.rows), len(rows))
        graph, pairs = self.graph, []
        if later.replacing is not None:
            pairs.append(ends := new_rows[np.array(later.replacing.nonzero())])
            if (shared := (ends < len(graph)).all(axis=0)).any():
                graph = without_pairs(graph, *ends[:, shared])
        if self.replacing is not None:
            pairs.append(np.array(self.replacing.nonzero()))
        graph = union([graph, later.graph], add=True, later_attributes=True)
        if not pairs:
            return _Layer(graph, rows)
        ends = np.hstack(pairs)
        marks = np.ones(ends.shape[1], bool), tuple(ends)
        return _Layer(graph, rows, sparse.csr_array(marks, (len(rows),) * 2))


@dataclass(frozen=True)
class GrowingGraph:
    """A stack of a few graphs, each under half the size of the one before.

    Adding a graph returns a new object, so other threads may go on reading this one.
    Every query costs in proportion to the rows asked, but for `whole`.
    """

    layers: tuple[_Layer, ...]
    n_nodes: int

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """Start from a graph."""
        return cls((_Layer(graph, np.arange(graph.n_nodes)),), graph.n_nodes)

    def added(self, graph: Graph, add_up: bool = True) -> tuple[Self, np.ndarray]:
        """Return this with a graph of the same direction on top, and its nodes' rows.

        Its weights either add up with earlier ones, or replace them.
        """
        rows = self.find(graph.nodes)
        n_nodes = self.n_nodes + np.count_nonzero(rows < 0)
        rows[rows < 0] = np.arange(self.n_nodes, n_nodes)
        replacing = None if add_up else graph.adjacency.astype(bool)
        layers, last = list(self.layers), _Layer(graph, rows, replacing)
        while layers and layers[-1].size <= 2 * last.size:
            last = layers.pop().merged(last)
        if not layers:  # nothing lies below it to replace
            last = _Layer(last.graph, last.rows)
        return type(self)((*layers, last), int(n_nodes)), rows

    @property
    def first(self) -> Graph:
        """The oldest layer, with the fitted graph and its direction and types."""
        return self.layers[0].graph

    @property
    def roles(self) -> tuple:
        """The roles of the columns in each table that the edges came from."""
        recorded = (layer.graph.index.roles for layer in self.layers)
        return tuple(dict.fromkeys(chain.from_iterable(recorded)))

    @property
    def type_columns(self) -> dict:
        """The names of columns that hold ids of one type, and that type."""
        named = (layer.graph.index.type_columns for layer in self.layers)
        return dict(ChainMap(*named))

    @lazy
    def whole(self) -> Graph:
        """All of it as one graph."""
        top = self.layers[-1]
        for layer in reversed(self.layers[:-1]):
            top = layer.merged(top)
        return top.graph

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
        return self._edges(rows, [layer.forward for layer in self.layers])

    def arriving(self, rows: np.ndarray) -> sparse.csr_array:
        """Return these rows of the transposed adjacency matrix."""
        return self._edges(rows, [layer.backward for layer in self.layers])

    def around(self, rows: np.ndarray) -> sparse.csr_array:
        """Return the edges of these rows in either direction."""
        edges = self.leaving(rows)
        return edges + self.arriving(rows) if self.first.directed else edges

    def _edges(self, rows: np.ndarray, matrices: list[tuple]) -> sparse.csr_array:
        shape = (len(rows), self.n_nodes)

        def in_whole(part: sparse.csr_array, held: Any, layer: _Layer) -> Any:
            ends = held[entry_rows(part)], layer.rows[part.indices]
            return sparse.csr_array((part.data, ends), shape)

        edges = sparse.csr_array(shape)
        for layer, (weights, replacing) in zip(self.layers, matrices, strict=True):
            held, own = layer.locate(rows)
            if not len(held):
                continue
            if replacing is not None and edges.nnz:
                edges = edges - edges.multiply(in_whole(replacing[own], held, layer))
            edges = edges + in_whole(weights[own], held, layer)
        return edges
