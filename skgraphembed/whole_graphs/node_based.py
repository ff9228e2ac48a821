"""What pooling and the virtual node share: each sample is a bag of vectors.

A node set is a bag of the host graph's vectors. Separate graphs have no host. An
encoder that is a function gives their nodes vectors directly. Any other embeds a graph
of the patterns that their nodes show, and attributes get columns of their own.
"""

from abc import abstractmethod
from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from .._utils.parameters import NONE, SHARED_RULES, instance, integer
from ..base import NodeEmbedder
from ..graph import Graph, as_graph
from ..nodes.node2vec import Node2Vec
from ..nodes.role_embedding import RoleEmbedding
from .base import GraphEmbedder
from .collection import Collection
from .inputs import NODE_ATTRIBUTES, NODE_LABEL, read_each, read_graphs, read_node_sets
from .joining import Joining, sample
from .labels import Labels
from .ranges import Ranges
from .vocabulary import Vocabulary, learn_patterns

_SAMPLES_PER_BLOCK = 64


class HostedEmbedder(GraphEmbedder):
    """Base of the methods that build on a node embedder."""

    graph: Any
    embedder: NodeEmbedder | None
    n_components: int | None
    node_label: Hashable | None
    node_attributes: Any
    depth: int
    handle_unknown: str

    # Separate graphs have a vocabulary, perhaps with ranges, or else a joining.
    _vocabulary: Vocabulary | None = None
    _ranges: Ranges | None = None
    _joining: Joining | None = None

    _rules = {
        "embedder": instance("a node embedder such as Node2Vec()", NodeEmbedder) | NONE,
        "n_components": SHARED_RULES["n_components"] | NONE,
        "node_label": NODE_LABEL,
        "node_attributes": NODE_ATTRIBUTES,
        "depth": integer(0, 10),
    }

    @abstractmethod
    def _combine(
        self, members: sparse.csr_array, table: np.ndarray, sizes: np.ndarray
    ) -> np.ndarray:
        """Return a vector for each bag of the table's rows, given its true size."""

    def _host(self) -> Any:
        inner = getattr(self.embedder, "graph", None)
        if self.graph is not None and inner is not None and inner is not self.graph:
            raise ValueError("graph= and the embedder each hold a graph. Set only one.")
        return inner if self.graph is None else self.graph

    def _check_parameters(self) -> None:
        super()._check_parameters()
        given = {
            "node_label": self.node_label not in (None, False),
            "node_attributes": self.node_attributes not in (None, False),
            "depth": self.depth != 1,
        }
        if self._host() is not None:
            cause, way_out = "a host graph", "drop graph= and pass the subgraphs as X"
        elif getattr(self.embedder, "_inductive", False):
            cause, way_out = type(self.embedder).__name__, "use the default embedder"
            if not isinstance(self.embedder, RoleEmbedding):
                given = {"depth": given["depth"]}
        else:
            return
        for name in filter(given.get, given):
            raise ValueError(
                f"{name} has no effect with {cause}. Leave it unset, or {way_out}."
            )

    def _read(self, X: Any) -> list:
        if self._host() is not None:
            return read_node_sets(X)
        return read_graphs(X, self.node_label, node_attributes=self.node_attributes)

    def _learn(self, items: list, seed: int) -> None:
        # One thread, as only that is repeatable.
        default = Node2Vec(random_state=seed, verbose=self.verbose)
        embedder = clone(default if self.embedder is None else self.embedder)
        embedder.set_params(graph=None)
        if self.n_components is not None:
            embedder.set_params(n_components=self.n_components)
        width = embedder.n_components
        vocabulary = ranges = joining = None
        if (host := self._host()) is not None:
            host = as_graph(host)
            self._rows(items, host)  # an unknown id should not wait for the embedding
        elif getattr(embedder, "_inductive", False):
            wanted = self.node_label, self.node_attributes
            blind = isinstance(embedder, RoleEmbedding)
            joining = Joining.learn(items, *((False, False) if blind else wanted))
            host = joining(sample(items, seed))
            if not (blind or host.attributes):
                raise ValueError(
                    "AttributeEmbedding needs attributes or labels. Name those of "
                    "NetworkX graphs in node_attributes= or node_label=, or add them "
                    "with Graph.with_attributes."
                )
        else:
            labels = Labels.learn("node", self.node_label, items)
            vocabulary, host = learn_patterns(Collection(items), labels, self.depth)
            ranges = Ranges.learn(items, self.node_attributes, (width + 1) // 2, seed)
            if ranges:
                embedder.set_params(n_components=max(1, width - ranges.axes.shape[1]))
        self.embedder_, self._width = embedder.fit(host), width
        self._vocabulary, self._ranges, self._joining = vocabulary, ranges, joining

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

    def _bags(self, items: list) -> tuple[sparse.csr_array, np.ndarray]:
        """Return how much of each vector every item holds, and those vectors."""
        graphs, table = Collection(items), self.embedder_.embedding_
        if not graphs.bounds[-1]:
            return graphs.owners, np.zeros((0, self._width), np.float32)
        if self._joining:
            return graphs.owners, self.embedder_._result.encode(self._joining(items))
        if not self._vocabulary:
            entries = np.ones(graphs.bounds[-1]), np.concatenate(items), graphs.bounds
            return sparse.csr_array(entries, (len(items), len(table))), table
        shares = self._vocabulary.shares(graphs)
        if not self._ranges:
            return graphs.totals(shares), table
        parts = self._ranges(items), shares.astype(np.float32) @ table
        return graphs.owners, np.hstack(parts)[:, : self._width]

    def _vectors(self, items: list) -> np.ndarray:
        sizes = np.fromiter(map(len, items), int)
        # All are checked first, so that an error names the item's position in X.
        if self._ranges:
            self._ranges.joining.check(items)
        if self._joining:
            self._joining.check(items)
        elif self._vocabulary:
            self._vocabulary.labels.codes(items)
        else:
            items = self._rows(items, self.embedder_.graph_)

        def rows_of(block: slice) -> np.ndarray:
            members, table = self._bags(items[block])
            return self._combine(members.astype(np.float32), table, sizes[block])

        return self._stack(rows_of, len(items), _SAMPLES_PER_BLOCK)
