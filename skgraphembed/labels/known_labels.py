"""Average the known labels around every node, without the labels of its own fold."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._utils.memory import require_memory
from .._utils.storage import stored_as
from .._utils.threads import blocks
from ..graph import Graph
from ..linalg.csr import count_pairs, transitions
from .propagation import Propagation, distances

# A mean is shrunk as if this much weight lay on a node without a label. At one step the
# unit is a neighbour, and farther out the labelled weight that an average node gets.
# Tuned on the labelled graphs of the benchmarks.
_SHRINK_STEP1, _SHRINK_STEP2, _SHRINK_FAR = 0.5, 0.1, 0.001
# SciPy's sparse products are fastest on tables about this wide.
_COLUMNS_PER_PRODUCT = 64
#: Propagation holds about this many such tables at once.
_WORKING_TABLES = 9


@stored_as("known_labels")
@dataclass(frozen=True)
class KnownLabels:
    """The labels of the nodes in `rows`, and the fold of each."""

    rows: np.ndarray
    #: A column for each class or amount. All is computed in the dtype of these.
    labels: sparse.csr_array
    folds: np.ndarray
    #: Whether the labels are amounts.
    numbers: bool
    #: The relations that are kept apart, each with those that lead the labels to it.
    relations: dict[Hashable, list[Hashable]]

    def table(self, graph: Graph, held_out: np.ndarray | None = None) -> np.ndarray:
        """Return an array of nodes by distances by labels and the labelled share.

        The labelled nodes' rows are computed fold by fold, unless given in `held_out`.
        """
        # The nodes without a label form a last fold, from which nothing is hidden.
        last = self.folds.max() + 1
        node_folds = np.full(len(graph), last)
        node_folds[self.rows] = self.folds
        folds = np.arange(last + 1) if held_out is None else np.array([last])

        table = self._zeros(graph, len(folds))
        parts = np.split(table, 1 + len(self.relations), axis=1)
        for part, propagation in zip(parts, self._propagations(graph), strict=True):
            self._fill_sums(part, propagation, node_folds, folds)
            self._divide_by_weights(part, propagation, node_folds)
        if held_out is not None:
            table[self.rows] = held_out
        return table

    def _zeros(self, graph: Graph, n_folds: int) -> np.ndarray:
        """Allocate the table, or raise if there is no room to compute it."""
        n_distances = len(distances(graph.directed)) * (1 + len(self.relations))
        width, dtype = self.labels.shape[1] + 1, self.labels.dtype
        n_columns = n_distances * width
        n_working = _WORKING_TABLES * min(_COLUMNS_PER_PRODUCT, n_folds * width)
        require_memory(
            dtype.itemsize * len(graph) * (n_columns + n_working),
            f"A table of {n_columns:,} label columns for {len(graph):,} nodes",
            "Merge rare classes. If y holds amounts, use NodeRegressor, or pass "
            'target_type="numbers" to NeighborLabels.',
        )
        return np.zeros((len(graph), n_distances, width), dtype)

    def _propagations(self, graph: Graph) -> Iterator[Propagation]:
        """Yield the propagation over all edges, and then over each relation's."""
        dtype = self.labels.dtype.type
        yield Propagation(graph.adjacency, graph.directed, dtype)
        matrices = {name: graph.select(name).adjacency for name in self.relations}
        for name, chain in self.relations.items():
            bridges = [matrices[other] for other in chain]
            yield Propagation(matrices[name], graph.directed, dtype, bridges)

    def _fill_sums(
        self,
        out: np.ndarray,
        propagation: Propagation,
        node_folds: np.ndarray,
        folds: np.ndarray,
    ) -> None:
        """Propagate the labels outside each of `folds`, for the nodes inside it.

        A last column of ones gives the labelled weight. Narrow labels are propagated
        for several folds side by side, and wide ones a block of columns at a time.
        """
        labels = sparse.hstack([self.labels, np.ones((len(self.rows), 1))], "csc")
        n_nodes, _, width = out.shape
        for part in blocks(len(folds), _COLUMNS_PER_PRODUCT // width):
            batch = folds[part]
            visible = self.folds[:, None] != batch
            nodes = np.flatnonzero(np.isin(node_folds, batch))
            places_in_batch = node_folds[nodes] - batch[0]
            for columns in blocks(width, _COLUMNS_PER_PRODUCT):
                values = labels[:, columns].toarray()
                start = np.zeros((n_nodes, len(batch), values.shape[1]), out.dtype)
                start[self.rows] = visible[:, :, None] * values[:, None, :]
                arrivals = propagation(start.reshape(n_nodes, -1))
                for distance, sums in enumerate(arrivals):
                    by_fold = sums.reshape(start.shape)
                    out[nodes, distance, columns] = by_fold[nodes, places_in_batch]

    def _divide_by_weights(
        self, table: np.ndarray, propagation: Propagation, node_folds: np.ndarray
    ) -> None:
        """Turn sums into means, and shrink those that rest on few labels."""
        sums, weights = table[:, :, :-1], table[:, :, -1:]
        labelled_share = len(self.rows) / len(table)
        shrinkage = np.full_like(weights, _SHRINK_STEP2 * labelled_share)
        shrinkage[:, -1] = _SHRINK_FAR * labelled_share
        for direction, degrees in enumerate(propagation.degrees):
            shrinkage[:, direction, 0] = _SHRINK_STEP1 / degrees.clip(1)
        if self.numbers:
            sums += shrinkage * self._prior_means()[node_folds, None]
        sums /= weights + shrinkage
        if not self.numbers:
            np.sqrt(sums, out=sums)

    def _prior_means(self) -> np.ndarray:
        """Return for each fold the mean towards which its amounts are shrunk.

        It is that of the fold before. The mean of all other folds is low wherever a
        fold's own amounts are high, which a model could learn.
        """
        n_folds, n_labelled = self.folds.max() + 1, len(self.rows)
        following = (self.folds + 1) % n_folds
        members = count_pairs(following, np.arange(n_labelled), (n_folds, n_labelled))
        means = (transitions(members.astype(float)) @ self.labels).toarray()
        if n_folds == 1:  # the only label must not be its own prior
            means[:] = 0
        return np.vstack([means, self.labels.mean(axis=0)])
