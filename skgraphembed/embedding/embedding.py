"""The result of a fit. It looks up, decodes, ranks, extends and aligns, by row."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from .._utils.lazy import lazy
from .._utils.threads import blocks
from ..graph import Graph
from ..linalg.dense import with_row_length
from .alignment import Alignment, best_alignment
from .decoders import Cosine, Decoder, InnerProduct
from .encoding import Encoder, Encoding, feature_length
from .extension import Arrivals, later_nodes_reached
from .growing import GrowingGraph
from .placement import features_for_type, mean_of_neighbours
from .ranking import Ranking, best_targets, nearest
from .tables import GrowingTables

_PAIRS_PER_BLOCK = 2**14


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
    #: The maps by which `aligned_to` has turned the vectors, in order.
    alignments: tuple[Alignment, ...] = ()
    #: Whether `graph` is no longer the one that was fitted.
    grown: bool = False
    _features_by_type: dict[Hashable, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, graph: Graph, encoding: Encoding) -> Self:
        """Join a graph and what a method has learned from it."""
        features, decoder, encoder = encoding
        tables = _of_vectors(features), GrowingTables.of(decoder)
        return cls(GrowingGraph.of(graph), *tables, encoder, graph.linked())

    @property
    def width(self) -> int:
        """The number of columns of the vectors."""
        return self.feature_tables.first.source.shape[1]

    @lazy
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
        tables: Any = self.feature_tables
        placed = self._on_all_nodes(tables.first.scales > 0)
        placed[tables.later_rows] = tables.later.scales > 0
        return placed | self._on_all_nodes(self.learned)

    def _on_all_nodes(self, mask: np.ndarray) -> np.ndarray:
        return np.append(mask, np.zeros(self.graph.n_nodes - len(mask), bool))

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

        sides = self.graph.pairing.sides[rows] if candidates is None else 0
        sides = np.where(self._has_vector(rows), sides, -1)
        k, known = min(k, self.graph.n_nodes), self.graph.leaving
        return best_targets(self.decoder_tables, rows, sides, targets_of, k, known)

    def most_similar(
        self, rows: np.ndarray, k: int, candidates: np.ndarray | None = None
    ) -> Ranking:
        """Rank the nodes of each row's side, or else the candidates, by cosine."""
        # An encoder's vectors mean the same on every side that the edges may show.
        by_side = self.encoder is None or bool(self.graph.first.type_names)
        sides = self.graph.pairing.sides if by_side else 0
        return nearest(self.feature_tables, rows, sides, self.placed, k, candidates)

    def _has_vector(self, rows: np.ndarray) -> np.ndarray:
        return (rows >= 0) & self.placed[rows]

    def extended(
        self, new: Graph, add_up: bool, place: Callable[[Arrivals], Any]
    ) -> Self:
        """Return this embedding with `new` added, and the later nodes placed again.

        The weights of `new` either add up with earlier ones, or replace them.
        """
        graph, touched = self.graph.added(new, add_up)
        rows = later_nodes_reached(graph, touched, self.learned)
        edges = graph.around(rows)
        # A node keeps its vector unless it has edges, or attributes that may be new.
        so_far = self.vectors(np.where(rows < self.graph.n_nodes, rows, -1))
        moving = (np.diff(edges.indptr) > 0) | ~so_far.any(axis=1)
        if self.encoder is not None:
            for block in new.attributes:
                moving |= np.isin(rows, touched[block.rows], kind="sort")

        features, decoder = self.feature_tables, self.decoder_tables
        if not moving.all():
            rows, edges = rows[moving], edges[moving]
        if len(rows):
            arrivals = Arrivals(rows, edges, graph, lambda: self.features)
            placed = place(arrivals)
            if not isinstance(placed, Encoding):
                placed = self._with_decoder(placed, arrivals)
            vectors = Cosine(placed.features, placed.features)
            features = features.updated(rows, vectors)
            decoder = decoder.updated(rows, placed.decoder)
        if graph.later is None:  # The graph has joined its parts, so the tables do too.
            features, decoder = (GrowingTables.of(t.whole) for t in (features, decoder))
        grown = replace(self, graph=graph, grown=True)
        return replace(grown, feature_tables=features, decoder_tables=decoder)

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
        # One learned row tells whether the decoder's one table is the features.
        decoder, row = self.decoder_tables.first, self.learned.argmax()
        own = table[:, : decoder.source.shape[1]]
        vector = self.feature_tables.first.source[row, : own.shape[1]]
        plain = type(decoder) is InnerProduct and decoder.prior is None
        one_table = decoder.source is decoder.target
        if plain and one_table and np.array_equal(decoder.source[row], vector):
            return Encoding(table, InnerProduct(own, own))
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

    def aligned_to(self, other: "Embedding") -> Self:
        """Return this embedding with its vectors, and all later ones, on other axes."""
        theirs = other.vectors(other.graph.find(self.graph.nodes))
        shared = self.placed & theirs.any(axis=1)
        needed = max(1, min(self.width, self.placed.sum() // 2))
        if self.width != other.width or shared.sum() < needed:
            raise ValueError(
                f"Aligning takes n_components={other.width} in both fits, and {needed} "
                f"shared nodes. Got {self.width} columns and {shared.sum()} nodes."
            )
        alignment = best_alignment(self.features[shared], theirs[shared])
        turned = self.with_features(alignment(self.features))
        return replace(turned, alignments=(*self.alignments, alignment))

    def _on_present_axes(self, table: np.ndarray) -> np.ndarray:
        for alignment in self.alignments:
            table = alignment(table)
        return table

    def with_features(self, features: np.ndarray) -> Self:
        """Return this embedding with another table of vectors."""
        return replace(self, feature_tables=_of_vectors(features), _features_by_type={})

    def state(self) -> dict[str, Any]:
        """Return what is stored. The features are left out if the decoder has them."""
        features, decoder = self.features, self.decoder
        stored: np.ndarray | float = features
        for name in decoder.node_tables():
            if np.array_equal(getattr(decoder, name), features):
                stored = getattr(decoder, name)
        length = feature_length(self.learned.sum())
        summable = features.shape == decoder.source.shape == decoder.target.shape
        if summable and np.array_equal(_scaled_sum(decoder, length), features):
            stored = length
        return {
            "graph": self.graph.whole,
            "features": stored,
            "decoder": decoder,
            "encoder": self.encoder,
            "learned": self._on_all_nodes(self.learned),
            "alignments": self.alignments,
            "grown": self.grown,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Undo `state`."""
        table, decoder = state["features"], state["decoder"]
        if isinstance(table, float):  # only the length of its rows was stored
            table = _scaled_sum(decoder, table)
        result = cls.of(state["graph"], Encoding(table, decoder, state["encoder"]))
        # Old models lack the last two.
        names = {"learned", "alignments", "grown"} & state.keys()
        return replace(result, **{name: state[name] for name in names})


def _of_vectors(features: np.ndarray) -> GrowingTables:
    """Make the table read-only, as the cache of fits or the decoder may share it."""
    features = features.view()
    features.flags.writeable = False
    return GrowingTables.of(Cosine(features, features))


def _scaled_sum(decoder: Decoder, length: float) -> np.ndarray:
    total = np.add(decoder.source, decoder.target, dtype=np.float32)
    return with_row_length(total, length, out=total)
