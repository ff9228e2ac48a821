"""Features for tables whose rows are observed edges."""

from dataclasses import field
from typing import Any, Self

import numpy as np
from sklearn.model_selection import KFold
from sklearn.utils import _safe_indexing

from .._utils.estimator import with_parameters
from .._utils.parameters import NONE, as_seed, instance, integer
from ..base import NodeEmbedder
from ..graph import is_graph_object
from ..graph.spelling import refuse_other_spelling
from ..graph.values import number_ids
from .base import PairFeatures
from .rows import ReadsEdges

#: With fewer rows, or fewer nodes in several rows, the folds' fits are not comparable.
_FEWEST_ROWS, _FEWEST_SHARED_NODES = 100, 20


@with_parameters
class EdgeFeatures(PairFeatures, ReadsEdges):
    """Features of observed edges, such as payments, from the graph that they form.

    Only the rows given to `fit` are embedded, so cross-validation, `TimeSeriesSplit`
    included, sees nothing of its test rows. An id that they lack gets zeros.

    ``fit_transform(X)`` differs from ``fit(X).transform(X)``, as in scikit-learn's
    `TargetEncoder`: each row's features come from a fit that did not see that row, so
    that training rows look like future ones.

    Parameters
    ----------
    embedder : node embedder
        Without ``graph=``.
    operator : {"concat", "hadamard", "average", "l1", "l2"}, default="concat"
        How to combine the two vectors, as in `LinkFeatures`. "concat" puts the source's
        vector first.
    source, target : column name, default="source" and "target"
        The ends of each edge, if X is a frame with more than two columns.
    weight : column name or None, default="weight"
        The weights in a frame. Only a column of the default name may be absent.
    types : pair of str, or False, optional
        What the two ends are, such as ``("customer", "shop")``, as in
        `Graph.from_edges`. Customer 5 and shop 5 are then two nodes.
    directed : bool, default=False
        Whether to embed the rows as arcs from source to target.
    cv : int or None, default=5
        The number of shuffled folds in `fit_transform`, each costing one more fit.
        None for ``fit(X).transform(X)``.
    random_state : int, NumPy generator or None, default=0
        Decides the folds.

    Attributes
    ----------
    embedder_ : node embedder
        The fitted clone of `embedder`.

    Examples
    --------
    >>> from skgraphembed import EdgeFeatures, ProNE
    >>> payments = [("a", "shop"), ("b", "shop"), ("b", "cafe"), ("a", "shop")]
    >>> features = EdgeFeatures(ProNE(n_components=2)).fit(payments)
    >>> (features.transform([("newcomer", "shop")]) != 0).any(axis=0)[:3].tolist()
    [False, False, True]
    """

    embedder: Any = field(kw_only=False)
    operator: str = "concat"
    source: Any = "source"
    target: Any = "target"
    weight: Any = "weight"
    types: Any = None
    directed: bool = False
    cv: int | None = 5
    random_state: Any = 0

    _rules = {
        **PairFeatures._rules,
        **ReadsEdges._rules,
        "embedder": instance("a node embedder such as Node2Vec()", NodeEmbedder),
        "cv": integer(2, _FEWEST_ROWS) | NONE,
    }

    def fit(self, X: Any, y: Any = None) -> Self:
        """Embed the graph of these rows. Repeated rows add up.

        Parameters
        ----------
        X : array-like of shape (n_edges, 2), or DataFrame
            Source and target ids, or a frame that has them among its columns.
        y : ignored
            Never used.

        Returns
        -------
        self
            The fitted transformer.
        """
        self._check_parameters()
        if self.embedder.graph is not None:
            raise ValueError(
                "EdgeFeatures embeds the rows of X, so its embedder must not have "
                "graph= set. To embed a graph of your own, use LinkFeatures."
            )
        self.embedder_ = self._embedded(X, self.types)
        self._keep_columns(X, 2)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit on all rows, and describe each by a fit on the other folds.

        With under 100 rows, or under 20 ids that recur, it is ``fit(X).transform(X)``.

        Parameters
        ----------
        X : array-like of shape (n_edges, 2), or DataFrame
            As for `fit`.
        y : ignored
            Never used.

        Returns
        -------
        ndarray of shape (n_edges, n_components), or twice as wide for "concat"
            The features of each row, on the axes that `transform` uses.
        """
        X = X if hasattr(X, "shape") or hasattr(X, "__array__") else list(X)
        ends = self._end_ids(X, self.fit(X).embedder_.graph_.index.type_columns)
        features = self._combined(self.embedder_, ends)
        n_shared = (np.bincount(number_ids(np.concatenate(ends))[1]) > 1).sum()
        if (
            not self.cv
            or len(features) < _FEWEST_ROWS
            or n_shared < _FEWEST_SHARED_NODES
        ):
            return features
        folds = KFold(
            self.cv, shuffle=True, random_state=as_seed(self.random_state) % 2**32
        )
        for seen, unseen in folds.split(features):
            embedder = self._embedded(_safe_indexing(X, seen), self.types or False)
            if embedder.embedding_.any():
                embedder.align_to(self.embedder_)
            features[unseen] = self._combined(embedder, [ids[unseen] for ids in ends])
        return features

    def _embedded(self, X: Any, types: Any) -> NodeEmbedder:
        embedder = self._unfitted_embedder().set_params(handle_unknown="zeros")
        return embedder.fit(self._graph_of(X, types))

    def extend(self, graph: Any) -> Self:
        """Place the ids that are new in later rows, without refitting.

        Parameters
        ----------
        graph : rows as for `fit`, a Graph or a NetworkX graph
            The new edges.

        Returns
        -------
        self
            This transformer, which now knows the new ids.
        """
        if not is_graph_object(graph):
            graph = self._graph_of(graph, self.types or False)
        return super().extend(graph)

    def _finds_by_name(self, frame: Any) -> bool:
        return self._named_ends(frame) is not None

    def _ends(self, X: Any, index: Any) -> list[np.ndarray]:
        ends = self._end_ids(X, index.type_columns)
        for ids in ends:
            refuse_other_spelling(ids, index)
        return ends
