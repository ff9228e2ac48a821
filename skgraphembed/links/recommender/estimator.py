"""The estimator: it reads the user's tables, and turns ids into rows and back."""

import os
from contextlib import nullcontext, suppress
from dataclasses import field
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from ..._utils.estimator import ConventionsMixin, with_parameters
from ..._utils.memory import require_memory
from ..._utils.parameters import (
    BOOLEAN,
    NONE,
    Rule,
    as_seed,
    instance,
    one_of,
)
from ..._utils.threads import ProcessLock, running
from ...base import NodeEmbedder
from ...embedding import ranking
from ...embedding.growing import GrowingGraph
from ...embedding.lookup import LookupMixin
from ...graph import (
    Graph,
    Roles,
    as_edges,
    as_graph,
    as_table,
    id_column,
    is_frame,
    is_graph_object,
    is_square,
    pair_columns,
    settle_roles,
)
from ...graph.convert import is_labelled_matrix
from ...graph.ids import type_codes
from ...graph.tables import later_roles
from ...graph.union import union
from ...graph.values import split_types
from ...nodes.attribute_embedding import AttributeEmbedding, UniformAttributesError
from ...nodes.prone import ProNE
from ..recall import recall_at_k
from .fitted import Recommender, fit_recommender

_BYTES_PER_NODE, _BYTES_PER_ARC, _BYTES_PER_DATED_ROW = 5600, 100, 800
_WAY_OUT = 'Add its rows with extend(), or set handle_unknown="popular".'
_SHUFFLE = "Split rows of edges with KFold(shuffle=True), or use make_link_dataset."


@with_parameters
class LinkRecommender(ConventionsMixin, BaseEstimator):
    """Suggest links: friends for people, items for users, whom to write to next.

    It hides some of the graph's edges, the latest if they have times, and learns to
    find them from the paths between two nodes, their degrees, their vectors and their
    past. It then serves from the whole graph. With too few edges to learn from, it uses
    a fixed rule on the same evidence.

    Parameters
    ----------
    embedder : node embedder, optional
        Without ``graph=``. By default `ProNE` with 64 components, or
        `AttributeEmbedding` if the graph has attributes.
    source, target : column name, default="source" and "target"
        The ends of each edge, as in `Graph.from_dataframe`.
    weight : column name or None, default="weight"
        The weights in a frame. Only a column of the default name may be absent.
    time : column name, optional
        When each row happened, as dates or in any unit. A graph keeps its own times.
    types : pair of str, or False, optional
        What the two ends of a row are, as in `Graph.from_edges`, or the rows and
        columns of a sparse matrix. Ids are then pairs such as ``("user", 5)``.
    directed : bool, default=False
        Whether rows are arcs from source to target. A graph keeps its own direction.
    repeats : bool, default=False
        Whether to suggest known neighbours too, such as items to buy again. Without
        times they come first, the heaviest leading.
    handle_unknown : {"error", "popular"}, default="error"
        What `top_k` gives an id that the graph lacks.
    n_jobs : int, optional
        The number of threads; -1 for all. The result does not depend on it.
    random_state : int, NumPy generator or None, default=0
        Decides the hidden edges and the training.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    graph_ : Graph
        The graph that it serves from, with all that `extend` has added.
    embedder_ : node embedder
        The clone of `embedder` that was fitted on the whole graph. `extend` reaches
        only an `AttributeEmbedding` or a `RoleEmbedding`.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import LinkRecommender
    >>> friends = nx.ring_of_cliques(4, 5)
    >>> friends.remove_edge(2, 3)
    >>> LinkRecommender().fit(friends).top_k([2], k=1)
    [[3]]
    """

    embedder: Any = field(default=None, kw_only=False)
    source: Any = "source"
    target: Any = "target"
    weight: Any = "weight"
    time: Any = None
    types: Any = None
    directed: bool = False
    repeats: bool = False
    handle_unknown: str = "error"
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: bool | int = False

    _rules = {
        "embedder": instance("a node embedder such as Node2Vec()", LookupMixin) | NONE,
        "types": instance("a pair of names", tuple, list)
        | Rule("False", lambda value: value is False)
        | NONE,
        "directed": BOOLEAN,
        "repeats": BOOLEAN,
        "handle_unknown": one_of("error", "popular"),
    }

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn to suggest links for this graph.

        Parameters
        ----------
        X : graph, or array-like of shape (n_edges, 2), or DataFrame
            Any kind of graph, or a row for each edge. Repeated rows add up.
        y : array-like of shape (n_edges,), optional
            If given, only the rows where it is positive are edges.

        Returns
        -------
        self
            The fitted recommender.
        """
        self._check_parameters()
        if getattr(self.embedder, "graph", None) is not None:
            raise ValueError(
                "LinkRecommender embeds the graph that it is given, so its embedder "
                "must not have graph= set. Pass the graph to fit."
            )
        (graph, roles), seed = self._graph_to_fit(X, y), as_seed(self.random_state)
        require_memory(
            _BYTES_PER_NODE * graph.n_nodes
            + _BYTES_PER_ARC * graph.adjacency.nnz
            + _BYTES_PER_DATED_ROW * (graph.has_times and len(graph.events)),
            f"Suggesting links among {graph.n_nodes:,} nodes",
            "Drop the nodes that have the fewest edges.",
        )
        embedder: Any = None

        def embed(part: Graph) -> np.ndarray:
            nonlocal embedder  # `embedder_` is the last fit, that of the whole graph
            embedder = self._fitted_embedder(part, seed)
            return _vectors(embedder, part)

        with running(self.n_jobs, self.verbose):
            result = fit_recommender(graph, embed, self.repeats, seed)
        self._write_lock = ProcessLock()
        self.embedder_, self._result = embedder, result
        self._fitted_roles = roles
        #: The shape and the number of entries of X, if that is a sparse matrix.
        self._matrix = (X.shape, X.nnz) if sparse.issparse(X) else None
        return self

    def _graph_to_fit(self, X: Any, y: Any) -> tuple[Graph, Roles | None]:
        """Return the graph, and the columns that it came from if it is one table."""
        roles = None
        names = "source", "target", "weight", "time", "types"
        options = {name: getattr(self, name) for name in names}
        if self._is_table(X):
            roles = settle_roles(table := as_table(X), **options)
            graph = Graph._from_table(table, roles, self.directed)
            if y is not None:  # the other rows leave only their nodes
                check_consistent_length(table, y)
                edges = Graph._from_table(table[np.ravel(y) > 0], roles, self.directed)
                nodes = graph._keeping(np.zeros(len(graph.events), bool))
                graph = union([nodes, edges], add=True)
        elif y is not None:
            raise ValueError("y marks the rows that are edges, but X is a whole graph.")
        elif sparse.issparse(X) and self.types:
            graph = Graph.from_biadjacency(X, types=self.types, directed=self.directed)
        else:
            graph = as_graph(X, directed=self.directed, **options)
        if not graph.n_nodes:
            raise ValueError("The graph has no nodes, so there is nothing to suggest.")
        if self.time is not None and not graph.has_times:
            raise ValueError(
                f"time={self.time!r} names a column, but X is a graph without times. "
                "Build the graph with time=, or pass its rows."
            )
        if roles is None and len(graph.index.roles) == 1:
            [roles] = graph.index.roles
        return graph, roles

    def _is_table(self, X: Any, n_nodes: int = 0) -> bool:
        """Whether X has a row for each edge, unlike a graph, a matrix or a file."""
        if is_graph_object(X) or sparse.issparse(X) or isinstance(X, str | os.PathLike):
            return False
        given = self.source, self.target, self.weight or "weight", self.time
        names_columns = given != ("source", "target", "weight", None)
        if self.types or names_columns or not is_square(X) or len(X) <= 2:
            return True
        if is_frame(X):
            return not is_labelled_matrix(X)
        return len(X) < n_nodes  # too small to be a matrix of the fitted nodes

    def _fitted_embedder(self, graph: Graph, seed: int) -> Any:
        if self.embedder is not None:
            embedder = clone(self.embedder).set_output(transform="default")
            if not isinstance(embedder, NodeEmbedder):  # precomputed vectors
                embedder.set_params(handle_unknown="zeros")
            return embedder.fit(graph)
        options: dict[str, Any] = {
            "n_jobs": self.n_jobs,
            "random_state": seed,
            "verbose": self.verbose,
        }
        if graph.attributes:
            with suppress(UniformAttributesError):
                return AttributeEmbedding(n_components=64, **options).fit(graph)
        return ProNE(n_components=64, **options).fit(graph)

    def extend(self, X: Any) -> Self:
        """Add edges and nodes, which count at once. The ranker is kept.

        The cost follows the rows and the edges of their ends, not the size of the
        graph. Other threads may extend or ask meanwhile.

        Parameters
        ----------
        X : array-like of shape (n_edges, 2), or DataFrame, or graph
            Rows like those at `fit`, which add to the known ones. Rows without a time
            happen now. A graph states its weights as they now are. If the fitted graph
            has attributes, X may be a frame of new nodes' attributes, indexed by id.

        Returns
        -------
        self
            This recommender.
        """
        check_is_fitted(self)
        with self._write_lock, running(self.n_jobs):
            result, new = self._result, self._later_graph(X)
            if new.n_nodes:
                result.check_can_add(new)
                is_file = isinstance(X, str | os.PathLike)
                add_up = is_file or self._is_table(X, result.graph.n_nodes)
                vectors = self._extend_embedder(new, add_up)
                self._result = result.extended(new, vectors, add_up)
        return self

    def _later_graph(self, X: Any) -> Graph:
        like = self._result.graph.first
        if sparse.issparse(X) and self.types:
            X = Graph.from_biadjacency(X, types=self.types, directed=like.directed)
        elif is_frame(X) and isinstance(self.embedder_, AttributeEmbedding):
            return self.embedder_._additions(X, like)  # edges, or attributes
        elif self._is_table(X, self._result.graph.n_nodes):
            X = as_table(X)
            if roles := self._roles():  # or three rows of three might pass for a matrix
                X = Graph._from_table(X, roles.matched(X), like.directed)
        return as_edges(X, like, self._roles())

    def _extend_embedder(self, new: Graph, add_up: bool) -> np.ndarray:
        """Return the vectors that the embedder can compute or look up, or zeros."""
        if isinstance(self.embedder_, NodeEmbedder):
            embedding = self.embedder_._fitted()
            if embedding.encoder is None:  # the evidence places later nodes, for less
                return np.zeros((len(new), embedding.features.shape[1]), np.float32)
            self.embedder_._extend(new, add_up)
        return _vectors(self.embedder_, new)

    def top_k(
        self, ids: Any, k: int = 10, candidates: Any = None, *, as_frame: bool = False
    ) -> Any:
        """Suggest neighbours: not the node itself, and known ones only with `repeats`.

        Parameters
        ----------
        ids : array-like of shape (n_samples,)
            The nodes to suggest neighbours for. A Series that is named as a node type
            holds ids of that type.
        k : int, default=10
            How many to suggest for each, if there are so many.
        candidates : array-like of ids, optional
            The nodes to choose among. By default all that such a node can link to:
            items for a user, for example.
        as_frame : bool, default=False
            Return a table, with the scores that decide the order.

        Returns
        -------
        list of list, or DataFrame
            For each node, `k` ids, the likeliest first. The table has a row for each,
            with `source`, `target`, `rank` and `score`, and plain ids.
        """
        result = self._fitted(k, as_frame)
        ids, rows = self._rows(ids, result.graph)
        if candidates is not None:
            candidates = self._rows(candidates, result.graph)[1]
        sides = result.evidence.sides[rows]
        if (unknown := rows < 0).any():
            sides[unknown] = _sides_of_unknown(ids[unknown], result)
        with self._threads(len(rows)):
            best = result.top_k(rows, sides, k, candidates)
        return _answer(result.graph, ids, best, as_frame)

    def most_similar(self, ids: Any, k: int = 10, *, as_frame: bool = False) -> Any:
        """Find the nodes whose vectors are most alike, such as other items for an item.

        Parameters
        ----------
        ids : array-like of shape (n_samples,)
            The nodes to find the like of. One without a vector gets none.
        k : int, default=10
            The most to find for each.
        as_frame : bool, default=False
            Return a table, with the cosines.

        Returns
        -------
        list of list, or DataFrame
            For each node, up to `k` others of its own type or side, as for `top_k`.
        """
        result = self._fitted(k, as_frame)
        ids, rows = self._rows(ids, result.graph)
        with self._threads(len(rows)):
            return _answer(result.graph, ids, result.most_similar(rows, k), as_frame)

    def explain(self, pairs: Any, k: int = 3) -> list[list]:
        """Name the source's neighbours that lead most strongly to the target.

        These are the friends in common, or the items behind "because you bought".

        Parameters
        ----------
        pairs : array-like of shape (n_pairs, 2), or DataFrame
            Source and target ids, such as the table from `top_k`.
        k : int, default=3
            The most to name for each pair.

        Returns
        -------
        list of list
            For each pair, up to `k` ids, the strongest first; none if no short path
            joins the two.
        """
        result = self._fitted(k)
        u, v = map(result.graph.require, self._ends(pairs))
        with self._threads(len(u)):
            return _answer(result.graph, u, result.explain(u, v, k), as_frame=False)

    def decision_function(self, X: Any) -> np.ndarray:
        """Score pairs, as `top_k` does.

        Parameters
        ----------
        X : array-like of shape (n_pairs, 2), or DataFrame
            Source and target ids, which the graph must have.

        Returns
        -------
        ndarray of shape (n_pairs,)
            Higher for a likelier link.
        """
        result = self._fitted()
        u, v = map(result.graph.require, self._ends(X))
        with self._threads(len(u)):
            return result.scores(u, v)

    def score(self, X: Any, y: Any = None) -> float:
        """Return the Recall@20 on edges that `fit` did not see, as `recall_at_k` does.

        Parameters
        ----------
        X : graph, or array-like of shape (n_edges, 2), or DataFrame
            The hidden edges. If they have times, none is before the fitted ones.
        y : array-like of shape (n_edges,), optional
            If given, only the rows where it is positive are edges.

        Returns
        -------
        float
            From 0 to 1.
        """
        return recall_at_k(self, X, y)

    def _as_edges(self, X: Any) -> Any:
        """Read hidden edges for `recall_at_k`, and refuse a split that cannot test."""
        if not self._is_table(X, self._result.graph.n_nodes):
            if sparse.issparse(X) and self._matrix is not None:
                _check_whole_matrix(X, *self._matrix)
            return self._later_graph(X)
        table, graph = as_table(X), self.graph_
        roles = self._roles() or later_roles(table, graph.index)
        # As arcs, so that each row keeps its source.
        hidden = Graph._from_table(table, roles.matched(table), directed=True)
        if not graph.has_times:
            _check_known_sources(hidden, graph)
        return hidden

    @property
    def graph_(self) -> Graph:
        """The graph that it serves from, with all that `extend` has added."""
        return self._fitted().graph.whole

    def _fitted(self, k: int = 1, as_frame: bool = False) -> Recommender:
        check_is_fitted(self)
        ranking.check_options(k, as_frame)
        return self._result

    def _threads(self, n_asked: int) -> Any:
        # Setting up threads would take a good part of the time of one request.
        return running(self.n_jobs, self.verbose) if n_asked > 1 else nullcontext()

    def _roles(self) -> Roles | None:
        """Return the columns that later tables are matched to, if there is one set."""
        roles = self._fitted_roles
        if self.types and not (roles and roles.types):
            return Roles(self.source, self.target, None, *self.types)
        return roles

    def _ends(self, pairs: Any) -> list[np.ndarray]:
        if (roles := self._roles()) is None:
            return pair_columns(pairs, self._result.graph.first.index)
        table = as_table(pairs)
        if {"source", "target", "rank", "score"} <= set(table):  # from top_k
            table = table[["source", "target"]]
        return roles.matched(table).ends(table)

    def _rows(self, ids: Any, graph: GrowingGraph) -> tuple[np.ndarray, np.ndarray]:
        ids = id_column(ids, graph.type_columns)
        if self.handle_unknown == "error":
            return ids, graph.require(ids, _WAY_OUT)
        return ids, graph.find(ids)

    def __sklearn_is_fitted__(self) -> bool:
        return "_result" in vars(self)

    def _state(self) -> dict[str, Any]:
        state = super()._state()
        if self.__sklearn_is_fitted__():
            state["_result"] = state["_result"].state()
            del state["_write_lock"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self.__sklearn_is_fitted__():
            self._result = Recommender.from_state(vars(self)["_result"])
            self._write_lock = ProcessLock()


def _vectors(embedder: LookupMixin, graph: Graph) -> np.ndarray:
    """Return the embedder's vector for each node, or zeros."""
    embedding = embedder._fitted()
    if embedding.graph.first is graph:
        return embedding.features
    return embedding.vectors(embedding.graph.find(graph.nodes))


def _sides_of_unknown(ids: np.ndarray, result: Recommender) -> Any:
    """Return the side that each id's type names, or else that of the first source."""
    index = result.graph.first.index
    if not index.paired:
        return result.usual_side
    kinds = split_types(ids)[0]
    if strange := set(kinds) - set(index.type_names):
        raise ValueError(
            f"The graph has no type {strange.pop()!r}, only {index.type_names}."
        )
    return type_codes(kinds, index.type_names)


def _answer(
    graph: GrowingGraph, asked: np.ndarray, best: ranking.Ranking, as_frame: bool
) -> Any:
    """Return a ranking by id, reading no more of the graph than the rows in it."""
    if as_frame:
        return ranking.as_frame(graph, asked, *best)
    return ranking.as_lists(graph, best.rows)


def _check_whole_matrix(hidden: Any, shape: tuple, n_entries: int) -> None:
    """Cross-validation cuts a matrix into runs of rows, which renumbers them."""
    # With two folds the shapes agree, and the halves have about as many entries.
    is_other_half = 0.8 * n_entries < hidden.nnz < 1.25 * n_entries
    if hidden.shape != shape or is_other_half:
        raise ValueError(
            f"A matrix of hidden edges must have the fitted shape {shape} and far "
            f"fewer entries, since a part of the rows would name other nodes. "
            f"{_SHUFFLE} If this matrix is right, pass it as a Graph."
        )


def _check_known_sources(hidden: Graph, fitted: Graph) -> None:
    sources = hidden.index.take(np.unique(hidden.events.sources))
    n_known = np.count_nonzero(fitted.index.find(sources) >= 0)
    # Such a fold shares a source or two with the rest, and a shuffled one most.
    if len(sources) > 3 * n_known + 2:
        raise ValueError(
            f"The model knows only {n_known:,} of the {len(sources):,} sources in X, "
            f"as when rows are sorted by source and cut into folds. {_SHUFFLE}"
        )
