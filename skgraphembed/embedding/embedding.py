"""The result of a fit. It looks up, decodes, ranks, extends and aligns, by row."""

import warnings
from collections.abc import Callable, Hashable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np

from .._utils.lazy import lazy
from .._utils.threads import blocks
from ..graph import Graph
from ..linalg.dense import with_row_length
from .alignment import Alignment
from .cosines import Cosines
from .decoders import Decoder
from .encoding import Encoder, Encoding, feature_length
from .extension import Arrivals, Buffers, LaterComponents
from .growing import GrowingGraph
from .placement import features_for_type
from .ranking import Ranking, best_by_side

_PAIRS_PER_BLOCK, _ROWS_PER_BLOCK = 2**14, 2**10


@dataclass(frozen=True, eq=False)
class Embedding:
    """A graph, which has the ids, and the tables that have a row for each node.

    Row -1 stands for an unknown id. Readers take no lock: `extended` returns a new
    object, whose tables are longer views of the same memory, and it rewrites only the
    rows of nodes that are not `learned`.
    """

    graph: GrowingGraph
    features: np.ndarray
    decoder: Decoder
    encoder: Encoder | None
    #: Marks the nodes that had an edge at the fit.
    learned: np.ndarray
    #: Marks the nodes that have a vector by now.
    placed: np.ndarray
    #: The maps by which `aligned` has turned `features`, in order.
    alignments: tuple[Alignment, ...] = ()
    #: Whether `graph` is no longer the one that was fitted.
    grown: bool = False
    # What one call of `extended` leaves for the next. None of it is stored.
    _buffers: Buffers = field(default_factory=Buffers)
    _later: LaterComponents = field(default_factory=LaterComponents)
    _features_by_type: dict[Hashable, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, graph: Graph, encoding: Encoding) -> Self:
        """Join a graph and what a method has learned from it."""
        learned = graph.linked()
        placed = learned.copy()
        placed[~learned] = encoding.features[~learned].any(axis=1)
        state = {"graph": graph, "learned": learned, "placed": placed}
        return cls.from_state(state | encoding._asdict())

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        """Return the vectors of an array of rows, with zeros for row -1."""
        vectors = np.asarray(self.features[rows])
        vectors[rows < 0] = 0
        return vectors

    def encode(self, graph: Graph) -> np.ndarray:
        """Return the vectors that the encoder gives any graph, on the present axes."""
        assert self.encoder is not None
        if not self.grown and graph.digest == self.graph.first.digest:
            return np.array(self.features)
        if not self.graph.first.directed:
            graph = graph.to_undirected()
        return self._on_present_axes(self.encoder.encode(graph))

    def decode(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return the decoder's value for each pair of rows."""
        values = np.empty(len(sources))
        for part in blocks(len(values), _PAIRS_PER_BLOCK):
            values[part] = self.decoder.decode(sources[part], targets[part])
        return values

    def top_k(
        self, rows: np.ndarray, k: int, candidates: np.ndarray | None = None
    ) -> Ranking:
        """Rank the nodes that each row could link to, or else the candidates."""
        graph, k = self.graph.whole, min(int(k), len(self.placed))
        rank = partial(best_by_side, self.decoder.ranker, rows, known=graph.adjacency)
        if candidates is not None:
            chosen = np.unique(candidates[self._has_vector(candidates)])
            return rank(self._sides(rows, by_side=False), lambda _: chosen, k)

        def targets_of(side: int) -> np.ndarray:
            targets = self._placed_on(graph.pairing.partners(side))
            if len(rows) > 1:
                return targets
            start, end = graph.adjacency.indptr[rows[0] : rows[0] + 2].tolist()
            return self.decoder.shortlist(rows[0], targets, k + 1 + end - start)

        return rank(self._sides(rows, by_side=True), targets_of, k)

    def most_similar(self, rows: np.ndarray, k: int) -> Ranking:
        """Rank the nodes of each row's own side by the cosine of their vectors."""
        # An encoder's vectors mean the same on every side that the edges may show.
        by_side = self.encoder is None or bool(self.graph.whole.type_names)
        return best_by_side(
            self._cosines.ranker,
            rows,
            self._sides(rows, by_side),
            lambda side: self._placed_on((side,) if by_side else None),
            min(k, len(self.placed)),
        )

    @lazy
    def _cosines(self) -> Cosines:
        return Cosines(self.features)

    def _has_vector(self, rows: np.ndarray) -> np.ndarray:
        return (rows >= 0) & self.placed[rows]

    def _sides(self, rows: np.ndarray, by_side: bool) -> np.ndarray:
        """Return each row's side, or 0 for all, but -1 if it has no vector."""
        sides = self.graph.whole.pairing.sides[rows] if by_side else 0
        return np.where(self._has_vector(rows), sides, -1)

    def _placed_on(self, sides: tuple[int, ...] | None) -> np.ndarray:
        """Return the rows that have a vector, on these sides or on any."""
        if sides not in (kept := self._rows_by_sides):
            on_side = sides is None or np.isin(self.graph.whole.pairing.sides, sides)
            kept[sides] = np.flatnonzero(self.placed & on_side)
        return kept[sides]

    @lazy
    def _rows_by_sides(self) -> dict[tuple[int, ...] | None, np.ndarray]:
        return {}

    def extended(
        self, new: Graph, add_up: bool, place: Callable[[Arrivals], Any]
    ) -> Self:
        """Return this embedding with `new` added, and the later nodes placed again.

        The weights of `new` either add up with earlier ones, or replace them.
        """
        graph, touched = self.graph.added(new, add_up)
        buffers, n_nodes = self._buffers, graph.n_nodes
        learned = buffers.grown("learned", self.learned, n_nodes)
        placed = buffers.grown("placed", self.placed, n_nodes)
        rows = self._later.containing(touched[~learned[touched]], graph, learned)
        edges = graph.around(rows)
        # A node keeps its vector unless it has edges, or attributes that may be new.
        moving = (np.diff(edges.indptr) > 0) | ~placed[rows]
        if self.encoder is not None:
            for block in new.attributes:
                moving |= np.isin(rows, touched[block.rows], kind="sort")
        rows, edges = rows[moving], edges[moving]
        if not len(rows):
            return replace(self, graph=graph, grown=True)
        arrivals = Arrivals(
            rows, edges, graph, self.features, self.decoder, learned, self._features_for
        )
        if not isinstance(result := place(arrivals), Encoding):
            result = arrivals.with_decoder(result)
        self._later.remember(rows, edges)
        vectors = result.features
        return replace(
            self,
            graph=graph,
            features=buffers.written("features", self.features, n_nodes, rows, vectors),
            decoder=buffers.written_decoder(
                self.decoder, n_nodes, rows, result.decoder
            ),
            learned=learned,
            placed=buffers.written(
                "placed", placed, n_nodes, rows, vectors.any(axis=1)
            ),
            grown=True,
        )

    def place(self, arrivals: Arrivals) -> Encoding:
        """Place later nodes by the encoder, or without one among their neighbours."""
        if self.encoder is None:
            return arrivals.mean_of_neighbours()
        table = self.encoder.encode_arrivals(arrivals)
        decoder = replace(self.decoder, source=table, target=table)
        return Encoding(self._on_present_axes(table), decoder)

    def _features_for(self, node_type: Hashable) -> np.ndarray:
        # Made once, or each new user of a popular item would go through all its users.
        if node_type not in self._features_by_type:
            self._features_by_type[node_type] = features_for_type(
                self.graph.first, self.features, self.learned, node_type
            )
        return self._features_by_type[node_type]

    def shared_vectors(self, other: "Embedding") -> tuple[np.ndarray, np.ndarray]:
        """Return the vectors, here and there, of the nodes that both have embedded."""
        if (width := other.features.shape[1]) != self.features.shape[1]:
            raise ValueError(
                f"Cannot align {self.features.shape[1]} columns to {width}. Fit with "
                f"n_components={width}."
            )
        theirs = other.vectors(other.graph.find(self.graph.nodes))
        shared = self.placed & theirs.any(axis=1)
        if not shared.any():
            ids = [each.graph.nodes[:3].tolist() for each in (self, other)]
            raise ValueError(
                "The two fits share no embedded node, so they cannot be aligned. Ids "
                f"look like {ids[0]} and {ids[1]}."
            )
        if shared.sum() < min(width, self.placed.sum() / 2):
            warnings.warn(
                f"The fits share only {shared.sum()} nodes, too few to fix {width} "
                "axes. A classifier should be trained afresh.",
                stacklevel=3,
            )
        return self.features[shared], theirs[shared]

    def aligned(self, alignment: Alignment) -> Self:
        """Return this embedding with its vectors, and all later ones, mapped."""
        turned = self.with_features(alignment(self.features))
        return replace(turned, alignments=(*self.alignments, alignment))

    def _on_present_axes(self, table: np.ndarray) -> np.ndarray:
        for alignment in self.alignments:
            table = alignment(table)
        return table

    def with_features(self, features: np.ndarray) -> Self:
        """Return this embedding with other vectors."""
        return replace(self, features=features, _features_by_type={})

    def state(self) -> dict[str, Any]:
        """Return what is stored, safe from later growth."""
        state = {name: value for name, value in vars(self).items() if name[0] != "_"}
        del state["graph"], state["encoder"]
        for name in self.decoder.node_tables():  # a user's unchanged copy is not stored
            if np.array_equal(table := getattr(self.decoder, name), self.features):
                state["features"] = table
        length = feature_length(self.learned.sum())
        if _follow_from(self.decoder, length, self.features):
            state["features"] = length
        state = deepcopy(state) if self._buffers.tables else state
        return state | {"graph": self.graph.whole, "encoder": self.encoder}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Undo `state`."""
        # The table may be the cache's or the decoder's too, so users are given a copy.
        table, decoder = state["features"], state["decoder"]
        if isinstance(table, float):  # only the length of its rows was stored
            table = _scaled_sum(decoder, table, slice(None))
        read_only = table.view()
        read_only.flags.writeable = False
        shared = {k: read_only for k, v in vars(decoder).items() if v is table}
        graph, decoder = GrowingGraph.of(state["graph"]), replace(decoder, **shared)
        parts: dict[str, Any] = {
            "graph": graph,
            "features": read_only,
            "decoder": decoder,
        }
        return cls(**state | parts)


def _scaled_sum(decoder: Decoder, length: float, rows: slice) -> np.ndarray:
    total = np.add(decoder.source[rows], decoder.target[rows], dtype=np.float32)
    return with_row_length(total, length, out=total)


def _follow_from(decoder: Decoder, length: float, features: np.ndarray) -> bool:
    """Whether the features are the decoder's two tables, added and scaled."""
    return features.shape == decoder.source.shape == decoder.target.shape and all(
        np.array_equal(_scaled_sum(decoder, length, rows), features[rows])
        for rows in blocks(len(features), _ROWS_PER_BLOCK)
    )
