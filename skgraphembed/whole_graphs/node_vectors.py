"""What pooling and the virtual node share: each sample is a bag of node vectors.

The vectors come from one of three sources: `HostVectors`, `PatternVectors` or
`EncodedVectors`. Each returns the bags of a block of samples.
"""

from abc import abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone

from .._utils.estimator import with_parameters
from .._utils.parameters import NONE, SHARED_RULES, Rule, instance, integer
from .._utils.storage import stored_as
from ..base import NodeEmbedder
from ..graph import Graph
from ..inputs import as_graph
from ..nodes.attribute_embedding import AttributeEmbedding
from ..nodes.node2vec import Node2Vec
from ..nodes.role_embedding import RoleEmbedding
from .base import GraphEmbedder, stack_rows
from .batch import Bags, Batch
from .bins import QuantileBins
from .encoded import EncodedVectors, has_attributes
from .inputs import read_each, read_graphs, read_node_sets
from .labels import LABEL, Labels
from .patterns import Vocabulary, learn_patterns

#: A thread's task is large enough for NumPy's overhead to be small beside it.
_SAMPLES_PER_BLOCK = 64
_NAMES = Rule(
    "False or the name of a node attribute or a list of such names",
    lambda v: v is False or (isinstance(v, str | list | tuple) and len(v) > 0),
)


@stored_as("host_vectors")
@dataclass(frozen=True)
class HostVectors:
    """For sets of nodes: the rows of an `embedder` that is fitted on their graph."""

    embedder: NodeEmbedder

    def bags(self, rows: list[np.ndarray]) -> Bags:
        """Return the bags of sets of the host's rows."""
        table = self.embedder.result_.features
        offsets = np.cumsum([0, *map(len, rows)])
        entries = np.ones(offsets[-1]), np.concatenate(rows), offsets
        return sparse.csr_array(entries, (len(rows), len(table))), table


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
        labels: Labels,
        uses_attributes: bool,
        depth: int,
        seed: int,
    ) -> Self:
        """Give attributes up to half of the columns, and embed patterns in the rest."""
        vocabulary, cooccurrence = learn_patterns(Batch(graphs), labels, depth)
        width, bins = embedder.n_components, None
        if uses_attributes:
            bins = QuantileBins.fit(graphs, (width + 1) // 2, seed)
        if bins:
            embedder.set_params(n_components=max(1, width - bins.axes.shape[1]))
        return cls(embedder.fit(cooccurrence), vocabulary, bins)

    def check(self, graphs: list[Graph]) -> None:
        """Raise unless the graphs have the fitted attributes and labels."""
        if self.bins:
            self.bins.scaler.check(graphs)
        self.vocabulary.labels.codes(graphs)

    def bags(self, graphs: list[Graph]) -> Bags:
        """Return bags of the patterns' vectors, or with attributes of the nodes'."""
        batch, table = Batch(graphs), self.embedder.result_.features
        frequencies = self.vocabulary.frequencies(batch)
        if not self.bins:
            return batch.sum_by_graph(frequencies), table
        parts = self.bins.transform(graphs), frequencies.astype(np.float32) @ table
        return batch.membership, np.hstack(parts)


@with_parameters
class NodeVectorsEmbedder(GraphEmbedder):
    """Fits a node embedder, and turns each sample's bag into a row by `_readout`."""

    graph: Any = None
    embedder: NodeEmbedder | None = None
    n_components: int | None = None
    node_label: Hashable | None = None
    node_attributes: Any = None
    depth: int = 1
    handle_unknown: str = "error"
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: bool | int = False

    _rules = {
        "embedder": instance("a node embedder such as Node2Vec()", NodeEmbedder) | NONE,
        "n_components": SHARED_RULES["n_components"] | NONE,
        "node_label": LABEL,
        "node_attributes": _NAMES | NONE,
        "depth": integer(0, 10),
    }

    @abstractmethod
    def _readout(self, bags: Bags, sizes: np.ndarray) -> np.ndarray:
        """Return a vector for each bag, whose sample has `sizes` nodes."""

    def _host(self) -> Any:
        inner = getattr(self.embedder, "graph", None)
        if self.graph is not None and inner is not None and inner is not self.graph:
            raise ValueError("graph= and the embedder each hold a graph. Set only one.")
        return inner if self.graph is None else self.graph

    def _read(self, X: Any, fitting: bool) -> list:
        if self._host() is not None:
            return read_node_sets(X)
        if isinstance(self.embedder, RoleEmbedding):
            return read_graphs(X)
        return read_graphs(
            X, fitting, node_label=self.node_label, node_attributes=self.node_attributes
        )

    def _fit(self, samples: list, seed: int) -> None:
        # The default runs on one thread, as only that is repeatable.
        default = Node2Vec(random_state=seed, verbose=self.verbose)
        embedder = clone(default if self.embedder is None else self.embedder)
        embedder.set_params(graph=None)
        if self.n_components is not None:
            embedder.set_params(n_components=self.n_components)
        self.embedder_, self._width = embedder, embedder.n_components
        self._source = self._fit_source(embedder, samples, seed)

    def _fit_source(
        self, embedder: NodeEmbedder, samples: list, seed: int
    ) -> HostVectors | EncodedVectors | PatternVectors:
        host = self._host()
        if host is not None or isinstance(embedder, RoleEmbedding):
            if self.node_label or self.node_attributes or self.depth != 1:
                raise ValueError(
                    "node_label, node_attributes and depth have no effect with a host "
                    "graph or with RoleEmbedding. Leave them unset."
                )
            if host is not None:
                host = as_graph(host)
                self._rows(samples, host)  # An unknown id should not wait for the fit.
                return HostVectors(embedder.fit(host))
            no_labels = Labels("node", False)
            return EncodedVectors.fit(embedder, samples, no_labels, False, seed)

        labels = Labels.fit("node", self.node_label, samples)
        found = any(map(has_attributes, samples))
        if self.node_attributes and not found:
            raise ValueError("node_attributes is set, but no graph has attributes.")
        uses_attributes = found and self.node_attributes is not False
        if not isinstance(embedder, AttributeEmbedding):
            return PatternVectors.fit(
                embedder, samples, labels, uses_attributes, self.depth, seed
            )
        if self.depth != 1:
            raise ValueError("depth has no effect with AttributeEmbedding: use reach.")
        return EncodedVectors.fit(embedder, samples, labels, uses_attributes, seed)

    def _rows(self, node_sets: list[np.ndarray], host: Graph) -> list[np.ndarray]:
        def rows_of(ids: np.ndarray) -> np.ndarray:
            if self.handle_unknown == "error":
                host.index.require(ids, 'To skip it, set handle_unknown="zeros".')
            rows = host.index.find(ids)
            # Sorted, so that the order in which ids are given cannot affect rounding.
            return np.sort(rows[rows >= 0])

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
            return self._readout(self._bags(samples[block]), sizes[block])

        return stack_rows(rows_of, len(samples), self._width, _SAMPLES_PER_BLOCK)
