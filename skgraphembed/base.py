"""The base of every node method: it checks, calls `_embed` and keeps the result."""

import copy
import uuid
from abc import ABC, abstractmethod
from functools import partial
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

from ._utils.atomic import all_or_nothing
from ._utils.cache import fingerprint, reuse
from ._utils.docstrings import with_shared_parameters
from ._utils.memory import require_memory
from ._utils.parameters import as_seed
from ._utils.threads import lock_for, progress, running
from .embedding.embedding import Embedding
from .embedding.encoding import Encoding
from .embedding.extension import Arrivals
from .embedding.fitting import checked, without_lone_nodes
from .embedding.lookup import LookupMixin
from .graph import Graph, is_frame
from .inputs import NewEdges, as_graph, is_graph_object, is_matrix

#: The parameters that do not change the vectors of a given graph.
_NOT_IN_CACHE_KEY = {"graph", "handle_unknown", "memory", "n_jobs", "verbose"}


# `set_output` acts in `transform`. Wrapping `fit_transform` too would make X required.
class NodeEmbedder(LookupMixin, BaseEstimator, ABC, auto_wrap_output_keys=None):  # type: ignore[call-arg]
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
    inductive: ClassVar[bool] = False
    #: At its peak, a fit holds so many tables of `n_components` float32 columns, and
    #: so many bytes for each arc in working copies of the graph.
    _tables: float = 7
    _bytes_per_arc: float = 80
    #: Names the class in the cache of fits, or is None if its fits are not reused.
    _cache_name: ClassVar[str | None]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.__doc__ = cls.__doc__ and with_shared_parameters(cls.__doc__)
        # A user's class may depend on anything, so it has to ask for reuse. Its name is
        # new each time, as a notebook redefines classes under old names.
        users_name = uuid.uuid4().hex if vars(cls).get("reusable") else None
        cls._cache_name = cls.__name__ if _is_ours(cls) else users_name

    @abstractmethod
    def _embed(self, graph: Graph, seed: int) -> Encoding | np.ndarray:
        """Learn at most `n_components` columns, for a graph without lone nodes."""

    def _embed_all(self, graph: Graph, seed: int) -> Encoding | np.ndarray:
        """Embed the whole graph. By default lone nodes get zeros."""
        if self.inductive:
            return self._embed(graph, seed)
        return without_lone_nodes(self._embed, graph, seed)

    def _place(self, arrivals: Arrivals) -> Encoding | np.ndarray:
        """Return the vectors of `arrivals.rows`, alone or with their decoder."""
        return self.result_.place(arrivals)

    def check_parameters(self) -> None:
        """Raise for an invalid parameter, for estimators that hold this embedder."""
        self._check_parameters()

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
        self.check_parameters()
        graph = as_graph(X if self.graph is None else self.graph)
        if not graph.n_nodes:
            raise ValueError("The graph has no nodes, so there is nothing to embed.")
        with all_or_nothing(self):
            self._fit_ids(None if self.graph is None else X, graph.index)

            # A search fits the same candidate in every fold, so equal fits are reused.
            key = self._cache_key(graph)
            if key is None:
                encoding, attributes = self._learn(graph)
            else:
                # A twin learns, so that the cache gets none of this model's state.
                unfitted = type(self)(**self.get_params(deep=False))
                learn = partial(unfitted._learn, graph)
                encoding, attributes = reuse(key, learn, self.memory)

            self.__dict__.update(attributes)  # those that `_embed` has set
            self._result = Embedding.of(graph, encoding)
            # For the digest of each matrix that `transform` takes, the ids of its rows.
            # None stands for the fitted ids, which would otherwise be stored twice.
            self._matrices: dict[str, Any] = {graph.digest: None}
        return self

    def _learn(self, graph: Graph) -> tuple[Encoding, dict[str, Any]]:
        """Run the method. Also return its attributes, since `_embed` may set some."""
        name, width = type(self).__name__, self.n_components
        require_memory(
            self._peak_bytes(graph),
            f"Embedding {graph.n_nodes:,} nodes in {width:,} columns",
            "Lower n_components, or drop the weakest edges.",
        )
        with running(self.n_jobs, self.verbose), progress(name, 1, "fit") as bar:
            result = self._embed_all(graph, as_seed(self.random_state))
            bar.update()
        parameters = self.get_params(deep=False)
        attributes = {k: v for k, v in vars(self).items() if k not in parameters}
        return checked(result, graph.n_nodes, width, name), attributes

    def _peak_bytes(self, graph: Graph) -> float:
        """Estimate the memory that a fit needs beyond the graph itself."""
        table = 4.0 * graph.n_nodes * self.n_components
        return self._tables * table + self._bytes_per_arc * graph.adjacency.nnz

    def _cache_key(self, graph: Graph) -> str | None:
        """Name all that a fit depends on, or return None if it must not be reused."""
        if self._cache_name is None or not isinstance(self.random_state, Integral):
            return None
        parameters = self.get_params(deep=False)
        names = sorted(parameters.keys() - _NOT_IN_CACHE_KEY)
        values = {name: fingerprint(parameters[name]) for name in names}
        if None in values.values():
            return None
        if not _is_ours(type(self)):  # our own methods never read the ids
            values["graph"] = fingerprint(graph.index.keys)
        # Only a fit on one job is repeatable, so no other may stand in for it.
        repeatable = self.n_jobs in (None, 1)
        return repr((self._cache_name, graph.digest, values, repeatable))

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
        with all_or_nothing(self):
            self.fit(X)
            return self.transform(self.graph_ if self.graph is None or X is None else X)

    @property
    def graph_(self) -> Graph:
        """The embedded graph, with all that `extend` has added."""
        return self.result_.graph.whole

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
        result = self.result_
        columns = self.schema_.pairs(pairs)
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
        result = self.result_
        return self._ranked(result, result.top_k, ids, k, candidates, as_frame)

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
        new, add_up = self.read_additions(graph)
        matrices = {}
        if is_matrix(graph) and not add_up:
            matrices[as_graph(graph).digest] = new.nodes
        with lock_for(id(self)):
            result = self.extended(new, add_up).result_
            self.__dict__.update(_result=result, _matrices=matrices | self._matrices)
        return self

    def read_additions(self, X: Any) -> NewEdges:
        """Read the argument of `extend`, for estimators that hold this embedder.

        Parameters
        ----------
        X : graph, or array-like of shape (n_edges, 2)
            As for `extend`.

        Returns
        -------
        graph : Graph
            The additions, with the fitted direction and types.
        add_up : bool
            Whether their weights add to the known ones, or else replace them.
        """
        return self.schema_.edges(X, self.result_.graph.first)

    def extended(self, graph: Graph, add_up: bool) -> Self:
        """Return an extended copy, which shares the fitted tables with this embedder.

        Parameters
        ----------
        graph : Graph
            The additions, as from `read_additions`.
        add_up : bool
            Whether their weights add to the known ones, or else replace them.

        Returns
        -------
        NodeEmbedder
            The copy. This embedder does not change.
        """
        twin = copy.copy(self)
        if graph.n_nodes:
            with running(self.n_jobs):
                twin._result = twin.result_.extended(graph, add_up, twin._place)
        return twin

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
        with lock_for(id(self)), running(self.n_jobs):
            self._result = self.result_.aligned_to(other.result_)
        return self

    def _graph_in(self, X: Any) -> Graph | None:
        # With graph=, X holds ids. Without, fit took a graph, and so may transform.
        if self.graph is not None or is_graph_object(X) or self.schema_.holds_ids(X):
            return super()._graph_in(X)
        fitted = self._result.graph
        if is_frame(X):
            return self.schema_.edges(X, fitted.first).graph
        if is_matrix(X):
            graph = as_graph(X)
            if self._result.encoder is not None:
                return graph
            if graph.digest in self._matrices:
                ids = self._matrices[graph.digest]
                ids = fitted.nodes[: len(graph)] if ids is None else ids
                return Graph(graph.adjacency, ids)
        raise ValueError(
            "A matrix has no ids of its own, so transform takes only the one that was "
            "fitted. Pass a flat list of ids, or call extend() with a grown graph. In "
            "a Pipeline, pass the graph as graph=."
        )


def _is_ours(method: type) -> bool:
    return method.__module__.startswith("skgraphembed.")
