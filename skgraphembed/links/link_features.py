"""Features for pairs of nodes that may or may not become an edge."""

from dataclasses import field
from typing import Any, Self

import numpy as np

from .._utils.atomic import all_or_nothing
from .._utils.estimator import with_parameters
from .._utils.pairs import pair_keys
from .._utils.parameters import BOOLEAN
from ..base import NodeEmbedder
from ..graph import by_position
from ..inputs import EdgeSchema, as_graph
from .base import PairFeatures, fitted_columns
from .leaks import refuse_leaks


@with_parameters
class LinkFeatures(PairFeatures):
    """Features of node pairs, for link prediction without leakage.

    Parameters
    ----------
    embedder : node embedder
        With ``graph=`` set to the training graph from `make_link_dataset`, or a
        `PrecomputedEmbedding`, which needs `assume_unseen`.
    operator : {"hadamard", "average", "l1", "l2", "concat"}, default="hadamard"
        How to combine the two vectors: ``u * v``, ``(u + v) / 2``, ``|u − v|``,
        ``(u − v)²``, or side by side. Only "concat" tells u→v from v→u, and only on
        a directed graph: on an undirected one, the end whose type, or else whose row,
        comes first in the graph is put first.
    assume_unseen : bool, default=False
        State that precomputed vectors were made without the positive pairs. Their
        graph is unknown, so `fit` cannot check this, and asks.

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

    embedder: Any = field(kw_only=False)
    operator: str = "hadamard"
    assume_unseen: bool = False

    _rules = {**PairFeatures._rules, "assume_unseen": BOOLEAN}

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
        embedder = self._unfitted_embedder()
        if isinstance(embedder, NodeEmbedder):
            if embedder.graph is None:
                raise ValueError(
                    "LinkFeatures needs an embedder with graph= set, such as "
                    "Node2Vec(graph=train). To embed the rows of X, use EdgeFeatures."
                )
            embedder.graph = as_graph(embedder.graph)
            ends = EdgeSchema.of(embedder.graph).pairs(X)
            refuse_leaks(embedder.graph, ends, by_position(y, X))
        elif self.assume_unseen:
            ends = embedder.fit().schema_.pairs(X)
        else:
            raise ValueError(
                "Precomputed vectors may remember the positive pairs, which would leak "
                "the answer. If they never saw those pairs, pass assume_unseen=True. "
                "If not, embed the graph that make_link_dataset returns."
            )
        with all_or_nothing(self):
            self.embedder_ = embedder.fit(np.concatenate(ends))
            self._keep_columns(X, 2)
        return self

    def _ends(self, X: Any) -> list[np.ndarray]:
        ends = self.embedder_.schema_.pairs(fitted_columns(self, X))
        fitted = self.embedder_.result_.graph.first
        is_undirected = isinstance(self.embedder_, NodeEmbedder) and not fitted.directed
        if self.operator != "concat" or not is_undirected:
            return ends
        # (u, v) is (v, u) here, so both must give the same row.
        graph = self.embedder_.graph_
        ranks = np.array([graph.index.find(ids) for ids in ends])
        if graph.type_codes is not None:
            ranks = pair_keys(graph.type_codes[ranks], ranks, len(graph))
        return list(np.where(ranks[0] > ranks[1], ends[::-1], ends))
