"""The base of the encoders that learn a function, and not a row for each node."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..._utils.threads import running
from ...embedding.decoders import Encoding
from ...embedding.fit import Arrivals
from ...graph import Graph
from ..base import NodeEmbedder
from ..queries import linked_sides
from .bilinear import fit_bilinear


class FunctionEmbedder(NodeEmbedder):
    """A subclass learns its function in `_embed`, and applies it in two more hooks.

    A node's vector may depend only on its own component and on what `_embed` kept.
    """

    @abstractmethod
    def _embed(self, graph: Graph, seed: int) -> np.ndarray:
        """Learn the function from a whole graph, and return `n_components` columns."""

    @abstractmethod
    def _apply(self, graph: Graph) -> np.ndarray:
        """Return the vectors of any graph that has the fitted direction."""

    @abstractmethod
    def _apply_to_arrivals(self, arrivals: Arrivals) -> np.ndarray:
        """Return the vectors of later nodes, from what was kept of the fitted ones."""

    def _embed_all(self, graph: Graph, seed: int) -> Encoding:
        self._digest = graph.digest
        table = self._embed(graph, seed)
        return Encoding(table, fit_bilinear(table, graph.adjacency, seed))

    def _encode(self, graph: Graph) -> np.ndarray:
        """Return the vectors of any graph on the fitted axes, and change nothing."""
        if not self._current().graph.first.directed:
            graph = graph.to_undirected()
        with running(self.n_jobs):
            return self._aligned(self._apply(graph))

    def _place(self, arrivals: Arrivals) -> Encoding:
        table = self._apply_to_arrivals(arrivals)
        decoder = replace(arrivals.decoder, source=table, target=table)
        return Encoding(self._aligned(table), decoder)

    def _like_sides(self, graph: Graph, side: int) -> np.ndarray:
        own = super()._like_sides(graph, side)
        if graph.type_names:
            return own
        # Without types each component has sides of its own, and a lone node has none.
        # These vectors mean the same everywhere, so only the opposite side is barred.
        return own | ~linked_sides(graph, side)

    def transform(self, X: Any) -> np.ndarray:
        """Look up the vectors of nodes, or encode a whole graph.

        Parameters
        ----------
        X : array-like of shape (n_samples,) or (n_samples, k), or a graph
            Ids are looked up among the nodes of `fit` and `extend`. A graph's vectors
            are computed from its own content alone, whatever its ids, in columns that
            mean the same as at `fit`. The model does not change.

        Returns
        -------
        ndarray of shape (n_samples, k * n_components)
            The float32 vectors of each row's nodes, side by side. For a graph, a row
            for each of its nodes.
        """
        fit = self._current()
        if (graph := self._graph_in(X)) is None:
            return super().transform(X)
        fitted = graph.digest == self._digest and fit.graph.whole.digest == self._digest
        vectors = np.array(fit.features) if fitted else self._encode(graph)
        if isinstance(super().transform([]), pd.DataFrame):  # as set_output asks
            return pd.DataFrame(vectors, index=graph.nodes, copy=False)
        return vectors
