"""What pooling and the virtual node share: each sample is a bag of embedded nodes.

Node sets are bags of the host graph's nodes. Separate graphs have no host, so one is
made for them: a graph of structural roles, of which each graph is a bag.
"""

from abc import abstractmethod
from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from .._utils.parameters import NONE, SHARED_RULES, instance, integer
from ..graph import Graph, as_graph
from ..nodes.base import NodeEmbedder
from ..nodes.tables.node2vec import Node2Vec
from .base import GraphEmbedder
from .collection import Collection
from .inputs import NODE_LABEL, read_each, read_graphs, read_node_sets
from .labels import Labels
from .vocabulary import learn_patterns

_SAMPLES_PER_BLOCK = 64


class HostedEmbedder(GraphEmbedder):
    """Base of the methods that build on a node embedder."""

    graph: Any
    embedder: NodeEmbedder | None
    n_components: int | None
    node_label: Hashable | None
    depth: int
    handle_unknown: str

    _rules = {
        "embedder": instance("a node embedder such as Node2Vec()", NodeEmbedder) | NONE,
        "n_components": SHARED_RULES["n_components"] | NONE,
        "node_label": NODE_LABEL,
        "depth": integer(0, 10),
    }

    @abstractmethod
    def _combine(self, members: sparse.csr_array, sizes: np.ndarray) -> np.ndarray:
        """Return a vector for each row of samples by nodes, given its true size."""

    def _host(self) -> Any:
        inner = getattr(self.embedder, "graph", None)
        if self.graph is not None and inner is not None and inner is not self.graph:
            raise ValueError("graph= and the embedder each hold a graph. Set only one.")
        return inner if self.graph is None else self.graph

    def _read(self, X: Any) -> list:
        if self._host() is None:
            return read_graphs(X, self.node_label)
        if self.node_label is not None:
            raise ValueError(
                "node_label refines the roles of separate graphs, and does nothing for "
                "node sets. Leave it unset, or drop graph= and pass the subgraphs as X."
            )
        return read_node_sets(X)

    def _learn(self, items: list, seed: int) -> None:
        if (host := self._host()) is None:
            labels = Labels("node", self.node_label)
            known = labels.learn(items)
            codes = labels.codes(items, known)
            vocabulary, host = learn_patterns(
                Collection(items), known, codes, self.depth
            )
        else:
            vocabulary, host = None, as_graph(host)
            self._rows(items, host)  # an unknown id should not wait for the embedding
        # One thread, as only that is repeatable.
        default = Node2Vec(random_state=seed, verbose=self.verbose)
        embedder = clone(self.embedder or default).set_params(graph=None)
        if self.n_components is not None:
            embedder.set_params(n_components=self.n_components)
        self.embedder_, self._vocabulary = embedder.fit(host), vocabulary
        self._width = embedder.n_components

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

    def _members(self, items: list) -> sparse.csr_array:
        if vocabulary := self._vocabulary:
            graphs = Collection(items)
            codes = Labels("node", self.node_label).codes(items, vocabulary.labels)
            return graphs.totals(vocabulary.shares(graphs, codes))
        indptr = np.cumsum([0, *map(len, items)])
        entries = np.ones(indptr[-1]), np.concatenate(items), indptr
        return sparse.csr_array(entries, (len(items), len(self.embedder_.nodes_)))

    def _vectors(self, items: list) -> np.ndarray:
        sizes = np.fromiter(map(len, items), int)
        if not self._vocabulary:
            items = self._rows(items, self.embedder_.graph_)

        def rows_of(block: slice) -> np.ndarray:
            members = self._members(items[block]).astype(np.float32)
            return self._combine(members, sizes[block])

        return self._stack(rows_of, len(items), _SAMPLES_PER_BLOCK)
