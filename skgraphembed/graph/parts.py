"""The arrays that a graph holds, and how they change together.

Readers and `merge` work on these, so that `Graph` can build on all of them.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from .._utils.pairs import pair_keys
from ..linalg.csr import padded
from .attributes import Attributes
from .edge_labels import labels_of_entries, merged_labels
from .events import Events
from .ids import NodeIndex
from .matching import read_attributes
from .matrix import both_ways, submatrix, symmetric_version


@dataclass(frozen=True, eq=False)
class Parts:
    """Checked arrays that nobody else may change. `matrix` is canonical.

    Only times and relations need `events`. The matrix is then their sum.
    """

    matrix: sparse.csr_array
    index: NodeIndex
    directed: bool
    labels: np.ndarray | None = None
    edge_labels: np.ndarray | None = None
    attributes: tuple[Attributes, ...] = ()
    events: Events | None = None

    def __post_init__(self) -> None:
        matrix, index = self.matrix, self.index
        arrays = matrix.data, matrix.indices, matrix.indptr, index.keys, index.codes
        for array in (*arrays, self.labels, self.edge_labels):
            if array is not None:
                array.flags.writeable = False
        matrix.has_canonical_format = True

    @classmethod
    def from_events(
        cls, events: Events, index: NodeIndex, directed: bool, labels: Any = None
    ) -> Self:
        """Add up a list of edges between the rows of `index`."""
        directed = bool(directed)
        matrix, edge_labels = events.adjacency(len(index), directed), None
        if events.labels is not None:
            ends = events.sources, events.targets
            merged = merged_labels(
                pair_keys(*ends, len(index), directed), events.labels
            )
            edge_labels = labels_of_entries(matrix, directed, ends, merged)
        if events.times is None and events.relations is None:
            return cls(matrix, index, directed, labels, edge_labels)
        events = replace(events, labels=None)
        return cls(matrix, index, directed, labels, edge_labels, (), events)

    def list_edges(self) -> Events:
        """Return the rows that were given, or else each distinct edge once."""
        if self.events is None:
            return Events.of_matrix(self.matrix, self.directed)
        return self.events

    def take_nodes(self, rows: np.ndarray) -> Self:
        """Return the subgraph on these row numbers, in their order."""
        rows = np.arange(len(self.index))[rows]
        index, new_rows = self.index.subset(rows), np.full(len(self.index), -1)
        new_rows[rows] = np.arange(len(rows))
        if np.count_nonzero(new_rows >= 0) < len(rows):
            index.check_distinct()
        matrix, edge_labels = submatrix(self.matrix, rows, new_rows), None
        if self.edge_labels is not None:
            ends = new_rows[np.array(self.matrix.tocoo().coords)]
            inside = (ends >= 0).all(axis=0)
            edge_labels = labels_of_entries(
                matrix, self.directed, tuple(ends[:, inside]), self.edge_labels[inside]
            )
        return replace(
            self,
            matrix=matrix,
            index=index,
            labels=None if self.labels is None else self.labels[rows],
            edge_labels=edge_labels,
            attributes=tuple(block.moved(new_rows) for block in self.attributes),
            events=None if self.events is None else self.events.moved(new_rows),
        )

    def take_edges(self, rows: np.ndarray) -> Self:
        """Return all nodes, with these rows of `list_edges`."""
        events = self.list_edges().take(rows)
        matrix = events.adjacency(len(self.index), self.directed)
        return self._with_edges(
            matrix, self.directed, None if self.events is None else events
        )

    def to_undirected(self) -> Self:
        """Drop the direction of arcs, so that u→v and v→u add up."""
        if not self.directed:
            return self
        return self._with_edges(both_ways(self.matrix), False, self.events)

    def with_direction(self, directed: bool) -> Self:
        """Turn edges into arcs or back. Edges all listed both ways count once."""
        events = self.events
        if directed == self.directed:
            return self
        if directed:
            arcs = None if events is None else events.as_arcs()
            return replace(self, directed=True, events=arcs)
        symmetric = symmetric_version(self.matrix)
        if symmetric is None:
            return self.to_undirected()
        if events is None:
            return self._with_edges(symmetric, False, None)
        if events.is_listed_both_ways(len(self.index)):
            return self._with_edges(symmetric, False, events.one_way())
        return self.to_undirected()  # a reply is no mirror image of a message

    def with_matrix(self, matrix: sparse.csr_array, directed: bool) -> Self:
        """Return other weights. An edge that stays keeps its times and relations."""
        events = self.events
        if events is not None:
            if directed and not self.directed:
                events = events.as_arcs()
            events = events.reweighted(matrix, self.index, directed)
        return self._with_edges(matrix, directed, events)

    def _with_edges(
        self, matrix: sparse.csr_array, directed: bool, events: Events | None
    ) -> Self:
        labels = self.edge_labels
        if labels is not None:
            ends = self.matrix.tocoo().coords
            labels = labels_of_entries(matrix, directed, ends, labels)
        return replace(
            self, matrix=matrix, directed=directed, edge_labels=labels, events=events
        )

    def with_attributes(self, table: Any, ids: Any, node_type: Hashable) -> Self:
        """Replace the attributes of one type. Unknown ids become lone nodes."""
        block, index = read_attributes(
            table, self.index, node_type, ids, has_edges=self.matrix.nnz > 0
        )
        other_rows = np.arange(len(index))
        other_rows[index.rows_of(block.node_type)] = -1
        others = [other.moved(other_rows) for other in self.attributes]
        labels = self.labels
        if labels is not None:
            labels = np.append(labels, np.full(len(index) - len(labels), None))
        return replace(
            self,
            matrix=padded(self.matrix, len(index)),
            index=index,
            labels=labels,
            attributes=(*(other for other in others if len(other.rows)), block),
        )
