"""The estimator: it reads the user's tables, and turns ids into rows and back."""

from contextlib import suppress
from dataclasses import field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from ..._utils.estimator import ConventionsMixin, with_parameters
from ..._utils.memory import require_memory
from ..._utils.parameters import BOOLEAN, NONE, as_seed, instance, one_of
from ..._utils.threads import lock_for, running
from ...base import NodeEmbedder
from ...embedding import ranking
from ...embedding.growing import GrowingGraph
from ...embedding.lookup import LookupMixin
from ...graph import Graph, is_frame
from ...graph.ids import type_codes
from ...graph.values import split_types
from ...inputs import NewEdges, read_edges
from ...nodes.attribute_embedding import AttributeEmbedding
from ...nodes.attributes.features import UniformAttributesError
from ...nodes.prone import ProNE
from ..recall import recall_at_k
from .evidence import Evidence
from .fitted import Recommender
from .training import has_several_times, train_ranker

_BYTES_PER_NODE, _BYTES_PER_ARC, _BYTES_PER_DATED_ROW = 5600, 100, 800
_IF_UNKNOWN = 'Add its rows with extend(), or set handle_unknown="popular".'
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
    schema_ : EdgeSchema
        The columns and types by which later input is read.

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
        graph, schema = read_edges(
            X,
            y,
            source=self.source,
            target=self.target,
            weight=self.weight,
            time=self.time,
            types=self.types,
            directed=self.directed,
        )
        self._check_graph(graph)
        seed = as_seed(self.random_state)

        def embed(visible: Graph) -> np.ndarray:
            return _vectors(self._fitted_embedder(visible, seed), visible)

        with running(self.n_jobs, self.verbose):
            # The ranker learns on copies of the graph with some edges hidden. Each is
            # embedded anew, or its vectors would give those edges away.
            ranker = train_ranker(graph, embed, self.repeats, seed)
            if ranker is None:  # The fixed rule ranks, and it can use any times.
                dated = graph.has_times and graph.n_edges > 0
            else:  # The ranker needs the same features as in its training.
                dated = has_several_times(graph)

            # Suggestions come from the whole graph.
            embedder = self._fitted_embedder(graph, seed)
            evidence = Evidence.of(graph, _vectors(embedder, graph), dated, seed)
            result = Recommender.of(graph, evidence, ranker, self.repeats)

        self.schema_, self.embedder_, self._result = schema, embedder, result
        return self

    def _check_graph(self, graph: Graph) -> None:
        if self.time is not None and not graph.has_times:
            raise ValueError(
                f"time={self.time!r} names a column, but X is a graph without times. "
                "Build the graph with time=, or pass its rows."
            )
        n_dated_rows = len(graph.events) if graph.has_times else 0
        require_memory(
            _BYTES_PER_NODE * graph.n_nodes
            + _BYTES_PER_ARC * graph.adjacency.nnz
            + _BYTES_PER_DATED_ROW * n_dated_rows,
            f"Suggesting links among {graph.n_nodes:,} nodes",
            "Drop the nodes that have the fewest edges.",
        )

    def _fitted_embedder(self, graph: Graph, seed: int) -> Any:
        if self.embedder is not None:
            embedder = clone(self.embedder).set_output(transform="default")
            if not isinstance(embedder, NodeEmbedder):  # Its vectors are precomputed.
                embedder.set_params(handle_unknown="zeros")
            return embedder.fit(graph)
        options: dict[str, Any] = {
            "n_jobs": self.n_jobs,
            "random_state": seed,
            "verbose": self.verbose,
        }
        if graph.attributes:  # They are of no use if they are the same for all nodes.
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
            Rows like those at `fit`, with times if they had times, which add to the
            known ones. A graph states its weights as they now are. If the fitted graph
            has attributes, X may be a frame of new nodes' attributes, indexed by id.

        Returns
        -------
        self
            This recommender.
        """
        check_is_fitted(self)
        with lock_for(id(self)), running(self.n_jobs):
            new, add_up = self._read_additions(X)
            if new.n_nodes:
                embedder, vectors = _extended_embedder(self.embedder_, new, add_up)
                result = self._result.extended(new, vectors, add_up)
                self.embedder_, self._result = embedder, result
        return self

    def _read_additions(self, X: Any) -> NewEdges:
        may_be_attributes = is_frame(X) and not self.schema_.names_ends(X)
        if may_be_attributes and isinstance(self.embedder_, AttributeEmbedding):
            return NewEdges(*self.embedder_.read_additions(X))
        return self.schema_.edges(X, self._result.graph.first)

    def top_k(
        self, ids: Any, k: int = 10, candidates: Any = None, *, as_frame: bool = False
    ) -> Any:
        """Suggest neighbours: not the node itself, and known ones only with `repeats`.

        Parameters
        ----------
        ids : array-like of shape (n_samples,)
            The nodes to suggest neighbours for. With two types, plain ids are of the
            first, unless they come in a Series that is named as the second.
        k : int, default=10
            How many to suggest for each, if there are so many.
        candidates : array-like of ids, optional
            The nodes to choose among. By default all that such a node can link to:
            items for a user, for example. With two types, plain ids are of the second.
        as_frame : bool, default=False
            Return a table, with the scores that decide the order.

        Returns
        -------
        list of list, or DataFrame
            For each node, `k` ids, the likeliest first. The table has a row for each,
            with `source`, `target`, `rank` and `score`, and plain ids. Unless they run
            from the first of two types to the second, the types follow.
        """
        ranking.check_options(k, as_frame)
        result = self._fitted()
        source_type = target_type = None
        types = self.schema_.type_names
        if len(types) in (1, 2):
            source_type, target_type = types[0], types[-1]
        ids, rows = self._rows(ids, result.graph, source_type)
        if candidates is not None:
            _, candidates = self._rows(candidates, result.graph, target_type)
        sides = result.evidence.sides[rows]
        if (rows < 0).any():
            sides[rows < 0] = _sides_of_unknown(ids[rows < 0], result)
        with running(self.n_jobs, self.verbose):
            best = result.top_k(rows, sides, k, candidates)
        return _answer(result.graph, ids, best, as_frame)

    def most_similar(
        self, ids: Any, k: int = 10, candidates: Any = None, *, as_frame: bool = False
    ) -> Any:
        """Find the nodes whose neighbours and vectors are most alike: "also bought".

        Parameters
        ----------
        ids : array-like of shape (n_samples,)
            The nodes to find the like of. One without a vector gets none.
        k : int, default=10
            The most to find for each.
        candidates : array-like of ids, optional
            The nodes to choose among. By default those of the node's own type or side,
            such as other items for an item. Plain ids are of the type of `ids`.
        as_frame : bool, default=False
            Return a table, with the scores that decide the order.

        Returns
        -------
        list of list, or DataFrame
            For each node, up to `k` others, as for `top_k`.
        """
        ranking.check_options(k, as_frame)
        result = self._fitted()
        ids, rows = self._rows(ids, result.graph)
        if candidates is not None:
            types = set(split_types(ids)[0]) if self.schema_.type_names else set()
            own_type = types.pop() if len(types) == 1 else None
            _, candidates = self._rows(candidates, result.graph, own_type)
        with running(self.n_jobs, self.verbose):
            best = result.most_similar(rows, k, candidates)
        return _answer(result.graph, ids, best, as_frame)

    def explain(self, pairs: Any, k: int = 3, *, as_frame: bool = False) -> Any:
        """Name the source's neighbours that lead most strongly to the target.

        These are the friends in common, or the items behind "because you bought".

        Parameters
        ----------
        pairs : array-like of shape (n_pairs, 2), or DataFrame
            Source and target ids, such as the table from `top_k`.
        k : int, default=3
            The most to name for each pair.
        as_frame : bool, default=False
            Return a table, with the strength of each reason.

        Returns
        -------
        list of list, or DataFrame
            For each pair, up to `k` ids, the strongest first; none if no short path
            joins the two. The table has a row for each, with `source`, `target`,
            `reason`, `rank` and `score`, and with plain ids as for `top_k`.
        """
        ranking.check_options(k, as_frame)
        result = self._fitted()
        u, v = self._pairs(pairs, result.graph)
        with running(self.n_jobs, self.verbose):
            reasons = result.explain(u, v, k)
        if as_frame:
            return _reasons_as_frame(result.graph, u, v, reasons)
        return ranking.as_lists(result.graph, reasons.rows)

    def decision_function(self, X: Any) -> np.ndarray:
        """Score pairs, as `top_k` does.

        Parameters
        ----------
        X : array-like of shape (n_pairs, 2), or DataFrame
            Source and target ids, which the graph must have. A column of relations is
            refused, as a pair has one score whatever its relation.

        Returns
        -------
        ndarray of shape (n_pairs,)
            Higher for a likelier link.
        """
        result = self._fitted()
        u, v = self._pairs(X, result.graph)
        with running(self.n_jobs, self.verbose):
            return result.scores(u, v)

    def score(self, X: Any, y: Any = None) -> float:
        """Return the Recall@20 on edges that `fit` did not see, as `recall_at_k` does.

        Parameters
        ----------
        X : graph, or array-like of shape (n_edges, 2), or DataFrame
            The hidden edges, not as a sparse matrix. If they have times, none is
            before the fitted ones.
        y : array-like of shape (n_edges,), optional
            If given, only the rows where it is positive are edges.

        Returns
        -------
        float
            From 0 to 1.
        """
        graph = self._fitted().graph.first
        if sparse.issparse(X):
            raise ValueError(
                "score takes no matrix, since a fold of its rows would name other "
                f"nodes. {_SHUFFLE} Give a matrix of hidden edges to recall_at_k."
            )
        if self.schema_.holds_rows(X) and not graph.has_times:
            hidden = self.schema_.edges(X, graph, directed=True).graph
            _check_known_sources(hidden, self._result.graph)
        return recall_at_k(self, X, y)

    @property
    def graph_(self) -> Graph:
        """The graph that it serves from, with all that `extend` has added."""
        return self._fitted().graph.whole

    def _fitted(self) -> Recommender:
        check_is_fitted(self)
        return self._result

    def _rows(
        self, X: Any, graph: GrowingGraph, usual_type: Any = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the ids in X, and their rows. An unknown id may have row -1."""
        ids = self.schema_.ids(X, usual_type)
        if self.handle_unknown == "error":
            return ids, graph.require(ids, _IF_UNKNOWN)
        return ids, graph.find(ids)

    def _pairs(self, X: Any, graph: GrowingGraph) -> tuple[np.ndarray, np.ndarray]:
        sources, targets = self.schema_.pairs(X, ignore_relation=False)
        return graph.require(sources), graph.require(targets)

    def _state(self) -> dict[str, Any]:
        with lock_for(id(self)):
            state = super()._state()
        if "_result" not in state:
            return state
        result, embedding = state["_result"], state["embedder_"].result_
        if embedding.encoder is not None:  # It has the same graph, so store that once.
            result = replace(result, graph=GrowingGraph.of(embedding.graph.whole))
        return state | {"_result": result.state()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_result" in vars(self):
            self._result = Recommender.from_state(vars(self)["_result"])


def _vectors(embedder: LookupMixin, graph: Graph) -> np.ndarray:
    """Return the embedder's vector for each node, or zeros."""
    embedding = embedder.result_
    if embedding.graph.first is graph:  # The rows agree, so no id need be looked up.
        return embedding.features
    return embedding.vectors(embedding.graph.find(graph.nodes))


def _extended_embedder(
    embedder: LookupMixin, new: Graph, add_up: bool
) -> tuple[LookupMixin, np.ndarray]:
    """Return the embedder after new edges, and its vector for each of their nodes."""
    if not isinstance(embedder, NodeEmbedder):
        return embedder, _vectors(embedder, new)
    if embedder.result_.encoder is None:
        # It could only average vectors, which the evidence does at less cost.
        return embedder, np.zeros((len(new), embedder.result_.width), np.float32)
    embedder = embedder.extended(new, add_up)
    return embedder, _vectors(embedder, new)


def _sides_of_unknown(ids: np.ndarray, result: Recommender) -> Any:
    """Return the side that each id's type names, or else that of the first source."""
    index = result.graph.first.index
    if not index.paired:
        return result.usual_side
    kinds = split_types(ids)[0]
    unknown = set(kinds) - set(index.type_names)
    if unknown:
        raise ValueError(
            f"The graph has no type {unknown.pop()!r}, only {index.type_names}."
        )
    return type_codes(kinds, index.type_names)


def _answer(
    graph: GrowingGraph, asked: np.ndarray, best: ranking.Ranking, as_frame: bool
) -> Any:
    if as_frame:
        return ranking.as_frame(graph, asked, *best)
    return ranking.as_lists(graph, best.rows)


def _reasons_as_frame(
    graph: GrowingGraph, u: np.ndarray, v: np.ndarray, reasons: ranking.Ranking
) -> pd.DataFrame:
    """Return the table of `top_k` with each pair once for each of its reasons."""
    sources = graph.index_of(u).nodes
    targets = np.where(reasons.rows >= 0, v[:, None], -1)
    frame = ranking.as_frame(graph, sources, targets, reasons.scores)
    named = ranking.as_frame(graph, sources, *reasons)
    frame.insert(2, "reason", named["target"])
    if "target_type" in named:
        frame["reason_type"] = named["target_type"]
    return frame


def _check_known_sources(hidden: Graph, fitted: GrowingGraph) -> None:
    """Refuse a fold of rows that were sorted by their source."""
    sources = hidden.index.take(np.unique(hidden.events.sources))
    n_known = np.count_nonzero(fitted.find(sources) >= 0)
    # Such a fold shares a source or two with the rest, and a shuffled one most.
    if len(sources) > 3 * n_known + 2:
        raise ValueError(
            f"The model knows only {n_known:,} of the {len(sources):,} sources in X, "
            f"as when rows are sorted by source and cut into folds. {_SHUFFLE}"
        )
