"""Features for tables whose rows are observed edges."""

from dataclasses import field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from sklearn.utils.validation import check_is_fitted

from .._utils.estimator import with_parameters
from .._utils.parameters import BOOLEAN, NONE, as_seed, instance, integer
from ..base import NodeEmbedder
from ..graph import Graph, as_table, is_graph_object, settle_roles
from ..graph.roles import Roles
from .base import PairFeatures, later_table

_COLUMN_PARAMETERS = "source", "target", "weight", "time", "relation", "types"


@with_parameters
class EdgeFeatures(PairFeatures):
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
        The ends of each edge, as in `Graph.from_dataframe`.
    weight : column name or None, default="weight"
        The weights in a frame. Only a column of the default name may be absent.
    time, relation : column name, optional
        When each edge came about, and of what kind it is, for the embedder's graph.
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
    time: Any = None
    relation: Any = None
    types: Any = None
    directed: bool = False
    cv: int | None = 5
    random_state: Any = 0

    _rules = {
        **PairFeatures._rules,
        "embedder": instance("a node embedder such as Node2Vec()", NodeEmbedder),
        "directed": BOOLEAN,
        "cv": integer(2, 100) | NONE,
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
        table = as_table(X)
        if not len(table):
            raise ValueError("X has no rows, so there is no graph to embed.")
        told = {name: getattr(self, name) for name in _COLUMN_PARAMETERS}
        roles = settle_roles(table, **told, call="EdgeFeatures(embedder, {})")
        self.embedder_, self._roles = self._embedded(table, roles), roles
        self._keep_columns(X, table.shape[1])
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit on all rows, and describe each by a fit on the other folds.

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
        table, roles = as_table(X), self.fit(X)._roles
        ends = roles.ends(table)
        features = self._combined(self.embedder_, ends)
        if not self.cv or len(table) < 2:
            return features
        seed = as_seed(self.random_state) % 2**32
        folds = KFold(min(self.cv, len(table)), shuffle=True, random_state=seed)
        for seen, unseen in folds.split(features):
            embedder = self._embedded(table.iloc[seen], replace(roles, time=None))
            if embedder.result_.features.any():
                embedder.align_to(self.embedder_)
            features[unseen] = self._combined(embedder, [ids[unseen] for ids in ends])
        return features

    def _embedded(self, table: pd.DataFrame, roles: Roles) -> NodeEmbedder:
        embedder = self._unfitted_embedder().set_params(handle_unknown="zeros")
        return embedder.fit(Graph._from_table(table, roles, self.directed))

    def extend(self, graph: Any) -> Self:
        """Place the ids that are new in later rows, without refitting. Rows add up.

        Parameters
        ----------
        graph : rows as for `fit`, a Graph or a NetworkX graph
            The new edges.

        Returns
        -------
        self
            This transformer, which now knows the new ids.
        """
        check_is_fitted(self)
        if not is_graph_object(graph):
            table = later_table(self, graph)
            rows = Graph._from_table(table, self._roles.matched(table), self.directed)
            graph = rows.edges
        return super().extend(graph)

    def _ends(self, X: Any) -> list[np.ndarray]:
        table = later_table(self, X)
        return self._roles.matched(table).ends(table)
