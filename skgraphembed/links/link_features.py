"""Features for pairs of nodes that may or may not become an edge."""

import warnings
from typing import Any, Self

import numpy as np

from ..graph import Graph, as_graph, pair_columns
from ..nodes.base import NodeEmbedder
from ..walks.sampling import EdgeFinder
from .base import PairFeatures


class LinkFeatures(PairFeatures):
    """Features of node pairs, for link prediction without leakage.

    Parameters
    ----------
    embedder : node embedder
        With ``graph=`` set to the training graph from `make_link_dataset`, or a
        `PrecomputedEmbedding`, whose graph is unknown and so cannot be checked.
    operator : {"hadamard", "average", "l1", "l2", "concat"}, default="hadamard"
        How to combine the two vectors: ``u * v``, ``(u + v) / 2``, ``|u − v|``,
        ``(u − v)²``, or side by side. Only "concat" tells u→v from v→u, and only on
        a directed graph: on an undirected one, the end that comes first in the graph
        is put first.

    Attributes
    ----------
    embedder_ : node embedder
        The fitted clone of `embedder`.

    Examples
    --------
    >>> import networkx as nx
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> from skgraphembed import LinkFeatures, Node2Vec, make_link_dataset
    >>> train, X, y = make_link_dataset(nx.ring_of_cliques(6, 8))
    >>> model = make_pipeline(LinkFeatures(Node2Vec(graph=train)), LogisticRegression())
    >>> bool(model.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9)
    True
    """

    def __init__(self, embedder: Any, *, operator: str = "hadamard") -> None:
        self.embedder = embedder
        self.operator = operator

    def fit(self, X: Any, y: Any = None) -> Self:
        """Embed the graph, once sure that it holds none of the positive pairs.

        Parameters
        ----------
        X : array-like of shape (n_pairs, 2)
            Source and target ids.
        y : array-like of shape (n_pairs,), optional
            1 for an edge and 0 for none. It serves only to detect leaks. Without
            it, a pair that is an embedded edge gets a warning.

        Returns
        -------
        self
            The fitted transformer.
        """
        self._check_parameters()
        embedder, (sources, targets) = self._unfitted_embedder(), pair_columns(X)
        if isinstance(embedder, NodeEmbedder):
            if embedder.graph is None:
                raise ValueError(
                    "LinkFeatures needs an embedder with graph= set, such as "
                    "Node2Vec(graph=train). To embed the rows of X, use EdgeFeatures."
                )
            embedder.graph = as_graph(embedder.graph)
            _refuse_leaks(embedder.graph, sources, targets, y)
        self.embedder_ = embedder.fit(np.concatenate([sources, targets]))
        self._keep_columns(X, 2)
        return self

    def _ends(self, X: Any) -> list[np.ndarray]:
        sources, targets = pair_columns(X)
        graph = getattr(self.embedder_, "graph_", None)
        if self.operator != "concat" or graph is None or graph.directed:
            return [sources, targets]
        swap = graph.index.find(sources) > graph.index.find(targets)
        return [np.where(swap, targets, sources), np.where(swap, sources, targets)]


def _refuse_leaks(
    graph: Graph, sources: np.ndarray, targets: np.ndarray, y: Any
) -> None:
    rows, columns = graph.index.find(sources), graph.index.find(targets)
    seen = EdgeFinder(graph.adjacency).find(rows, columns) >= 0
    seen &= (rows >= 0) & (columns >= 0)
    if y is not None:
        labels = np.asarray(y).ravel()
        if len(labels) != len(sources):
            raise ValueError(f"Got {len(labels)} labels for {len(sources)} pairs.")
        if labels.dtype.kind in "biuf":  # of "yes" and "no", either may be positive
            seen &= labels > 0
    if not seen.any():
        return
    example = (*sources[seen][:1].tolist(), *targets[seen][:1].tolist())
    message = (
        f"{seen.sum()} positive pairs, such as {example!r}, are edges of the "
        "embedder's graph. That leaks the answer: a classifier trained on them "
        "misses new edges. Embed the graph that make_link_dataset returns."
    )
    if y is not None:
        raise ValueError(message)
    # Without y, the features may be for something other than link prediction.
    warnings.warn(f"If these features are to predict links: {message}", stacklevel=3)
