"""A fitted node embedder in service: its tables, new nodes, and other fits' axes."""

import os
import threading
import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._utils.threads import running
from ..embedding.alignment import best_alignment
from ..embedding.decoders import Encoding
from ..embedding.fit import Arrivals, Fit
from ..graph import (
    Graph,
    as_edges,
    as_graph,
    column_names,
    is_frame,
    is_graph_object,
    is_square,
)
from .lookup import NodeLookup


class Served(NodeLookup):
    """Holds a `Fit`, which writers replace whole, one at a time."""

    graph: Any
    n_jobs: int | None
    #: The ids of each matrix that `transform` takes, or None for the fitted graph's.
    _matrices: dict[str, Any]

    def _keep_fit(self, fit: Fit) -> None:
        self._locks: dict[int, Any] = {}
        self._fit = fit

    @property
    def _writing(self) -> Any:
        """A lock for each process: a forked child may inherit one that is held."""
        return self._locks.setdefault(os.getpid(), threading.RLock())

    def _current(self) -> Fit:
        check_is_fitted(self)
        return self._fit

    def _table(self) -> tuple[Any, np.ndarray]:
        fit = self._current()
        return fit.graph, fit.features

    @property
    def graph_(self) -> Graph:
        """The embedded graph, with all that `extend` has added."""
        return self._current().graph.whole

    @property
    def nodes_(self) -> np.ndarray:
        """The ids, in the graph's order."""
        return self.graph_.nodes

    @property
    def embedding_(self) -> np.ndarray:
        """The vector of each of `nodes_`."""
        if not self._current().features.flags.writeable:  # shared with other fits
            with self._writing:
                self.embedding_ = np.array(self._fit.features)
        return self._fit.features

    @embedding_.setter
    def embedding_(self, table: np.ndarray) -> None:
        with self._writing:
            if np.ndim(table) != 2 or len(table) != len(self._fit.features):
                raise ValueError("embedding_ needs a row for each of nodes_.")
            self._fit = self._fit.with_features(table)

    def _place(self, arrivals: Arrivals) -> Encoding | np.ndarray:
        """Return the vectors of `arrivals.rows`, alone or with their decoder.

        A method that computes vectors afresh passes them through `_aligned`.
        """
        return arrivals.among_neighbours()

    def _aligned(self, table: np.ndarray) -> np.ndarray:
        """Turn vectors from the axes of `fit` to those that `align_to` has chosen."""
        for alignment in self._fit.alignments:
            table = alignment(table)
        return table

    def _additions(self, value: Any, like: Graph) -> Graph:
        """Return what `extend` is given as a graph of the fitted kind."""
        if isinstance(value, np.ndarray) and value.shape[1:] == (3,) and len(like) > 3:
            raise ValueError(  # three such rows would pass for an adjacency matrix
                "Expected 2 ids in each row, got 3. For weighted edges, pass "
                "Graph.from_edges(pairs, weights)."
            )
        return as_edges(value, like)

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
            The new edges, or the whole grown graph. `AttributeEmbedding` also takes a
            DataFrame of the new nodes' attributes, indexed by id.

        Returns
        -------
        self
            This embedder, with the new nodes at the end of `nodes_`.
        """
        like = self._current().graph.first
        if not (new := self._additions(graph, like)).n_nodes:
            return self
        with self._writing, running(self.n_jobs):
            n_known = self._fit.graph.n_nodes
            self._fit = fit = self._fit.extended(new, self._place)
            # Two rows of two are pairs, not a matrix.
            if is_square(graph) and not is_frame(graph) and new.n_nodes > 2:
                self._matrices = {as_graph(graph).digest: new.nodes} | self._matrices
        if fit.graph.n_nodes - n_known == new.n_nodes:
            _warn_of_strangers(new, like, bool(fit.placed[n_known:].any()))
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
        fit = self._current()
        if not isinstance(other, NodeLookup):
            raise TypeError(
                f"align_to takes a fitted node embedder, got {type(other).__name__}. "
                "From a Pipeline, pass its embedding step."
            )
        index, goal = other._table()
        if (width := goal.shape[1]) != fit.features.shape[1]:
            raise ValueError(
                f"Cannot align {fit.features.shape[1]} columns to {width}. Fit with "
                f"n_components={width}."
            )
        theirs = index.find(fit.graph.nodes)
        shared = fit.placed & (theirs >= 0) & goal[theirs].any(axis=1)
        if not shared.any():
            raise ValueError(
                "The two fits share no embedded node, so they cannot be aligned. Ids "
                f"look like {self.nodes_[:3].tolist()} and {other.nodes_[:3].tolist()}."
            )
        if shared.sum() < min(width, fit.placed.sum() / 2):
            warnings.warn(
                f"The fits share only {shared.sum()} nodes, too few to fix {width} "
                "axes. A classifier should be trained afresh.",
                stacklevel=2,
            )
        with self._writing, running(self.n_jobs):
            alignment = best_alignment(fit.features[shared], goal[theirs[shared]])
            turned = self._fit.with_features(alignment(self._fit.features))
            self._fit = replace(turned, alignments=(*turned.alignments, alignment))
        return self

    def _graph_in(self, X: Any) -> Graph | None:
        if self.graph is not None or is_graph_object(X):
            return super()._graph_in(X)
        if is_frame(X):
            ids = set(column_names(X)) <= set(self._fit.graph.type_columns)
            return None if ids else as_edges(X, self._fit.graph.first)
        return as_graph(X) if is_square(X) else None

    def _graph_nodes(self, X: Any) -> np.ndarray | None:
        if self.graph is not None or is_frame(X) or getattr(X, "ndim", 1) != 2:
            return super()._graph_nodes(X)
        if (graph := self._graph_in(X)) is None or graph.digest not in self._matrices:
            raise ValueError(
                "A matrix has no ids of its own, so transform takes only the one "
                "that was fitted. Pass a flat list of ids, or call extend() with "
                "a grown graph. In a Pipeline, pass the graph as graph=."
            )
        ids = self._matrices[graph.digest]
        return self.nodes_[: graph.n_nodes] if ids is None else ids

    def __sklearn_is_fitted__(self) -> bool:
        return "_fit" in vars(self)

    def _state(self) -> dict[str, Any]:
        if not self.__sklearn_is_fitted__():
            return super()._state()
        with self._writing:
            state = super()._state() | {"_fit": self._fit.state()}
        del state["_locks"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if stored := vars(self).get("_fit"):
            self._keep_fit(Fit.of(**stored))


def _warn_of_strangers(new: Graph, fitted: Graph, have_vectors: bool) -> None:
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
