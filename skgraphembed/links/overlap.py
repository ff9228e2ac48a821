"""Counts of the short paths between two nodes, as features."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._utils.atomic import all_or_nothing
from .._utils.estimator import ConventionsMixin, with_parameters
from .._utils.threads import in_threads, running, spans
from ..graph import Graph, by_position
from ..inputs import EdgeSchema, as_graph
from ..linalg.csr import entry_rows, padded, with_entries, without_loops
from ..linalg.dense import reciprocal
from .base import fitted_columns
from .leaks import refuse_leaks

_COLUMNS = [
    "common_neighbors",
    "jaccard",
    "adamic_adar",
    "resource_allocation",
    "source_degree",
    "target_degree",
    "three_step_paths",
]
#: These bound the dense tables of a block of pairs.
_ROWS_PER_BLOCK, _STEPS_PER_BLOCK = 256, 2**16


@with_parameters
class NeighborhoodOverlap(ConventionsMixin, TransformerMixin, BaseEstimator):
    """How much the surroundings of two nodes overlap, for link prediction.

    The seven columns are the number of shared neighbours; that number over all their
    neighbours (Jaccard); the sums of 1 / log(degree) and of 1 / degree over the shared
    neighbours (Adamic-Adar and resource allocation); the two degrees; and the number
    of paths of three steps, which is what joins a user to an item. Weights, direction
    and self-loops are ignored.

    Parameters
    ----------
    graph : graph
        The training graph from `make_link_dataset`.
    handle_unknown : {"error", "zeros"}, default="error"
        With "zeros", an id that the graph lacks is a node without neighbours.
    n_jobs : int, optional
        The number of threads; -1 for all.

    Attributes
    ----------
    graph_ : Graph
        The graph that the paths are counted in.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import NeighborhoodOverlap
    >>> overlap = NeighborhoodOverlap(graph=nx.cycle_graph(5))
    >>> overlap.set_output(transform="pandas").fit_transform([(0, 2)]).T.round(2)[0]
    common_neighbors       1.00
    jaccard                0.33
    adamic_adar            1.44
    resource_allocation    0.50
    source_degree          2.00
    target_degree          2.00
    three_step_paths       1.00
    Name: 0, dtype: float32
    """

    graph: Any = None
    handle_unknown: str = "error"
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keep the graph, once sure that it holds none of the positive pairs.

        Parameters
        ----------
        X : array-like of shape (n_pairs, 2)
            Source and target ids.
        y : array-like of shape (n_pairs,), optional
            1 for an edge and 0 for none. It serves only to detect leaks. Without
            it, a pair that is an edge gets a warning.

        Returns
        -------
        self
            The fitted transformer.
        """
        self._check_parameters()
        if self.graph is None:
            raise ValueError("Pass the training graph as NeighborhoodOverlap(graph=).")
        graph = as_graph(self.graph)
        ends = EdgeSchema.of(graph).pairs(X)
        if self.handle_unknown == "error":
            graph.index.require(np.concatenate(ends))
        refuse_leaks(graph, ends, by_position(y, X))
        with all_or_nothing(self):
            self.graph_ = graph
            # The last row is empty, and stands for unknown ids.
            self._links = padded(unweighted(graph), len(graph) + 1)
            self._keep_columns(X, 2)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Count the paths between the nodes of each pair.

        Parameters
        ----------
        X : array-like of shape (n_pairs, 2)
            Source and target ids.

        Returns
        -------
        ndarray of shape (n_pairs, 7)
            The features of each pair.
        """
        check_is_fitted(self)
        ends = EdgeSchema.of(self.graph_).pairs(fitted_columns(self, X))
        index, degrees = self.graph_.index, np.diff(self._links.indptr)
        find: Any = index.find if self.handle_unknown == "zeros" else index.require
        # The remainder turns the -1 of an unknown id into the last row.
        u, v = (find(ids) % len(degrees) for ids in ends)
        with running(self.n_jobs):
            common, adamic_adar, allocation, paths = _path_sums(self._links, u, v)
        jaccard = common * reciprocal(degrees[u] + degrees[v] - common)
        columns = [common, jaccard, adamic_adar, allocation, *degrees[[u, v]], paths]
        return np.stack(columns, axis=1, dtype=np.float32)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the output columns.

        Parameters
        ----------
        input_features : ignored
            The names do not depend on those of the input.

        Returns
        -------
        ndarray of str
            ``common_neighbors``, ``jaccard`` and so on.
        """
        check_is_fitted(self)
        return np.array(_COLUMNS, object)


def unweighted(graph: Graph) -> sparse.csr_array:
    """Return 1 wherever two different nodes have an edge, either way."""
    matrix = without_loops(graph.to_undirected().adjacency)
    return with_entries(matrix, np.ones(matrix.nnz, np.float32))


def _path_sums(links: sparse.csr_array, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Return three sums over shared neighbours, and the paths of three steps."""
    degrees = np.diff(links.indptr)
    logs = np.log(np.maximum(degrees, 1))
    shares = np.column_stack([degrees > 0, reciprocal(logs), reciprocal(degrees)])
    # Step out of the end with fewer neighbours, so that a hub's are not listed often.
    small, large = np.where(degrees[u] <= degrees[v], [u, v], [v, u])
    order, sums = np.argsort(large, kind="stable"), np.empty((4, len(u)))

    def count(part: slice) -> None:
        pairs = order[part]
        # A cell stands for a large end and for a neighbour of its small end.
        ends, rows = np.unique(large[pairs], return_inverse=True)
        steps, around = links[small[pairs]], links[ends]
        reached, columns = np.unique(steps.indices, return_inverse=True)
        cells = rows[entry_rows(steps)], columns
        shared = around[:, reached].toarray()[cells]
        sums[:3, pairs] = (with_entries(steps, shared) @ shares).T
        # A walk of three steps passes a node that such a neighbour and that end share.
        onward = (around @ links[reached].T).toarray()[cells]
        # Across an edge, some walks of three steps only go back and forth.
        a, b = u[pairs], v[pairs]
        walks = with_entries(steps, onward.astype(float)).sum(axis=1)
        sums[3, pairs] = walks - (degrees[a] + degrees[b] - 1) * links[a, b]

    # Pairs that share their large end are neighbours in `order`, and share its row.
    new_ends = np.diff(large[order], prepend=-1) > 0
    steps = degrees[small[order]] + 1
    in_threads(count, spans(new_ends / _ROWS_PER_BLOCK + steps / _STEPS_PER_BLOCK))
    return sums
