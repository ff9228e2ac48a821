"""A fitted embedding, and its growth as nodes arrive."""

from collections.abc import Callable, Hashable
from copy import deepcopy
from dataclasses import dataclass, field, fields, replace
from itertools import repeat
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..graph import Graph
from ..linalg.csr import entry_rows
from .alignment import Alignment
from .decoders import Decoder, Encoding, InnerProduct
from .growing import GrowingGraph
from .peers import stand_ins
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
    learned: np.ndarray
    seen_by: Callable[[Hashable], np.ndarray]

    def among_neighbours(self) -> Encoding:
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
        for node_type, served in self.graph.by_type(self.rows).items():
            table = placement.fill_keeping_length(self.seen_by(node_type)[known])
            features[own[served]] = table[own[served]]
        return Encoding(features[own], decoder.take(own))

    def with_decoder(self, table: Any) -> Encoding:
        """Give these vectors of `rows` a decoder of the fitted kind."""
        table = np.asarray(table, np.float32)
        if table.shape != (shape := (len(self.rows), self.features.shape[1])):
            raise ValueError(f"_place must return shape {shape}, got {table.shape}.")
        decoder, row = self.decoder, self.learned.argmax()
        width = decoder.source.shape[1]
        reads_features = type(decoder) is InnerProduct and all(
            np.array_equal(own[row], self.features[row, :width])
            for own in (decoder.source, decoder.target)
        )
        if reads_features and getattr(decoder, "prior", None) is None:
            return Encoding(table, InnerProduct(table[:, :width], table[:, :width]))
        return Encoding(table, self.among_neighbours().decoder)


@dataclass(frozen=True)
class Fit:
    """Everything that has a row for each node.

    Readers take no lock: growing returns a new `Fit`, whose tables are longer views of
    the same memory. Only the rows of nodes that are not `learned` are ever rewritten.
    """

    graph: GrowingGraph
    features: np.ndarray
    decoder: Decoder
    #: The nodes that had an edge at `fit`, and those that have a vector by now.
    learned: np.ndarray
    placed: np.ndarray
    #: The maps by which `align_to` has turned `features`, in order.
    alignments: tuple[Alignment, ...] = ()
    _room: dict[str, np.ndarray] = field(default_factory=dict)
    _stand_ins: dict[Hashable, np.ndarray] = field(default_factory=dict)
    #: For a later node, the later nodes that it is known to reach.
    _company: dict[int, np.ndarray] = field(default_factory=dict)

    @classmethod
    def first(cls, graph: Graph, features: np.ndarray, decoder: Decoder) -> Self:
        """Start from what a method has learned."""
        learned = graph.linked()
        placed = learned.copy()
        placed[~learned] = features[~learned].any(axis=1)
        return cls.of(graph, features, decoder, learned=learned, placed=placed)

    def extended(self, new: Graph, place: Callable[[Arrivals], Any]) -> Self:
        """Return this fit with the nodes of `new`, and those they reach, placed."""
        graph, touched = self.graph.added(new)
        learned = self._longer("learned", self.learned, graph.n_nodes)
        rows, edges = self._reached(graph, touched[~learned[touched]], learned)
        placed = self._longer("placed", self.placed, graph.n_nodes)
        # A node that has a vector, and still no edge, keeps it to the last bit.
        moving = (np.diff(edges.indptr) > 0) | ~placed[rows]
        rows, edges = rows[moving], edges[moving]
        if not len(rows):
            return replace(self, graph=graph)
        arrivals = Arrivals(
            rows, edges, graph, self.features, self.decoder, learned, self._seen_by
        )
        if not isinstance(result := place(arrivals), Encoding):
            result = arrivals.with_decoder(result)
        features, decoder = result

        def written(name: str, table: np.ndarray, values: Any) -> np.ndarray:
            table = self._longer(name, table, graph.n_nodes)
            table[rows] = values
            return table

        # A decoder's fields with a row per node are those that `take` replaces.
        sample = self.decoder.take(rows[:0])
        tables: dict[str, Any] = {}
        for name in (each.name for each in fields(sample)):
            if (old := getattr(self.decoder, name)) is not getattr(sample, name):
                shared = name == "target" and old is self.decoder.source
                tables[name] = (
                    tables["source"]
                    if shared
                    else written(f"decoder.{name}", old, getattr(decoder, name))
                )
        self._keep_company(rows, edges)
        return replace(
            self,
            graph=graph,
            features=written("features", self.features, features),
            decoder=replace(self.decoder, **tables),
            learned=learned,
            placed=written("placed", placed, features.any(axis=1)),
        )

    def with_features(self, features: np.ndarray) -> Self:
        """Return this fit with other vectors."""
        return replace(self, features=features, _stand_ins={})

    def _seen_by(self, node_type: Hashable) -> np.ndarray:
        # Made once, or each new user of a popular item would go through all its users.
        if node_type not in self._stand_ins:
            graph = self.graph.first
            table = stand_ins(graph, self.features, self.learned, node_type)
            self._stand_ins[node_type] = table
        return self._stand_ins[node_type]

    def _longer(self, name: str, table: np.ndarray, length: int) -> np.ndarray:
        """Return the table with more rows, copying it only when its room runs out."""
        room = self._room.get(name)
        if room is None or table.base is not room or len(room) < length:
            shape = (length + length // 2, *table.shape[1:])
            room = self._room[name] = np.zeros(shape, table.dtype)
            room[: len(table)] = table
        return room[:length]

    def _reached(
        self, graph: GrowingGraph, rows: np.ndarray, learned: np.ndarray
    ) -> tuple[np.ndarray, sparse.csr_array]:
        """Return the later nodes that paths through later nodes join to `rows`."""
        found: set[int] = set()
        while len(rows):
            known = map(self._company.get, rows.tolist(), repeat(rows))
            groups = {id(group): group for group in known}
            rows = np.unique(np.concatenate(list(groups.values())))
            found.update(rows.tolist())
            near = graph.around(rows).indices
            rows = np.fromiter(set(near[~learned[near]].tolist()) - found, int)
        rows = np.sort(np.fromiter(found, int))
        return rows, graph.around(rows)

    def _keep_company(self, rows: np.ndarray, edges: sparse.csr_array) -> None:
        """Remember who reaches whom, or a long chain would be searched step by step."""
        inside = np.isin(edges.indices, rows, kind="sort")
        if inside.any():
            ends = (
                entry_rows(edges)[inside],
                np.searchsorted(rows, edges.indices[inside]),
            )
            links = sparse.csr_array((edges.data[inside], ends), (len(rows),) * 2)
            _, parts = csgraph.connected_components(links, directed=False)
            cuts = np.cumsum(np.bincount(parts))[:-1]
            members = np.split(rows[np.argsort(parts)], cuts)
            self._company.update(
                zip(rows.tolist(), map(members.__getitem__, parts), strict=True)
            )

    def state(self) -> dict[str, Any]:
        """Return what is stored, safe from later growth."""
        state = {
            "features": self.features,
            "decoder": self.decoder,
            "learned": self.learned,
            "placed": self.placed,
            "alignments": self.alignments,
        }
        return {"graph": self.graph.whole, **(deepcopy(state) if self._room else state)}

    @classmethod
    def of(
        cls, graph: Graph, features: np.ndarray, decoder: Decoder, **rest: Any
    ) -> Self:
        """Undo `state`."""
        if any(features is table for table in vars(decoder).values()):
            features.flags.writeable = False  # so that users are given a copy
        return cls(GrowingGraph.of(graph), features, decoder, **rest)
