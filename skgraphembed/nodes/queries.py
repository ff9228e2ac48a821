"""What a fitted node embedder can be asked about pairs of nodes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from .._utils.parameters import check_parameters, integer
from .._utils.threads import blocks, running
from ..embedding.decoders import Decoder, InnerProduct
from ..embedding.fit import Fit
from ..embedding.ranking import as_lists, best_targets, by_side
from ..graph import Graph, id_column, pair_columns
from ..linalg.dense import with_row_length
from .served import Served

_PAIRS_PER_BLOCK = 2**14
#: Each node's side, and for a side the mask of those that it may choose from.
_Choice = tuple[np.ndarray, Callable[[int], np.ndarray]]


def linked_sides(graph: Graph, side: int) -> np.ndarray:
    """Mark the sides to which a node of this side could have an edge."""
    return graph.pairing.possible[[side]].toarray()[0].astype(bool)


class Queried(Served):
    """Each query reads one `Fit`, whatever other threads add meanwhile."""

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
        fit = self._current()
        columns = pair_columns(pairs, fit.graph.type_columns)
        sources, targets = (self._rows(ids, fit.graph) for ids in columns)
        values = np.empty(len(sources))
        for part in blocks(len(values), _PAIRS_PER_BLOCK):
            values[part] = fit.decoder.decode(sources[part], targets[part])
        return values

    def top_k(self, ids: Any, k: int = 10, candidates: Any = None) -> list[list]:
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

        Returns
        -------
        list of list
            For each node, up to `k` ids, the likeliest first.
        """
        fit = self._current()
        graph, targets = fit.graph.whole, np.flatnonzero(fit.placed)
        choice: _Choice
        if candidates is None:
            choice = graph.pairing.sides, partial(linked_sides, graph)
        else:
            targets = np.intersect1d(targets, self._column_rows(candidates, fit))
            choice = np.zeros(graph.n_nodes, int), lambda _: np.ones(1, bool)
        return self._best(fit, fit.decoder, ids, k, targets, choice, graph.adjacency)

    def most_similar(self, ids: Any, k: int = 10) -> list[list]:
        """Find the nodes whose vectors are most alike, by their cosine.

        They are of the node's own type or side, such as other items for an item, and
        may be its neighbours. Nodes without a vector are left out.

        Parameters
        ----------
        ids : array-like of shape (n_samples,)
            The nodes to find the like of.
        k : int, default=10
            The most to find for each.

        Returns
        -------
        list of list
            For each node, up to `k` other ids, the most similar first.
        """
        fit = self._current()
        graph, unit = fit.graph.whole, with_row_length(fit.features, 1)
        choice = graph.pairing.sides, partial(self._like_sides, graph)
        targets = np.flatnonzero(unit.any(axis=1))
        return self._best(fit, InnerProduct(unit, unit), ids, k, targets, choice)

    def _like_sides(self, graph: Graph, side: int) -> np.ndarray:
        """Mark the sides whose vectors can be compared with those of this one."""
        return np.arange(graph.pairing.possible.shape[0]) == side

    def _column_rows(self, ids: Any, fit: Fit) -> np.ndarray:
        return self._rows(id_column(ids, fit.graph.type_columns), fit.graph)

    def _best(
        self,
        fit: Fit,
        decoder: Decoder,
        ids: Any,
        k: int,
        targets: np.ndarray,
        choice: _Choice,
        known: sparse.csr_array | None = None,
    ) -> list[list]:
        check_parameters({"k": k}, {"k": integer(1)})
        rows = self._column_rows(ids, fit)
        asked = np.flatnonzero((rows >= 0) & fit.placed[rows])
        best = np.full((len(rows), min(k, len(targets))), -1)
        with running(self.n_jobs):
            for places, allowed in by_side(rows[asked], targets, *choice):
                found = best_targets(decoder, rows[asked[places]], allowed, k, known)
                best[asked[places], : found.shape[1]] = found
        return as_lists(fit.graph.whole.index, best)
