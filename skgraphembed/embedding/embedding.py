"""The result of a fit. It looks up, decodes, ranks, extends and aligns, by row."""

import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from .._utils.lazy import lazy
from .._utils.threads import blocks
from ..graph import Graph
from ..linalg.dense import with_row_length
from .alignment import Alignment
from .decoders import Cosine, Decoder, InnerProduct
from .encoding import Encoder, Encoding, feature_length
from .extension import Arrivals, later_nodes_reached
from .growing import GrowingGraph
from .placement import features_for_type, mean_of_neighbours
from .ranking import Ranking, best_targets
from .tables import GrowingTables

_PAIRS_PER_BLOCK, _ROWS_PER_BLOCK = 2**14, 2**10


@dataclass(frozen=True, eq=False)
class Embedding:
    """A graph, which has the ids, and the tables that have a row for each node.

    Row -1 stands for an unknown id. It never changes, so threads may read it while
    `extended` makes the next one.
    """

    graph: GrowingGraph
    #: The vectors that users get, which `most_similar` compares by their cosine.
    feature_tables: GrowingTables
    decoder_tables: GrowingTables
    encoder: Encoder | None
    #: Marks the nodes that had an edge at the fit. Their rows never move.
    learned: np.ndarray
    #: Marks the nodes of `graph.first` that have a vector.
    placed_first: np.ndarray
    #: The maps by which `aligned` has turned the vectors, in order.
    alignments: tuple[Alignment, ...] = ()
    #: Whether `graph` is no longer the one that was fitted.
    grown: bool = False
    _features_by_type: dict[Hashable, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, graph: Graph, encoding: Encoding) -> Self:
        """Join a graph and what a method has learned from it."""
        learned = graph.linked()
        placed = learned.copy()
        placed[~learned] = encoding.features[~learned].any(axis=1)
        state = {"graph": graph, "learned": learned, "placed": placed}
        return cls.from_state(state | encoding._asdict())

    @property
    def width(self) -> int:
        """The number of columns of the vectors."""
        return self.feature_tables.first.source.shape[1]

    @property
    def features(self) -> np.ndarray:
        """The vector of every node. After `extended`, this copies the table."""
        return self.feature_tables.whole.source

    @property
    def decoder(self) -> Decoder:
        """The decoder on every node. After `extended`, this copies its tables."""
        return self.decoder_tables.whole

    @lazy
    def placed(self) -> np.ndarray:
        """Marks the nodes that have a vector."""
        placed, tables = self._on_all_nodes(self.placed_first), self.feature_tables
        placed[tables.later_rows] = tables.later.source.any(axis=1)
        return placed

    def _on_all_nodes(self, mask: np.ndarray) -> np.ndarray:
        return np.pad(mask, (0, self.graph.n_nodes - len(mask)))

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        """Return the vectors of these rows, with zeros for row -1."""
        vectors = np.asarray(self.feature_tables.take(rows).source)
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
            values[part] = self.decoder_tables.decode(sources[part], targets[part])
        return values

    def top_k(
        self, rows: np.ndarray, k: int, candidates: np.ndarray | None = None
    ) -> Ranking:
        """Rank the nodes that each row could link to, or else the candidates."""

        def targets_of(side: int) -> np.ndarray:
            if candidates is not None:
                return np.unique(candidates[self._has_vector(candidates)])
            return np.flatnonzero(self.placed & self.graph.pairing.targets(side))

        sides = self._sides(rows, by_side=candidates is None)
        k, known = min(k, self.graph.n_nodes), self.graph.leaving
        return best_targets(self.decoder_tables, rows, sides, targets_of, k, known)

    def most_similar(self, rows: np.ndarray, k: int) -> Ranking:
        """Rank the nodes of each row's own side by the cosine of their vectors."""
        # An encoder's vectors mean the same on every side that the edges may show.
        by_side = self.encoder is None or bool(self.graph.first.type_names)

        def targets_of(side: int) -> np.ndarray:
            on_side = self.graph.pairing.sides == side if by_side else True
            return np.flatnonzero(self.placed & on_side)

        sides, k = self._sides(rows, by_side), min(k, self.graph.n_nodes)
        return best_targets(self.feature_tables, rows, sides, targets_of, k)

    def _has_vector(self, rows: np.ndarray) -> np.ndarray:
        return (rows >= 0) & self.placed[rows]

    def _sides(self, rows: np.ndarray, by_side: bool) -> np.ndarray:
        """Return each row's side, or 0 for all, but -1 if it has no vector."""
        sides = self.graph.pairing.sides[rows] if by_side else 0
        return np.where(self._has_vector(rows), sides, -1)

    def extended(
        self, new: Graph, add_up: bool, place: Callable[[Arrivals], Any]
    ) -> Self:
        """Return this embedding with `new` added, and the later nodes placed again.

        The weights of `new` either add up with earlier ones, or replace them.
        """
        graph, touched = self.graph.added(new, add_up)
        rows, edges = later_nodes_reached(graph, touched, self.learned)
        # A node keeps its vector unless it has edges, or attributes that may be new.
        so_far = self.vectors(np.where(rows < self.graph.n_nodes, rows, -1))
        moving = (np.diff(edges.indptr) > 0) | ~so_far.any(axis=1)
        if self.encoder is not None:
            for block in new.attributes:
                moving |= np.isin(rows, touched[block.rows], kind="sort")

        result = replace(self, graph=graph, grown=True)
        if moving.any():
            rows, edges = rows[moving], edges[moving]
            arrivals = Arrivals(rows, edges, graph, lambda: self.features)
            encoding = place(arrivals)
            if not isinstance(encoding, Encoding):
                encoding = self._with_decoder(encoding, arrivals)
            vectors = Cosine(encoding.features, encoding.features)
            result = replace(
                result,
                feature_tables=self.feature_tables.updated(rows, vectors),
                decoder_tables=self.decoder_tables.updated(rows, encoding.decoder),
            )
        if graph.later is not None:
            return result
        # The graph has joined its two parts, so the tables do likewise.
        return replace(
            result.with_features(result.features),
            decoder_tables=GrowingTables.of(result.decoder),
            _features_by_type=self._features_by_type,
        )

    def place(self, arrivals: Arrivals) -> Encoding:
        """Place later nodes by the encoder, or without one among their neighbours."""
        decoder = self.decoder_tables.first
        if self.encoder is None:
            return mean_of_neighbours(arrivals, decoder, self._features_for)
        table = self.encoder.encode_arrivals(arrivals)
        decoder = replace(decoder, source=table, target=table)
        return Encoding(self._on_present_axes(table), decoder)

    def _with_decoder(self, table: Any, arrivals: Arrivals) -> Encoding:
        """Give the vectors from a user's `_place` their rows in the decoder."""
        table, shape = np.asarray(table, np.float32), (len(arrivals.rows), self.width)
        if table.shape != shape:
            raise ValueError(f"_place must return shape {shape}, got {table.shape}.")
        # One learned row tells whether the decoder's tables are the features.
        decoder, row = self.decoder_tables.first, self.learned.argmax()
        width = decoder.source.shape[1]
        vector = self.feature_tables.first.source[row, :width]
        if (
            type(decoder) is InnerProduct
            and decoder.prior is None
            and np.array_equal(decoder.source[row], vector)
            and np.array_equal(decoder.target[row], vector)
        ):
            return Encoding(table, InnerProduct(table[:, :width], table[:, :width]))
        means = mean_of_neighbours(arrivals, decoder, self._features_for)
        return Encoding(table, means.decoder)

    def _features_for(self, node_type: Hashable) -> np.ndarray:
        # Made once, or each new user of a popular item would go through all its users.
        if node_type not in self._features_by_type:
            features = self.feature_tables.first.source
            self._features_by_type[node_type] = features_for_type(
                self.graph.first, features, self.learned, node_type
            )
        return self._features_by_type[node_type]

    def shared_vectors(self, other: "Embedding") -> tuple[np.ndarray, np.ndarray]:
        """Return the vectors, here and there, of the nodes that both have embedded."""
        if self.width != other.width:
            raise ValueError(
                f"Cannot align {self.width} columns to {other.width}. Fit with "
                f"n_components={other.width}."
            )
        theirs = other.vectors(other.graph.find(self.graph.nodes))
        shared = self.placed & theirs.any(axis=1)
        if not shared.any():
            ids = [each.graph.nodes[:3].tolist() for each in (self, other)]
            raise ValueError(
                "The two fits share no embedded node, so they cannot be aligned. Ids "
                f"look like {ids[0]} and {ids[1]}."
            )
        if shared.sum() < min(self.width, self.placed.sum() / 2):
            warnings.warn(
                f"The fits share only {shared.sum()} nodes, too few to fix "
                f"{self.width} axes. A classifier should be trained afresh.",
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
        """Return this embedding with another table of vectors."""
        return replace(
            self,
            feature_tables=GrowingTables.of(Cosine(features, features)),
            placed_first=self.placed,
            _features_by_type={},
        )

    def state(self) -> dict[str, Any]:
        """Return what is stored. The features are left out if the decoder has them."""
        features, decoder = self.features, self.decoder
        stored: np.ndarray | float = features
        for name in decoder.node_tables():
            if np.array_equal(getattr(decoder, name), features):
                stored = getattr(decoder, name)
        length = feature_length(self.learned.sum())
        if _follow_from(decoder, length, features):
            stored = length
        return {
            "graph": self.graph.whole,
            "features": stored,
            "decoder": decoder,
            "encoder": self.encoder,
            "learned": self._on_all_nodes(self.learned),
            "placed": self.placed,
            "alignments": self.alignments,
            "grown": self.grown,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Undo `state`."""
        table, decoder = state["features"], state["decoder"]
        if isinstance(table, float):  # only the length of its rows was stored
            table = _scaled_sum(decoder, table, slice(None))
        # The table may be the cache's or the decoder's too, so users are given a copy.
        features = table.view()
        features.flags.writeable = False
        return cls(
            GrowingGraph.of(state["graph"]),
            GrowingTables.of(Cosine(features, features)),
            GrowingTables.of(decoder),
            state["encoder"],
            state["learned"],
            state["placed"],
            state.get("alignments", ()),
            state.get("grown", False),
        )


def _scaled_sum(decoder: Decoder, length: float, rows: slice) -> np.ndarray:
    total = np.add(decoder.source[rows], decoder.target[rows], dtype=np.float32)
    return with_row_length(total, length, out=total)


def _follow_from(decoder: Decoder, length: float, features: np.ndarray) -> bool:
    """Whether the features are the decoder's two tables, added and scaled."""
    return features.shape == decoder.source.shape == decoder.target.shape and all(
        np.array_equal(_scaled_sum(decoder, length, rows), features[rows])
        for rows in blocks(len(features), _ROWS_PER_BLOCK)
    )
