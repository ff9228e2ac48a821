"""The known labels around each node, as features that do not leak its own."""

import threading
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._utils.atomic import all_or_nothing
from .._utils.estimator import ConventionsMixin, with_parameters
from .._utils.parameters import as_seed, integer, one_of
from .._utils.storage import stored_as
from .._utils.threads import running
from ..embedding.growing import GrowingGraph
from ..graph import Graph
from ..inputs import EdgeSchema, is_graph_object
from .known_labels import KnownLabels
from .propagation import distances
from .relations import choose_relations
from .targets import read_targets, required_graph

#: Calls of `extend` take turns, or one would undo another. Readers need no lock, since
#: each call replaces the fitted state whole.
extend_lock = threading.RLock()


@stored_as("neighbor_labels")
@dataclass(frozen=True)
class _Result:
    graph: Graph
    known: KnownLabels
    #: Nodes by distances by labels and the labelled share.
    table: np.ndarray


@with_parameters
class NeighborLabels(ConventionsMixin, TransformerMixin, BaseEstimator):
    """The known labels one step from each node, two steps from it, and far around it.

    Each distance has a column for each class, with the square root of its share among
    the labels there, and one for how much is labelled at all. For numbers, the columns
    hold their mean. Edges count by their weight. Directions get columns of their own,
    as do up to eight relations, beside those of all edges together.

    No row depends on its own node's label. The labelled nodes are split into folds,
    and each always gets the row computed without its fold.

    Parameters
    ----------
    graph : graph
        The graph whose nodes X names.
    cv : int, default=10
        The number of folds. With more, a labelled node sees more of the other labels,
        and the fit takes longer.
    target_type : {"auto", "classes", "numbers"}, default="auto"
        What y holds. "auto" takes integers for classes and fractions for numbers. If
        floats are all whole, and have over two values, it asks.
    handle_unknown : {"error", "zeros"}, default="error"
        What an id that is not in the graph gets.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    random_state : int, NumPy generator or None, default=0
        Draws the folds.

    Attributes
    ----------
    classes_ : ndarray
        The classes, or the names of the columns of y.
    graph_ : Graph
        The graph, with all that `extend` has added.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import NeighborLabels
    >>> model = NeighborLabels(graph=nx.path_graph(5)).set_output(transform="pandas")
    >>> rows = model.fit([0, 4], ["cat", "dog"]).transform([0, 1, 3])
    >>> (rows[["step1_cat", "step1_dog"]] > 0).to_numpy().tolist()
    [[False, False], [True, False], [False, True]]
    """

    graph: Any = None
    cv: int = 10
    target_type: str = "auto"
    handle_unknown: str = "error"
    n_jobs: int | None = None
    random_state: Any = 0

    _rules = {
        "cv": integer(2, 1_000),
        "target_type": one_of("auto", "classes", "numbers"),
    }

    def fit(self, X: Any, y: Any) -> Self:
        """Compute the row of every node in the graph.

        Parameters
        ----------
        X : array-like of shape (n_samples,)
            The ids of the labelled nodes. The labels of a repeated id are averaged.
        y : array-like of shape (n_samples,) or (n_samples, n_labels)
            Classes, a matrix of 0 and 1 for several labels, or numbers, in the order
            of X. A dict is looked up by id.

        Returns
        -------
        self
            The fitted transformer.
        """
        self._check_parameters()
        graph = required_graph(self)
        skip_unknown = self.handle_unknown == "zeros"
        kind, names, rows, labels = read_targets(
            X, y, graph, self.target_type, skip_unknown
        )

        # The folds are not stratified, or a node's fold would depend on its label.
        rng = np.random.default_rng(as_seed(self.random_state))
        folds = rng.permutation(len(rows)) % self.cv
        relations = choose_relations(graph, rows, labels)
        known = KnownLabels(rows, labels, folds, kind == "numbers", relations)
        with running(self.n_jobs):
            table = known.table(graph)

        with all_or_nothing(self):
            self._result = _Result(graph, known, table)
            self.classes_ = names
            self._keep_columns(X, 1)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Look up the rows of nodes.

        Parameters
        ----------
        X : array-like of shape (n_samples,), or a graph
            Node ids, or a graph for all its nodes.

        Returns
        -------
        ndarray of shape (n_samples, n_features_out)
            The columns that `get_feature_names_out` names: float32 for classes, and
            float64 for numbers.
        """
        check_is_fitted(self)
        result = self._result
        ids = EdgeSchema.of(result.graph).ids(X)
        rows = result.graph.index.find(ids)
        if self.handle_unknown == "error" and (rows < 0).any():
            remedy = 'Add new nodes with extend(), or set handle_unknown="zeros".'
            result.graph.index.require(ids, remedy)
        table = result.table[rows].reshape(len(rows), result.table[0].size)
        table[rows < 0] = 0
        # Where set_output asks for frames, that of a graph is indexed by its ids.
        if is_graph_object(X) and isinstance(self.transform([]), pd.DataFrame):
            return pd.DataFrame(table, ids)
        return table

    def extend(self, graph: Any) -> Self:
        """Add nodes and edges, and update the rows of all nodes without a label.

        This takes one pass over the whole graph, so add many nodes in one call.

        Parameters
        ----------
        graph : graph, or array-like of shape (n_edges, 2)
            The new edges, or the whole grown graph.

        Returns
        -------
        self
            This transformer.
        """
        check_is_fitted(self)
        with extend_lock, running(self.n_jobs):
            old = self._result
            new, add_up = EdgeSchema.of(old.graph).edges(graph, old.graph)
            grown = GrowingGraph.of(old.graph).added(new, add_up)[0].whole
            table = old.known.table(grown, held_out=old.table[old.known.rows])
            self._result = replace(old, graph=grown, table=table)
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the output columns.

        Parameters
        ----------
        input_features : array-like of str, optional
            The name of the column of ids, which is only checked.

        Returns
        -------
        ndarray of str
            Such as ``step1_cat``, ``known_step1`` and ``far_dog``. Directed graphs have
            ``out``, ``in``, ``out_in`` and so on for the steps, and the columns of one
            relation have its name before the distance.
        """
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        prefixes = ["", *(f"{name}_" for name in self._result.known.relations)]
        names = []
        for prefix, distance in product(prefixes, distances(self.graph_.directed)):
            names += [f"{prefix}{distance}_{label}" for label in self.classes_]
            names.append(f"known_{prefix}{distance}")
        return np.array(names, dtype=object)

    @property
    def graph_(self) -> Graph:
        """The graph, with all that `extend` has added."""
        check_is_fitted(self)
        return self._result.graph

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.one_d_array = True
        return tags
