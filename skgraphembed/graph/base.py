"""What a graph holds, and the graphs that follow from it. `Graph` adds the readers."""

import copy
from collections.abc import Hashable
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.lazy import lazy
from ..linalg.csr import padded
from .attributes import Attributes
from .edge_labels import labels_of_entries, merged_labels
from .events import Events
from .ids import NodeIndex
from .matching import read_attributes
from .matrix import as_adjacency, both_ways, submatrix, symmetric_version
from .pairing import Pairing, find_pairing
from .values import as_objects


@dataclass(frozen=True, eq=False, repr=False)
class BaseGraph:
    """Checked arrays that nobody may change. `matrix` is canonical.

    Only times and relations need `given_edges`. The matrix is then their sum.
    """

    matrix: sparse.csr_array
    index: NodeIndex
    directed: bool
    labels: np.ndarray | None = None
    edge_labels: np.ndarray | None = None
    attributes: tuple[Attributes, ...] = ()
    given_edges: Events | None = None

    def __post_init__(self) -> None:
        matrix, index = self.matrix, self.index
        arrays = matrix.data, matrix.indices, matrix.indptr, index.keys, index.codes
        for array in (*arrays, self.labels, self.edge_labels):
            if array is not None:
                array.flags.writeable = False
        matrix.has_canonical_format = True

    @classmethod
    def from_parts(cls, *parts: Any, **named: Any) -> Self:
        """Hold arrays that are already checked, without a copy.

        :meta private:
        """
        graph = cls.__new__(cls)
        BaseGraph.__init__(graph, *parts, **named)
        return graph

    @classmethod
    def from_events(
        cls, events: Events, index: NodeIndex, directed: bool, labels: Any = None
    ) -> Self:
        """Add up a list of edges between the rows of `index`.

        :meta private:
        """
        matrix, edge_labels = events.adjacency(len(index), directed), None
        if events.labels is not None:
            merged = replace(events, labels=merged_labels(events, len(index), directed))
            edge_labels = labels_of_entries(matrix, directed, merged)
        plain = events.times is None and events.relations is None
        given = None if plain else replace(events, labels=None)
        return cls.from_parts(
            matrix, index, bool(directed), labels, edge_labels, (), given
        )

    def with_parts(self, **changes: Any) -> Self:
        """Return the graph with some fields replaced. Nothing is checked.

        :meta private:
        """
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        return self.from_parts(**parts | changes)

    def __len__(self) -> int:
        return self.n_nodes

    @property
    def adjacency(self) -> sparse.csr_array:
        """The read-only float64 CSR matrix; symmetric unless `directed`."""
        # A shallow copy, so that nobody can rebind our arrays.
        return copy.copy(self.matrix)

    @property
    def nodes(self) -> np.ndarray:
        """The id of each row: int64 if all are integers, else objects."""
        return self.index.nodes

    @property
    def types(self) -> np.ndarray | None:
        """The type of each node, if the graph has types."""
        codes = self.type_codes
        return None if codes is None else as_objects(self.type_names)[codes]

    @property
    def type_names(self) -> tuple:
        """The distinct types; empty if the graph has none."""
        return self.index.type_names

    @property
    def type_codes(self) -> np.ndarray | None:
        """The place of each node's type in `type_names`."""
        return self.index.codes

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.index)

    @property
    def n_edges(self) -> int:
        """The number of distinct edges, self-loops included."""
        if self.directed:
            return self.matrix.nnz
        return int(self.matrix.nnz + np.count_nonzero(self.matrix.diagonal())) // 2

    @property
    def events(self) -> Events:
        """The rows of `edges` as arrays, with row numbers for ids."""
        return self.list_edges().with_relations(self.index, self.directed)

    @property
    def edges(self) -> pd.DataFrame:
        """A table of source, target, weight, and time and relation if there are any.

        With times or relations it has the rows that were given, and without them a row
        for each distinct edge. An undirected edge is listed once.
        """
        events = self.list_edges()
        columns: dict[str, Any] = {
            "source": self.nodes[events.sources],
            "target": self.nodes[events.targets],
            "weight": events.weights,
        }
        if events.times is not None:
            columns["time"] = events.dated.in_zone()
        if events.relations is not None:
            names = pd.Index(events.relation_names, tupleize_cols=False)
            columns["relation"] = pd.Categorical.from_codes(events.relations, names)
        return pd.DataFrame(columns)

    @property
    def has_times(self) -> bool:
        """Whether the edges have times."""
        return self.given_edges is not None and self.given_edges.times is not None

    @property
    def time_reading(self) -> str | None:
        """How its times were read, such as "dmy". Later ones are read alike."""
        return None if self.given_edges is None else self.given_edges.reading

    @property
    def has_relations(self) -> bool:
        """Whether relations were named, and do not merely follow from the types."""
        return self.given_edges is not None and self.given_edges.relations is not None

    @lazy
    def relations(self) -> tuple:
        """The names of the relations that have edges.

        Without ``relation=``, each pair of types is one, such as "user-item". A graph
        without types then has the one relation "edge".
        """
        return self.events.relation_names

    @lazy
    def pairing(self) -> Pairing:
        """Which pairs could be edges: u→v, if ``possible[sides[u], sides[v]]``."""
        n_types = len(self.type_names)
        return find_pairing(self.matrix, self.directed, self.type_codes, n_types)

    def linked(self) -> np.ndarray:
        """Return which nodes have an edge to or from another node."""
        loops = self.matrix.diagonal() > 0
        arriving = np.bincount(self.matrix.indices, minlength=self.n_nodes)
        return (np.diff(self.matrix.indptr) > loops) | (arriving > loops)

    def list_edges(self) -> Events:
        """Return the rows that were given, or else each distinct edge once.

        :meta private:
        """
        if self.given_edges is None:
            return Events.of_matrix(self.matrix, self.directed)
        return self.given_edges

    def labelled_arcs(self) -> Events:
        """Return each entry of the matrix with its label.

        :meta private:
        """
        return replace(Events.of_matrix(self.matrix, True), labels=self.edge_labels)

    def until(self, time: Any) -> Self:
        """Return the same nodes with the edges before a time, and those without one.

        Parameters
        ----------
        time : number, datetime or str
            The first moment that is left out. A date without a time zone is in that of
            the edges.

        Examples
        --------
        >>> from skgraphembed import Graph
        >>> days = ["2024-02-28", "2024-03-01"]
        >>> Graph.from_edges([("a", "b"), ("b", "c")], time=days).until("2024-03-01")
        Graph(3 nodes, 1 edges, undirected, 1 times)
        """
        events = self.list_edges()
        times = events.dated
        return self.take_edges(times.before(time)) if len(events) else self

    def select(self, *relations: Any) -> Self:
        """Return the same nodes with the edges of some relations.

        Parameters
        ----------
        *relations : names from `relations`, or one list of them
            The relations to keep.

        Examples
        --------
        >>> from skgraphembed import Graph
        >>> kinds = ["likes", "hates"]
        >>> graph = Graph.from_edges([("a", "b"), ("b", "c")], relation=kinds)
        >>> graph.select("likes")
        Graph(3 nodes, 1 edges, undirected, 1 relations)
        """
        names = list(relations)
        if len(names) == 1 and isinstance(names[0], list):
            names = names[0]
        if not names or not set(names) <= set(self.relations):
            raise ValueError(f"Cannot select {names} from {self.relations[:20]}.")
        wanted = np.array([name in names for name in self.relations])
        return self.take_edges(wanted[self.events.relations])

    def take(self, rows: np.ndarray) -> Self:
        """Return the subgraph on these row numbers, in their order."""
        rows = np.arange(len(self))[rows]
        index, new_rows = self.index.subset(rows), np.full(len(self), -1)
        new_rows[rows] = np.arange(len(rows))
        if np.count_nonzero(new_rows >= 0) < len(rows):
            index.check_distinct()
        matrix, edge_labels = submatrix(self.matrix, rows, new_rows), None
        if self.edge_labels is not None:
            arcs = self.labelled_arcs().moved(new_rows)
            edge_labels = labels_of_entries(matrix, self.directed, arcs)
        events = self.given_edges
        return self.with_parts(
            matrix=matrix,
            index=index,
            labels=None if self.labels is None else self.labels[rows],
            edge_labels=edge_labels,
            attributes=tuple(block.moved(new_rows) for block in self.attributes),
            given_edges=None if events is None else events.moved(new_rows),
        )

    def take_edges(self, rows: np.ndarray) -> Self:
        """Return the same nodes with these rows of `edges`, by number or mask."""
        events = self.list_edges().take(rows)
        matrix = events.adjacency(len(self), self.directed)
        given = None if self.given_edges is None else events
        return self._with_edges(matrix, self.directed, given)

    def to_undirected(self) -> Self:
        """Return the graph without direction; u→v and v→u add up."""
        if not self.directed:
            return self
        return self._with_edges(both_ways(self.matrix), False, self.given_edges)

    def with_direction(self, directed: bool | None) -> Self:
        """Turn edges into arcs or back. Edges all listed both ways count once."""
        events = self.given_edges
        if directed is None or directed == self.directed:
            return self
        if directed:
            arcs = None if events is None else events.as_arcs()
            return self.with_parts(directed=True, given_edges=arcs)
        symmetric = symmetric_version(self.matrix)
        if symmetric is None:
            return self.to_undirected()
        if events is not None:
            events = events.one_way(len(self))
            if events is None:  # A reply is no mirror image of a message.
                return self.to_undirected()
        return self._with_edges(symmetric, False, events)

    def with_relation(self, name: Hashable) -> Self:
        """Return the graph with all its edges in one relation."""
        return self.with_parts(given_edges=self.list_edges().with_relation(name))

    def with_adjacency(self, matrix: Any, directed: bool | None = None) -> Self:
        """Return the same nodes, types, labels and attributes with other edges.

        Parameters
        ----------
        matrix : sparse matrix or ndarray of shape (n_nodes, n_nodes)
            The new weights. An edge that stays keeps its label, times and relations.
        directed : bool, optional
            By default, whether the matrix is asymmetric.
        """
        matrix, directed = as_adjacency(matrix, directed)
        if matrix.shape[0] != self.n_nodes:
            raise ValueError(f"Got {matrix.shape[0]} rows for {self.n_nodes} nodes.")
        events = self.given_edges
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
            labels = labels_of_entries(matrix, directed, self.labelled_arcs())
        return self.with_parts(
            matrix=matrix, directed=directed, edge_labels=labels, given_edges=events
        )

    def with_attributes(
        self, table: Any, *, ids: Any = None, node_type: Hashable = None
    ) -> Self:
        """Return the graph with what is known about its nodes, such as their words.

        Parameters
        ----------
        table : DataFrame, sparse matrix or array-like
            A row for each node. A matrix holds numbers, and a frame also dates,
            vectors, categories or text. An id that the graph lacks becomes a lone node,
            and a node without a row has missing attributes.
        ids : column name or array-like, optional
            The node of each row. By default a pandas frame's index, or for a matrix
            `nodes`. If that is in doubt, an error asks.
        node_type : str, optional
            Whose rows they are; other types keep their attributes. By default the
            type that the ids' column is named as, or else all nodes.

        Examples
        --------
        >>> import pandas as pd
        >>> from skgraphembed import Graph
        >>> people = pd.DataFrame({"age": [31, 45]}, index=["Ann", "Cy"])
        >>> Graph.from_edges([("Ann", "Bo")]).with_attributes(people)
        Graph(3 nodes, 1 edges, undirected, 1 attributes)
        """
        has_edges = self.matrix.nnz > 0
        block, index = read_attributes(table, self.index, node_type, ids, has_edges)
        other_rows = np.arange(len(index))
        other_rows[index.rows_of(block.node_type)] = -1
        others = [other.moved(other_rows) for other in self.attributes]
        labels = self.labels
        if labels is not None:
            labels = np.append(labels, np.full(len(index) - len(labels), None))
        return self.with_parts(
            matrix=padded(self.matrix, len(index)),
            index=index,
            labels=labels,
            attributes=(*(other for other in others if len(other.rows)), block),
        )
