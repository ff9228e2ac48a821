"""Give rows to nodes that arrive after the fit, at a cost that follows the arrivals."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..linalg.csr import entry_rows
from .decoders import Decoder, InnerProduct
from .encoding import Encoding
from .growing import GrowingGraph
from .placement import Placement


class Arrivals(NamedTuple):
    """What `extend` asks of a method: vectors for `rows` of the grown `graph`.

    `rows` ascend, and `edges` holds theirs in either direction. Any other node that
    these reach has its row in `features` and `decoder`, learned at `fit`.
    """

    rows: np.ndarray
    edges: sparse.csr_array
    graph: GrowingGraph
    features: np.ndarray
    decoder: Decoder
    #: Which nodes had an edge at `fit`.
    learned: np.ndarray
    #: For a node type, the table whose rows a new node of that type should average.
    features_for: Callable[[Hashable], np.ndarray]

    def mean_of_neighbours(self) -> Encoding:
        """Give each node the weighted mean of its neighbours, or zeros without any."""
        nodes = np.union1d(self.rows, self.edges.indices)
        own = np.searchsorted(nodes, self.rows)
        sources = own[entry_rows(self.edges)]
        targets = np.searchsorted(nodes, self.edges.indices)
        anchors = np.ones(len(nodes), bool)
        anchors[own] = False
        # An edge between two of `rows` is listed twice, and the others once.
        weights = self.edges.data * np.where(anchors[targets], 1, 0.5)
        links = sparse.csr_array((weights, (sources, targets)), (len(nodes),) * 2)
        placement = Placement(links, anchors)
        known = np.where(anchors, nodes, 0)  # the other rows are overwritten
        decoder = self.decoder.take(known).with_rows(placement.fill, placement.origins)
        features = np.zeros((len(nodes), self.features.shape[1]), np.float32)
        for node_type, of_type in self.graph.by_type(self.rows).items():
            table = placement.fill_keeping_length(self.features_for(node_type)[known])
            features[own[of_type]] = table[own[of_type]]
        return Encoding(features[own], decoder.take(own))

    def with_decoder(self, table: Any) -> Encoding:
        """Give these vectors of `rows` a decoder of the fitted kind."""
        table = np.asarray(table, np.float32)
        if table.shape != (shape := (len(self.rows), self.features.shape[1])):
            raise ValueError(f"_place must return shape {shape}, got {table.shape}.")
        decoder, row = self.decoder, self.learned.argmax()
        width = decoder.source.shape[1]
        # One learned row tells whether the decoder's tables are the features.
        reads_features = type(decoder) is InnerProduct and all(
            np.array_equal(own[row], self.features[row, :width])
            for own in (decoder.source, decoder.target)
        )
        if reads_features and getattr(decoder, "prior", None) is None:
            return Encoding(table, InnerProduct(table[:, :width], table[:, :width]))
        return Encoding(table, self.mean_of_neighbours().decoder)


@dataclass
class Buffers:
    """Tables with spare rows at their end, so that most growth copies nothing."""

    tables: dict[str, np.ndarray] = field(default_factory=dict)

    def grown(self, name: str, table: np.ndarray, length: int) -> np.ndarray:
        """Return the table with zeros up to this length, as a view of its buffer."""
        buffer = self.tables.get(name)
        if buffer is None or table.base is not buffer or len(buffer) < length:
            shape = (length + length // 2, *table.shape[1:])
            buffer = self.tables[name] = np.zeros(shape, table.dtype)
            buffer[: len(table)] = table
        return buffer[:length]

    def written(
        self, name: str, table: np.ndarray, length: int, rows: np.ndarray, values: Any
    ) -> np.ndarray:
        """Return the grown table, with these values in these rows."""
        table = self.grown(name, table, length)
        table[rows] = values
        return table

    def written_decoder(
        self, decoder: Decoder, length: int, rows: np.ndarray, values: Decoder
    ) -> Decoder:
        """Do as `written` to each of a decoder's tables."""
        tables: dict[str, Any] = {}
        for name in decoder.node_tables():
            old, new = getattr(decoder, name), getattr(values, name)
            if name == "target" and old is decoder.source:
                tables[name] = tables["source"]
            else:
                tables[name] = self.written(f"decoder.{name}", old, length, rows, new)
        return replace(decoder, **tables)


@dataclass
class LaterComponents:
    """The connected components among the nodes that the fit did not learn.

    A new edge can move a whole component. They are remembered from call to call, or
    a long chain would be searched one step at a time.
    """

    members: dict[int, np.ndarray] = field(default_factory=dict)

    def containing(
        self, rows: np.ndarray, graph: GrowingGraph, learned: np.ndarray
    ) -> np.ndarray:
        """Return the ascending rows of the components that hold `rows`."""
        found: set[int] = set()
        while len(rows):
            known = map(self.members.get, rows.tolist(), repeat(rows))
            distinct = {id(component): component for component in known}
            rows = np.unique(np.concatenate(list(distinct.values())))
            found.update(rows.tolist())
            near = graph.around(rows).indices
            rows = np.fromiter(set(near[~learned[near]].tolist()) - found, int)
        return np.sort(np.fromiter(found, int))

    def remember(self, rows: np.ndarray, edges: sparse.csr_array) -> None:
        """Record the components that these ascending rows form with their edges."""
        inside = np.isin(edges.indices, rows, kind="sort")
        if not inside.any():
            return
        ends = entry_rows(edges)[inside], np.searchsorted(rows, edges.indices[inside])
        links = sparse.csr_array((edges.data[inside], ends), (len(rows),) * 2)
        _, labels = csgraph.connected_components(links, directed=False)
        cuts = np.cumsum(np.bincount(labels))[:-1]
        components = np.split(rows[np.argsort(labels)], cuts)
        self.members.update(
            zip(rows.tolist(), map(components.__getitem__, labels), strict=True)
        )
