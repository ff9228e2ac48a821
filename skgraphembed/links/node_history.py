"""Describe a node at a date by its earlier edges."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._utils.atomic import all_or_nothing
from .._utils.estimator import ConventionsMixin, with_parameters
from .._utils.pairs import pair_keys
from .._utils.parameters import NONE, instance
from ..graph import Events, Graph
from ..graph.tables import as_table, is_frame, split_columns, typed_ids
from ..graph.times import Times, concatenate_times, read_times
from ..inputs import as_graph
from .base import fitted_columns
from .running_sums import RunningSums, Timeline, measure_names


@with_parameters
class NodeHistory(ConventionsMixin, TransformerMixin, BaseEstimator):
    """Features of a node at a date, such as a customer's, from its earlier edges.

    Only strictly earlier edges count, so the graph may hold the future too. The rows of
    X are no events, and do not affect each other.

    The columns are the ``count`` of edges, the times ``since_last`` and
    ``since_first``, ``recent`` counts in which older edges fade, ``weight_sum`` and
    ``weight_mean``, and the numbers of ``distinct_times`` and ``distinct_partners``.
    Each relation has its own, and so have ``out`` and ``in`` in a directed graph.
    Without an earlier edge, as for an unknown id, the two times are -1 and the rest 0.

    Parameters
    ----------
    graph : Graph
        Its edges need times. Times between dates are given in seconds.
    half_lives : list of durations or numbers, optional
        The ages at which an edge counts half in ``recent``, such as ``["7D", "90D"]``.
        By default age is counted in the graph's later edges: 100, 10,000 and a million.

    Examples
    --------
    >>> from skgraphembed import Graph, NodeHistory
    >>> graph = Graph.from_edges([("a", "b"), ("a", "b"), ("c", "a")], time=[1, 4, 6])
    >>> history = NodeHistory(graph=graph).set_output(transform="pandas")
    >>> features = history.fit_transform([("a", 6), ("a", 9), ("c", 6)])
    >>> features[["count", "since_last", "distinct_partners"]]
       count  since_last  distinct_partners
    0    2.0         2.0                1.0
    1    3.0         3.0                2.0
    2    0.0        -1.0                0.0
    """

    graph: Any = None
    half_lives: Any = None

    _rules = {"half_lives": instance("a list", list, tuple) | NONE}

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Sort the graph's edges by time. Nothing is learned.

        Parameters
        ----------
        X : DataFrame, or array-like of shape (n_rows, 2), optional
            As for `transform`. It is only checked.
        y : ignored
            Never used.

        Returns
        -------
        self
            The fitted transformer.
        """
        self._check_parameters()
        if self.graph is None:
            raise ValueError("Pass a graph with times as NodeHistory(graph=).")
        graph = as_graph(self.graph)
        times = graph.list_edges().dated.values
        if not len(times) or np.isnan(times).any():
            raise ValueError(
                "The graph needs edges, and a time for each. Keep the relations that "
                "have times with graph.select()."
            )
        with all_or_nothing(self):
            self._index, self._times = graph.index, np.sort(times)
            self._arcs = _sorted_arcs(graph)
            # Durations that do not suit the times are refused now, not at transform.
            Timeline.of(times[:1], np.zeros(1), np.zeros(1), self.half_lives)
            if X is not None:
                self._nodes_and_times(X)
            self._keep_columns(X, 2)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Sum up what each node did before a time.

        Parameters
        ----------
        X : DataFrame, or array-like of shape (n_rows, 2)
            A column of ids, and then one of times like the graph's. A column that is
            named as a node type holds ids of that type.

        Returns
        -------
        ndarray of shape (n_rows, n_features)
            The features of each row.
        """
        check_is_fitted(self)
        nodes, asked = self._nodes_and_times(fitted_columns(self, X))
        arcs, n_groups = self._arcs, len(self._arcs.relation_names)
        assert arcs.relations is not None
        # Only the arcs of these nodes matter. The first keeps the log non-empty.
        needed = np.isin(arcs.sources, nodes)
        needed[0] = True
        past = arcs.dated._replace(values=arcs.dated.values[needed])

        # The rows of X follow the arcs in one timeline, and do not add to its sums.
        times, n_arcs = concatenate_times([past, asked]).values, len(past.values)
        n_earlier = np.searchsorted(times[:n_arcs], times)
        n_earlier_in_all = np.searchsorted(self._times, times)
        timeline = replace(
            Timeline.of(times, n_earlier, n_earlier_in_all, self.half_lives),
            weights=arcs.weights[needed],
            partners=arcs.targets[needed],
        )
        keys = pair_keys(arcs.sources[needed], arcs.relations[needed], n_groups)
        sums = RunningSums(timeline, keys, np.arange(n_arcs))
        rows = np.arange(n_arcs, len(times))
        groups = (pair_keys(nodes, group, n_groups) for group in range(n_groups))
        return np.hstack([sums.before(own_keys, rows) for own_keys in groups])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the output columns.

        Parameters
        ----------
        input_features : ignored
            The names do not depend on those of the input.

        Returns
        -------
        ndarray of str
            Such as ``count``, or with relations and direction ``paid_out_count``.
        """
        check_is_fitted(self)
        names = measure_names(self.half_lives, weighted=True, distinct=True)
        prefixes = self._arcs.relation_names
        return np.array([f"{p}{name}" for p in prefixes for name in names], object)

    def _nodes_and_times(self, X: Any) -> tuple[np.ndarray, Times]:
        """Return each id's row, which is beyond the graph if unknown, and the times."""
        columns = split_columns(X if is_frame(X) else as_table(X))
        if len(columns) != 2:
            raise ValueError(
                f"X needs two columns, ids and then times, but has {len(columns)}."
            )
        nodes = self._index.find(typed_ids(columns[0], self._index.type_columns))
        nodes[nodes < 0] = len(self._index)
        no_times = self._arcs.dated._replace(values=self._times[:0])
        times = read_times(columns[1], no_times.reading) if len(nodes) else no_times
        # This refuses times of another kind than the graph's.
        return nodes, concatenate_times([no_times, times])


def _sorted_arcs(graph: Graph) -> Events:
    """List the edges from each end by time. Relations become prefixes of columns."""
    are_named = graph.has_relations or len(graph.relations) > 1
    relations = [f"{name}_" if are_named else "" for name in graph.relations]
    directions = ["out_", "in_"] if graph.directed else [""]
    lists = graph.events.by_direction(graph.directed)
    arcs = Events.concatenate(
        [
            replace(each, relation_names=tuple(name + direction for name in relations))
            for each, direction in zip(lists, directions, strict=True)
        ]
    )
    return arcs.take(np.argsort(arcs.dated.values, kind="stable"))
