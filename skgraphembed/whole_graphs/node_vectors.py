"""What pooling and the virtual node share: each sample is a bag of node vectors.

The vectors come from one of three sources: `HostVectors`, `PatternVectors` or
`EncodedVectors`. Each returns the bags of a block of samples.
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
from ..graph import Graph
from ..inputs import as_graph
from ..nodes.attribute_embedding import AttributeEmbedding
from ..nodes.node2vec import Node2Vec
from ..nodes.role_embedding import RoleEmbedding
from .base import stack_rows
from .batch import Bags, Batch
from .bins import QuantileBins
from .encoded import EncodedVectors, has_attributes
from .inputs import read_each, read_graphs, read_node_sets
from .labels import Labels
from .options import NODE_ATTRIBUTES, NODE_LABEL
from .patterns import Vocabulary, learn_patterns

#: A thread's task is large enough for NumPy's overhead to be small beside it.
_SAMPLES_PER_BLOCK = 64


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
        return read_graphs(
            X,
            ask=fitting and not isinstance(self.embedder, RoleEmbedding),
            node_label=self.node_label,
            node_attributes=self.node_attributes,
        )

    def _refuse_idle_options(self) -> None:
        has_host = self._host() is not None
        if has_host or isinstance(self.embedder, RoleEmbedding):
            options = "node_label", "node_attributes"
            idle = [name for name in options if getattr(self, name)]
        elif isinstance(self.embedder, AttributeEmbedding):
            idle = []
        else:
            return
        if self.depth != 1:
            idle.append("depth")
        if idle:
            cause = "a host graph" if has_host else type(self.embedder).__name__
            raise ValueError(
                f"{idle[0]} has no effect with {cause}. Leave it unset, or give "
                "separate graphs to the default embedder."
            )

    def _fit(self, samples: list, seed: int) -> None:
        # The default runs on one thread, as only that is repeatable.
        default = Node2Vec(random_state=seed, verbose=self.verbose)
        embedder = clone(default if self.embedder is None else self.embedder)
        embedder.set_params(graph=None)
        if self.n_components is not None:
            embedder.set_params(n_components=self.n_components)
        self.embedder_, self._width = embedder, embedder.n_components
        if self._host() is None:
            self._source = self._fit_on_graphs(embedder, samples, seed)
        else:
            host = as_graph(self._host())
            self._rows(samples, host)  # An unknown id should not wait for the fit.
            self._source = HostVectors(embedder.fit(host))

    def _fit_on_graphs(
        self, embedder: NodeEmbedder, graphs: list[Graph], seed: int
    ) -> EncodedVectors | PatternVectors:
        if isinstance(embedder, RoleEmbedding):
            no_labels = Labels("node", False)
            return EncodedVectors.fit(embedder, graphs, no_labels, False, seed)
        labels = Labels.fit("node", self.node_label, graphs)
        found = any(map(has_attributes, graphs))
        if self.node_attributes and not found:
            raise ValueError(
                f"node_attributes={self.node_attributes!r}, but no graph has any. Pass "
                "NetworkX graphs, or add them with Graph.with_attributes."
            )
        uses_attributes = found and self.node_attributes is not False
        if not isinstance(embedder, AttributeEmbedding):
            return PatternVectors.fit(
                embedder, graphs, labels, uses_attributes, self.depth, seed
            )
        if not uses_attributes and labels.categories is None:
            raise ValueError(
                "AttributeEmbedding needs attributes or labels. Name those of "
                "NetworkX graphs in node_attributes= or node_label=, or add them "
                "with Graph.with_attributes."
            )
        return EncodedVectors.fit(embedder, graphs, labels, uses_attributes, seed)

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
            return self._readout(*self._bags(samples[block]), sizes[block])

        return stack_rows(rows_of, len(samples), self._width, _SAMPLES_PER_BLOCK)
