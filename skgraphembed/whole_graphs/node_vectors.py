"""What pooling and the virtual node share: each sample is a bag of node vectors.

The vectors come from one of three sources. Each source checks all samples first, so
that an error names a position in X, and then returns the bags of some of them: a table
of vectors, and a sparse matrix that says how much of each vector a sample holds.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone

from .._utils.parameters import NONE, SHARED_RULES, Rule, instance, integer
from .._utils.storage import stored_as
from ..base import NodeEmbedder
from ..graph import Graph, as_graph
from ..nodes.node2vec import Node2Vec
from ..nodes.role_embedding import RoleEmbedding
from .attributes import QuantileBins, Schema
from .base import stack_rows
from .batch import Batch, sample_graphs
from .inputs import NODE_ATTRIBUTES, NODE_LABEL, read_each, read_graphs, read_node_sets
from .labels import Labels
from .patterns import Vocabulary, learn_patterns

Bags = tuple[sparse.csr_array, np.ndarray]

_SAMPLES_PER_BLOCK = 64  # a thread's task: NumPy's overhead is small beside it


@stored_as("host_vectors")
@dataclass(frozen=True)
class HostVectors:
    """For sets of nodes: the rows of an `embedder` that is fitted on their graph."""

    embedder: NodeEmbedder

    def bags(self, rows: list[np.ndarray]) -> Bags:
        """Return the bags of sets of the host's rows."""
        table, offsets = (
            self.embedder._fitted().features,
            np.cumsum([0, *map(len, rows)]),
        )
        entries = np.ones(offsets[-1]), np.concatenate(rows), offsets
        return sparse.csr_array(entries, (len(rows), len(table))), table


@stored_as("encoded_vectors")
@dataclass(frozen=True)
class EncodedVectors:
    """For separate graphs: what an inductive `embedder` gives their nodes."""

    embedder: NodeEmbedder
    schema: Schema

    @classmethod
    def fit(
        cls,
        embedder: NodeEmbedder,
        graphs: list[Graph],
        node_label: Hashable,
        node_attributes: Any,
        seed: int,
    ) -> Self:
        """Fit the embedder on a sample of the graphs."""
        if edges_only := isinstance(embedder, RoleEmbedding):
            node_label = node_attributes = False
        schema = Schema.fit(graphs, node_label, node_attributes)
        sample = schema.disjoint_union(sample_graphs(graphs, seed))
        if not (edges_only or sample.attributes):
            raise ValueError(
                "AttributeEmbedding needs attributes or labels. Name those of "
                "NetworkX graphs in node_attributes= or node_label=, or add them "
                "with Graph.with_attributes."
            )
        return cls(embedder.fit(sample), schema)

    def check(self, graphs: list[Graph]) -> None:
        """Raise unless the graphs have the fitted attributes and labels."""
        self.schema.check(graphs)

    def bags(self, graphs: list[Graph]) -> Bags:
        """Return the bags of graphs, with a vector for each node."""
        vectors = self.embedder._result.encode(self.schema.disjoint_union(graphs))
        return Batch(graphs).membership, vectors


@stored_as("pattern_vectors")
@dataclass(frozen=True)
class PatternVectors:
    """For separate graphs: the mean vector of a node's patterns, after any `bins`."""

    #: Fitted on the graph of patterns.
    embedder: NodeEmbedder
    vocabulary: Vocabulary
    bins: QuantileBins | None

    @classmethod
    def fit(
        cls,
        embedder: NodeEmbedder,
        graphs: list[Graph],
        node_label: Hashable,
        node_attributes: Any,
        depth: int,
        seed: int,
    ) -> Self:
        """Give attributes up to half of the columns, and embed patterns in the rest."""
        labels, width = Labels.fit("node", node_label, graphs), embedder.n_components
        vocabulary, cooccurrence = learn_patterns(Batch(graphs), labels, depth)
        if bins := QuantileBins.fit(graphs, node_attributes, (width + 1) // 2, seed):
            embedder.set_params(n_components=max(1, width - bins.axes.shape[1]))
        return cls(embedder.fit(cooccurrence), vocabulary, bins)

    def check(self, graphs: list[Graph]) -> None:
        """Raise unless the graphs have the fitted attributes and labels."""
        if self.bins:
            self.bins.schema.check(graphs)
        self.vocabulary.labels.codes(graphs)

    def bags(self, graphs: list[Graph]) -> Bags:
        """Return bags of the patterns' vectors, or with attributes of the nodes'."""
        batch, table = Batch(graphs), self.embedder._fitted().features
        frequencies = self.vocabulary.frequencies(batch)
        if not self.bins:
            return batch.sum_by_graph(frequencies), table
        parts = self.bins.transform(graphs), frequencies.astype(np.float32) @ table
        return batch.membership, np.hstack(parts)


class NodeVectorsMixin:
    """Fits a node embedder, and turns each sample's bag into a row by `_readout`."""

    graph: Any
    embedder: NodeEmbedder | None
    n_components: int | None
    node_label: Hashable | None
    node_attributes: Any
    depth: int
    handle_unknown: str
    verbose: bool | int
    _source: HostVectors | EncodedVectors | PatternVectors

    _rules: ClassVar[dict[str, Rule]] = {
        "embedder": instance("a node embedder such as Node2Vec()", NodeEmbedder) | NONE,
        "n_components": SHARED_RULES["n_components"] | NONE,
        "node_label": NODE_LABEL,
        "node_attributes": NODE_ATTRIBUTES,
        "depth": integer(0, 10),
    }

    def _readout(
        self, members: sparse.csr_array, table: np.ndarray, sizes: np.ndarray
    ) -> np.ndarray:
        """Return a vector for each bag, whose sample has `sizes` nodes."""
        raise NotImplementedError

    def _host(self) -> Any:
        inner = getattr(self.embedder, "graph", None)
        if self.graph is not None and inner is not None and inner is not self.graph:
            raise ValueError("graph= and the embedder each hold a graph. Set only one.")
        return inner if self.graph is None else self.graph

    def _read(self, X: Any, fitting: bool) -> list:
        if fitting:
            self._refuse_idle_options()
        if self._host() is not None:
            return read_node_sets(X)
        ask = fitting and not isinstance(self.embedder, RoleEmbedding)
        options = {
            "node_label": self.node_label,
            "node_attributes": self.node_attributes,
        }
        return read_graphs(X, ask, **options)

    def _refuse_idle_options(self) -> None:
        given = {
            "node_label": self.node_label not in (None, False),
            "node_attributes": self.node_attributes not in (None, False),
            "depth": self.depth != 1,
        }
        if self._host() is not None:
            cause, way_out = "a host graph", "drop graph= and pass the subgraphs as X"
        elif self.embedder is not None and self.embedder.inductive:
            cause, way_out = type(self.embedder).__name__, "use the default embedder"
            if not isinstance(self.embedder, RoleEmbedding):
                given = {"depth": given["depth"]}
        else:
            return
        for name in filter(given.get, given):
            raise ValueError(
                f"{name} has no effect with {cause}. Leave it unset, or {way_out}."
            )

    def _fit(self, samples: list, seed: int) -> None:
        # One thread, as only that is repeatable.
        default = Node2Vec(random_state=seed, verbose=self.verbose)
        embedder = clone(default if self.embedder is None else self.embedder)
        embedder.set_params(graph=None)
        if self.n_components is not None:
            embedder.set_params(n_components=self.n_components)
        width, wanted = embedder.n_components, (self.node_label, self.node_attributes)
        if (host := self._host()) is not None:
            host = as_graph(host)
            self._rows(samples, host)  # an unknown id should not wait for the embedding
            self._source = HostVectors(embedder.fit(host))
        elif embedder.inductive:
            self._source = EncodedVectors.fit(embedder, samples, *wanted, seed)
        else:
            self._source = PatternVectors.fit(
                embedder, samples, *wanted, self.depth, seed
            )
        self.embedder_, self._width = embedder, width

    def _rows(self, node_sets: list[np.ndarray], host: Graph) -> list[np.ndarray]:
        def rows_of(ids: np.ndarray) -> np.ndarray:
            if self.handle_unknown == "zeros":
                rows = host.index.find(ids)
            else:
                rows = host.index.require(
                    ids, 'To skip it, set handle_unknown="zeros".'
                )
            return np.sort(rows[rows >= 0])  # the order given must not affect rounding

        return read_each(rows_of, node_sets)

    def _bags(self, samples: list) -> Bags:
        if not any(map(len, samples)):
            return sparse.csr_array((len(samples), 0)), np.zeros((0, self._width), "f4")
        members, table = self._source.bags(samples)
        return members.astype(np.float32), table[:, : self._width]

    def _transform(self, samples: list) -> np.ndarray:
        sizes = np.fromiter(map(len, samples), int)
        if isinstance(self._source, HostVectors):
            samples = self._rows(samples, self.embedder_.graph_)
        else:
            self._source.check(samples)

        def rows_of(block: slice) -> np.ndarray:
            return self._readout(*self._bags(samples[block]), sizes[block])

        return stack_rows(rows_of, len(samples), self._width, _SAMPLES_PER_BLOCK)
