"""The contract of a node embedder. A method supplies `_embed` and nothing else."""

import warnings
from abc import ABCMeta, abstractmethod
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from .._utils.cache import fingerprint, reuse
from .._utils.memory import require_memory
from .._utils.parameters import as_seed, check_parameters, integer
from .._utils.threads import blocks, progress, running
from ..decoders import Decoder, InnerProduct
from ..graph import Graph, as_graph, as_ids, is_frame, pair_columns
from ..graph.union import union
from ..ranking import best_targets
from ..serving.alignment import align
from ..serving.placement import Placement
from .lookup import NodeLookup

#: The length of normalized rows. At 1, a classifier's default penalty underfits.
FEATURE_LENGTH = 2.0

_NOT_IN_THE_RESULT = {"graph", "handle_unknown", "memory", "n_jobs", "verbose"}
_TABLES_AT_PEAK, _BYTES_PER_ARC = 7, 80
_PAIRS_PER_BLOCK = 2**14


class Encoding(NamedTuple):
    """What a method learns: the table that users get, and its decoder."""

    features: np.ndarray
    decoder: Decoder


class NodeEmbedder(NodeLookup, metaclass=ABCMeta):
    """Base of the methods that learn a vector for each node."""

    graph: Any
    n_components: int
    normalize: bool
    n_jobs: int | None
    random_state: Any
    memory: Any
    verbose: bool | int

    @abstractmethod
    def _embed(self, graph: Graph, seed: int) -> Encoding:
        """Learn at most `n_components` columns, for a graph without lone nodes."""

    def _check_graph(self, graph: Graph) -> None:
        """Raise if the parameters do not suit the whole graph, lone nodes included."""
        require_memory(
            4.0 * _TABLES_AT_PEAK * graph.n_nodes * self.n_components
            + _BYTES_PER_ARC * graph.adjacency.nnz,
            f"Embedding {graph.n_nodes:,} nodes in {self.n_components:,} columns",
            "Lower n_components, or drop the weakest edges.",
        )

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
        features, self._decoder = self._reused_encoding(graph)
        self.graph_, self._matrices = graph, {graph.digest: graph.nodes}
        self._placed, self._n_fitted = graph.linked(), graph.n_nodes
        self._keep_columns(ids, n_columns)
        self._keep_table(graph.index, features)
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
            The vectors. For a graph, one row for each of `nodes_`.
        """
        self.fit(X)
        return self.transform(self.graph_ if self.graph is None or X is None else X)

    def _reused_encoding(self, graph: Graph) -> Encoding:
        parameters = self.get_params(deep=False)
        recipe = {
            name: fingerprint(parameters[name])
            for name in sorted(parameters.keys() - _NOT_IN_THE_RESULT)
        }
        if not isinstance(self.random_state, Integral) or None in recipe.values():
            return self._encoding(graph)
        method = f"{type(self).__module__}.{type(self).__qualname__}"
        # Only a fit on one job is repeatable, so no other may stand in for it.
        repeatable = self.n_jobs in (None, 1)
        key = repr((method, graph.digest, recipe, repeatable))
        return reuse(key, lambda: self._encoding(graph), self.memory)

    def _encoding(self, graph: Graph) -> Encoding:
        """Run the method on the linked nodes, and pad its result with zeros."""
        self._check_graph(graph)
        linked = graph.linked()
        rows = np.flatnonzero(linked)
        if len(rows):
            core = graph if linked.all() else graph.take(rows)
            name = type(self).__name__
            with running(self.n_jobs, self.verbose), progress(name, 1, "fit") as bar:
                features, decoder = self._embed(core, as_seed(self.random_state))
                bar.update()
        else:
            features = np.zeros((1, 1), np.float32)
            decoder = InnerProduct(features, features)
        if not np.isfinite(features).all():
            raise FloatingPointError(
                f"{type(self).__name__} overflowed. Lower learning_rate if it is set, "
                "or rescale the weights."
            )
        if not linked.all():
            origins = np.where(linked, np.cumsum(linked) - 1, -1)

            def spread(table: np.ndarray) -> np.ndarray:
                whole = np.zeros((len(linked), table.shape[1]), table.dtype)
                whole[rows] = table
                return whole

            decoder = decoder.with_rows(spread, origins)
        padded = np.zeros((graph.n_nodes, self.n_components), np.float32)
        padded[rows, : features.shape[1]] = features
        return Encoding(padded, decoder)

    def _graph_nodes(self, X: Any) -> np.ndarray | None:
        if self.graph is None and is_frame(X):
            return as_graph(X).nodes
        if self.graph is None and (sparse.issparse(X) or getattr(X, "ndim", 1) == 2):
            square = X.shape[0] == X.shape[-1]
            if not square or (nodes := self._matrices.get(as_graph(X).digest)) is None:
                raise ValueError(
                    "A matrix has no ids of its own, so transform takes only the one "
                    "that was fitted. Pass a flat list of ids, or call extend() with "
                    "a grown graph. In a Pipeline, pass the graph as graph=."
                )
            return nodes
        return super()._graph_nodes(X)

    def decode(self, pairs: Any) -> np.ndarray:
        """Apply the method's own decoder, whose formula the class states.

        Parameters
        ----------
        pairs : array-like of shape (n_pairs, 2)
            Source and target ids, by those names if a frame has them. An unknown id is
            an error, or with ``handle_unknown="zeros"`` is decoded from zero vectors.

        Returns
        -------
        ndarray of shape (n_pairs,)
            The modelled similarity of each pair, from the unscaled tables.
        """
        check_is_fitted(self)
        ends = [self._rows(ids, self._index) for ids in pair_columns(pairs)]
        values = np.empty(len(ends[0]))
        for part in blocks(len(values), _PAIRS_PER_BLOCK):
            values[part] = self._decoder.decode(ends[0][part], ends[1][part])
        return values

    def top_k(self, ids: Any, k: int = 10, candidates: Any = None) -> list[list]:
        """Rank the likeliest new neighbours of nodes by the decoder.

        The node itself and those it has an edge to are left out. So are lone nodes
        and unplaced ones, which also get no suggestions.

        Parameters
        ----------
        ids : array-like of shape (n_samples,)
            The nodes to suggest neighbours for.
        k : int, default=10
            The most to suggest for each.
        candidates : array-like of ids, optional
            The nodes to choose among. By default all.

        Returns
        -------
        list of list
            For each node, up to `k` ids, the likeliest first.
        """
        check_is_fitted(self)
        check_parameters({"k": k}, {"k": integer(1)})
        rows = self._rows(as_ids(ids), self._index)
        targets = np.flatnonzero(self._placed)
        if candidates is not None:
            targets = np.intersect1d(
                targets, self._rows(as_ids(candidates), self._index)
            )
        asked = (rows >= 0) & self._placed[rows]
        with running(self.n_jobs):
            found = best_targets(
                self._decoder, self.graph_.adjacency, rows[asked], targets, k
            )
        lists = (self.nodes_[best[best >= 0]].tolist() for best in found)
        return [next(lists) if answer else [] for answer in asked]

    def extend(self, graph: Any) -> Self:
        """Place the nodes that are new in `graph`, without refitting.

        A new node gets the weighted mean of its neighbours, at their length. Those
        may be new too. One with no path to an embedded node gets zeros, until a later
        call links it. Old rows do not move.

        Parameters
        ----------
        graph : graph
            The grown graph, or only its new edges.

        Returns
        -------
        self
            This embedder, with the new nodes at the end of `nodes_`.
        """
        check_is_fitted(self)
        if is_frame(graph):  # its rows are arcs if the fitted graph's are
            graph = Graph.from_dataframe(graph, directed=self.graph_.directed)
        graph = as_graph(graph)
        grown = union([self.graph_, graph])
        anchors = np.pad(self._placed, (0, grown.n_nodes - len(self._placed)))
        # Nodes that were lone at fit keep their zeros, but paths may run through them.
        relays = ~anchors & (np.arange(grown.n_nodes) < self._n_fitted)
        placement = Placement(grown.adjacency, anchors, relays)
        features = placement.fill_keeping_length(self.embedding_)
        self._decoder = self._decoder.with_rows(placement.fill, placement.origins)
        self._placed = placement.origins >= 0
        self.graph_, self._matrices = (
            grown,
            {graph.digest: graph.nodes} | self._matrices,
        )
        self._keep_table(grown.index, features)
        return self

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
        check_is_fitted(self)
        if not isinstance(other, NodeLookup):
            raise TypeError(
                f"align_to takes a fitted node embedder, got {type(other).__name__}. "
                "From a Pipeline, pass its embedding step."
            )
        check_is_fitted(other)
        if (width := other.embedding_.shape[1]) != self.embedding_.shape[1]:
            raise ValueError(
                f"Cannot align {self.embedding_.shape[1]} columns to {width}. Fit "
                f"with n_components={width}."
            )
        theirs = other._index.find(self.nodes_)
        shared = self._placed & (theirs >= 0) & other.embedding_[theirs].any(axis=1)
        if not shared.any():
            raise ValueError(
                "The two fits share no embedded node, so they cannot be aligned. Ids "
                f"look like {self.nodes_[:3].tolist()} and {other.nodes_[:3].tolist()}."
            )
        if shared.sum() < min(width, self._placed.sum() / 2):
            warnings.warn(
                f"The fits share only {shared.sum()} nodes, too few to fix {width} "
                "axes. A classifier should be trained afresh.",
                stacklevel=2,
            )
        with running(self.n_jobs):
            goal = other.embedding_[theirs[shared]]
            self.embedding_ = align(self.embedding_, shared, goal)
        return self
