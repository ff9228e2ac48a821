"""From a graph to each node's best suggestions, in one call."""

from dataclasses import field
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from .._utils.estimator import with_parameters
from .._utils.memory import require_memory
from .._utils.parameters import (
    NONE,
    as_seed,
    check_parameters,
    instance,
    integer,
    one_of,
)
from .._utils.threads import running
from ..base import NodeEmbedder
from ..embedding.lookup import LookupMixin
from ..embedding.ranking import as_lists
from ..graph import (
    Graph,
    as_graph,
    id_column,
    is_frame,
    is_graph_object,
    is_square,
)
from ..graph.ids import type_codes
from ..graph.spelling import refuse_other_spelling
from ..graph.values import split_types
from ..metrics import recall_at_k
from ..nodes.prone import ProNE
from .evidence import Evidence
from .rows import ReadsEdges
from .scorer import Scorer
from .shortlist import Shortlist
from .training import learn_ranker

_BYTES_PER_NODE, _BYTES_PER_ARC, _BYTES_PER_SUGGESTION = 8000, 100, 32
_WAY_OUT = 'Fit on a graph that has it, or set handle_unknown="popular".'


@with_parameters
class LinkRecommender(ReadsEdges):
    """Suggest new links: friends for people, items for users, whom to follow.

    It hides a tenth of the graph's edges, and learns to find them from the paths
    between two nodes, their degrees and their vectors. It then serves from the whole
    graph. With too few edges to learn from, it uses a fixed rule on the same evidence.

    Parameters
    ----------
    embedder : node embedder, optional
        Without ``graph=``. By default `ProNE` with 64 components.
    source, target : column name, default="source" and "target"
        The ends of each edge, if X is a frame with more than two columns.
    weight : column name or None, default="weight"
        The weights in a frame. Only a column of the default name may be absent.
    types : pair of str, or False, optional
        What the two ends of a row are, as in `Graph.from_edges`, or the rows and
        columns of a sparse matrix. Ids are then pairs such as ``("user", 5)``.
    directed : bool, default=False
        Whether rows are arcs from source to target. A graph keeps its own direction.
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
        The graph that it serves from.
    embedder_ : node embedder
        The clone of `embedder` that was fitted on it.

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
    types: Any = None
    directed: bool = False
    handle_unknown: str = "error"
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: bool | int = False

    _rules = {
        **ReadsEdges._rules,
        "embedder": instance("a node embedder such as Node2Vec()", LookupMixin) | NONE,
        "handle_unknown": one_of("error", "popular"),
    }

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn to suggest links for this graph.

        Parameters
        ----------
        X : graph, or array-like of shape (n_edges, 2), or DataFrame
            Any kind of graph, or a row for each edge. Repeated rows add up.
        y : ignored
            Never used.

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
        graph = self._as_graph(X)
        if not graph.n_nodes:
            raise ValueError("The graph has no nodes, so there is nothing to suggest.")
        require_memory(
            _BYTES_PER_NODE * graph.n_nodes + _BYTES_PER_ARC * graph.adjacency.nnz,
            f"Suggesting links among {graph.n_nodes:,} nodes",
            "Drop the nodes that have the fewest edges.",
        )
        seed = as_seed(self.random_state)
        rng = np.random.default_rng(seed)
        with running(self.n_jobs, self.verbose):
            ranker = learn_ranker(
                graph, lambda train: self._study(train, graph, seed)[1], rng
            )
            self.embedder_, evidence = self._study(graph, graph, seed)
        self.graph_, self._scorer = graph, Scorer(evidence, ranker)
        return self

    def _as_graph(self, X: Any) -> Graph:
        if sparse.issparse(X) and self.types:
            return Graph.from_biadjacency(X, types=self.types, directed=self.directed)
        square = is_square(X) and X.shape[0] > 2 and not self.types
        is_matrix = square and not (is_frame(X) and self._end_names(X))
        if is_graph_object(X) or sparse.issparse(X) or is_matrix:
            return as_graph(X)
        return self._graph_of(X, self.types)

    def _study(self, graph: Graph, whole: Graph, seed: int) -> tuple[Any, Evidence]:
        if self.embedder is None:
            embedder = ProNE(
                n_components=64,
                n_jobs=self.n_jobs,
                random_state=seed,
                verbose=self.verbose,
            )
        else:
            embedder = clone(self.embedder).set_output(transform="default")
        if isinstance(embedder, NodeEmbedder):
            vectors = embedder.fit(graph).embedding_
        else:
            vectors = embedder.set_params(handle_unknown="zeros").fit_transform(graph)
        return embedder, Evidence.of(graph, whole, vectors, np.random.default_rng(seed))

    def top_k(self, ids: Any, k: int = 10, candidates: Any = None) -> list[list]:
        """Suggest new neighbours: never the node itself, nor one it has an edge to.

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

        Returns
        -------
        list of list
            For each node, `k` ids, the likeliest first.
        """
        check_is_fitted(self)
        check_parameters({"k": k}, {"k": integer(1)})
        graph = self.graph_
        ids = id_column(ids, graph.index.type_columns)
        rows, k = self._rows(ids), min(k, graph.n_nodes)
        require_memory(
            _BYTES_PER_SUGGESTION * len(rows) * k,
            f"Making {len(rows):,} lists of {k:,}",
            "Lower k, or ask for fewer nodes at a time.",
        )
        if candidates is not None:
            candidates = self._rows(id_column(candidates, graph.index.type_columns))
            candidates = candidates[candidates >= 0]
        shortlist = Shortlist(self._scorer.evidence, graph, graph, k, candidates)
        best = np.full((len(rows), k), -1)
        with running(self.n_jobs, self.verbose):
            best[rows >= 0] = self._scorer.best(shortlist, rows[rows >= 0], k)
        unknown = np.flatnonzero(rows < 0)
        sides = _sides_of_newcomers(graph, ids[unknown]) * (candidates is None)
        for side in np.unique(sides):
            popular = shortlist.most_popular(side, k)
            best[unknown[sides == side], : len(popular)] = popular
        return as_lists(graph.index, best)

    def decision_function(self, X: Any) -> np.ndarray:
        """Score pairs that are not yet edges, as `top_k` does.

        Parameters
        ----------
        X : array-like of shape (n_pairs, 2), or DataFrame
            Source and target ids, which the graph must have.

        Returns
        -------
        ndarray of shape (n_pairs,)
            Higher for a likelier link.
        """
        check_is_fitted(self)
        index = self.graph_.index
        u, v = map(index.require, self._end_ids(X, index.type_columns))
        with running(self.n_jobs):
            return self._scorer.pairs(u, v)

    def score(self, X: Any, y: Any = None) -> float:
        """Return the Recall@20 on edges that `fit` did not see, as `recall_at_k` does.

        Parameters
        ----------
        X : graph, or array-like of shape (n_edges, 2), or DataFrame
            The hidden edges.
        y : array-like of shape (n_edges,), optional
            If given, only the rows where it is positive are edges.

        Returns
        -------
        float
            From 0 to 1.
        """
        return recall_at_k(self, X, y)

    def _as_edges(self, X: Any) -> Any:
        """Read hidden edges as `fit` reads its own, for `recall_at_k`."""
        if is_graph_object(X) or sparse.issparse(X):
            return self._as_graph(X)
        return np.column_stack(self._end_ids(X, self.graph_.index.type_columns))

    def _rows(self, ids: np.ndarray) -> np.ndarray:
        index = self.graph_.index
        if self.handle_unknown == "error":
            return index.require(ids, _WAY_OUT)
        refuse_other_spelling(ids, index)
        return index.find(ids)


def _sides_of_newcomers(graph: Graph, ids: np.ndarray) -> np.ndarray:
    """Return the side that an id's type names, or else the first node's."""
    names, sides = graph.type_names, graph.pairing.sides
    if not graph.index.paired:
        return np.full(len(ids), sides[graph.linked().argmax()])
    kinds = split_types(ids)[0]
    if strange := set(kinds) - set(names):
        raise ValueError(f"The graph has no type {strange.pop()!r}, only {names}.")
    return type_codes(kinds, names)
