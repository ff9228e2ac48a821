"""The known labels around each node, as features that do not leak its own."""

import threading
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._utils.estimator import ConventionsMixin, with_parameters
from .._utils.memory import require_memory
from .._utils.parameters import as_seed, integer, one_of
from .._utils.storage import stored_as
from .._utils.threads import blocks, running
from ..embedding.growing import GrowingGraph
from ..graph import Graph, as_edges, holds_rows, is_graph_object
from ..linalg.csr import marking, transitions
from .propagation import Propagation, distances
from .relations import choose_relations
from .targets import in_order_of, node_ids, read_targets, required_graph

#: Held by each call of `extend`, which replaces the fitted state whole.
extending = threading.RLock()

# A mean is shrunk as if this much weight lay on a node of no class: at one step in
# neighbours, farther out in shares of what an average node gets. Tuned on the graphs
# of benchmarks/suites/labels.py.
_SHRINK_STEP1, _SHRINK_STEP2, _SHRINK_FAR = 0.5, 0.1, 0.001
# SciPy's sparse products are fastest on tables about this wide.
_COLUMNS_PER_PRODUCT = 64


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
        What y holds. As in scikit-learn, "auto" takes whole numbers for classes.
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
            Classes, a matrix of 0 and 1 for several labels, or numbers. A Series or
            DataFrame that is indexed by id is matched to X by its index.

        Returns
        -------
        self
            The fitted transformer.
        """
        self._check_parameters()
        graph = required_graph(self)
        rows = self._rows(X, graph)
        targets = read_targets(in_order_of(X, y, graph), len(rows), self.target_type)
        if not len(found := np.flatnonzero(rows >= 0)):
            graph.index.require(node_ids(X, graph), "No labelled node is in the graph.")
        rows, places = np.unique(rows[found], return_inverse=True)
        means = transitions(marking(places, found, (len(rows), targets.table.shape[0])))
        labels = means @ targets.table
        # Not stratified, or a node's fold would depend on its label.
        rng = np.random.default_rng(as_seed(self.random_state))
        folds = rng.permutation(len(rows)) % self.cv
        relations = choose_relations(graph, rows, labels)
        known = _KnownLabels(rows, labels, folds, targets.kind == "numbers", relations)
        with running(self.n_jobs):
            self._result = _Result(graph, known, known.table(graph))
        self.classes_ = targets.names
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
            The float32 columns that `get_feature_names_out` names.
        """
        check_is_fitted(self)
        result = self._result
        rows = self._rows(X, result.graph)
        table = result.table[rows].reshape(len(rows), result.table[0].size)
        table[rows < 0] = 0
        if is_graph_object(X) and isinstance(self.transform([]), pd.DataFrame):
            return pd.DataFrame(table, node_ids(X, result.graph))  # as set_output asks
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
        with extending, running(self.n_jobs):
            old = self._result
            new = as_edges(graph, old.graph)
            add_up = holds_rows(graph, old.graph)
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
        groups = [
            p + each for p in prefixes for each in distances(self.graph_.directed)
        ]
        names = [[*(f"{g}_{c}" for c in self.classes_), f"known_{g}"] for g in groups]
        return np.array(names, dtype=object).ravel()

    @property
    def graph_(self) -> Graph:
        """The graph, with all that `extend` has added."""
        check_is_fitted(self)
        return self._result.graph

    def _rows(self, X: Any, graph: Graph) -> np.ndarray:
        ids = node_ids(X, graph)
        if self.handle_unknown == "zeros":
            return graph.index.find(ids)
        way_out = 'Add new nodes with extend(), or set handle_unknown="zeros".'
        return graph.index.require(ids, way_out)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.one_d_array = True
        return tags


@stored_as("known_labels")
@dataclass(frozen=True)
class _KnownLabels:
    """The labels of the nodes in `rows`, and the fold of each."""

    rows: np.ndarray
    labels: sparse.csr_array
    folds: np.ndarray
    numbers: bool
    relations: dict[Hashable, list[Hashable]]

    def table(self, graph: Graph, held_out: np.ndarray | None = None) -> np.ndarray:
        """Return an array of nodes by distances by labels and the labelled share.

        The labelled nodes' rows are computed fold by fold, unless given in `held_out`.
        """
        n_distances, width = len(distances(graph.directed)), self.labels.shape[1] + 1
        shape = len(graph), n_distances * (1 + len(self.relations)), width
        # The nodes without a label form a last fold, which hides nothing.
        last = self.folds.max() + 1
        at_once = min(_COLUMNS_PER_PRODUCT, (last + 1) * width)
        require_memory(
            4.0 * len(graph) * (shape[1] * width + 9 * at_once),
            f"A table of {shape[1] * width:,} label columns for {len(graph):,} nodes",
            'Merge rare classes, or pass target_type="numbers" if y holds amounts.',
        )
        table = np.empty(shape, np.float32)
        node_folds = np.full(len(graph), last)
        node_folds[self.rows] = self.folds
        folds = np.arange(0 if held_out is None else last, last + 1)
        parts = np.split(table, 1 + len(self.relations), axis=1)
        for part, propagation in zip(parts, self._propagations(graph), strict=True):
            self._fill_sums(part, propagation, node_folds, folds)
            self._to_means(part, propagation, node_folds)
        if held_out is not None:
            table[self.rows] = held_out
        return table

    def _propagations(self, graph: Graph) -> Iterator[Propagation]:
        yield Propagation(graph.adjacency, graph.directed)
        matrices = {name: graph.select(name).adjacency for name in self.relations}
        for name, approach in self.relations.items():
            others = [matrices[other] for other in approach]
            yield Propagation(matrices[name], graph.directed, others)

    def _fill_sums(
        self,
        out: np.ndarray,
        propagation: Propagation,
        node_folds: np.ndarray,
        folds: np.ndarray,
    ) -> None:
        """Propagate the labels outside each of `folds`, for the nodes inside it."""
        labels = sparse.hstack([self.labels, np.ones((len(self.rows), 1))], "csc")
        n_nodes, _, width = out.shape
        out[~np.isin(node_folds, folds)] = 0
        for some in blocks(len(folds), _COLUMNS_PER_PRODUCT // width):
            visible = self.folds[:, None] != folds[some]
            nodes = np.flatnonzero(np.isin(node_folds, folds[some]))
            places = node_folds[nodes] - folds[some][0]
            for columns in blocks(width, _COLUMNS_PER_PRODUCT):
                values = visible[:, :, None] * labels[:, columns].toarray()[:, None]
                source = np.zeros((n_nodes, *values.shape[1:]), np.float32)
                source[self.rows] = values
                flat = source.reshape(n_nodes, -1)
                for at, sums in enumerate(propagation(flat)):
                    out[nodes, at, columns] = sums.reshape(source.shape)[nodes, places]

    def _to_means(
        self, table: np.ndarray, propagation: Propagation, node_folds: np.ndarray
    ) -> None:
        """Divide the sums by the labelled weight, shrinking those with little of it."""
        sums, weights = table[:, :, :-1], table[:, :, -1:]
        shrinkage = np.full_like(weights, _SHRINK_STEP2 * len(self.rows) / len(table))
        shrinkage[:, -1] *= _SHRINK_FAR / _SHRINK_STEP2
        for at, degrees in enumerate(propagation.degrees):
            shrinkage[:, at, 0] = _SHRINK_STEP1 / degrees.clip(1)
        if self.numbers:
            sums += shrinkage * self._priors()[node_folds, None]
        sums /= weights + shrinkage
        if not self.numbers:
            np.sqrt(sums, out=sums)

    def _priors(self) -> np.ndarray:
        """Return the mean that stands in for unknown numbers, for each fold.

        It is that of one other fold. The mean of all others is low wherever a fold's
        own numbers are high, which a model could learn.
        """
        n_folds, n_labelled = self.folds.max() + 1, len(self.rows)
        before = (self.folds + 1) % n_folds, np.arange(n_labelled)
        means = transitions(marking(*before, (n_folds, n_labelled))) @ self.labels
        return np.vstack([means.toarray() * (n_folds > 1), self.labels.mean(axis=0)])


@stored_as("neighbor_labels")
@dataclass(frozen=True)
class _Result:
    graph: Graph
    known: _KnownLabels
    table: np.ndarray
