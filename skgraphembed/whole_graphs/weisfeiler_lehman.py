"""Counts of subtree patterns (Shervashidze et al., 2011)."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from .._utils.estimator import with_parameters
from .._utils.parameters import integer
from .base import GraphEmbedder
from .batch import Batch
from .inputs import read_graphs
from .labels import LABEL, Labels
from .refinement import hash_into, indicator, refine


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
        The node attribute that holds a category, such as the atom, or "x" for PyTorch
        Geometric. A `Graph` supplies its own `labels` if it has any, unless this is
        False. If no label is named but one could be, `fit` asks.
    edge_label : attribute name or False, optional
        Likewise for edges, such as the kind of bond, and a Graph's `edge_labels`.
        Parallel edges count as one, with the set of their labels.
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

    _rules = {"node_label": LABEL, "edge_label": LABEL, "depth": integer(0, 100)}

    def _read(self, X: Any, fitting: bool) -> list:
        labels = {"node_label": self.node_label, "edge_label": self.edge_label}
        return read_graphs(X, ask=fitting, weighted=False, **labels)

    def _fit(self, samples: list, seed: int) -> None:
        self._node_labels = Labels.fit("node", self.node_label, samples)
        self._edge_labels = Labels.fit("edge", self.edge_label, samples)
        batch = Batch(samples)
        if not batch.n_nodes:
            raise ValueError("No graph in X has a node, so there is nothing to count.")
        roots = self._node_codes(batch)
        self._patterns, self._roots = [], []
        for colors in self._colors(batch, roots, self.depth):
            patterns, nodes = np.unique(colors, return_index=True)
            self._patterns.append(patterns)
            self._roots.append(roots[nodes])
        self._width = sum(map(len, self._patterns))

    def _node_codes(self, batch: Batch) -> np.ndarray:
        codes = self._node_labels.codes(batch.graphs)
        return np.zeros(batch.n_nodes, int) if codes is None else codes

    def _colors(
        self, batch: Batch, roots: np.ndarray, depth: int
    ) -> Iterator[np.ndarray]:
        """Yield the color of each node, which names its pattern, depth by depth."""
        codes = self._edge_labels.codes(batch.graphs)
        if codes is None:
            codes = np.zeros(batch.adjacency.nnz, np.int8)
        out_and_in = batch.out_and_in(codes)
        colors = hash_into(np.zeros(len(roots), np.uint64), roots)
        yield colors
        for _ in range(depth):
            colors = refine(colors, out_and_in)
            yield colors

    def _transform(self, samples: list) -> sparse.csr_array:
        if not samples:
            return sparse.csr_array((0, self._width), dtype=np.float32)
        batch = Batch(samples)
        found = self._colors(batch, self._node_codes(batch), len(self._patterns) - 1)
        by_depth = [
            batch.sum_by_graph(indicator(colors[:, None], patterns))
            for colors, patterns in zip(found, self._patterns, strict=True)
        ]
        counts = sparse.hstack(by_depth, format="csr", dtype=np.float32)
        # scikit-learn's trees take only 32-bit indices.
        counts.indices, counts.indptr = sparse.safely_cast_index_arrays(counts)
        return counts

    def _names(self) -> list[str]:
        known = self._node_labels.categories
        labels = ["node"] if known is None else known.tolist()
        return [
            f"depth{depth}_{labels[root]}_{number}"
            for depth, roots in enumerate(self._roots)
            for number, root in enumerate(roots.tolist())
        ]
