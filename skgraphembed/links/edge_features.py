"""Features for tables whose rows are observed edges."""

from dataclasses import field
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from sklearn.utils.validation import check_is_fitted

from .._utils.atomic import all_or_nothing
from .._utils.estimator import with_parameters
from .._utils.parameters import BOOLEAN, NONE, as_seed, instance, integer
from ..base import NodeEmbedder
from ..graph import Graph
from ..inputs import read_rows
from ..linalg.dense import row_lengths
from .base import OPERATORS, PairFeatures

_COLUMN_PARAMETERS = "source", "target", "weight", "time", "relation", "types"
#: One row has little say in the vector of a node with more neighbours than this, or
#: in a vector that moves by less than this share of its length if a fold is left out.
_MANY_NEIGHBOURS, _SMALL_SHIFT = 20, 0.2


@with_parameters
class EdgeFeatures(PairFeatures):
    """Features of observed edges, such as payments, from the graph that they form.

    Only the rows given to `fit` are embedded, so cross-validation, `TimeSeriesSplit`
    included, sees nothing of its test rows. An id that they lack gets zeros.

    ``fit_transform(X)`` differs from ``fit(X).transform(X)``, as in scikit-learn's
    `TargetEncoder`: each row's features come from a fit that did not see that row, so
    that training rows look like future ones. An end that one row cannot move, such as
    a busy shop, keeps the vector that `transform` gives.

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
        with all_or_nothing(self):
            self._fit(X)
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
        with all_or_nothing(self):
            table = self._fit(X)
            if self.cv is None or len(table) < 2:
                return self._combined(self._ends(table))
            return OPERATORS[self.operator](*self._held_out(table, self.cv))

    def _fit(self, X: Any) -> pd.DataFrame:
        self._check_parameters()
        if self.embedder.graph is not None:
            raise ValueError(
                "EdgeFeatures embeds the rows of X, so its embedder must not have "
                "graph= set. To embed a graph of your own, use LinkFeatures."
            )
        columns = {name: getattr(self, name) for name in _COLUMN_PARAMETERS}
        table, self._schema = read_rows(X, **columns)
        self.embedder_ = self._embedded(table)
        self._keep_columns(X, table.shape[1])
        return table

    def _embedded(self, table: pd.DataFrame) -> NodeEmbedder:
        table, roles = self._schema.rows(table)
        graph = Graph.from_table(table, roles, self.directed, self._schema.time_reading)
        return self._unfitted_embedder().set_params(handle_unknown="zeros").fit(graph)

    def _held_out(self, table: pd.DataFrame, n_folds: int) -> np.ndarray:
        """Return the sources' vectors and the targets', from fits without their row."""
        ends = self._ends(table)
        vectors = np.array([self.embedder_.transform(ids) for ids in ends])
        graph = self.embedder_.graph_.to_undirected()
        n_neighbours = np.diff(graph.adjacency.indptr)
        is_busy = [
            n_neighbours[graph.index.find(ids)] > _MANY_NEIGHBOURS for ids in ends
        ]

        seed = as_seed(self.random_state) % 2**32
        folds = KFold(min(n_folds, len(table)), shuffle=True, random_state=seed)
        for seen, unseen in folds.split(table):
            embedder = self._embedded(table.iloc[seen])
            if embedder.result_.features.any():
                embedder.align_to(self.embedder_)
            for end, ids in enumerate(ends):
                # Where a row has no say, a fold adds only the noise of its own fit.
                # Trees would split on that noise, which future rows do not have.
                rows = unseen[~is_busy[end][unseen]]
                usual, held_out = vectors[end, rows], embedder.transform(ids[rows])
                shifts = row_lengths(held_out - usual)
                moved = shifts > _SMALL_SHIFT * row_lengths(usual)
                vectors[end, rows[moved]] = held_out[moved]
        return vectors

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
        new, add_up = self._schema.edges(graph, self.embedder_.result_.graph.first)
        # The embedder adds rows up, and takes a graph for the weights as they now are.
        return super().extend(new.edges if add_up else new)

    def _ends(self, X: Any) -> list[np.ndarray]:
        return self._schema.pairs(X)
