"""Counts of subtree patterns (Shervashidze et al., 2011)."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from .._utils.estimator import with_parameters
from .._utils.parameters import instance, integer
from .base import GraphEmbedder
from .collection import Collection
from .hashing import indicator, mix, refine
from .inputs import NODE_LABEL, read_graphs
from .labels import Labels


@with_parameters
class WeisfeilerLehman(GraphEmbedder):
    """How often each small pattern of labels and edges occurs in a graph.

    A node's pattern at depth 0 is its label. At each further depth it is its last
    pattern together with those of its neighbours, and the labels and directions of the
    edges to them. Weights are ignored.

    Like scikit-learn's ``CountVectorizer``, `fit` makes a column for each pattern that
    it sees, and `transform` counts those alone, into a float32 sparse matrix. Inner
    products of the rows are the Weisfeiler-Lehman subtree kernel.

    Parameters
    ----------
    node_label : attribute name or False, optional
        The node attribute of NetworkX graphs that holds a category, such as the atom.
        A `Graph` supplies its own `labels` if it has any, unless this is False.
    edge_label : attribute name or False, optional
        Likewise for edges, such as the kind of bond, and a Graph's `edge_labels`.
    depth : int, default=3
        How many steps from its node the largest pattern reaches.

    References
    ----------
    Shervashidze, Schweitzer, van Leeuwen, Mehlhorn and Borgwardt, "Weisfeiler-Lehman
    Graph Kernels", 2011.

    Examples
    --------
    >>> from skgraphembed import Graph, WeisfeilerLehman
    >>> chain = [(0, 1), (1, 2)]
    >>> ethanol = Graph.from_edges(chain, labels="CCO")
    >>> ether = Graph.from_edges(chain, labels="COC")
    >>> model = WeisfeilerLehman(depth=1).fit([ethanol])
    >>> model.get_feature_names_out().tolist()
    ['depth0_O_0', 'depth0_C_1', 'depth1_C_0', 'depth1_O_1', 'depth1_C_2']
    >>> model.transform([ethanol, ether]).toarray().tolist()
    [[1.0, 2.0, 1.0, 1.0, 1.0], [1.0, 2.0, 0.0, 0.0, 0.0]]
    """

    node_label: Hashable | None = None
    edge_label: Hashable | None = None
    depth: int = 3

    _rules = {
        "node_label": NODE_LABEL,
        "edge_label": instance("the name of an edge attribute", Hashable),
        "depth": integer(0, 100),
    }

    def _read(self, X: Any) -> list:
        return read_graphs(X, self.node_label, self.edge_label)

    def _learn(self, items: list, seed: int) -> None:
        self._node_labels = Labels.learn("node", self.node_label, items)
        self._edge_labels = Labels.learn("edge", self.edge_label, items)
        graphs, self._patterns, self._roots = Collection(items), [], []
        if not graphs.bounds[-1]:
            raise ValueError("No graph in X has a node, so there is nothing to count.")
        roots = self._node_codes(graphs)
        for hashes in self._hashes(graphs, roots, self.depth):
            patterns, nodes = np.unique(hashes, return_index=True)
            self._patterns.append(patterns)
            self._roots.append(roots[nodes])
        self._width = sum(map(len, self._patterns))

    def _node_codes(self, graphs: Collection) -> np.ndarray:
        codes = self._node_labels.codes(graphs.graphs)
        return np.zeros(graphs.bounds[-1], int) if codes is None else codes

    def _hashes(
        self, graphs: Collection, roots: np.ndarray, depth: int
    ) -> Iterator[np.ndarray]:
        """Yield the pattern of each node, at one depth after another."""
        if (codes := self._edge_labels.codes(graphs.graphs)) is None:
            codes = np.zeros(graphs.adjacency.nnz, np.int8)
        sides = graphs.sides(codes)
        yield (hashes := mix(np.zeros(len(roots), np.uint64), roots))
        for _ in range(depth):
            yield (hashes := refine(hashes, sides))

    def _vectors(self, items: list) -> sparse.csr_array:
        if not items:
            return sparse.csr_array((0, self._width), dtype=np.float32)
        graphs = Collection(items)
        found = self._hashes(graphs, self._node_codes(graphs), len(self._patterns) - 1)
        by_depth = [
            graphs.totals(indicator(hashes[:, None], patterns))
            for hashes, patterns in zip(found, self._patterns, strict=True)
        ]
        counts = sparse.hstack(by_depth, format="csr", dtype=np.float32)
        # scikit-learn's trees take only 32-bit indices.
        counts.indices, counts.indptr = sparse.safely_cast_index_arrays(counts)
        return counts

    def _names(self) -> list[str]:
        known = self._node_labels.known
        labels = ["node"] if known is None else known.tolist()
        return [
            f"depth{depth}_{labels[root]}_{number}"
            for depth, roots in enumerate(self._roots)
            for number, root in enumerate(roots.tolist())
        ]
