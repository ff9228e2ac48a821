"""The base of every node method: it checks, calls `_embed` and keeps the result."""

import warnings
from abc import ABCMeta, abstractmethod
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

from ._utils.docstrings import with_shared_parameters
from ._utils.threads import running
from .embedding.alignment import best_alignment
from .embedding.embedding import Embedding
from .embedding.encoding import Encoding
from .embedding.extension import Arrivals
from .embedding.fitting import cache_name, embed_cached, without_lone_nodes
from .embedding.lookup import LookupMixin
from .graph import (
    Graph,
    as_edges,
    as_graph,
    column_names,
    holds_rows,
    is_frame,
    is_graph_object,
    is_square,
    pair_columns,
)

_TABLES_AT_PEAK, _BYTES_PER_ARC = 7, 80


class NodeEmbedder(LookupMixin, BaseEstimator, metaclass=ABCMeta):
    """Base of the node methods. Subclass it to write one of your own.

    A subclass stores its parameters in `__init__`, as scikit-learn asks, and defines
    ``_embed(graph, seed)``. Shared parameters that it omits keep their defaults.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import NodeEmbedder
    >>> class Degree(NodeEmbedder):
    ...     n_components = 1
    ...
    ...     def _embed(self, graph, seed):
    ...         return graph.adjacency.sum(axis=1)[:, None]
    >>> Degree().fit(nx.star_graph(3)).transform([0, 1]).tolist()
    [[3.0], [1.0]]
    """

    graph: Any = None
    n_components: int = 128
    handle_unknown: str = "error"
    n_jobs: int | None = None
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False

    #: Whether `_embed` learns a function, which also gives vectors to lone nodes.
    _inductive: ClassVar[bool] = False
    _cache_name: ClassVar[str | None]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._cache_name = cache_name(cls)
        cls.__doc__ = cls.__doc__ and with_shared_parameters(cls.__doc__)

    @abstractmethod
    def _embed(self, graph: Graph, seed: int) -> Encoding | np.ndarray:
        """Learn at most `n_components` columns, for a graph without lone nodes."""

    def _embed_all(self, graph: Graph, seed: int) -> Encoding | np.ndarray:
        """Embed the whole graph. By default lone nodes get zeros."""
        if self._inductive:
            return self._embed(graph, seed)
        return without_lone_nodes(self._embed, graph, seed)

    def _place(self, arrivals: Arrivals) -> Encoding | np.ndarray:
        """Return the vectors of `arrivals.rows`, alone or with their decoder."""
        return self._result.place(arrivals)

    def _peak_bytes(self, graph: Graph) -> float:
        """Estimate the memory that a fit needs beyond the graph itself."""
        tables = 4.0 * _TABLES_AT_PEAK * graph.n_nodes * self.n_components
        return tables + _BYTES_PER_ARC * graph.adjacency.nnz

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Embed every node of the graph.

        Parameters
        ----------
        X : graph, or array-like of shape (n_samples,) or (n_samples, k)
            The graph if the parameter `graph` is None. Otherwise node ids, which are
            only checked: they do not limit what is embedded.
        y : ignored
            Never used, so no label can leak into the vectors.

        Returns
        -------
        self
            The fitted embedder.
        """
        self._check_parameters()
        graph = as_graph(X if self.graph is None else self.graph)
        if not graph.n_nodes:
            raise ValueError("The graph has no nodes, so there is nothing to embed.")
        ids = None if self.graph is None else X
        n_columns = self._check_ids(ids, graph.index)
        encoding = embed_cached(self, graph)  # which calls `_embed`
        self._set_result(Embedding.of(graph, encoding))
        self._keep_columns(ids, n_columns)
        #: The ids of each matrix that `transform` takes, or None for the fitted one's.
        self._matrices: dict[str, Any] = {graph.digest: None}
        return self

    def fit_transform(self, X: Any = None, y: Any = None) -> np.ndarray:
        """Embed the graph and return the vectors of X, as ``fit(X).transform(X)``.

        Parameters
        ----------
        X : graph, or array-like of shape (n_samples,) or (n_samples, k)
            As for `fit`.
        y : ignored
            Never used.

        Returns
        -------
        ndarray of shape (n_samples, k * n_components)
            The vectors. For a graph, or without X, one row for each of `nodes_`.
        """
        self.fit(X)
        return self.transform(self.graph_ if self.graph is None or X is None else X)

    @property
    def graph_(self) -> Graph:
        """The embedded graph, with all that `extend` has added."""
        return self._fitted().graph.whole

    def decode(self, pairs: Any) -> np.ndarray:
        """Apply the method's own decoder, whose formula the class states.

        Parameters
        ----------
        pairs : array-like of shape (n_pairs, 2)
            Source and target ids. A frame's columns are found by the names that they
            had in the fitted graph. An unknown id is an error, or with
            ``handle_unknown="zeros"`` is decoded from zero vectors.

        Returns
        -------
        ndarray of shape (n_pairs,)
            The modelled similarity of each pair, from the unscaled tables.
        """
        result = self._fitted()
        columns = pair_columns(pairs, result.graph)
        return result.decode(*(self._rows(ids, result.graph) for ids in columns))

    def top_k(
        self, ids: Any, k: int = 10, candidates: Any = None, *, as_frame: bool = False
    ) -> Any:
        """Suggest the likeliest new neighbours of nodes, from the embedding alone.

        The node itself and those it has an edge to are left out. So are nodes without
        a vector, which also get no suggestions. `LinkRecommender` suggests better.

        Parameters
        ----------
        ids : array-like of shape (n_samples,)
            The nodes to suggest neighbours for.
        k : int, default=10
            The most to suggest for each.
        candidates : array-like of ids, optional
            The nodes to choose among. By default all that such a node can link to:
            items for a user, for example.
        as_frame : bool, default=False
            Return a table, with the scores that decide the order.

        Returns
        -------
        list of list, or DataFrame
            For each node, up to `k` ids, the likeliest first. The table has a row for
            each, with `source`, `target`, `rank` and `score`, and plain ids.
        """
        result = self._fitted()
        if candidates is not None:
            candidates = self._column_rows(candidates, result)
        rank = partial(result.top_k, candidates=candidates)
        return self._ranked(result, rank, ids, k, as_frame)

    def extend(self, graph: Any) -> Self:
        """Give vectors to new nodes, without refitting.

        The vectors learned at `fit` never move. A node that came later, or got zeros,
        is updated as its edges arrive. `AttributeEmbedding` and `RoleEmbedding` compute
        its vector with what they learned, and the former needs no edge. The other
        methods give it the weighted mean of its neighbours, or zeros while no path
        joins it to a fitted node. A new user gets the mean of the users who share its
        items, and a new item likewise.

        The cost depends on what is added, not on the size of the fitted graph. Other
        threads may extend or read the model meanwhile.

        Parameters
        ----------
        graph : graph, or array-like of shape (n_edges, 2)
            Rows of new edges, whose weights add to the known ones, or a graph, which
            states its edges' weights as they now are. `AttributeEmbedding` also takes
            a DataFrame of nodes' attributes, indexed by id.

        Returns
        -------
        self
            This embedder, with the new nodes at the end of `nodes_`.
        """
        fitted = self._fitted().graph.first
        if not (new := self._additions(graph, fitted)).n_nodes:
            return self
        with self._write_lock:
            n_known = self._result.graph.n_nodes
            result = self._extend(new, add_up=holds_rows(graph, fitted))
            # Two rows of two are pairs, not a matrix.
            if is_square(graph) and not is_frame(graph) and new.n_nodes > 2:
                self._matrices = {as_graph(graph).digest: new.nodes} | self._matrices
        if result.graph.n_nodes - n_known == new.n_nodes:
            _warn_of_no_shared_node(new, fitted, bool(result.placed[n_known:].any()))
        return self

    def _extend(self, new: Graph, add_up: bool) -> Embedding:
        """Add a graph of the fitted kind, whose weights add up or replace."""
        with self._write_lock, running(self.n_jobs):
            self._result = self._result.extended(new, add_up, self._place)
            return self._result

    def _additions(self, value: Any, fitted: Graph) -> Graph:
        """Return what `extend` is given as a graph of the fitted kind."""
        if (
            isinstance(value, np.ndarray)
            and value.shape[1:] == (3,)
            and len(fitted) > 3
        ):
            raise ValueError(  # three such rows would pass for an adjacency matrix
                "Expected 2 ids in each row, got 3. For weighted edges, pass "
                "Graph.from_edges(pairs, weights)."
            )
        return as_edges(value, fitted)

    def align_to(self, other: Any) -> Self:
        """Map these vectors onto the axes of another fit, by the ids they share.

        A classifier trained on the other's vectors then works on ours. `decode` and
        `top_k` do not change.

        Parameters
        ----------
        other : fitted node embedder or PrecomputedEmbedding
            The fit to match, of the same width. It is not changed.

        Returns
        -------
        self
            This embedder, with `embedding_` mapped.
        """
        result = self._fitted()
        if not isinstance(other, LookupMixin):
            raise TypeError(
                f"align_to takes a fitted node embedder, got {type(other).__name__}. "
                "From a Pipeline, pass its embedding step."
            )
        ours, goal = result.shared_vectors(other._fitted())
        with self._write_lock, running(self.n_jobs):
            self._result = self._result.aligned(best_alignment(ours, goal))
        return self

    def _graph_in(self, X: Any) -> Graph | None:
        # With graph=, X holds ids. Without, fit took a graph, and so may transform.
        if self.graph is not None or is_graph_object(X):
            return super()._graph_in(X)
        fitted = self._result.graph
        if is_frame(X):
            holds_ids = set(column_names(X)) <= set(fitted.type_columns)
            return None if holds_ids else as_edges(X, fitted.first)
        if getattr(X, "ndim", 1) != 2:
            return None
        graph = as_graph(X) if is_square(X) else None
        if graph is not None and self._result.encoder is not None:
            return graph
        if graph is None or graph.digest not in self._matrices:
            raise ValueError(
                "A matrix has no ids of its own, so transform takes only the one "
                "that was fitted. Pass a flat list of ids, or call extend() with "
                "a grown graph. In a Pipeline, pass the graph as graph=."
            )
        ids = self._matrices[graph.digest]
        return Graph(
            graph.adjacency, fitted.nodes[: len(graph)] if ids is None else ids
        )


def _warn_of_no_shared_node(new: Graph, fitted: Graph, have_vectors: bool) -> None:
    """Warn if it looks like a mistake that `new` shares no node with `fitted`."""
    retyped = len({isinstance(g.index.keys[0], str) for g in (new, fitted)}) > 1
    if not have_vectors or (retyped and new.n_edges):
        warnings.warn(
            "The new graph shares no node with the fitted one"
            f"{'' if have_vectors else ', so its nodes get zeros'}. Their ids look "
            f"like {new.nodes[:3].tolist()} and "
            f"{fitted.index.take(slice(3)).tolist()}.",
            stacklevel=3,
        )
